"""A missing prediction as the worst that it could be, once its columns are encoded."""

from dataclasses import replace

import numpy as np

from .._types import Array, Floats
from ..metrics._metric import Metric
from ..metrics._values import no_direction
from .encoded import Encoded


def worst_values(metric: Metric, values: Floats, failed: Floats | None) -> Floats:
    """Per-row values, of which each share `failed` is at the bad end of their range."""
    if failed is None:
        return values
    if metric.higher_is_better is None:
        raise no_direction("nan_policy='worst'")
    if np.isinf(worst := metric.range[not metric.higher_is_better]):
        raise ValueError(
            f"nan_policy='worst' needs the worst value that a row can have; give {metric.name} its "
            "range=, such as (0, 10), or fill in the gaps yourself"
        )
    return values * (1 - failed) + worst * failed


def with_worst(metric: Metric, encoded: Encoded, is_failed: Array, truth: Array | None) -> Encoded:
    """For classes. `truth` is by row and label, if the outcome is multilabel."""
    outcome, columns = encoded.outcome, encoded.predictions
    if outcome is None or not _has_worst(metric):
        raise ValueError(
            f"{metric.label} has no worst prediction, so it cannot take nan_policy='worst'; fill "
            "the gaps with what you would use in the model's place, such as a baseline's prediction"
        )
    # A row that is censored by the horizon has no weight.
    outcome = np.nan_to_num(outcome)
    low, high = (-np.inf, np.inf) if metric.takes == "scores" else (0.0, 1.0)
    if metric.takes == "labels":
        worst = [_wrong_labels(outcome, encoded.n_classes, metric.is_ordinal)]
    elif truth is not None:
        worst = [np.where(is_true, low, high) for is_true in truth.T]
    elif len(columns) == 1:
        worst = [np.where(outcome == 1, low, high)]
    elif metric.takes == "probabilities":
        wrong = (outcome + 1) % encoded.n_classes
        worst = [np.where(wrong == at, high, low) for at in range(len(columns))]
    else:
        worst = [np.where(outcome == at, low, high) for at in range(len(columns))]
    predictions = [np.where(is_failed, *pair) for pair in zip(worst, columns, strict=True)]
    return replace(encoded, predictions=predictions)


def _has_worst(metric: Metric) -> bool:
    """Log odds have no end, and a wrong risk can improve a measure of calibration."""
    if metric.takes == "probabilities":
        is_calibration = metric.gaps is not None or (metric.curve and metric.curve.x_kernel)
        return not (metric.clips or is_calibration or metric.higher_is_better is None)
    return metric.takes in ("labels", "scores", "class_scores") and not metric.is_a_score


def _wrong_labels(outcome: Floats, n_classes: int, is_ordinal: bool) -> Floats:
    """The furthest class; or without an order the rarest other, whose precision suffers most."""
    if is_ordinal:
        return np.where(2 * outcome < n_classes - 1, n_classes - 1.0, 0.0)
    sizes = np.bincount(outcome.astype(np.intp), minlength=2)
    rarest, second = np.argsort(np.where(sizes > 0, sizes, np.inf), kind="stable")[:2]
    return np.where(outcome == rarest, second, rarest).astype(np.float64)
