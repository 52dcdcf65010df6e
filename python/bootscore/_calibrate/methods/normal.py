"""The estimate, plus and minus z standard errors."""

import numpy as np

from ..._base.special import special
from ..._base.types import Floats
from ..diagnostics import SIDES
from ..sampling import Alpha, FromReplicates


class Normal(FromReplicates):
    """Where a source of variation corrects the standard error, with t."""

    def _limits(self, alpha: Alpha) -> Floats:
        return normal_limits(self.estimate, self.standard_error, alpha, self._freedom)

    def p_value(self, null: float) -> Floats:
        tail = normal_tail(self.estimate - null, self.standard_error, self._freedom)
        return np.where(self.standard_error == 0, self.if_constant(2 * tail), 2 * tail)

    @property
    def _freedom(self) -> Floats:
        return np.where(self.is_corrected, self.freedom, np.inf)


def normal_limits(
    estimate: Floats, error: Floats, alpha: Alpha, freedom: Floats | float = np.inf
) -> Floats:
    z, t = special().ndtri(1 - alpha / 2), special().stdtrit(freedom, 1 - alpha / 2)
    return estimate + SIDES * np.where(freedom < np.inf, t, z) * error


def normal_tail(distance: Floats, error: Floats, freedom: Floats | float = np.inf) -> Floats:
    z = -np.abs(distance) / error
    tail = np.where(freedom < np.inf, special().stdtr(freedom, z), special().ndtr(z))
    return np.where((distance == 0) & (error == 0), 0.5, tail)
