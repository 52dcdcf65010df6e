"""The catalogue: one function for each metric, which checks its settings and describes it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from .._inputs.options import check_choice, check_number, check_share
from .._types import Floats
from ._bleu import Bleu
from ._metric import Average, Metric, Response, Scale, Support, Takes

Factory = TypeVar("Factory", bound=Callable[..., Metric])
Labels = Sequence[Any] | None

CATALOGUE: dict[str, Callable[..., Metric]] = {}

_SHARE = Scale(0, 1, higher_is_better=True)
_CORRELATION = Scale(-1, 1, higher_is_better=True)
_SKILL = Scale(high=1, higher_is_better=True)
_LOSS = Scale(low=0, higher_is_better=False)
_ONE_CLASS = "the outcome has only one class, or lacks one"
_RESPONSES: dict[Takes, Response] = {
    "scores": "scores",
    "probabilities": "probabilities",
    "odds": "probabilities",
}
#: A float for each lane.
_LANES_BYTES = 512


def _entry(factory: Factory) -> Factory:
    CATALOGUE[factory.__name__] = factory
    return factory


def _metric(
    name: str, takes: Takes, scale: Scale, shown: dict[str, Any] | None = None, **facts: Any
) -> Metric:
    settings = {
        **(shown or {}),
        "threshold": facts.get("threshold"),
        "average": facts.get("average"),
    }
    text = ", ".join(f"{key}={value}" for key, value in settings.items() if value is not None)
    check_choice("average", facts.get("average"), ("macro", "micro", "weighted", None))
    if facts.get("threshold") is not None:
        facts["threshold"] = check_number("threshold", facts["threshold"])
    if (labels := facts.get("labels")) is not None:
        if np.ndim(labels) != 1 or not 0 < len(set(labels)) == len(labels):
            raise ValueError(f"labels must be a list of distinct labels, not {labels!r}")
        facts["labels"] = tuple(labels)
    response = _RESPONSES.get(takes, "labels" if facts.get("threshold") is None else "scores")
    label = f"{name}({text})" if text else name
    return Metric(name, label, takes, scale, response=response, **facts)


def _ranking(
    name: str, shown: dict[str, Any] | None = None, scale: Scale = _SHARE, **facts: Any
) -> Metric:
    return _metric(
        name, "scores", scale, shown, support="rarer_class", undefined=_ONE_CLASS, **facts
    )


@_entry
def auc(*, average: Average | None = None, labels: Labels = None) -> Metric:
    """The area under the ROC curve, with ties as halves; for classes, each against the rest."""
    return _ranking("auc", average=average, labels=labels, is_share=True, is_multiclass=True)


@_entry
def roc_auc(*, average: Average | None = None, labels: Labels = None) -> Metric:
    """Another name for `auc`."""
    return _alias("roc_auc", auc(average=average, labels=labels))


@_entry
def average_precision(*, average: Average | None = None, labels: Labels = None) -> Metric:
    """The mean precision at the positives' scores, without interpolation."""
    return _ranking(
        "average_precision", average=average, labels=labels, is_share=True, is_multiclass=True
    )


@_entry
def partial_auc(max_fpr: float, standardized: bool = True) -> Metric:
    """The ROC area up to a false positive rate; standardized, McClish's, on which chance is 0.5."""
    most = check_share("max_fpr", max_fpr, one=True)
    check_choice("standardized", standardized, (True, False))
    scale = Scale((1 - most) / (2 - most), 1, True) if standardized else Scale(0, most, True)
    shown = {"max_fpr": max_fpr, "standardized": None if standardized else False}
    return _ranking(
        "partial_auc", shown, scale, parameters=(most, float(standardized)), is_share=True
    )


@_entry
def sensitivity_at_specificity(specificity: float) -> Metric:
    """Sensitivity read off the straight-line ROC curve."""
    rate = check_share("specificity", specificity, zero=True, one=True)
    return _ranking(
        "sensitivity_at_specificity",
        {"specificity": specificity},
        parameters=(rate,),
        is_share=True,
    )


