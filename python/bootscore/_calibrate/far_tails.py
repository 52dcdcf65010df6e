"""Limits and p-values beyond the 95% level, where replicates are too few and end too abruptly.

They are Wilson's score limits, for a variance that grows linearly away from the estimate, matched
to the 95% limits. A plain Student tail is too short where a few units make up the spread.
"""

import numpy as np

from .._base.special import special
from .._base.types import Floats
from .diagnostics import SIDES

#: One minus the level from which they take over.
FAR = 0.05


class FarTails:
    """Arrays that are by side have the lower and the upper as their first axis."""

    def __init__(self, estimate: Floats, limits: Floats, growth: Floats, freedom: Floats) -> None:
        """`growth` is, by side, the share by which the variance rises in a standard error."""
        self._estimate, self._growth, self._freedom = estimate, growth, freedom
        self._unit = np.abs(limits - estimate) / self._reach(FAR)

    def limits(self, alpha: Floats | float) -> Floats:
        return self._estimate + SIDES * self._unit * self._reach(alpha)

    def p_value(self, null: Floats | float) -> Floats:
        """The exact inverse of `limits`."""
        distance = SIDES * (null - self._estimate)
        reach = np.where(distance > 0, distance / self._unit, 0)
        score = np.where(np.isinf(reach), reach, reach / np.sqrt(1 + self._growth * reach))
        return 2 * special().stdtr(self._freedom, -score.max(axis=0))

    def _reach(self, alpha: Floats | float) -> Floats:
        student = -special().stdtrit(self._freedom, alpha / 2)
        half = student * self._growth / 2
        return student * (half + np.sqrt(1 + half**2))
