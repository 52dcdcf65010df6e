"""Each unit's influence on an estimate, from the jackknife."""

import numpy as np

from .._base.types import Array, Floats
from .._schemes.jackknife import NO_SET
from .draws import Draws


def influence_of(draws: Draws) -> tuple[Floats, Floats, Array]:
    """Values that are centred within each stratum, and whose squares sum to 1 unless all are 0;
    the standard error that is their unit; and how many of them are defined."""
    jackknife, strata = draws.beside["jackknife"], draws.jackknife_strata
    assert strata is not None
    n_groups, n_columns, n_sets = jackknife.shape
    defined = np.isfinite(jackknife)
    column = np.arange(n_groups * n_columns).reshape(n_groups, n_columns, 1)
    stratum = (column * n_sets + strata)[defined]
    values, size = jackknife[defined], np.bincount(stratum)[stratum]
    influence = np.zeros(jackknife.shape)
    influence[defined] = (size - 1) / size * (np.bincount(stratum, values)[stratum] / size - values)
    largest = np.abs(influence).max(axis=-1, keepdims=True)
    is_flat = largest <= 1e-13 * np.abs(np.where(defined, jackknife, 0)).max(axis=-1, keepdims=True)
    influence /= largest
    influence /= (norm := np.sqrt((influence * influence).sum(axis=-1, keepdims=True)))
    error = np.where(is_flat, 0.0, largest * norm)[..., 0]
    return np.where(is_flat, 0.0, influence), error, defined.sum(axis=-1)


def variance_of(draws: Draws) -> Floats:
    """Each stratum's squares about the estimate, times (n − 1)/n."""
    assert draws.jackknife_strata is not None
    strata = draws.jackknife_strata[:, :1]
    stratum = np.arange(len(strata))[:, None, None] * strata.shape[-1] + strata
    is_held = strata != NO_SET
    factor = np.zeros(strata.shape)
    factor[is_held] = 1 - 1 / np.bincount(stratum[is_held])[stratum[is_held]]
    squares = (draws.beside["jackknife"] - draws.estimate[..., None]) ** 2
    return (factor * squares).sum(axis=-1, where=is_held)
