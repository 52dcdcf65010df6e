"""Imputed data sets, pooled by Rubin's rules."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .. import _core
from .._base.types import Array, Floats
from .._design.design import Design
from .._draw.draw import Drawer
from .._draw.draws import Draws, variance
from .._inputs.predictions import Model
from .._plan.fits import Fits, in_turn
from .._plan.job import Schedule
from .._plan.plan import Plan
from .._study import Study
from .base import Source, Spread


class ImputedFits(Fits):
    """Each imputation in turn serves a run of replicates."""

    kind = "imputations"
    #: Runs of a whole tile spare the other members' passes, if each then gets this many.
    _FEWEST_TILES = 4

    def __init__(self, run: int) -> None:
        self._run = run

    @classmethod
    def of(cls, study: Study, model: Model) -> Self:
        most = max(len(one) for other in study.models for one in other.members.values())
        has_room = study.options.n_resamples >= cls._FEWEST_TILES * _core.LANES * most
        return cls(_core.LANES if has_room and study.given is None else 1)

    def schedule(self, member: int, n_members: int) -> Schedule:
        return Schedule(n_members, member, run=self._run)

    def held(self, members: Floats) -> Floats:
        return members.mean(axis=0)

    def drawn(self, members: Floats, on_the_data: Floats, design: Design) -> Floats:
        return in_turn(members, np.arange(members.shape[-1]) // self._run % len(members))


@dataclass(frozen=True, eq=False)
class Imputations(Source):
    """The replicates hold their scatter once, with no allowance for their number."""

    name, order, sentence = "imputations", 30, "Imputations vary too."

    #: Infinite for a model that has none.
    count: Floats

    @classmethod
    def is_in(cls, plan: Plan) -> bool:
        return plan.has_fits(ImputedFits)

    @classmethod
    def of(cls, plan: Plan) -> Self:
        return cls(plan.n_members(ImputedFits))

    def draw(self, drawer: Drawer) -> dict[str, Floats]:
        return {"imputed": drawer.of_fits_alone(ImputedFits)}

    def calibrate(self, spread: Spread, draws: Draws) -> Spread:
        scatter = variance(draws.beside["imputed"])
        within = np.maximum(spread.variance - scatter * spread.inflation**2, 0)
        between = scatter * (1 + 2 / (self.count - 1))
        return replace(spread, variance=within).plus(between, self.count - 1)

    def changes_standard_error(self) -> Array:
        return self.count < np.inf
