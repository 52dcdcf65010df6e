"""Metrics of predicted risks."""

from dataclasses import replace

import numpy as np

from .._base.limits import check_limit
from .._base.types import Array
from .._inputs.options import check_count, check_share
from ._catalogue import (
    LANES_BYTES,
    LOSS,
    ONE_CLASS,
    SKILL,
    Labels,
    Threshold,
    at_each_threshold,
    check_labels,
    entry,
    labelled,
    of_classes,
)
from ._kernel import Kernel
from ._metric import Metric, Scale

_ERROR = Scale(0, 1, higher_is_better=False)
#: A smooth curve's distance is about that of so many bins.
_GAPS = 20
_MOST_BINS = 1000


@entry
def brier(*, labels: Labels = None) -> Metric:
    """The mean squared error of the risks; for several classes, summed over them (0 to 2)."""
    return Metric(
        "brier",
        "probabilities",
        Scale(0, 1, False),
        Kernel.of("brier"),
        labels=check_labels(labels),
        is_multiclass=True,
        multiclass_scale=Scale(0, 2, False),
        for_classes=_with_the_rest,
    )


def _with_the_rest(risks: Array, classes: Array) -> list[Array]:
    """The other classes' risks count only through the sum of their squares."""
    own = np.array(of_classes(risks, classes), np.float64)
    squares = np.einsum("ij,ij->i", risks, risks, dtype=np.float64)
    return [*own, np.sqrt(np.maximum(squares - (own**2).sum(axis=0), 0))]


@entry
def brier_skill() -> Metric:
    """One minus the Brier score's share of that of the marginal risk; also known as IPA."""
    return Metric("brier_skill", "probabilities", SKILL, Kernel.of("brier_skill"), ONE_CLASS)


@entry
def log_loss(*, labels: Labels = None) -> Metric:
    """The mean negative log likelihood, with probabilities clipped at their type's precision."""
    return Metric(
        "log_loss",
        "probabilities",
        LOSS,
        Kernel.of("log_loss"),
        labels=check_labels(labels),
        is_multiclass=True,
        clips=True,
        for_classes=of_classes,
    )


@entry
def calibration_slope() -> Metric:
    """The slope of a logistic regression on the predicted log odds. The ideal is 1."""
    undefined = "the outcome has only one class, or the risks are constant or separate the classes"
    kernel = Kernel.of("calibration_slope")
    return Metric("calibration_slope", "odds", Scale(ideal=1), kernel, undefined)


@entry
def calibration_intercept() -> Metric:
    """The intercept of a logistic regression offset by the predicted log odds. The ideal is 0."""
    kernel = Kernel.of("calibration_intercept")
    return Metric("calibration_intercept", "odds", Scale(ideal=0), kernel, ONE_CLASS)


@entry
def ici() -> Metric:
    """The integrated calibration index: the mean distance of the risks from the smooth curve."""
    metric = Metric(
        "ici",
        "odds",
        _ERROR,
        Kernel.of("spline", value="distance"),
        ONE_CLASS,
        scratch_bytes=LANES_BYTES,
    )
    return _with_deviations(metric, Kernel.of("spline", value={"gaps": _GAPS}), _GAPS)


@entry
def ece(bins: int = 15, *, labels: Labels = None) -> Metric:
    """The expected calibration error, in bins of equal width; of several classes, the
    likeliest's."""
    check_count("bins", bins)
    check_limit(bins, _MOST_BINS, "bins", "use fewer")
    # A bin holds its upper edge, whether a risk of 0.3 was found as 3 / 10 or as 3 * 0.1.
    steps = np.arange(1, bins)
    edges = tuple(np.maximum(steps / bins, steps * (1 / bins)).tolist())
    whole, by_bin = (
        Kernel.of("calibration_error", edges=edges, by_bin=one) for one in (False, True)
    )
    metric = Metric(
        labelled("ece", bins=None if bins == 15 else bins),
        "probabilities",
        _ERROR,
        whole,
        labels=check_labels(labels),
        is_multiclass=True,
        takes_top_label=True,
        edges=edges,
    )
    return _with_deviations(metric, by_bin, bins)


def _with_deviations(metric: Metric, kernel: Kernel, count: int) -> Metric:
    return replace(metric, deviations=replace(metric, kernel=kernel, each=tuple(range(count))))


@entry
def observed_expected() -> Metric:
    """Observed over expected events. The ideal is 1."""
    scale, kernel = Scale(low=0, ideal=1), Kernel.of("observed_expected")
    return Metric("observed_expected", "probabilities", scale, kernel, "every risk is 0")


@entry
@at_each_threshold
def net_benefit(threshold: Threshold) -> Metric:
    """True positives per row, less false ones at the threshold's odds, on treating from it up."""
    risk = check_share("threshold", threshold, zero=True)
    label, scale = labelled("net_benefit", threshold=threshold), Scale(-risk / (1 - risk), 1, True)
    kernel = Kernel.of("net_benefit", thresholds=[risk])
    return Metric(label, "probabilities", scale, kernel, cutoffs=(risk,))
