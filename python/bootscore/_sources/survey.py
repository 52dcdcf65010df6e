"""Units that were sampled within strata, and are drawn as Rao and Wu do."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._base.types import Floats
from .._draw.draws import Draws
from .._inputs.keys import combine
from .._plan.plan import Plan
from .._study import Study
from .base import Source, Spread


@dataclass(frozen=True, eq=False)
class Survey(Source):
    """The replicates have the right variance as they are."""

    name, order, shrinks_with_units = "survey", 1, True

    #: Satterthwaite's, were a unit's variance to go as its squared weight. Equal units give N − H.
    freedom: Floats

    @classmethod
    def is_in(cls, plan: Plan) -> bool:
        return plan.design.stratum_size is not None and not plan.scheme.is_permutation

    @classmethod
    def of(cls, plan: Plan) -> Self:
        design, cell = plan.design, plan.design.cell()
        assert design.stratum is not None
        assert design.stratum_size is not None
        weight = np.ones(design.n_rows) if design.weight is None else design.weight
        of_unit = weight
        if design.frequency is not None:
            weight = weight * design.frequency
        if design.cluster is not None:
            unit = combine(design.cluster, cell)
            of_unit = np.bincount(unit, weight)[unit]
        # By row, its part of its unit's squared weight, and then its stratum's total of those.
        squares, stratum = (
            weight * of_unit * (design.stratum_size > 1),
            combine(design.stratum, cell),
        )
        of_stratum = np.bincount(stratum, squares)[stratum] / np.maximum(design.stratum_size - 1, 1)
        total, spread = (
            np.bincount(cell, one, design.n_groups * design.n_parts).reshape(design.n_groups, -1)
            for one in (squares, squares * of_stratum)
        )
        by_strata = (total**2 / np.where(spread > 0, spread, 1))[:, plan.layout.part]
        return cls(np.maximum(np.minimum(by_strata, plan.census.effective_size - 1), 1))

    @classmethod
    def notes(cls, study: Study, plan: Plan) -> Iterator[str]:
        if not plan.scheme.gives_weights:
            return
        yield "Of a stratum's n units, n - 1 are drawn and weighted up (Rao and Wu)."
        if plan.design.cohort is not None:
            yield f"The cohort of {plan.design.cohort:,.0f} is a sample too, so its counts vary."
        if study.dataset.keys:
            yield "Each group is a domain of the whole sample."

    def calibrate(self, spread: Spread, draws: Draws) -> Spread:
        return replace(spread, variance=spread.drawn, freedom=self.freedom)
