"""A missing prediction as the worst that it could be, once its columns are encoded."""

from dataclasses import replace

import numpy as np

from .._base.types import Array, Floats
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
    low: Floats | float = 0.0
    high = 1.0
    if metric.takes == "scores":
        # Each has a rank of its own, since rows that tie at the bottom would gain precision.
        ranks = np.unique(columns, return_inverse=True)[1].reshape(len(columns), -1)
        columns, low, high = (
            list(ranks.astype(np.float64)),
            -1.0 - is_failed.cumsum(),
            ranks.max() + 1.0,
        )
    if metric.takes == "labels":
        worst = [_wrong_labels(metric, outcome, encoded, is_failed)]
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
        is_calibration = metric.deviations is not None or (metric.curve and metric.curve.x_kernel)
        return not (metric.clips or is_calibration or metric.higher_is_better is None)
    return metric.takes in ("labels", "scores", "class_scores") and not metric.is_threshold


def _wrong_labels(metric: Metric, outcome: Floats, encoded: Encoded, is_failed: Array) -> Floats:
    """The furthest class; or without an order, those whose scores the mistakes harm most."""
    n_classes = max(encoded.n_classes, 2)
    if metric.is_ordinal or n_classes == 2:
        return np.where(2 * outcome < n_classes - 1, n_classes - 1.0, 0.0)
    truth, calls = outcome.astype(np.intp), encoded.predictions[0][~is_failed].astype(np.intp)
    right = np.bincount(calls[calls == truth[~is_failed]], minlength=n_classes)
    trials = np.bincount(calls, minlength=n_classes)
    sizes = np.bincount(truth, minlength=n_classes)
    if metric.name not in ("precision", "ppv"):
        trials += sizes
    if metric.average not in ("macro", "each"):
        # Such scores count each class by its size.
        right *= sizes
    rows = np.flatnonzero(is_failed)
    rows = rows[np.argsort(truth[rows], kind="stable")]
    # Shifted by half, few labels meet a row of their own class.
    labels = np.roll(_most_harmful(right + 1e-9, trials, len(rows)), len(rows) // 2)
    wrong = outcome.copy()
    wrong[rows] = np.where(labels == truth[rows], (labels + 1) % n_classes, labels)
    return wrong


def _most_harmful(right: Floats, trials: Array, count: int) -> Array:
    """So many classes, in rising order, that lower the sum of right / trials most as further
    trials. There each class's trials are in proportion to the root of its successes."""
    root = np.sqrt(right)
    order = np.argsort(trials / root)
    level = np.min((count + trials[order].cumsum()) / root[order].cumsum())
    shares = np.maximum(level * root - trials, 0)
    return np.searchsorted(shares.cumsum() * count / shares.sum(), np.arange(count) + 0.5)
