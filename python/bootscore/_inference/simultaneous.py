"""The level at which each interval must hold, for all of them to hold at once."""

from collections.abc import Iterable

import numpy as np

from .._draw.draws import Draws
from .._types import Floats
from .distribution import Distribution
from .multiplicity import tempered
from .spread import Spread

#: A quantile of the replicates needs so many beyond it.
_FEWEST_BEYOND = 10


def pointwise_alpha(blocks: Iterable[Draws], alpha: float, threads: int) -> Floats:
    """By group. The blocks hold all columns between them.

    Within a group it is the level whose limits hold all of a replicate's values as often as is
    wanted, or without replicates Bonferroni's. Groups are independent.
    """
    depths, freedom, n_columns = np.ones((1, 1)), np.full((1, 1), np.inf), 0
    for draws in blocks:
        own = 1 - (1 - alpha) ** (1 / draws.n_all_groups)
        n_columns += draws.estimate.shape[1]
        if own * draws.replicates.shape[-1] < _FEWEST_BEYOND:
            depths = np.zeros((len(draws.estimate), 1))
        else:
            replicates = Distribution(draws.replicates, threads)
            depths = np.minimum(depths, replicates.depths(draws.replicates, own / 2))
            by_column = Spread.of(draws, replicates).degrees_of_freedom
            freedom = np.fmin(freedom, np.fmin.reduce(by_column, axis=1, keepdims=True))
    found = np.maximum(2 * np.quantile(depths, own, axis=1, keepdims=True), own / n_columns)
    return tempered(found, own / n_columns, freedom)
