"""Python functions, called on the same resamples as the native metrics."""

import warnings
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from .._plan.fits import drawn_mean
from .._plan.job import Job, Probing, Task
from .._schemes.base import Resample
from .._types import Array, Floats
from .extra_rows import with_extra_rows
from .output import Output


def run(job: Job, replicates: range) -> Output:
    """One group's values: on the data if there are no replicates, and otherwise on those."""
    output = Output.undefined(job, len(replicates))
    caller = _Caller(job, output)
    if not replicates:
        everyone = np.arange(job.design.n_rows)
        output.estimates[0] = caller.score(Resample(everyone, everyone), None)
        if job.probing is not None:
            _try_one_more(job, job.probing, output)
        return output
    end = int(job.scheme.n_exhaustive(job.design)[0]) or replicates.stop
    existing = range(replicates.start, max(replicates.start, min(replicates.stop, end)))
    for at, resample in enumerate(job.scheme.resamples(job.design, existing)):
        output.replicates[0, :, :, at] = caller.score(resample, existing[at])
    return output


def _try_one_more(job: Job, probing: Probing, output: Output) -> None:
    extended, marks = with_extra_rows(job, probing)
    output.marks.flat[:] = marks
    caller, trials = (
        _Caller(extended, Output.undefined(extended, 0)),
        range(extended.scheme.n_resamples),
    )
    with warnings.catch_warnings(action="ignore"):
        for trial, resample in enumerate(extended.scheme.resamples(extended.design, trials)):
            output.tried[0, :, :, trial] = caller.score(resample, trial)


class _Caller:
    def __init__(self, job: Job, output: Output) -> None:
        assert output.failures is not None
        self._job, self._failures, design = job, output.failures[0], job.design
        part = (
            np.zeros(design.n_rows, np.int64)
            if design.part is None
            else design.part.astype(np.int64)
        )
        key = part if design.fold is None else part << 32 | design.fold
        distinct, self._fold, self._sizes = np.unique(key, return_inverse=True, return_counts=True)
        self._part = distinct if design.fold is None else distinct >> 32

    def score(self, resample: Resample, replicate: int | None) -> Floats:
        """By part and task: the mean over the part's folds."""
        design, (rows, outcome_rows, swapped) = self._job.design, resample
        predictions = self._job.predictions if swapped is None else _swapped(self._job, swapped)
        if design.n_parts == 1 and design.fold is None:
            return np.array([self._call_all(0, rows, outcome_rows, predictions, replicate)])
        fold = self._fold[rows]
        sizes = np.bincount(fold, minlength=len(self._part))
        times = sizes // self._sizes if design.folds_are_drawn else np.ones(len(sizes), int)
        values = np.full((len(sizes), len(self._job.tasks)), np.nan)
        by_fold = np.split(np.argsort(fold, kind="stable"), np.cumsum(sizes)[:-1])
        for number in np.flatnonzero(times):
            # A fold drawn twice is two folds, and not one with its rows doubled.
            once = by_fold[number][:: times[number]]
            values[number] = self._call_all(
                self._part[number], rows[once], outcome_rows[once], predictions, replicate
            )
        means = np.full((design.n_parts, values.shape[1]), np.nan)
        for part in np.unique(self._part):
            own = self._part == part
            means[part] = drawn_mean(
                values[own], np.broadcast_to(times[own, None], values[own].shape)
            )
        return means

    def _call_all(
        self,
        part: int,
        rows: Array,
        outcome_rows: Array,
        predictions: list[Array],
        replicate: int | None,
    ) -> list[float]:
        job, values = self._job, []
        for number, task in enumerate(job.tasks):
            value = np.nan
            if len(rows) and (replicate is None or task.schedule.includes(replicate)):
                try:
                    value = self._call(task, rows, outcome_rows, predictions)
                except Exception as error:
                    if not (job.is_optional or isinstance(error, ValueError | ArithmeticError)):
                        raise
                    # These are how a function says "undefined". On the data, the user needs why.
                    if replicate is None and job.raises and job.design.n_parts == 1:
                        raise
                    if not self._failures[part, number]:
                        self._failures[part, number] = f"{type(error).__name__}: {error}"
            values.append(_as_number(value))
        return values

    def _call(self, task: Task, rows: Array, outcome_rows: Array, predictions: list[Array]) -> Any:
        assert task.function is not None
        job, design = self._job, self._job.design
        if task.drawn_as is not None:
            counts = np.bincount(rows, minlength=design.n_rows)[task.drawn_as]
            rows = outcome_rows = np.arange(design.n_rows).repeat(counts)
        outcome = [] if task.outcome is None else [job.outcomes[task.outcome][outcome_rows]]
        prediction = predictions[task.predictions[0]][rows]
        if design.weight is None:
            return task.function(*outcome, prediction)
        staying = 1 if design.staying_weight is None else design.staying_weight[rows]
        return task.function(
            *outcome, prediction, sample_weight=design.weight[outcome_rows] * staying
        )


def _swapped(job: Job, swapped: Array) -> list[Array]:
    a, b = job.predictions
    swapped = swapped.reshape(-1, *[1] * (a.ndim - 1))
    return [np.where(swapped, b, a), np.where(swapped, a, b)]


def _as_number(value: Any) -> float:
    if not isinstance(value, float):
        # SciPy's tests and correlations give their value with a p-value.
        value = getattr(value, "statistic", value)
        array = np.asarray(float(value) if isinstance(value, Decimal | Fraction) else value)
        if array.size != 1 or array.dtype.kind not in "biuf":
            raise TypeError(f"a metric function must return one number, but returned {value!r:.80}")
        value = float(array.item())
    return value
