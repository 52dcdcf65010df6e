"""Folds that are drawn whole, such as queries, are scored once. What is left is a mean."""

from dataclasses import dataclass, replace

import numpy as np

from .._base.types import Floats
from .._parallel.progress import Progress
from .._parallel.workers import Workers
from .._plan.job import Job, Task
from .._schemes.bootstrap import Bootstrap
from ..metrics._kernel import Kernel
from . import engine
from .fold_scores import Folds
from .output import Output

_MEAN, _MEAN_OF_DEFINED = Kernel.of("mean"), Kernel.of("mean_of_defined")
#: One more row counts most in a small fold, so it is tried among this many of the smallest.
_PROBED = 32


@dataclass(frozen=True, eq=False)
class DrawnFolds:
    #: With a row for each fold of each part.
    means: Job
    #: What only the rows can tell: each trial's change to the estimate, the marks and the failures.
    of_rows: Output

    @classmethod
    def of(cls, job: Job, workers: Workers) -> DrawnFolds | None:
        design = job.design
        if not design.folds_are_drawn or design.fold is None:
            return None
        folds = Folds.of(design)
        if (scheme := job.scheme.of_folds(folds.of_row)) is None:
            return None
        scored = folds.scored(job, workers)
        (values,) = scored.estimates
        kernel = _MEAN_OF_DEFINED if design.skips_undefined else _MEAN
        tasks = [_as_mean(task, kernel) for task in job.tasks]
        means = Job(folds.design, scheme, None, [], list(values.T.copy()), tasks)
        if (is_weightless := folds.shares == 0).any():
            means = replace(means, predictions=[np.where(is_weightless, 0, x) for x in values.T])
        of_rows, probing = Output.undefined(job, 0), job.probing
        if probing is not None:
            of_folds = [one if one and one.is_a_fold else None for one in probing.probes]
            by_row = [None if is_whole else one for one, is_whole in zip(probing.probes, of_folds)]
            if any(of_folds):
                whole = probing._replace(
                    classes=None, n_known=[], labelled_by=[], probes=of_folds, stand_in=None
                )
                means = replace(means, probing=whole)
            if any(by_row):
                rows_job = replace(job, probing=probing._replace(probes=by_row))
                of_rows = _probed(rows_job, folds, values, workers)
        if scored.failures is not None:
            failures = np.full(of_rows.estimates.shape, "", object)
            failed, task = np.nonzero(scored.failures[0] != "")
            by_cell = failures.reshape(-1, job.width)
            by_cell[folds.design.cell()[failed], task] = scored.failures[0][failed, task]
            of_rows = replace(of_rows, failures=failures)
        return cls(means, of_rows)

    def completed(self, of_means: Output) -> Output:
        tried = of_means.estimates[..., None] + self.of_rows.tried
        marks = self.of_rows.marks
        if self.means.probing is not None:
            # Each task was tried in one of the two ways.
            tried, marks = np.fmax(tried, of_means.tried), np.fmax(marks, of_means.marks)
        return replace(of_means, tried=tried, marks=marks, failures=self.of_rows.failures)


def _as_mean(task: Task, kernel: Kernel) -> Task:
    values = tuple(range(task.values.start, task.values.stop))
    return replace(
        task,
        kernel=kernel,
        function=None,
        derived=None,
        outcome=None,
        horizon=None,
        predictions=values,
    )


def _probed(job: Job, folds: Folds, values: Floats, workers: Workers) -> Output:
    """`values` are by fold."""
    design, cell, fold = job.design, folds.design.cell(), folds.of_row
    shares = np.where(np.isfinite(values), folds.shares[:, None], 0)
    order = np.lexsort([np.bincount(fold, design.frequency), (shares == 0).sum(axis=1), cell])
    is_probed = np.empty(len(cell), bool)
    is_probed[order] = np.arange(len(cell)) - np.searchsorted(cell[order], cell[order]) < _PROBED
    rows = np.flatnonzero(is_probed[fold])
    some = design.at(rows, np.searchsorted(rows, design.offsets), cluster=None, stratum=None)
    job = replace(job.at(rows, some), scheme=Bootstrap(0), raises=False)
    output = engine.run(job, replace(workers, cluster_size=0), Progress())
    with np.errstate(invalid="ignore"):
        share = folds.totals(shares * is_probed[:, None]) / folds.totals(shares)
        return replace(
            output, tried=share[..., None] * (output.tried - output.estimates[..., None])
        )
