"""Fits on resamples of the training rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._base.types import Floats
from .._design.design import Design
from .._draw.draws import Draws
from .._plan.fits import Fits, in_turn
from .._plan.job import Schedule
from .._plan.plan import Plan
from .base import Source, Spread


class RefitFits(Fits):
    """Member 0 is the full fit. Replicate b uses refit b mod their number."""

    kind = "refits"

    def schedule(self, member: int, n_members: int) -> Schedule:
        if not member:
            return Schedule(0)
        return Schedule(n_members - 1, member - 1, counts_when_held=False)

    def drawn(self, members: Floats, on_the_data: Floats, design: Design) -> Floats:
        return in_turn(members, 1 + np.arange(members.shape[-1]) % (len(members) - 1))


@dataclass(frozen=True, eq=False)
class Refits(Source):
    """The replicates hold their variance. A refit sees fewer distinct rows than the fit, and that
    bias is not the estimate's."""

    name, order, leaves_fixed = "refits", 5, "the training method"
    sentence = "The model is refitted on resamples of its training rows."

    #: Infinite for a model that has none.
    count: Floats

    @classmethod
    def is_in(cls, plan: Plan) -> bool:
        return plan.has_fits(RefitFits)

    @classmethod
    def of(cls, plan: Plan) -> Self:
        return cls(plan.n_members(RefitFits) - 1)

    def calibrate(self, spread: Spread, draws: Draws) -> Spread:
        freedom = np.minimum(spread.freedom, np.maximum(self.count - 1, 1))
        return replace(spread, freedom=freedom, is_centred=self.count < np.inf)

    def changes_standard_error(self) -> bool:
        return False
