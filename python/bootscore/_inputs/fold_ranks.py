"""Puts the folds of a cross-validation on one scale, for metrics that only rank rows.

Each fold has its own fit, and fits differ in scale: a search picks another penalty, or a fit learns
the prevalence of the other clusters. Pooling such scores costs AUC that no one fit would lose.
Ranking each fold alone mends that, but loses any true difference between the folds. Both can only
understate the score, so the ranks are taken where they follow the outcome better.
"""

from dataclasses import replace

import numpy as np

from .._ranks import midranks
from .._types import Array, Floats
from .responses import ByClass

#: In standard errors. Ranks are noisier than scores, so a smaller gain does not pay.
_LEAST_GAIN = 0.25


def ranks_if_better(
    responses: list[Array | ByClass], folds: Array, outcome: Array
) -> list[Array | ByClass] | None:
    """By repeat, each score's rank within its fold; None if the scores will do as they are."""
    first, (n_repeats, n_rows) = responses[0], folds.shape
    target = outcome[:, None] == first.classes if isinstance(first, ByClass) else outcome
    scores = np.array([one.scores if isinstance(one, ByClass) else one for one in responses])
    if scores.dtype.kind != "f" or target.dtype.kind not in "biuf":
        return None
    by_column = scores.reshape(folds.size, -1).astype(np.float64)
    repeat = np.arange(n_repeats).repeat(n_rows)
    by_fold = _ranks(by_column, repeat * (folds.max() + 1) + folds.ravel())
    ranked, pooled = (
        _agreement(_ranks(one, repeat).reshape(n_repeats, n_rows, -1), target.reshape(n_rows, -1))
        for one in (by_fold, by_column)
    )
    if not (ranked - pooled) * np.sqrt(n_rows) > _LEAST_GAIN:
        return None
    if not isinstance(first, ByClass):
        return list(by_fold.reshape(scores.shape))
    if len(first.classes) == 2:
        # Rounding near 1 may tie scores in one column and not in the other.
        by_fold[:, 0] = 1 - by_fold[:, 1]
    return [replace(first, scores=one) for one in by_fold.reshape(scores.shape)]


def _ranks(by_column: Floats, cell: Array) -> Floats:
    """From 0 to 1, within each cell."""
    ranks = np.column_stack([midranks(one, cell) for one in by_column.T])
    return ranks / np.bincount(cell)[cell, None]


def _agreement(ranks: Floats, target: Array) -> float:
    """Fisher's z of their correlation. Ties do not raise it, so for classes it follows the AUC."""
    standard = (target - target.mean(axis=0)) / np.maximum(target.std(axis=0), np.finfo(float).tiny)
    return np.arctanh(np.sqrt(12) * ((ranks - 0.5) * standard).mean())
