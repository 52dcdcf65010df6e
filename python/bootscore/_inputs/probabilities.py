"""Checks on predicted probabilities."""

from typing import Any

import numpy as np

from .._base.types import Array, Floats
from ..metrics._metric import Metric
from .column import Column

#: Room in a row's sum for probabilities that were rounded: for each column, and at most.
_ROUNDING, _MOST_ROUNDING = 0.01, 0.1


def probabilities(metric: Metric, column: Column) -> Floats:
    # Of thresholds that the column cannot tell apart, a risk that reaches one reaches all.
    marks = metric.cutoffs[::-1] or metric.edges
    values = column.meeting(marks) if marks else column.floats()
    check_range(metric, column.title, values)
    return clipped(metric, values, column.precision)


def check_range(metric: Metric, title: str, values: Array) -> None:
    low, high = values.min(), values.max()
    if low < 0 or high > 1:
        raise ValueError(
            f"{metric.label} takes probabilities from 0 to 1, but {title} runs from {low:g} "
            f"to {high:g}; pass predict_proba's output, or scipy.special.expit of logits"
        )
    if metric.takes == "odds" and (low == 0 or high == 1):
        raise ValueError(
            f"{metric.label} needs finite log odds, but {title} holds probabilities of "
            "exactly 0 or 1; clip them, as with numpy.clip(p, 1e-6, 1 - 1e-6)"
        )


def clipped(metric: Metric, values: Floats, precision: type[np.floating[Any]]) -> Floats:
    if metric.clips and precision is not np.float64:
        margin = float(np.finfo(precision).eps)
        return values.clip(margin, 1 - margin)
    return values


def are_opposed(first: Column, second: Column) -> bool:
    """Whether two columns are one model's scores for two classes."""
    a, b = first.floats(), second.floats()
    with np.errstate(invalid="ignore", over="ignore"):
        return bool((a == -b).all() or (np.abs(a + b - 1) <= 2 * _ROUNDING).all())


def check_sums(metric: Metric, title: str, matrix: Array) -> None:
    sums = np.einsum("ij->i", matrix, dtype=np.result_type(matrix, np.float32))
    worst = sums[np.abs(sums - 1).argmax()]
    if abs(worst - 1) > min(_ROUNDING * matrix.shape[1], _MOST_ROUNDING):
        raise ValueError(
            f"{metric.label} takes probabilities that sum to 1, but a row of {title} "
            f"sums to {worst:g}; divide each row by its sum"
        )
