"""Python functions, called on the same resamples as the native metrics."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from .. import _core
from .._types import Array, Floats
from .plan import Plan, Request, Task, arrangements, drawn_rows


def score(plan: Plan, request: Request) -> tuple[Floats, Floats, str]:
    """One group's values: on the data if the request is empty, and otherwise on its resamples.
    With them comes the first error that a function raised."""
    shape = (1, plan.design.n_parts, plan.width)
    estimates = np.full(shape, np.nan)
    replicates = np.full((*shape, request.stop - request.start), np.nan)
    everyone = np.arange(plan.design.n_rows)
    scorer = _Scorer(plan)
    if request.stop == request.start:
        estimates[0] = scorer.score(everyone, everyone, plan.predictions, None)
    for at, (rows, outcome_rows, predictions) in enumerate(_resamples(plan, request, everyone)):
        replicates[0, :, :, at] = scorer.score(rows, outcome_rows, predictions, request.start + at)
    return estimates, replicates, scorer.failure


def _resamples(
    plan: Plan, request: Request, everyone: Array
) -> Iterator[tuple[Array, Array, list[Array]]]:
    """For each replicate: its rows, the rows that give them outcomes, and the predictions."""
    if request.stop == request.start:
        return
    exhaustive = int(_core.layouts(Plan(plan.design), request)[0][0]) or request.stop
    request = request.part(request.start, max(request.start, min(request.stop, exhaustive)))
    if request.scheme == "shuffle":
        for donors in arrangements(plan.design, request):
            yield everyone, donors, plan.predictions
    elif request.scheme == "swap":
        a, b = plan.predictions
        for swapped in arrangements(plan.design, request):
            swapped = swapped.astype(bool).reshape(-1, *[1] * (a.ndim - 1))
            yield everyone, everyone, [np.where(swapped, b, a), np.where(swapped, a, b)]
    else:
        for rows in drawn_rows(plan.design, request):
            yield rows, rows, plan.predictions


class _Scorer:
    def __init__(self, plan: Plan) -> None:
        self._plan, design = plan, plan.design
        self.failure = ""
        part = (
            np.zeros(design.n_rows, np.int64)
            if design.part is None
            else design.part.astype(np.int64)
        )
        key = part if design.fold is None else part << 32 | design.fold
        distinct, self._fold, self._sizes = np.unique(key, return_inverse=True, return_counts=True)
        self._part = distinct if design.fold is None else distinct >> 32

    def score(
        self, rows: Array, outcome_rows: Array, predictions: list[Array], replicate: int | None
    ) -> Floats:
        plan = self._plan
        if plan.design.n_parts == 1 and len(self._part) == 1:
            return np.array(
                [
                    [
                        self._call(task, rows, outcome_rows, predictions, replicate)
                        for task in plan.tasks
                    ]
                ]
            )
        fold = self._fold[rows]
        sizes = np.bincount(fold, minlength=len(self._part))
        are_drawn = plan.design.folds_are_drawn
        times = sizes / self._sizes if are_drawn else np.ones(len(sizes))
        sums = np.zeros((plan.design.n_parts, plan.width))
        for number, places in enumerate(
            np.split(np.argsort(fold, kind="stable"), np.cumsum(sizes)[:-1])
        ):
            if not times[number]:
                continue
            if are_drawn:
                # A group drawn twice is two groups, and not one with its rows doubled.
                places = places[:: int(times[number])]
            values = [
                self._call(task, rows[places], outcome_rows[places], predictions, replicate)
                for task in plan.tasks
            ]
            sums[self._part[number]] += times[number] * np.array(values)
        with np.errstate(invalid="ignore"):
            return sums / np.bincount(self._part, times, plan.design.n_parts)[:, None]

    def _call(
        self,
        task: Task,
        rows: Array,
        outcome_rows: Array,
        predictions: list[Array],
        replicate: int | None,
    ) -> float:
        assert task.function is not None
        if not len(rows) or (
            replicate is not None and (not task.period or replicate % task.period != task.phase)
        ):
            return np.nan
        plan, weight = self._plan, self._plan.design.weight
        outcome = [] if task.outcome is None else [plan.outcomes[task.outcome][outcome_rows]]
        weights = {} if weight is None else {"sample_weight": weight[outcome_rows]}
        if plan.design.staying_weight is not None:
            weights["sample_weight"] *= plan.design.staying_weight[rows]
        try:
            value = task.function(*outcome, predictions[task.predictions[0]][rows], **weights)
        except (ValueError, ArithmeticError) as error:
            # These are how a function says "undefined". On the data, the user needs the reason.
            if replicate is None and plan.raises and plan.design.n_parts == 1:
                raise
            self.failure = self.failure or f"{type(error).__name__}: {error}"
            return np.nan
        return _as_number(value)


def _as_number(value: Any) -> float:
    # SciPy's tests and correlations give their value with a p-value.
    value = getattr(value, "statistic", value)
    array = np.asarray(float(value) if isinstance(value, Decimal | Fraction) else value)
    if array.size != 1 or array.dtype.kind not in "biuf":
        raise TypeError(f"a metric function must return one number, but returned {value!r:.80}")
    return number if np.isfinite(number := float(array.item())) else np.nan
