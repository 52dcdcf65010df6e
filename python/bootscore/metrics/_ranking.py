"""Metrics of the order of scores."""

from dataclasses import replace

from .._inputs.options import check_choice, check_share
from ._catalogue import (
    ONE_CLASS,
    SHARE,
    Labels,
    alias,
    check_average,
    check_labels,
    entry,
    labelled,
)
from ._kernel import Kernel
from ._metric import Average, Metric, Scale

AUC = Kernel.of("auc")
#: The thresholds at which noise is told from a true Youden's index.
_CUTS = 40


@entry
def auc(*, average: Average | None = None, labels: Labels = None) -> Metric:
    """The area under the ROC curve, with ties as halves; for classes, each against the rest."""
    return replace(_averaged("auc", AUC, average, labels), reversed_below=0.5)


@entry
def roc_auc(*, average: Average | None = None, labels: Labels = None) -> Metric:
    """Another name for `auc`."""
    return alias("roc_auc", auc(average=average, labels=labels))


@entry
def average_precision(*, average: Average | None = None, labels: Labels = None) -> Metric:
    """The mean precision at the positives' scores, without interpolation."""
    metric = _averaged("average_precision", Kernel.of("average_precision"), average, labels)
    # With few positives it is too high. A mean over many classes keeps that bias, and hides it.
    return replace(metric, bias_shown=0.6 if average in ("macro", "weighted") else 1.0)


@entry
def partial_auc(max_fpr: float, standardized: bool = True) -> Metric:
    """The ROC area up to a false positive rate; standardized, McClish's, on which chance is 0.5."""
    most = check_share("max_fpr", max_fpr, one=True)
    check_choice("standardized", standardized, (True, False))
    scale = Scale((1 - most) / (2 - most), 1, True) if standardized else Scale(0, most, True)
    label = labelled("partial_auc", max_fpr=max_fpr, standardized=None if standardized else False)
    return of_scores(
        label, Kernel.of("partial_auc", max_fpr=most, standardized=bool(standardized)), scale
    )


@entry
def sensitivity_at_specificity(specificity: float) -> Metric:
    """Sensitivity read off the straight-line ROC curve."""
    rate = 1 - check_share("specificity", specificity, zero=True, one=True)
    label = labelled("sensitivity_at_specificity", specificity=specificity)
    return replace(
        of_scores(label, Kernel.of("roc", rates=[rate], mirrored=False)), is_a_point=True
    )


@entry
def specificity_at_sensitivity(sensitivity: float) -> Metric:
    """Specificity read off the straight-line ROC curve."""
    rate = 1 - check_share("sensitivity", sensitivity, zero=True, one=True)
    label = labelled("specificity_at_sensitivity", sensitivity=sensitivity)
    return replace(of_scores(label, Kernel.of("roc", rates=[rate], mirrored=True)), is_a_point=True)


@entry
def youden() -> Metric:
    """The best sensitivity + specificity − 1 of any threshold, chosen again in each resample."""
    metric, kernel = (
        of_scores("youden", Kernel.of("youden")),
        Kernel.of("youden_at_quantiles", count=_CUTS),
    )
    deviations = replace(metric, kernel=kernel, each=tuple(range(_CUTS)))
    return replace(metric, deviations=deviations, is_a_maximum=True)


@entry
def youden_threshold() -> Metric:
    """Where `youden` lies: halfway between two scores, and of several as good the highest."""
    undefined = f"{ONE_CLASS}, or no threshold is better than chance"
    kernel = Kernel.of("youden_threshold")
    return Metric("youden_threshold", "scores", Scale(), kernel, undefined, is_threshold=True)


def of_scores(label: str, kernel: Kernel, scale: Scale = SHARE) -> Metric:
    return Metric(label, "scores", scale, kernel, ONE_CLASS)


def _averaged(name: str, kernel: Kernel, average: Average | None, labels: Labels) -> Metric:
    metric = of_scores(labelled(name, average=check_average(average)), kernel)
    return replace(metric, average=average, labels=check_labels(labels), is_multiclass=True)
