"""Why a result is undefined, or has no interval."""

from dataclasses import dataclass, replace

import numpy as np

from .._base.types import Array, Floats
from .._calibrate.sampling import Sampling, is_mostly_undefined
from .._design.follow_up import FollowUp
from .._infer.intervals import Intervals
from .._inputs.keys import title_of
from .._inputs.status import CASE
from .._plan.census import Bounds, Census
from .._plan.layout import Layout
from .._plan.plan import Plan
from .._study import Study

_DRAW_FOLDS = "to draw whole groups of average_over, pass that column as cluster= too"
_UNLIKE_FOLDS = (
    "the sides share only some groups of average_over, so their means are not alike; keep the "
    "groups in which both have a score, or if each side of between has its own, add that column "
    "to average_over"
)


@dataclass(frozen=True, eq=False)
class Reasons:
    """By row of a report, the first reason found; "" where there is none."""

    texts: Array
    #: The rows that have one.
    rows: Array

    @classmethod
    def none(cls, n_rows: int) -> Reasons:
        return cls(np.full(n_rows, "", object), np.zeros(n_rows, bool))

    def __bool__(self) -> bool:
        return bool(np.count_nonzero(self.rows))

    def adding(self, text: str | Array, where: Array) -> Reasons:
        if not np.count_nonzero(where):
            return self
        return Reasons(np.where(where & ~self.rows, text, self.texts), self.rows | where)

    def take(self, rows: Array) -> Reasons:
        return Reasons(self.texts[rows], self.rows[rows])

    def blank(self, values: Floats) -> Floats:
        return np.where(self.rows, np.nan, values.T).T if self else values


def why_undefined(study: Study, layout: Layout, estimate: Floats, failure: Array | None) -> Reasons:
    """For each estimate that is NaN. Arrays are by row."""
    reasons, undefined = Reasons.none(len(estimate)), np.isnan(estimate)
    if not np.count_nonzero(undefined):
        return reasons
    design, dataset, follow_up = study.design, study.dataset, study.follow_up
    group, column = np.divmod(np.arange(len(estimate)), len(layout))
    cell = group * design.n_parts + layout.part[column]
    is_empty = np.bincount(design.cell(), minlength=design.n_groups * design.n_parts) == 0
    reasons = reasons.adding("there are no rows in this group", is_empty[cell])
    for model, is_absent in zip(
        study.models, () if dataset.is_absent is None else dataset.is_absent
    ):
        is_own = layout.by_column([one.model == model.name for one in layout.scores], bool)
        text = f"the model {model.name!r} has no rows in this group"
        reasons = reasons.adding(text, is_absent[group] & is_own[column])
    if follow_up is not None and follow_up.covariates is None:
        reasons = _beyond_follow_up(reasons, study, layout.take(column), cell, undefined)
    if follow_up is not None:
        reasons = _before_any_event(reasons, follow_up, layout.take(column), undefined)
    where = f" in some group of {title_of(dataset.average_over)}" if dataset.average_over else ""
    also = ", or the censoring model fails" * (
        follow_up is not None and follow_up.covariates is not None
    )
    if design.skips_undefined:
        where = where.replace("some", "every", 1)
    elif dataset.average_over:
        also += ". To leave out such groups, pass average_over=Groups(..., skip_undefined=True)"
    own = [
        f"{one.metric.label} is undefined{where}: {one.metric.undefined}{also}"
        for one in layout.scores
    ]
    texts = layout.by_column(own)[column]
    if failure is not None:
        texts = np.where(failure == "", texts, texts + " (" + failure + ")")
    return reasons.adding(texts, undefined)


def _beyond_follow_up(
    reasons: Reasons, study: Study, layout: Layout, cell: Array, undefined: Array
) -> Reasons:
    follow_up = study.follow_up
    assert follow_up is not None
    end, usable = (times[cell] for times in follow_up.last_usable_times(study.design))
    needed = [
        -1 if one.metric.takes == "risks" else follow_up.horizons[one.task.horizon or 0]
        for one in layout.scores
    ]
    horizon = layout.by_column(needed, float)
    within = " within a value of censor_by or landmark" * (follow_up.stratum is not None)
    or_a_model = ". For a covariate with many values, pass censoring_model='cox'" * bool(within)
    texts, beyond = np.full(len(cell), "", object), undefined & (end <= horizon)
    for row in np.flatnonzero(beyond):
        texts[row] = (
            f"follow-up cannot support the horizon {horizon[row]:g}{within}: it ends with a "
            f"censoring at {end[row]:g}. Choose a horizon below that; the largest usable observed "
            f"time is {usable[row]:g}{or_a_model}"
        )
    return reasons.adding(texts, beyond)


def _before_any_event(
    reasons: Reasons, follow_up: FollowUp, layout: Layout, undefined: Array
) -> Reasons:
    first = follow_up.time.min(where=follow_up.status == CASE, initial=np.inf)
    horizons = [follow_up.horizons[one.task.horizon or 0] for one in layout.scores]
    text = (
        f"the horizon leaves only one class, since the first event is at {first:g}; choose a later "
        "one, in the unit of the times"
    )
    is_early = layout.by_column(horizons, float) < first
    return reasons.adding(text, undefined & is_early & (first < np.inf))


def beyond_range(reasons: Reasons, estimate: Floats, bounds: Bounds) -> Reasons:
    """A user may have stated it wrongly."""
    slack = 1e-9 * np.abs(estimate)
    is_beyond = (estimate + slack < bounds.low) | (estimate - slack > bounds.high)
    return reasons.adding("the score lies beyond the metric's range=; widen that", is_beyond)


def why_no_contrast(of_a: Reasons, of_b: Reasons, census: Census) -> Reasons:
    reasons = of_a.adding(of_b.texts, of_b.rows)
    if census.has_unlike_folds is None:
        return reasons
    return reasons.adding(_UNLIKE_FOLDS, census.has_unlike_folds)


def without_the_unsupported(
    intervals: Intervals,
    undefined: Reasons,
    obstacle: Array,
    census: Census,
    failure: Array | None,
    method: type[Sampling],
    study: Study,
    plan: Plan,
) -> tuple[Intervals, Reasons]:
    """Adds the reasons for which an estimate has no interval, and blanks what has a reason."""
    reasons, n_resamples = undefined, plan.scheme.n_resamples
    for text, where in method.obstacles(census, intervals.standard_error).items():
        reasons = reasons.adding(text, where)
    reasons = reasons.adding(obstacle, obstacle != "")
    if np.count_nonzero(lost := is_mostly_undefined(intervals.n_undefined, n_resamples)):
        if failure is not None:
            fails = "the function is undefined in most resamples, first with " + failure
            reasons = reasons.adding(fails, lost & (failure != ""))
        remedy = _DRAW_FOLDS if study.dataset.average_over else "more rows are needed"
        reasons = reasons.adding(f"the metric is undefined in most resamples; {remedy}", lost)
    if not reasons:
        return intervals, reasons
    blanked = replace(
        intervals,
        estimate=undefined.blank(intervals.estimate),
        low=reasons.blank(intervals.low),
        high=reasons.blank(intervals.high),
        standard_error=reasons.blank(intervals.standard_error),
    )
    return blanked, reasons
