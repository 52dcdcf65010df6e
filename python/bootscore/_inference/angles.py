"""A quotient as an angle. Near its estimate that bends as a logarithm does, so a / b and b / a get
the same interval, but it stays finite where a side reaches zero."""

from dataclasses import dataclass, replace

import numpy as np

from .._draw.draws import Draws
from .._types import Floats


@dataclass(frozen=True, eq=False)
class Angles:
    #: By group and column, the quotient at 45 degrees.
    unit: Floats

    @classmethod
    def about(cls, estimate: Floats) -> "Angles":
        return cls(np.where(estimate == 0, 1, np.abs(estimate)))

    def of(self, quotients: Floats | float) -> Floats:
        return np.arctan(
            quotients / (self.unit[..., None] if np.ndim(quotients) == 3 else self.unit)
        )

    def of_draws(self, draws: Draws) -> Draws:
        one_more = draws.one_more
        return replace(
            draws,
            estimate=self.of(draws.estimate),
            disturbed=draws.disturbed.map(self.of),
            bounds=draws.bounds.map(self.of),
            one_more=one_more and replace(one_more, relabelled=self.of(one_more.relabelled)),
            is_quotient=False,
        )

    def quotients(self, angles: Floats) -> Floats:
        return np.where(np.abs(angles) >= np.pi / 2, angles * np.inf, np.tan(angles) * self.unit)