@_entry
def specificity_at_sensitivity(sensitivity: float) -> Metric:
    """Specificity read off the straight-line ROC curve."""
    rate = check_share("sensitivity", sensitivity, zero=True, one=True)
    return _ranking(
        "specificity_at_sensitivity",
        {"sensitivity": sensitivity},
        parameters=(rate,),
        is_share=True,
    )


@_entry
def brier(*, labels: Labels = None) -> Metric:
    """The mean squared error of the risks; for several classes, summed over them (0 to 2)."""
    return _metric(
        "brier",
        "probabilities",
        Scale(0, 1, False),
        mean_power=1,
        labels=labels,
        is_multiclass=True,
    )


@_entry
def brier_skill() -> Metric:
    """One minus the Brier score's share of that of the marginal risk; also known as IPA."""
    return _metric("brier_skill", "probabilities", _SKILL, undefined=_ONE_CLASS)


@_entry
def log_loss(*, labels: Labels = None) -> Metric:
    """The mean negative log likelihood, with probabilities clipped at machine precision."""
    return _metric(
        "log_loss",
        "probabilities",
        _LOSS,
        clips=True,
        mean_power=1,
        labels=labels,
        is_multiclass=True,
    )


@_entry
def calibration_slope() -> Metric:
    """The slope of a logistic regression on the predicted log odds. The ideal is 1."""
    undefined = "the outcome has only one class, or the risks are constant or separate the classes"
    return _metric(
        "calibration_slope", "odds", Scale(ideal=1), support="rarer_class", undefined=undefined
    )


@_entry
def calibration_intercept() -> Metric:
    """The intercept of a logistic regression offset by the predicted log odds. The ideal is 0."""
    return _metric("calibration_intercept", "odds", Scale(ideal=0), undefined=_ONE_CLASS)


@_entry
def observed_expected() -> Metric:
    """Observed over expected events. The ideal is 1."""
    return _metric(
        "observed_expected", "probabilities", Scale(low=0, ideal=1), undefined="every risk is 0"
    )


@_entry
def net_benefit(threshold: float) -> Metric:
    """True positives per row, less false ones at the threshold's odds, on treating from it up."""
    risk = check_share("threshold", threshold, zero=True)
    return _metric(
        "net_benefit",
        "probabilities",
        Scale(-risk / (1 - risk), 1, True),
        parameters=(risk,),
        cutoffs=(risk,),
        threshold=threshold,
    )


def _agreement(
    name: str, threshold: float | None, labels: Labels, scale: Scale = _SHARE, **facts: Any
) -> Metric:
    return _metric(
        name,
        "labels",
        scale,
        threshold=threshold,
        labels=labels,
        is_symmetric=True,
        is_share=True,
        **facts,
    )


def _per_class(
    name: str,
    support: Support,
    lacking: str,
    threshold: float | None,
    average: Average | None,
    labels: Labels,
    **facts: Any,
) -> Metric:
    return _metric(
        name,
        "labels",
        _SHARE,
        threshold=threshold,
        average=average,
        labels=labels,
        support=support,
        undefined="no row holds a class to score" if average else f"there are no {lacking}",
        is_share=True,
        is_proportion=average is None and support != "either_positive",
        **facts,
    )


@_entry
def accuracy(*, threshold: float | None = None, labels: Labels = None) -> Metric:
    """The share of correct labels."""
    return _agreement("accuracy", threshold, labels, is_proportion=True)


@_entry
def balanced_accuracy(*, threshold: float | None = None, labels: Labels = None) -> Metric:
    """The mean of the classes' recalls."""
    return _agreement(
        "balanced_accuracy", threshold, labels, support="rarer_class", undefined=_ONE_CLASS
    )


