"""The estimate, plus and minus z standard errors."""

import numpy as np

from ..._draw.draws import Draws
from ..._plan.plan import Needs
from ..._special import special
from ..._types import Floats
from ..diagnostics import SIDES
from ..spread import Spread
from .base import Alpha, FromReplicates


class Normal(FromReplicates):
    """For blocks, a second factor or imputations: with the design's own standard error, and t."""

    needs = Needs(one_more=True, design_effect=True)

    def __init__(self, draws: Draws, alpha: Alpha, threads: int) -> None:
        super().__init__(draws, alpha, threads)
        self._freedom = np.full(self.estimate.shape, np.inf)
        if (is_corrected := draws.census.is_beyond_replicates) is not None:
            spread = Spread.of(draws, self.replicates)
            self.standard_error = np.where(is_corrected, spread.standard_error, self.replicates.sd)
            self._freedom = np.where(is_corrected, spread.degrees_of_freedom, np.inf)

    def limits(self) -> Floats:
        return normal_limits(self.estimate, self.standard_error, self.alpha, self._freedom)

    def smaller_tail(self, null: float) -> Floats:
        return normal_tail(self.estimate - null, self.standard_error, self._freedom)


def normal_limits(
    estimate: Floats, error: Floats, alpha: Alpha, freedom: Floats | float = np.inf
) -> Floats:
    z, t = special().ndtri(1 - alpha / 2), special().stdtrit(freedom, 1 - alpha / 2)
    return estimate + SIDES * np.where(freedom < np.inf, t, z) * error


def normal_tail(distance: Floats, error: Floats, freedom: Floats | float = np.inf) -> Floats:
    z = -np.abs(distance) / error
    tail = np.where(freedom < np.inf, special().stdtr(freedom, z), special().ndtr(z))
    return np.where((distance == 0) & (error == 0), 0.5, tail)
