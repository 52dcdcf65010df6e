"""The best of several models, whose score flatters it, since luck helped to make it the best."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from .._types import Array, Floats
from ..metrics._values import no_direction
from .ranking import merits
from .rows import EstimateRows


class Pick(NamedTuple):
    row: int
    n_models: int
    estimate: float
    low: float
    high: float


def pick_best(rows: EstimateRows, is_simultaneous: bool) -> Pick:
    heading, intervals = rows.heading, rows.intervals
    if len(heading.group) < 2 or heading.contests().any():
        raise ValueError(
            "best needs a report of several models on one metric, with no by= and one horizon; "
            "for each of several, use ranking()"
        )
    if (scale := rows.scale[0]).higher_is_better is None:
        raise no_direction("best")
    present, merit = np.flatnonzero(~np.isnan(intervals.low)), merits(rows)
    estimates, replicates = merit[present, 0], merit[present, 1:]
    errors = replicates[:, np.isfinite(replicates).all(axis=0)] - estimates[:, None]
    if not len(present) or errors.shape[1] < 2:
        raise ValueError("best needs resamples in which all models are defined; add rows")
    winner, alpha = int(estimates.argmax()), 1 - float(rows.levels.confidence_level[0])
    # A bias that a model has whether or not it wins is no luck.
    errors -= errors.mean(axis=1, keepdims=True)
    luck = np.take_along_axis(errors, (estimates[:, None] + errors).argmax(axis=0)[None], 0).mean()
    row, sign = int(present[winner]), 1 if scale.higher_is_better else -1
    worst, best = np.sort(sign * np.array([intervals.low[row], intervals.high[row]]))
    if not is_simultaneous:
        rivals = errors[_are_rivals(estimates, errors, winner, alpha)]
        # Near a bound a lucky score has a smaller spread too, which mirrors the errors' skew.
        largest = max(_largest(side * rivals, 1 - alpha / 2) for side in (1, -1))
        stretch = largest / NormalDist().inv_cdf(1 - alpha / 2)
        worst -= (estimates[winner] - worst) * max(stretch - 1, 0) if len(rivals) > 1 else 0
    low, high = np.clip(np.sort(sign * np.array([worst, best])), scale.low, scale.high).tolist()
    estimate = float(np.clip(sign * (estimates[winner] - max(luck, 0)), low, high))
    return Pick(row, len(present), estimate, low, high)


def _are_rivals(estimates: Floats, errors: Floats, winner: int, alpha: float) -> Array:
    """The winner, and those that one-sided simultaneous tests against it cannot rule out."""
    leads = errors[winner] - errors
    return estimates[winner] - estimates <= _largest(leads, 1 - alpha) * leads.std(axis=1)


def _largest(errors: Floats, share: float) -> float:
    """That quantile of the largest of some errors, each in its own standard deviations."""
    sd = np.maximum(errors.std(axis=1, keepdims=True), np.finfo(float).tiny)
    return float(np.quantile((errors / sd).max(axis=0), share))