@_entry
def mcc(*, threshold: float | None = None, labels: Labels = None) -> Metric:
    """Matthews' correlation coefficient."""
    return _agreement(
        "mcc",
        threshold,
        labels,
        _CORRELATION,
        support="rarer_class",
        undefined="the true or the predicted labels have only one class",
    )


@_entry
def kappa(*, threshold: float | None = None, labels: Labels = None) -> Metric:
    """Cohen's kappa, unweighted."""
    return _agreement(
        "kappa",
        threshold,
        labels,
        _CORRELATION,
        support="rarer_class",
        undefined="the labels have only one class",
    )


@_entry
def precision(
    *, threshold: float | None = None, average: Average | None = None, labels: Labels = None
) -> Metric:
    """The share of predicted positives that are positive."""
    return _per_class(
        "precision", "called_positive", "predicted positives", threshold, average, labels
    )


@_entry
def recall(
    *, threshold: float | None = None, average: Average | None = None, labels: Labels = None
) -> Metric:
    """The share of positives that are predicted positive."""
    return _per_class("recall", "positives", "positives", threshold, average, labels)


@_entry
def sensitivity(
    *, threshold: float | None = None, average: Average | None = None, labels: Labels = None
) -> Metric:
    """Another name for `recall`."""
    return _alias("sensitivity", recall(threshold=threshold, average=average, labels=labels))


@_entry
def specificity(
    *, threshold: float | None = None, average: Average | None = None, labels: Labels = None
) -> Metric:
    """The share of negatives that are predicted negative."""
    return _per_class("specificity", "negatives", "negatives", threshold, average, labels)


@_entry
def npv(
    *, threshold: float | None = None, average: Average | None = None, labels: Labels = None
) -> Metric:
    """The share of predicted negatives that are negative."""
    return _per_class("npv", "called_negative", "predicted negatives", threshold, average, labels)


@_entry
def f1(
    *, threshold: float | None = None, average: Average | None = None, labels: Labels = None
) -> Metric:
    """The harmonic mean of precision and recall."""
    return _per_class(
        "f1", "either_positive", "true or predicted positives", threshold, average, labels
    )


@_entry
def fbeta(
    beta: float,
    *,
    threshold: float | None = None,
    average: Average | None = None,
    labels: Labels = None,
) -> Metric:
    """The F-score in which recall counts `beta` times as much as precision."""
    if not 0 <= check_number("beta", beta) <= 1e6:
        raise ValueError(f"beta must be from 0 to 1e6, not {beta}")
    settings = {"shown": {"beta": beta}, "parameters": (float(beta),)}
    return _per_class(
        "fbeta",
        "either_positive",
        "true or predicted positives",
        threshold,
        average,
        labels,
        **settings,
    )


@_entry
def mse() -> Metric:
    """The mean squared error."""
    return _metric("mse", "numbers", _LOSS, mean_power=1)


@_entry
def rmse() -> Metric:
    """The root of the mean squared error."""
    return _metric("rmse", "numbers", _LOSS, mean_power=2)


@_entry
def mae() -> Metric:
    """The mean absolute error."""
    return _metric("mae", "numbers", _LOSS, mean_power=1)


@_entry
def r2() -> Metric:
    """The share of the outcome's variance that the prediction explains."""
    return _metric("r2", "numbers", _SKILL, undefined="the outcome is constant")


@_entry
def pearson() -> Metric:
    """Pearson's correlation."""
    return _metric(
        "pearson", "numbers", _CORRELATION, undefined="the outcome or the prediction is constant"
    )


@_entry
def spearman() -> Metric:
    """Spearman's correlation, with ranks taken again in each resample."""
    return replace(
        pearson(), name="spearman", label="spearman", takes="ranks", scratch_bytes=_LANES_BYTES
    )


