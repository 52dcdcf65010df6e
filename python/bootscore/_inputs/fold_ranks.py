"""Puts the folds of a cross-validation on one scale, for metrics that only rank rows.

Each fold has its own fit, and fits differ in scale: a search picks another penalty, or a fit learns
the prevalence of the other clusters. Pooling such scores costs AUC that no one fit would lose. So
only the order within each fold is kept (Forman and Scholz 2010). The outcome has no say in that.
"""

from dataclasses import replace

import numpy as np

from .._base.ranks import midranks
from .._base.types import Array, Floats
from .responses import ByClass

#: The ranks of fewer rows say too little.
_FEWEST_ROWS = 5
#: Folds of so many units are alike, so their ranks are on one scale as they are.
_MANY_UNITS = 50
#: Of equating. More move an AUC by under 0.005, even if sites hardly overlap.
_ROUNDS = 10
#: Far above rounding, and within what scikit-learn allows in a sum of probabilities.
_SLIGHT = 1e-6


def can_be_ranked(folds: Array, cluster: Array | None) -> bool:
    """Not if most folds are tiny or one cluster: no fit then compares two units."""
    fold = folds[0]
    of_units = fold if cluster is None else fold[np.unique(cluster, return_index=True)[1]]
    n_rows, n_units = (np.median(np.bincount(one)) for one in (fold, of_units))
    return bool(n_rows >= _FEWEST_ROWS and n_units > 1)


def fold_ranks(
    responses: list[Array | ByClass], folds: Array, cluster: Array | None
) -> list[Array | ByClass]:
    """By repeat, scores in the same order within each fold, and on one scale across them."""
    first, (n_repeats, n_rows), n_folds = responses[0], folds.shape, folds.max() + 1
    scores = np.array([one.scores if isinstance(one, ByClass) else one for one in responses])
    cell = (folds + n_folds * np.arange(n_repeats)[:, None]).ravel()
    # Kish's effective number, since one large cluster can make up most of its fold.
    n_units = n_rows if cluster is None else n_rows**2 / np.square(np.bincount(cluster)).sum()

    def ranked(column: Array) -> Floats:
        ranks = _ranks(column.astype(np.float64), cell)
        are_alike = n_units >= _MANY_UNITS * n_folds
        return ranks if are_alike or n_repeats == 1 else _equated(ranks, cell, n_repeats)

    if not isinstance(first, ByClass):
        columns = scores.reshape(folds.size, -1).T
        return list(np.column_stack([ranked(one) for one in columns]).reshape(scores.shape))
    n_classes = len(first.classes)
    columns = scores.reshape(folds.size, n_classes).T
    if n_classes == 2:
        # Rounding near 1 may tie scores in one column and not in the other.
        later = ranked(columns[1])
        ranks = np.column_stack([1 - later, later])
    else:
        # A function may insist that each row sums to 1, as scikit-learn's AUC does.
        ranks = (1 + _SLIGHT * np.column_stack([ranked(one) for one in columns])) / n_classes
    return [replace(first, scores=one) for one in ranks.reshape(scores.shape)]


def _ranks(values: Floats, cell: Array) -> Floats:
    """From 0 to 1, within each cell."""
    return midranks(values, cell) / np.bincount(cell)[cell]


def _equated(ranks: Floats, cell: Array, n_repeats: int) -> Floats:
    """Folds of a few sites truly differ, which their ranks hide. But each repeat deals other sites
    together. So each fold takes, in its own order, the places that its rows have over all repeats.
    """
    order = np.lexsort([ranks, cell])
    tie = np.cumsum(
        (np.diff(ranks[order], prepend=0) != 0) | (np.diff(cell[order], prepend=0) != 0)
    )
    tie, everyone = tie - 1, np.zeros(len(ranks) // n_repeats, np.intp)
    places, starts = ranks.copy(), cell * float(len(everyone))
    for _ in range(_ROUNDS):
        overall = np.tile(midranks(places.reshape(n_repeats, -1).sum(axis=0), everyone), n_repeats)
        in_order = np.sort(starts + overall) - starts[order]
        places[order] = (np.bincount(tie, in_order) / np.bincount(tie))[tie]
    # Rows that tie over all repeats keep the order of their fold.
    return _ranks(places + ranks / 4, np.arange(n_repeats).repeat(len(everyone)))
