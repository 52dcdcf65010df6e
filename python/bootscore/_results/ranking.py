"""Ranks of models over the resamples."""

from dataclasses import dataclass

import numpy as np

from .._design import combine
from .._inference.distribution import Distribution
from .._records import Arrays
from .._types import Array, Floats
from .rows import EstimateRows


@dataclass(frozen=True, eq=False)
class Ranks(Arrays):
    rank: Floats
    rank_low: Floats
    rank_high: Floats
    share_first: Floats


def rank_models(rows: EstimateRows) -> tuple[Array, Ranks]:
    """The rows from best to worst within each contest, and each row's ranks."""
    heading, replicates = rows.heading, rows.intervals.replicates
    if replicates is None or not replicates.size:
        raise ValueError(
            "ranking needs replicates: use a bootstrap method, with keep_replicates=True"
        )
    contest = combine(heading.group, heading.metric, np.nan_to_num(heading.horizon))
    if np.bincount(contest).max() < 2:
        raise ValueError(
            "ranking needs several models in each group; to rank the groups of a column, pass it "
            "to compare() as between="
        )
    merit = np.column_stack([rows.intervals.estimate, replicates])
    for scale in set(rows.scale):
        if not scale.has_direction:
            raise ValueError(
                "ranking needs a direction: use bootscore.metrics.custom(f, higher_is_better=...)"
            )
        own = rows.scale == scale
        merit[own] = scale.merit(merit[own])

    best, worst, sizes = np.empty(merit.shape), np.empty(merit.shape), np.bincount(contest)
    by_contest = np.argsort(contest, kind="stable")
    for size in np.unique(sizes):
        rivals = by_contest[sizes[contest[by_contest]] == size].reshape(-1, size)
        best[rivals], worst[rivals] = _ranks(merit[rivals])
    alpha = 1 - rows.levels.confidence_level
    with np.errstate(invalid="ignore"):
        firsts = Distribution((best[:, 1:] == 1) / worst[:, 1:]).mean
    ranks = Ranks(
        rank=best[:, 0],
        rank_low=np.floor(Distribution(best[:, 1:]).quantile(alpha / 2)),
        rank_high=np.ceil(Distribution(worst[:, 1:]).quantile(1 - alpha / 2)),
        share_first=firsts,
    )
    return np.lexsort((best[:, 0], contest)), ranks


def _ranks(merit: Floats) -> tuple[Floats, Floats]:
    """By contest, model and replicate: the best and the worst rank that ties allow."""
    from scipy.stats import rankdata

    absent = np.isnan(merit[:, :, :1])
    # A model that is undefined on the data stays out; any other NaN voids that replicate's contest.
    void = absent | (np.isnan(merit) & ~absent).any(axis=1, keepdims=True)
    loss = np.where(void, np.inf, -merit)
    best, worst = (np.where(void, np.nan, rankdata(loss, ties, axis=1)) for ties in ("min", "max"))
    return best, worst
