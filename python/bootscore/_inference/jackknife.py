"""Each unit's influence on an estimate, from the jackknife."""

import numpy as np

from .._draw.draws import Draws
from .._types import Array, Floats


def influence_of(draws: Draws) -> tuple[Floats, Array]:
    """Values that are centred within each stratum, and whose squares sum to 1 unless all are 0;
    and how many of them are defined."""
    jackknife, strata = draws.disturbed.jackknife, draws.jackknife_strata
    assert jackknife is not None
    assert strata is not None
    n_groups, n_columns, n_sets = jackknife.shape
    defined = np.isfinite(jackknife)
    column = np.arange(n_groups * n_columns).reshape(n_groups, n_columns, 1)
    stratum = (column * n_sets + strata[:, None])[defined]
    values, size = jackknife[defined], np.bincount(stratum)[stratum]
    influence = np.zeros(jackknife.shape)
    influence[defined] = (size - 1) / size * (np.bincount(stratum, values)[stratum] / size - values)
    largest = np.abs(influence).max(axis=-1, keepdims=True)
    is_flat = largest <= 1e-13 * np.abs(np.where(defined, jackknife, 0)).max(axis=-1, keepdims=True)
    influence /= largest
    influence /= np.sqrt((influence * influence).sum(axis=-1, keepdims=True))
    return np.where(is_flat, 0.0, influence), defined.sum(axis=-1)
