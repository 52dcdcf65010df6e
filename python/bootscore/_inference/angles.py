"""A quotient as an angle, with each side in its own standard errors, as in Fieller's interval.
That treats a / b and b / a alike, and stays finite where a side reaches zero."""

from dataclasses import dataclass, replace

import numpy as np

from .._draw.draws import Draws
from .._draw.one_more import WithOneMore
from .._types import Floats


@dataclass(frozen=True, eq=False)
class Angles:
    #: By group and column, the quotient at 45 degrees. Where it is NaN, values stay as they are.
    unit: Floats

    def of(self, quotients: Floats | float) -> Floats:
        unit = self.unit.reshape(self.unit.shape + (1,) * (np.ndim(quotients) - 2))
        return np.where(np.isnan(unit), quotients, np.arctan(quotients / unit))

    def of_draws(self, draws: Draws) -> Draws:
        tried = draws.one_more
        return replace(
            draws,
            estimate=self.of(draws.estimate),
            disturbed=draws.disturbed.map(self.of),
            bounds=draws.bounds.map(self.of),
            one_more=tried
            and WithOneMore(self.of(tried.corners), tried.are_free, self.of(tried.relabelled)),
            quotient_unit=None,
        )

    def quotients(self, angles: Floats) -> Floats:
        quotients = np.where(
            np.abs(angles) >= np.pi / 2, angles * np.inf, np.tan(angles) * self.unit
        )
        return np.where(np.isnan(self.unit), angles, quotients)
