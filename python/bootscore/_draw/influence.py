"""DeLong's terms: each row's influence on an AUC. The same sort gives the estimate."""

from dataclasses import dataclass, replace

import numpy as np

from .. import _core
from .._base.ranks import by_cell
from .._base.types import Array, Floats
from .._plan.layout import Layout
from .._plan.plan import Plan
from .output import Output


@dataclass(frozen=True, eq=False)
class Influence:
    #: By group, part and score.
    aucs: Floats
    sizes_of_rarer: Floats
    #: By score and row, in order of cell. Within a cell, their products sum to a covariance.
    terms: tuple[Floats, ...]
    ends: list[int]
    layout: Layout

    @classmethod
    def of(cls, plan: Plan) -> Influence:
        (job,), design, found = plan.jobs.values(), plan.design, []
        order, ends = by_cell(design.cell(), design.n_groups * design.n_parts)
        frequency = None if design.frequency is None else design.frequency[order]
        for task in job.tasks:
            assert task.outcome is not None
            outcome, scores = job.outcomes[task.outcome], job.predictions[task.predictions[0]]
            found.append(_core.placements(outcome[order], scores[order], frequency, ends))
        aucs, sizes, terms = zip(*found)
        by_score = np.transpose([aucs, sizes], (0, 2, 1)).reshape(
            2, design.n_groups, design.n_parts, -1
        )
        return cls(by_score[0], by_score[1], terms, ends, plan.layout)

    def outputs(self, plan: Plan) -> dict[int, Output]:
        return {
            key: replace(Output.undefined(job, 0), estimates=self.aucs)
            for key, job in plan.jobs.items()
        }

    def variance(self) -> Floats:
        by_score = [self._products(number, number) for number in range(len(self.terms))]
        return self._by_column(np.stack(by_score, axis=-1))

    def rarer_class(self) -> Floats:
        """Its rows, by group and column."""
        return self._by_column(self.sizes_of_rarer)

    def covariance(self, a: Array, b: Array) -> Floats:
        """By group and pair of columns. Two parts share no rows."""
        score, part = self.layout.score, self.layout.part
        covariance = np.zeros((len(self.aucs), len(a)))
        for pair in np.flatnonzero(part[a] == part[b]):
            covariance[:, pair] = self._products(score[a[pair]], score[b[pair]])[:, part[a[pair]]]
        return covariance

    def _by_column(self, values: Floats) -> Floats:
        return values[:, self.layout.part, self.layout.score]

    def _products(self, first: int, second: int) -> Floats:
        starts, sums = np.array([0, *self.ends[:-1]]), np.zeros(len(self.ends))
        has_rows = starts < self.ends
        sums[has_rows] = np.add.reduceat(self.terms[first] * self.terms[second], starts[has_rows])
        return sums.reshape(self.aucs.shape[:2])