@_entry
def mean(*, higher_is_better: bool = True) -> Metric:
    """The mean of per-row scores. For losses, pass `higher_is_better=False`."""
    return _metric("mean", "values", _directed(higher_is_better), mean_power=1)


@_entry
def median(*, higher_is_better: bool = True) -> Metric:
    """The median of per-row scores."""
    return replace(quantile(0.5, higher_is_better=higher_is_better), label="median")


@_entry
def quantile(q: float, *, higher_is_better: bool = True) -> Metric:
    """A quantile of per-row scores, as NumPy's. Whole weights act as repeated rows."""
    return _metric(
        "quantile",
        "values",
        _directed(higher_is_better),
        {"q": q},
        parameters=(check_share("q", q),),
        support="tail",
    )


@_entry
def bleu(**options: Any) -> Metric:
    """Corpus BLEU from 0 to 100, with sacrebleu's options. `y_true` holds the references."""
    scorer = Bleu(tuple(options.items()))
    scale = Scale(0, 100, True)
    return _metric("bleu", "texts", scale, options, function=scorer, statistics=scorer.statistics)


@_entry
def integrated_brier() -> Metric:
    """The Brier score averaged over time, by the trapezoid rule across a `Survival`'s horizons."""
    return replace(brier(), label="integrated_brier", integrates=True)


@_entry
def harrell_c() -> Metric:
    """The share of comparable pairs in which the earlier event has the higher risk."""
    undefined = "no event by the horizon can be compared with another row"
    return _metric(
        "harrell_c",
        "risks",
        _SHARE,
        support="positives",
        undefined=undefined,
        is_share=True,
        scratch_bytes=_LANES_BYTES,
    )


@_entry
def uno_c() -> Metric:
    """Concordance with each pair weighted by its inverse chance of escaping censoring."""
    return replace(harrell_c(), name="uno_c", label="uno_c")


def from_totals(
    function: Callable[[Floats], Any],
    higher_is_better: bool | None = None,
    *,
    name: str | None = None,
) -> Metric:
    """A corpus metric: the prediction holds per-row statistics, and `function` maps their totals.

    `function` gets an array of replicates × columns, and returns a value for each replicate.

    Example:
        >>> import bootscore as bs
        >>> error_rate = bs.metrics.from_totals(lambda t: t[:, 0] / t[:, 1], higher_is_better=False)
        >>> bs.ci(y_pred=[[1, 10], [9, 30]] * 20, metric=error_rate, seed=0).estimate
        0.25
    """
    return replace(custom(function, higher_is_better, name=name), takes="totals")


def custom(
    function: Callable[..., Any],
    higher_is_better: bool | None = None,
    *,
    name: str | None = None,
    scores: bool | None = None,
) -> Metric:
    """Any `function(y_true, y_pred)`, with a direction. It is called on each resample's rows.

    With weights it also gets `sample_weight=`; without `y_true` it gets the prediction alone.
    To score a classifier's fits it must say what it needs: `scores=False` for predicted labels, or
    `scores=True` for probabilities (of the later class, if there are two), or failing those the
    decision function.
    """
    if not callable(function):
        raise TypeError(f"function must be callable, not {function!r}")
    inner = getattr(function, "func", function)
    label = name or getattr(inner, "__name__", type(inner).__name__)
    undefined = "the function fails, or gives NaN or infinity"
    check_choice("scores", scores, (True, False, None))
    return Metric(
        "function",
        label,
        "anything",
        _directed(higher_is_better),
        undefined=undefined,
        function=function,
        response=None if scores is None else "scores" if scores else "labels",
        scratch_bytes=_LANES_BYTES,
    )


def _alias(name: str, metric: Metric) -> Metric:
    return replace(metric, label=metric.label.replace(metric.name, name, 1))


def _directed(higher_is_better: bool | None) -> Scale:
    check_choice("higher_is_better", higher_is_better, (True, False, None))
    return Scale(higher_is_better=None if higher_is_better is None else bool(higher_is_better))
