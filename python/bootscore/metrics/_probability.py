"""Metrics of predicted risks."""

import numpy as np

from .._inputs.options import check_share
from .._types import Array
from ._catalogue import LOSS, ONE_CLASS, SKILL, Labels, check_labels, entry, labelled, of_classes
from ._kernel import Kernel
from ._metric import Metric, Scale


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
def observed_expected() -> Metric:
    """Observed over expected events. The ideal is 1."""
    scale, kernel = Scale(low=0, ideal=1), Kernel.of("observed_expected")
    return Metric("observed_expected", "probabilities", scale, kernel, "every risk is 0")


@entry
def net_benefit(threshold: float) -> Metric:
    """True positives per row, less false ones at the threshold's odds, on treating from it up."""
    risk = check_share("threshold", threshold, zero=True)
    label, scale = labelled("net_benefit", threshold=threshold), Scale(-risk / (1 - risk), 1, True)
    kernel = Kernel.of("net_benefit", thresholds=[risk])
    return Metric(label, "probabilities", scale, kernel, cutoffs=(risk,))
