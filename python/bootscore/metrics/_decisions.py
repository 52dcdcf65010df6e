"""Metrics of predicted labels. Each kernel here is a `Formula` of `decisions.rs`."""

from dataclasses import replace
from typing import Literal

import numpy as np

from .._inputs.options import check_choice, check_number, check_share
from ._catalogue import (
    CORRELATION,
    ONE_CLASS,
    SHARE,
    Labels,
    Threshold,
    alias,
    at_each_threshold,
    check_average,
    check_labels,
    entry,
    labelled,
)
from ._kernel import Kernel
from ._metric import NO_ROWS, Average, Metric, Scale


@entry
@at_each_threshold
def accuracy(*, threshold: Threshold = None, labels: Labels = None) -> Metric:
    """The share of correct labels."""
    return replace(_agreement("accuracy", SHARE, NO_ROWS, threshold, labels), is_proportion=True)


@entry
@at_each_threshold
def balanced_accuracy(*, threshold: Threshold = None, labels: Labels = None) -> Metric:
    """The mean of the classes' recalls."""
    metric = _agreement("balanced_accuracy", SHARE, ONE_CLASS, threshold, labels)
    return replace(metric, is_balanced=True)


@entry
@at_each_threshold
def mcc(*, threshold: Threshold = None, labels: Labels = None) -> Metric:
    """Matthews' correlation coefficient."""
    undefined = "the true or the predicted labels have only one class"
    return _agreement("mcc", CORRELATION, undefined, threshold, labels)


@entry
@at_each_threshold
def kappa(
    *,
    weights: Literal["linear", "quadratic"] | None = None,
    threshold: Threshold = None,
    labels: Labels = None,
) -> Metric:
    """Cohen's kappa. With `weights`, a mistake costs by its distance in the order of the labels."""
    check_choice("weights", weights, ("linear", "quadratic", None))
    metric = _agreement("kappa", CORRELATION, "the labels have only one class", threshold, labels)
    if weights is None:
        return metric
    return replace(
        metric,
        label=labelled("kappa", weights=weights, threshold=threshold),
        kernel=Kernel.of("weighted_kappa", power=1 if weights == "linear" else 2),
        is_ordinal=True,
    )


@entry
@at_each_threshold
def precision(
    *,
    threshold: Threshold = None,
    average: Average | None = None,
    labels: Labels = None,
    prevalence: float | None = None,
) -> Metric:
    """The share of predicted positives that are positive; or what it would be at a `prevalence`."""
    metric = _proportion("precision", "predicted positives", threshold, average, labels)
    return metric if prevalence is None else _at_prevalence(metric, "ppv_at", prevalence)


@entry
@at_each_threshold
def ppv(
    *,
    threshold: Threshold = None,
    average: Average | None = None,
    labels: Labels = None,
    prevalence: float | None = None,
) -> Metric:
    """Another name for `precision`."""
    return alias(
        "ppv", precision(threshold=threshold, average=average, labels=labels, prevalence=prevalence)
    )


@entry
@at_each_threshold
def recall(
    *, threshold: Threshold = None, average: Average | None = None, labels: Labels = None
) -> Metric:
    """The share of positives that are predicted positive."""
    return _proportion("recall", "positives", threshold, average, labels)


@entry
@at_each_threshold
def sensitivity(
    *, threshold: Threshold = None, average: Average | None = None, labels: Labels = None
) -> Metric:
    """Another name for `recall`."""
    return alias("sensitivity", recall(threshold=threshold, average=average, labels=labels))


@entry
@at_each_threshold
def specificity(
    *, threshold: Threshold = None, average: Average | None = None, labels: Labels = None
) -> Metric:
    """The share of negatives that are predicted negative."""
    return _proportion("specificity", "negatives", threshold, average, labels)


