"""Ranks of models over the resamples."""

import numpy as np

from .._design import combine
from .._inference.distribution import Distribution
from .._types import Array, Fields, Floats


def rank_models(fields: Fields) -> tuple[Array, Fields]:
    """The rows from best to worst within each contest, and each row's rank fields."""
    contest = combine(fields["group"], fields["metric"], np.nan_to_num(fields["horizon"]))
    if np.bincount(contest).max() < 2:
        raise ValueError(
            "ranking needs several models in each group; to rank the groups of a column, pass it "
            "to compare() as between="
        )
    merit = np.column_stack([fields["estimate"], fields["replicates"]])
    for scale in set(fields["scale"]):
        if not scale.has_direction:
            raise ValueError(
                "ranking needs a direction: use bootscore.metrics.custom(f, higher_is_better=...)"
            )
        rows = fields["scale"] == scale
        merit[rows] = scale.merit(merit[rows])

    best, worst, sizes = np.empty(merit.shape), np.empty(merit.shape), np.bincount(contest)
    by_contest = np.argsort(contest, kind="stable")
    for size in np.unique(sizes):
        rows = by_contest[sizes[contest[by_contest]] == size].reshape(-1, size)
        best[rows], worst[rows] = _ranks(merit[rows])
    alpha = 1 - fields["confidence_level"]
    with np.errstate(invalid="ignore"):
        firsts = Distribution((best[:, 1:] == 1) / worst[:, 1:]).mean
    ranks = {
        "rank": best[:, 0],
        "rank_low": np.floor(Distribution(best[:, 1:]).quantile(alpha / 2)),
        "rank_high": np.ceil(Distribution(worst[:, 1:]).quantile(1 - alpha / 2)),
        "share_first": firsts,
    }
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
