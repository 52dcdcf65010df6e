"""A quotient as an angle, with each side in its own standard errors, as in Fieller's interval.
That treats a / b and b / a alike, and stays finite where a side reaches zero."""

from dataclasses import dataclass, replace

import numpy as np

from .._base.types import Floats
from .._draw.draws import Draws


@dataclass(frozen=True, eq=False)
class Angles:
    #: By group and column, the quotient at 45 degrees. Where it is NaN, values stay as they are.
    unit: Floats

    def of(self, quotients: Floats | float) -> Floats:
        unit = self.unit.reshape(self.unit.shape + (1,) * (np.ndim(quotients) - 2))
        return np.where(np.isnan(unit), quotients, np.arctan(quotients / unit))

    def of_draws(self, draws: Draws) -> Draws:
        angles = draws.transformed(self.of, draws.bounds.map(self.of))
        return replace(angles, traits=replace(draws.traits, quotient_unit=self.unit * np.nan))

    def quotients(self, angles: Floats) -> Floats:
        quotients = np.where(
            np.abs(angles) >= np.pi / 2, angles * np.inf, np.tan(angles) * self.unit
        )
        return np.where(np.isnan(self.unit), angles, quotients)
