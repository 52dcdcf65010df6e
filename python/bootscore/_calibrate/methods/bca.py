"""Efron's bias-corrected and accelerated interval, in the notation of Efron and Tibshirani."""

import numpy as np

from ..._base.special import special
from ..._base.types import Floats
from ..._draw.draws import Draws
from ..._draw.jackknife import influence_of
from ..._plan.plan import Needs
from ..diagnostics import SIDES, BcaTerms
from ..sampling import Alpha
from .percentile import Percentile


class Bca(Percentile):
    needs = Needs(jackknife=1024, one_more=True, sources=True)

    def __init__(self, draws: Draws, threads: int) -> None:
        super().__init__(draws, threads)
        (below, above), count = self.replicates.beside(self.estimate), self.replicates.count
        # Ties count half. With every replicate on one side the correction would be infinite.
        rank = np.clip((count + below - above) / 2, 0.5, count - 0.5)
        self.z0 = special().ndtri(rank / count)
        influence = influence_of(draws)[0]
        self.a = (influence * influence * influence).sum(axis=-1) / 6

    def shares(self, alpha: Alpha) -> Floats:
        z = self.z0 + special().ndtri(super().shares(alpha))
        return special().ndtr(self.z0 + z / np.maximum(1 - self.a * z, 0))

    def smaller_tail(self, null: float) -> Floats:
        tails = np.minimum(self.tails(null), 1 - 1e-12)
        adjusted = -SIDES * special().ndtri(tails) - self.z0
        z = adjusted / np.maximum(1 + self.a * adjusted, 0) - self.z0
        return special().ndtr(-SIDES * z).min(axis=0)

    def bca_terms(self) -> BcaTerms:
        return BcaTerms(self.z0, self.a)
