"""The rows or clusters that are drawn. Every estimate has this source."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._base.types import Array, Floats
from .._draw.draws import Draws
from .._plan.plan import Plan
from .base import Source, Spread


@dataclass(frozen=True, eq=False)
class Units(Source):
    """Resampling n units understates their variance by (n − 1)/n, and in each stratum again."""

    name, order, shrinks_with_units = "units", 0, True

    count: Floats
    #: Kish's number; in time, that of the blocks.
    effective_size: Floats
    #: The units beyond one for each stratum, as a share of all.
    spare: Floats
    #: One over the rows in a unit.
    share_of_a_row: Floats

    @classmethod
    def is_in(cls, plan: Plan) -> bool:
        return True

    @classmethod
    def of(cls, plan: Plan) -> Self:
        census, count = plan.census, plan.census.n_units.clip(1).astype(np.float64)
        spare = 1 - census.n_strata / count
        return cls(count, census.effective_size, spare, count / census.n_rows.clip(1))

    def calibrate(self, spread: Spread, draws: Draws) -> Spread:
        size = np.maximum(self.effective_size, 2)
        freedom = np.minimum(size - 1, np.rint(self.count * self.spare))
        return replace(spread, freedom=freedom).times(np.maximum(size / (size - 1), 1 / self.spare))

    def changes_standard_error(self) -> Array:
        """Without strata it stays the textbook's."""
        return (self.count * (1 - self.spare) > 1.5) & (self.spare > 0)
