"""Efron's bias-corrected and accelerated interval, in the notation of Efron and Tibshirani."""

import numpy as np

from ..._draw.draws import Draws
from ..._plan.plan import Needs
from ..._special import special
from ..._types import Array, Floats
from ..diagnostics import SIDES, BcaTerms
from .percentile import Percentile


class Bca(Percentile):
    needs = Needs(jackknife=True)

    def __init__(self, draws: Draws, alpha: float, threads: int) -> None:
        super().__init__(draws, alpha, threads)
        assert draws.disturbed.jackknife is not None
        assert draws.jackknife_strata is not None
        (below, above), count = self.replicates.beside(self.estimate), self.replicates.count
        # Ties count half. With every replicate on one side the correction would be infinite.
        rank = np.clip((count + below - above) / 2, 0.5, count - 0.5)
        self.z0 = special().ndtri(rank / count)
        self.a = _acceleration(draws.disturbed.jackknife, draws.jackknife_strata)
        z = self.z0 + special().ndtri(self.shares)
        self.shares = special().ndtr(self.z0 + z / np.maximum(1 - self.a * z, 0))

    def smaller_tail(self, null: float) -> Floats:
        tails = np.minimum(self.tails(null), 1 - 1e-12)
        adjusted = -SIDES * special().ndtri(tails) - self.z0
        z = adjusted / np.maximum(1 + self.a * adjusted, 0) - self.z0
        return special().ndtr(-SIDES * z).min(axis=0)

    def bca_terms(self) -> BcaTerms:
        return BcaTerms(self.z0, self.a)


def _acceleration(jackknife: Floats, strata: Array) -> Floats:
    """A sixth of the skewness of the influence values, each centred within its stratum."""
    n_groups, n_columns, n_sets = jackknife.shape
    defined = ~np.isnan(jackknife)
    column = np.arange(n_groups * n_columns).reshape(n_groups, n_columns, 1)
    stratum = (column * n_sets + strata[:, None])[defined]
    values, size = jackknife[defined], np.bincount(stratum)[stratum]
    influence = np.zeros(jackknife.shape)
    influence[defined] = (size - 1) / size * (np.bincount(stratum, values)[stratum] / size - values)
    largest = np.abs(influence).max(axis=-1)
    is_flat = largest <= 1e-13 * np.abs(np.where(defined, jackknife, 0)).max(axis=-1)
    influence /= largest[..., None]
    squares = influence * influence
    acceleration = (squares * influence).sum(axis=-1) / (6 * squares.sum(axis=-1) ** 1.5)
    return np.where(is_flat, 0.0, acceleration)
