"""Ranks of models, with limits that hold for all of them at once."""

from dataclasses import dataclass

import numpy as np

from .._inference.distribution import Distribution
from .._inference.multiplicity import tempered
from .._records import Arrays
from .._special import special
from .._types import ROUNDING, Array, Floats
from ..metrics._values import no_direction
from .rows import EstimateRows


@dataclass(frozen=True, eq=False)
class Ranks(Arrays):
    rank: Floats
    rank_low: Floats
    rank_high: Floats
    share_first: Floats


def rank_models(rows: EstimateRows) -> tuple[Array, Ranks]:
    """The rows from best to worst within each contest, and each row's ranks."""
    heading, merit = rows.heading, merits(rows)
    contest = heading.contests()
    if (sizes := np.bincount(contest)).max() < 2:
        raise ValueError(
            "ranking needs several models in each group; to rank the groups of a column, pass it "
            "to compare() as between="
        )
    ranks, by_contest = np.empty((4, len(contest))), np.argsort(contest, kind="stable")
    alpha = 1 - float(rows.levels.confidence_level[0])
    is_unbounded = np.isinf(rows.intervals.high - rows.intervals.low)
    for size in np.unique(sizes):
        rivals = by_contest[sizes[contest[by_contest]] == size].reshape(-1, size)
        n_units = rows.diagnostics.effective_units[rivals]
        ranks[:, rivals] = _ranks(
            merit[rivals], is_unbounded[rivals], np.fmin.reduce(n_units, axis=1), alpha
        )
    return np.lexsort((ranks[0], contest)), Ranks(*ranks)


def merits(rows: EstimateRows) -> Floats:
    """By row, the estimate and then the replicates, turned so that higher is better."""
    if (replicates := rows.intervals.replicates) is None or not replicates.size:
        raise ValueError(
            "ranking and best need replicates: use a bootstrap method, with keep_replicates=True"
        )
    merit = np.column_stack([rows.intervals.estimate, replicates])
    for scale in set(rows.scale):
        if not scale.has_direction:
            raise no_direction("ranking")
        own = rows.scale == scale
        merit[own] = scale.merit(merit[own])
    return merit


@np.errstate(all="ignore")
def _ranks(merit: Floats, is_unbounded: Array, n_units: Floats, alpha: float) -> Floats:
    """The fields of `Ranks`, by contest and model. A model that is undefined stays out."""
    estimate, replicates = merit[:, :, 0], merit[:, :, 1:]
    is_absent = np.isnan(estimate)
    lead = estimate[:, :, None] - estimate[:, None]
    lead[np.abs(lead) <= ROUNDING * np.abs(estimate[:, :, None])] = 0
    is_clear = lead > _margins(replicates, n_units, alpha)
    is_clear &= ~(is_unbounded[:, :, None] | is_unbounded[:, None])
    n_present = np.count_nonzero(~is_absent, axis=1)[:, None]
    ranks = [1 + (lead > 0).sum(axis=1), 1 + is_clear.sum(axis=1), n_present - is_clear.sum(axis=2)]
    return np.where(is_absent, np.nan, [*ranks, _share_first(replicates, is_absent)])


def _margins(replicates: Floats, n_units: Floats, alpha: float) -> Floats:
    """By contest and pair, a lead that no pair's error exceeds but with chance `alpha`."""
    n_contests, n_models, n_resamples = replicates.shape
    errors, largest = (
        np.zeros((n_contests, n_models, n_models)),
        np.zeros((n_contests, n_resamples)),
    )
    for model in range(1, n_models):
        gaps = replicates[:, :model] - replicates[:, model, None]
        is_finite = np.isfinite(gaps)
        count = is_finite.sum(axis=-1, keepdims=True)
        gaps = np.where(is_finite, gaps - gaps.sum(-1, where=is_finite, keepdims=True) / count, 0)
        error = np.sqrt((gaps * gaps).sum(axis=-1, keepdims=True) / (count - 1))
        errors[:, model, :model] = errors[:, :model, model] = error[..., 0]
        largest = np.fmax(largest, np.fmax.reduce(np.abs(gaps) / error, axis=1))
    normal = Distribution(largest).quantile(np.full(n_contests, 1 - alpha))
    units, tail = np.fmax(n_units, 2), special().ndtr(-normal)
    tail = np.minimum(tail, tempered(tail, alpha / (n_models * (n_models - 1)), units - 1))
    # As far out for Student's law.
    student = -special().stdtrit(units - 1, tail) * np.sqrt(units / (units - 1))
    return np.maximum(student, 0)[:, None, None] * errors


def _share_first(replicates: Floats, is_absent: Array) -> Floats:
    """Ties share the place. A replicate in which a rival is undefined does not count."""
    present = np.where(is_absent[..., None], -np.inf, replicates)
    is_first = (present == present.max(axis=1, keepdims=True)) & ~is_absent[..., None]
    return Distribution(is_first / is_first.sum(axis=1, keepdims=True)).mean
