"""The estimate, plus and minus z standard errors."""

import numpy as np

from ..._special import special
from ..._types import Floats
from ..diagnostics import SIDES
from .base import FromReplicates


class Normal(FromReplicates):
    def limits(self) -> Floats:
        return normal_limits(self.estimate, self.standard_error, self.alpha)

    def smaller_tail(self, null: float) -> Floats:
        return normal_tail(self.estimate - null, self.standard_error)


def normal_limits(estimate: Floats, standard_error: Floats, alpha: float) -> Floats:
    return estimate + SIDES * special().ndtri(1 - alpha / 2) * standard_error


def normal_tail(distance: Floats, standard_error: Floats) -> Floats:
    is_at_null = (distance == 0) & (standard_error == 0)
    return np.where(is_at_null, 0.5, special().ndtr(-np.abs(distance) / standard_error))
