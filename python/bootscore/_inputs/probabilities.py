"""Checks on predicted probabilities."""

import numpy as np

from .._types import Floats
from ..metrics._metric import Metric
from .column import Column

#: Room in a row's sum for probabilities that were rounded: for each column, and at most.
_ROUNDING, _MOST_ROUNDING = 0.01, 0.1


def probabilities(metric: Metric, column: Column) -> Floats:
    # Of thresholds that the column cannot tell apart, a risk that reaches one reaches all.
    values = column.meeting(metric.cutoffs[::-1]) if metric.cutoffs else column.floats()
    low, high = values.min(), values.max()
    if low < 0 or high > 1:
        raise ValueError(
            f"{metric.label} takes probabilities from 0 to 1, but {column.title} runs from {low:g} "
            f"to {high:g}; pass predict_proba's output, or scipy.special.expit of logits"
        )
    if metric.takes == "odds" and (low == 0 or high == 1):
        raise ValueError(
            f"{metric.label} needs finite log odds, but {column.title} holds probabilities of "
            "exactly 0 or 1; clip them, as with numpy.clip(p, 1e-6, 1 - 1e-6)"
        )
    if metric.clips and column.precision is not np.float64:
        margin = float(np.finfo(column.precision).eps)
        return values.clip(margin, 1 - margin)
    return values


def are_opposed(first: Column, second: Column) -> bool:
    """Whether two columns are one model's scores for two classes."""
    a, b = first.floats(), second.floats()
    with np.errstate(invalid="ignore", over="ignore"):
        return bool((a == -b).all() or (np.abs(a + b - 1) <= 2 * _ROUNDING).all())


def check_sums(metric: Metric, columns: list[Column]) -> None:
    sums = np.sum([column.floats() for column in columns], axis=0)
    worst = sums[np.abs(sums - 1).argmax()]
    if abs(worst - 1) > min(_ROUNDING * len(columns), _MOST_ROUNDING):
        raise ValueError(
            f"{metric.label} takes probabilities that sum to 1, but a row of {columns[0].title} "
            f"sums to {worst:g}; divide each row by its sum"
        )