@entry
@at_each_threshold
def npv(
    *,
    threshold: Threshold = None,
    average: Average | None = None,
    labels: Labels = None,
    prevalence: float | None = None,
) -> Metric:
    """The share of predicted negatives that are negative; or what it would be at a `prevalence`."""
    metric = _proportion("npv", "predicted negatives", threshold, average, labels)
    return metric if prevalence is None else _at_prevalence(metric, "npv_at", prevalence)


@entry
@at_each_threshold
def positive_likelihood_ratio(*, threshold: Threshold = None, labels: Labels = None) -> Metric:
    """Sensitivity over one minus specificity."""
    return _likelihood_ratio("positive", "false positives", threshold, labels)


@entry
@at_each_threshold
def negative_likelihood_ratio(*, threshold: Threshold = None, labels: Labels = None) -> Metric:
    """One minus sensitivity, over specificity."""
    return _likelihood_ratio("negative", "true negatives", threshold, labels)


@entry
@at_each_threshold
def f1(
    *, threshold: Threshold = None, average: Average | None = None, labels: Labels = None
) -> Metric:
    """The harmonic mean of precision and recall."""
    metric = fbeta(1, threshold=threshold, average=average, labels=labels)
    return replace(metric, label=labelled("f1", threshold=threshold, average=average))


@entry
@at_each_threshold
def fbeta(
    beta: float,
    *,
    threshold: Threshold = None,
    average: Average | None = None,
    labels: Labels = None,
) -> Metric:
    """The F-score in which recall counts `beta` times as much as precision."""
    if not 0 <= check_number("beta", beta) <= 1e6:
        raise ValueError(f"beta must be from 0 to 1e6, not {beta}")
    label, kernel = (
        labelled("fbeta", beta=beta, threshold=threshold, average=average),
        Kernel.of("fbeta", beta=float(beta)),
    )
    return _per_class(label, kernel, "true or predicted positives", threshold, average, labels)


def _at_prevalence(metric: Metric, formula: str, prevalence: float) -> Metric:
    if metric.average is not None:
        raise ValueError("prevalence is that of the positive class of two, so it takes no average")
    return replace(
        metric,
        label=labelled(metric.name, threshold=metric.threshold, prevalence=prevalence),
        kernel=Kernel.of(formula, prevalence=check_share("prevalence", prevalence)),
        undefined=f"{metric.undefined}, or {ONE_CLASS}",
        is_proportion=False,
    )


def _likelihood_ratio(side: str, needed: str, threshold: Threshold, labels: Labels) -> Metric:
    name, undefined = f"{side}_likelihood_ratio", f"there are no {needed}, or no positives"
    label = labelled(name, threshold=threshold)
    metric = _of_labels(label, Kernel.of(name), undefined, threshold, labels)
    return replace(metric, scale=Scale(0, np.inf, side == "positive"), quotient_unit=1.0)


def _agreement(
    name: str, scale: Scale, undefined: str, threshold: Threshold, labels: Labels
) -> Metric:
    metric = _of_labels(
        labelled(name, threshold=threshold), Kernel.of(name), undefined, threshold, labels
    )
    return replace(metric, scale=scale, is_symmetric=True)


def _proportion(
    name: str, trials: str, threshold: Threshold, average: Average | None, labels: Labels
) -> Metric:
    label = labelled(name, threshold=threshold, average=average)
    metric = _per_class(label, Kernel.of(name), trials, threshold, average, labels)
    return replace(metric, is_proportion=average in (None, "each"))


def _per_class(
    label: str,
    kernel: Kernel,
    needed: str,
    threshold: Threshold,
    average: Average | None,
    labels: Labels,
) -> Metric:
    undefined = (
        "no row holds a class to score"
        if check_average(average) not in (None, "each")
        else f"there are no {needed}"
    )
    return replace(_of_labels(label, kernel, undefined, threshold, labels), average=average)


def _of_labels(
    label: str, kernel: Kernel, undefined: str, threshold: Threshold, labels: Labels
) -> Metric:
    return Metric(
        label,
        "labels",
        SHARE,
        kernel,
        undefined,
        threshold=None if threshold is None else check_number("threshold", threshold),
        labels=check_labels(labels),
    )
