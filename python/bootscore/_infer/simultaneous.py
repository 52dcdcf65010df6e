"""The level at which each interval must hold, for all of them to hold at once."""

from collections.abc import Iterable

import numpy as np

from .._base.types import Floats
from .._calibrate.sampling import FromReplicates, Sampling
from .multiplicity import tempered

#: A quantile of the replicates needs so many beyond it.
_FEWEST_BEYOND = 10


def pointwise_alpha(blocks: Iterable[Sampling], alpha: float) -> Floats:
    """By group. The blocks hold all columns between them.

    It is the level whose limits hold all of a replicate's values as often as is wanted, or without
    enough replicates Bonferroni's.
    """
    depths, freedom, n_columns = np.ones((1, 1)), np.full((1, 1), np.inf), 0
    for sampling in blocks:
        replicates = sampling.draws.replicates
        n_columns += replicates.shape[1]
        if isinstance(sampling, FromReplicates) and alpha * replicates.shape[-1] >= _FEWEST_BEYOND:
            depths = np.minimum(depths, sampling.replicates.depths(replicates, alpha / 2))
            freedom = np.fmin(freedom, np.fmin.reduce(sampling.freedom, axis=1, keepdims=True))
        else:
            depths = np.zeros((len(replicates), 1))
    found = np.maximum(2 * np.quantile(depths, alpha, axis=1, keepdims=True), alpha / n_columns)
    return tempered(found, alpha / n_columns, freedom)
