"""What a score's asides show of the data behind it, by group and column."""

import functools
from dataclasses import dataclass

import numpy as np

from .._base.records import Arrays
from .._base.types import Array, Floats
from .._plan.job import Task
from .._plan.layout import Score
from .._plan.plan import Plan
from .output import Output, by_column

#: A replicate whose censoring survival falls below this has weights of over 20.
EXTREME_SURVIVAL = 0.05


@dataclass(frozen=True, eq=False)
class WeightChecks(Arrays):
    effective_n: Floats
    largest_weight_share: Floats

    def worst_of(self, inputs: Array) -> WeightChecks:
        return WeightChecks(
            _worst(np.minimum, self.effective_n, inputs),
            _worst(np.maximum, self.largest_weight_share, inputs),
        )


@dataclass(frozen=True, eq=False)
class CensoringChecks(Arrays):
    min_censoring_survival: Floats
    n_without_events: Array
    n_extreme_weights: Array
    #: By replicate, whether it is of one of those two kinds.
    flagged: Array | None

    def worst_of(self, inputs: Array) -> CensoringChecks:
        return CensoringChecks(
            _worst(np.minimum, self.min_censoring_survival, inputs),
            _worst(np.maximum, self.n_without_events, inputs),
            _worst(np.maximum, self.n_extreme_weights, inputs),
            None if self.flagged is None else _worst(np.maximum, self.flagged, inputs),
        )


@dataclass(frozen=True, eq=False)
class Checks(Arrays):
    weights: WeightChecks | None
    censoring: CensoringChecks | None
    #: Of a curve's points.
    x: Floats | None
    prevalence: Floats | None
    #: The first error that a Python function raised; or "".
    failure: Array | None

    def worst_of(self, inputs: Array) -> Checks:
        """For a statistic of these columns, by input and derived column."""
        failure = self.failure
        if failure is not None:
            failure = functools.reduce(
                lambda a, b: np.where(a == "", b, a), failure[:, inputs].swapaxes(0, 1)
            )
        return Checks(
            self.weights and self.weights.worst_of(inputs),
            self.censoring and self.censoring.worst_of(inputs),
            None if self.x is None else self.x[:, inputs[0]],
            None if self.prevalence is None or self.x is None else self.prevalence[:, inputs[0]],
            failure,
        )


def read_checks(plan: Plan, outputs: dict[int, Output]) -> Checks:
    scores, native = plan.layout.scores, next(iter(outputs.values()))
    asides = scores[0].asides
    has_functions = any(output.failures is not None for output in outputs.values())
    return Checks(
        None if asides.weights is None else _weights(plan, native),
        None if asides.follow_up is None else _censoring(plan, native),
        None if scores[0].metric.curve is None else _x(plan, native),
        None
        if asides.prevalence is None
        else _value(plan, native.estimates, [score.asides.prevalence for score in scores], 0),
        by_column([_failure(score, outputs[score.job]) for score in scores])
        if has_functions
        else None,
    )


def _weights(plan: Plan, output: Output) -> WeightChecks:
    tasks = [score.asides.weights for score in plan.layout.scores]
    return WeightChecks(*(_value(plan, output.estimates, tasks, number) for number in (0, 1)))


def _censoring(plan: Plan, output: Output) -> CensoringChecks:
    layout = plan.layout
    tasks = [score.asides.follow_up for score in layout.scores]
    cases, survival = (_value(plan, output.replicates, tasks, number) for number in (0, 1))
    is_weighted = layout.by_column(
        [bool(score.metric.censoring_weights) for score in layout.scores], bool
    )
    eventless, extreme = cases == 0, (survival < EXTREME_SURVIVAL) & is_weighted[:, None]
    smallest = np.fmin.reduce(survival, axis=-1)
    return CensoringChecks(
        smallest, eventless.sum(axis=-1), extreme.sum(axis=-1), eventless | extreme
    )


def _x(plan: Plan, output: Output) -> Floats:
    scores, estimates = plan.layout.scores, output.estimates

    def x_of(score: Score) -> Floats:
        if score.asides.x is not None:
            return estimates[:, :, score.asides.x.values]
        assert score.metric.curve is not None
        return np.tile(score.metric.curve.x, (*estimates.shape[:2], 1))

    return by_column([x_of(score) for score in scores])


def _failure(score: Score, output: Output) -> Array:
    failure = np.full((*output.estimates.shape[:2], score.metric.width), "", object)
    for terms in score.members:
        if terms and output.failures is not None:
            failure = np.where(failure == "", output.failures[:, :, terms[0].task.values], failure)
    return failure


def _value(plan: Plan, values: Floats, tasks: list[Task | None], number: int) -> Floats:
    """For each column, that value of its score's task."""
    places = plan.layout.by_column([task.values.start + number for task in tasks if task], int)
    return values[:, plan.layout.part, places]


def _worst(worse: np.ufunc, values: Array, inputs: Array) -> Array:
    return worse.reduce(values[:, inputs], axis=1)
