"""Metrics of predicted labels. Each kernel here is a `Formula` of `decisions.rs`."""

from dataclasses import replace

from .._inputs.options import check_number
from ._catalogue import (
    CORRELATION,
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
from ._metric import NO_ROWS, Average, Metric, Scale


@entry
def accuracy(*, threshold: float | None = None, labels: Labels = None) -> Metric:
    """The share of correct labels."""
    return replace(_agreement("accuracy", SHARE, NO_ROWS, threshold, labels), is_proportion=True)


@entry
def balanced_accuracy(*, threshold: float | None = None, labels: Labels = None) -> Metric:
    """The mean of the classes' recalls."""
    metric = _agreement("balanced_accuracy", SHARE, ONE_CLASS, threshold, labels)
    return replace(metric, is_balanced=True)


@entry
def mcc(*, threshold: float | None = None, labels: Labels = None) -> Metric:
    """Matthews' correlation coefficient."""
    undefined = "the true or the predicted labels have only one class"
    return _agreement("mcc", CORRELATION, undefined, threshold, labels)


@entry
def kappa(*, threshold: float | None = None, labels: Labels = None) -> Metric:
    """Cohen's kappa, unweighted."""
    return _agreement("kappa", CORRELATION, "the labels have only one class", threshold, labels)


@entry
def precision(
    *, threshold: float | None = None, average: Average | None = None, labels: Labels = None
) -> Metric:
    """The share of predicted positives that are positive."""
    return _proportion("precision", "predicted positives", threshold, average, labels)


@entry
def recall(
    *, threshold: float | None = None, average: Average | None = None, labels: Labels = None
) -> Metric:
    """The share of positives that are predicted positive."""
    return _proportion("recall", "positives", threshold, average, labels)


@entry
def sensitivity(
    *, threshold: float | None = None, average: Average | None = None, labels: Labels = None
) -> Metric:
    """Another name for `recall`."""
    return alias("sensitivity", recall(threshold=threshold, average=average, labels=labels))


@entry
def specificity(
    *, threshold: float | None = None, average: Average | None = None, labels: Labels = None
) -> Metric:
    """The share of negatives that are predicted negative."""
    return _proportion("specificity", "negatives", threshold, average, labels)


@entry
def npv(
    *, threshold: float | None = None, average: Average | None = None, labels: Labels = None
) -> Metric:
    """The share of predicted negatives that are negative."""
    return _proportion("npv", "predicted negatives", threshold, average, labels)


@entry
def f1(
    *, threshold: float | None = None, average: Average | None = None, labels: Labels = None
) -> Metric:
    """The harmonic mean of precision and recall."""
    metric = fbeta(1, threshold=threshold, average=average, labels=labels)
    return replace(metric, label=labelled("f1", threshold=threshold, average=average))


@entry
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
    label, kernel = (
        labelled("fbeta", beta=beta, threshold=threshold, average=average),
        Kernel.of("fbeta", beta=float(beta)),
    )
    return _per_class(label, kernel, "true or predicted positives", threshold, average, labels)


def _agreement(
    name: str, scale: Scale, undefined: str, threshold: float | None, labels: Labels
) -> Metric:
    metric = _of_labels(
        labelled(name, threshold=threshold), Kernel.of(name), undefined, threshold, labels
    )
    return replace(metric, scale=scale, is_symmetric=True)


def _proportion(
    name: str, trials: str, threshold: float | None, average: Average | None, labels: Labels
) -> Metric:
    label = labelled(name, threshold=threshold, average=average)
    metric = _per_class(label, Kernel.of(name), trials, threshold, average, labels)
    return replace(metric, is_proportion=average is None)


def _per_class(
    label: str,
    kernel: Kernel,
    needed: str,
    threshold: float | None,
    average: Average | None,
    labels: Labels,
) -> Metric:
    undefined = (
        "no row holds a class to score" if check_average(average) else f"there are no {needed}"
    )
    return replace(_of_labels(label, kernel, undefined, threshold, labels), average=average)


def _of_labels(
    label: str, kernel: Kernel, undefined: str, threshold: float | None, labels: Labels
) -> Metric:
    threshold = None if threshold is None else check_number("threshold", threshold)
    return Metric(
        label,
        "labels",
        SHARE,
        kernel,
        undefined,
        threshold=threshold,
        labels=check_labels(labels),
    )
