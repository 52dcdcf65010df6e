"""Python functions, called on the same resamples as the native metrics."""

import warnings
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from .._base.types import Array, Floats
from .._plan.job import Job, Probing, Task
from .._schemes.base import Resample
from . import censored_rows
from .extra_rows import with_extra_rows
from .output import Output


def run(job: Job, replicates: range) -> Output:
    """One group's values: on the data if there are no replicates, and otherwise on those."""
    output = Output.undefined(job, len(replicates))
    caller = _Caller(job, output)
    if not replicates:
        frequency = job.design.frequency
        everyone = np.arange(job.design.n_rows) if frequency is None else np.flatnonzero(frequency)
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
        self._fold, self._part = None, np.zeros(1, np.int64)
        if design.part is not None or design.fold is not None:
            part = np.zeros(1, np.int64) if design.part is None else design.part.astype(np.int64)
            keys = part << 32 | (0 if design.fold is None else design.fold)
            distinct, self._fold = np.unique(keys, return_inverse=True)
            self._part = distinct >> 32

    def score(self, resample: Resample, replicate: int | None) -> Floats:
        """By part and task: the mean over the part's folds."""
        job, (rows, outcome_rows, swapped, frequency, _) = self._job, resample
        predictions = job.predictions if swapped is None else _swapped(job, swapped)
        if self._fold is None:
            return np.array([self._call_all(0, resample, predictions, replicate)])
        fold = self._fold[rows]
        order, ends = (
            np.argsort(fold, kind="stable"),
            np.bincount(fold, minlength=len(self._part)).cumsum().tolist(),
        )
        rows, outcome_rows = rows[order], outcome_rows[order]
        values = [
            self._call_all(
                part,
                Resample(rows[own], outcome_rows[own], None, frequency),
                predictions,
                replicate,
            )
            for part, own in zip(self._part.tolist(), map(slice, [0, *ends], ends))
        ]
        parts, starts = np.unique(self._part, return_index=True)
        shares = self._shares(self._fold, resample)[:, None]
        shares = np.where(job.design.skips_undefined & ~np.isfinite(values), 0, shares)
        means = np.full((job.design.n_parts, len(job.tasks)), np.nan)
        with np.errstate(invalid="ignore"):
            sums = np.add.reduceat(np.where(shares > 0, shares * values, 0), starts)
            means[parts] = sums / np.add.reduceat(shares, starts)
        return means

    def _shares(self, fold: Array, resample: Resample) -> Floats:
        """What each fold counts in its part's mean."""
        design, shares = self._job.design, np.ones(len(self._part))
        if (weight := design.fold_weight) is not None:
            copies = design.frequency if resample.frequency is None else resample.frequency
            weight = weight if copies is None else weight * copies
            shares *= np.bincount(fold[resample.rows], weight[resample.rows], len(shares))
        if resample.times is not None:
            shares[fold] = shares[fold] * resample.times
        return shares

    def _call_all(
        self, part: int, resample: Resample, predictions: list[Array], replicate: int | None
    ) -> list[float]:
        job, values = self._job, []
        for number, task in enumerate(job.tasks):
            value = np.nan
            if len(resample.rows) and (replicate is None or task.schedule.includes(replicate)):
                try:
                    value = self._call(task, resample, predictions)
                except Exception as error:
                    if not (job.is_optional or isinstance(error, ValueError | ArithmeticError)):
                        raise
                    # These are how a function says "undefined". On the data, the user needs why.
                    if replicate is None and job.raises and job.design.n_parts == 1:
                        if predictions[task.predictions[0]].dtype.kind in "OUT":
                            error.add_note("a function gets arrays; .tolist() makes them lists")
                        raise
                    if not self._failures[part, number]:
                        self._failures[part, number] = f"{type(error).__name__}: {error}"
            values.append(_as_number(value))
        return values

    def _call(self, task: Task, resample: Resample, predictions: list[Array]) -> Any:
        assert task.function is not None
        job, design, (rows, outcome_rows, _, frequency, _) = self._job, self._job.design, resample
        if task.drawn_as is not None:
            counts = np.bincount(rows, minlength=design.n_rows)[task.drawn_as]
            rows = outcome_rows = np.arange(design.n_rows).repeat(counts)
        outcome = [] if task.outcome is None else [job.outcomes[task.outcome].take(outcome_rows, 0)]
        prediction = predictions[task.predictions[0]].take(rows, 0)
        copies = design.frequency if frequency is None else frequency
        copies = None if copies is None else copies[rows].astype(np.float64)
        weight = None if design.weight is None else design.weight[outcome_rows]
        if weight is not None and design.staying_weight is not None:
            weight = weight * design.staying_weight[rows]
        if job.follow_up is not None:
            weight = censored_rows.censoring_weights(job, task, outcome_rows, weight, copies)
            known = ~np.isnan(outcome[0])
            return task.function(
                outcome[0][known].astype(np.int64), prediction[known], sample_weight=weight[known]
            )
        if copies is not None:
            weight = copies if weight is None else weight * copies
        if weight is None:
            return task.function(*outcome, prediction)
        return task.function(*outcome, prediction, sample_weight=weight)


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
