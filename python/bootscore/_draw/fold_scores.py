"""Each fold's own score, on the data."""

from dataclasses import dataclass, replace

import numpy as np

from .._base.types import Array, Floats
from .._design.design import Design
from .._inputs.keys import combine
from .._parallel.progress import Progress
from .._parallel.workers import Workers
from .._plan.census import first_rows
from .._plan.job import Job
from .._schemes.bootstrap import Bootstrap
from . import engine
from .output import Output


@dataclass(frozen=True, eq=False)
class Folds:
    """The folds of each part."""

    of_row: Array
    #: With a row for each fold, whose weight is what it counts in the mean.
    design: Design

    @classmethod
    def of(cls, design: Design) -> Folds:
        assert design.fold is not None
        # In a batch of groups the codes do not start at 0.
        fold = (
            design.fold - design.fold[:1]
            if design.part is None
            else combine(design.fold, design.part)
        )
        first = first_rows(fold)
        by_fold = design.at(
            first,
            np.searchsorted(first, design.offsets),
            weight=None if design.fold_weight is None else design.fold_shares(fold),
            frequency=None,
            fold=None,
            fold_weight=None,
            folds_are_drawn=False,
        )
        return cls(fold, by_fold)

    @property
    def shares(self) -> Floats:
        return np.ones(self.design.n_rows) if self.design.weight is None else self.design.weight

    def totals(self, by_fold: Array) -> Floats:
        """From an array by fold and value to one by group, part and value."""
        design, cell = self.design, self.design.cell()
        sums = [np.bincount(cell, one, design.n_groups * design.n_parts) for one in by_fold.T]
        return np.array(sums, np.float64).T.reshape(design.n_groups, design.n_parts, -1)

    def scored(self, job: Job, workers: Workers) -> Output:
        """As the parts of one group. Nothing is drawn, so one cluster's line serves all."""
        design = job.design
        alone = Design(
            design.offsets[[0, -1]],
            design.seeds[:1],
            design.weight,
            cluster=np.zeros(design.n_rows, np.uint32),
            part=self.of_row,
            n_parts=self.design.n_rows,
            frequency=design.frequency,
        )
        job = replace(job, design=alone, scheme=Bootstrap(0), probing=None, raises=False)
        return engine.run(job, replace(workers, cluster_size=0), Progress())
