"""Folds that are drawn whole, such as queries, are scored once. What is left is a mean."""

from dataclasses import dataclass, replace

import numpy as np

from .._design import Design, combine
from .._parallel.progress import Progress
from .._parallel.workers import Workers
from .._plan.census import first_rows
from .._plan.job import Job, Task
from .._schemes.bootstrap import Bootstrap
from .._types import Array
from ..metrics._kernel import Kernel
from . import engine
from .output import Output

_MEAN = Kernel.of("mean")
#: One more row counts most in a small fold, so it is tried among this many of the smallest.
_PROBED = 32


@dataclass(frozen=True, eq=False)
class DrawnFolds:
    #: With a row for each fold of each part.
    means: Job
    #: What only the rows can tell: each trial's change to the estimate, the marks and the failures.
    of_rows: Output

    @classmethod
    def of(cls, job: Job, workers: Workers) -> "DrawnFolds | None":
        design = job.design
        if not design.folds_are_drawn or design.fold is None:
            return None
        fold = design.fold if design.part is None else combine(design.fold, design.part)
        if (scheme := job.scheme.of_folds(fold)) is None:
            return None
        first, here = first_rows(fold), replace(workers, cluster_size=0)
        scored = engine.run(_each_alone(job, fold, len(first)), here, Progress())
        folds = design.at(
            first,
            np.searchsorted(first, design.offsets),
            weight=None,
            frequency=None,
            fold=None,
            folds_are_drawn=False,
        )
        means = Job(
            folds,
            scheme,
            None,
            [],
            list(scored.estimates[0].T.copy()),
            list(map(_as_mean, job.tasks)),
        )
        of_rows = (
            _probed(job, fold, folds.cell(), here) if job.probing else Output.undefined(job, 0)
        )
        if scored.failures is not None:
            failures = np.full(of_rows.estimates.shape, "", object)
            failed, task = np.nonzero(scored.failures[0] != "")
            failures.reshape(-1, job.width)[folds.cell()[failed], task] = scored.failures[0][
                failed, task
            ]
            of_rows = replace(of_rows, failures=failures)
        return cls(means, of_rows)

    def completed(self, of_means: Output) -> Output:
        tried = of_means.estimates[..., None] + self.of_rows.tried
        return replace(
            of_means, tried=tried, marks=self.of_rows.marks, failures=self.of_rows.failures
        )


def _as_mean(task: Task) -> Task:
    values = tuple(range(task.values.start, task.values.stop))
    return replace(
        task, kernel=_MEAN, function=None, outcome=None, horizon=None, predictions=values
    )


def _each_alone(job: Job, fold: Array, n_folds: int) -> Job:
    """The folds as the parts of one group. Nothing is drawn, so one cluster's line serves all."""
    design = job.design
    alone = Design(
        design.offsets[[0, -1]],
        design.seeds[:1],
        design.weight,
        cluster=np.zeros(design.n_rows, np.uint32),
        part=fold,
        n_parts=n_folds,
        frequency=design.frequency,
    )
    return replace(job, design=alone, scheme=Bootstrap(0), probing=None, raises=False)


def _probed(job: Job, fold: Array, cell: Array, workers: Workers) -> Output:
    """`cell` is by fold."""
    design = job.design
    order = np.lexsort([np.bincount(fold, design.frequency), cell])
    n_folds = np.bincount(cell, minlength=design.n_groups * design.n_parts)
    is_probed = np.empty(len(cell), bool)
    is_probed[order] = np.arange(len(cell)) - (n_folds.cumsum() - n_folds)[cell[order]] < _PROBED
    rows = np.flatnonzero(is_probed[fold])
    some = design.at(rows, np.searchsorted(rows, design.offsets), cluster=None, stratum=None)
    output = engine.run(
        replace(job.at(rows, some), scheme=Bootstrap(0), raises=False), workers, Progress()
    )
    share = (_PROBED / np.maximum(n_folds, _PROBED)).reshape(-1, design.n_parts, 1, 1)
    with np.errstate(invalid="ignore"):
        return replace(output, tried=share * (output.tried - output.estimates[..., None]))
