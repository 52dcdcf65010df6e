"""From models and metrics to scores, and to the tasks that they are made of."""

from dataclasses import replace
from functools import partial

import numpy as np

from .._base.types import Floats
from .._design.design import Design
from .._inputs.column import Column
from .._inputs.encoded import Encoded
from .._inputs.horizons import match_horizons
from .._inputs.predictions import Model
from .._schemes.base import Scheme
from .._study import Study
from ..metrics._corpus import finish_columns
from ..metrics._kernel import Kernel
from ..metrics._metric import Metric
from .fits import Fits
from .job import ON_THE_DATA, Job, JobBuilder, Schedule, Task
from .layout import Asides, Score, Term
from .merging import FEWEST_ROWS

_WEIGHT_SHARES = Kernel.of("weight_shares")
# Treating everyone at a threshold of 0 has the share of positives as its net benefit.
_PREVALENCE = Kernel.of("net_benefit", thresholds=[0.0])


class Scorer:
    """Collects scores in two jobs: one of native tasks, and one of Python functions."""

    def __init__(
        self,
        study: Study,
        first_key: int = 0,
        with_asides: bool = False,
        moves_outcomes: bool = False,
    ) -> None:
        self._study, self._with_asides, self._moves_outcomes = study, with_asides, moves_outcomes
        self.native, self.called = first_key, first_key + 1
        self.builders = {self.native: JobBuilder(), self.called: JobBuilder()}
        #: How columns were read, for the summary.
        self.notes: dict[str, None] = {}
        self._checks: dict[tuple[Kernel, int | None], Task] = {}

    def add_all(self, models: list[Model]) -> list[Score]:
        metrics = self._study.metrics
        return [
            score for model in models for metric in metrics for score in self.add(model, metric)
        ]

    def add(self, model: Model, metric: Metric) -> list[Score]:
        """A score for each horizon, or one for their integral."""
        follow_up = self._study.follow_up
        if follow_up is None:
            return [self._score(model, metric, None, {None: 1.0})]
        if metric.integrates:
            return [self._score(model, metric, None, _trapezoid(follow_up.horizons))]
        return [self._score(model, metric, at, {at: 1.0}) for at in range(len(follow_up.horizons))]

    def jobs(self, scheme: Scheme, design: Design | None = None) -> dict[int, Job]:
        study = self._study
        jobs = {
            key: builder.build(design or study.design, scheme, study.follow_up)
            for key, builder in self.builders.items()
            if builder.tasks
        }
        if self._may_rearrange:
            jobs[self.native] = replace(jobs[self.native], may_rearrange=True)
        return jobs

    @property
    def _may_rearrange(self) -> bool:
        """Not if Python sees the rows, or if anything names them by number."""
        study = self._study
        return (
            study.options.draw == "auto"
            and study.design.n_rows >= FEWEST_ROWS
            and study.given is None
            and study.design.cohort is None
            and "repeats" not in study.kinds_of_fit
            and not self.builders[self.called].tasks
            and (study.follow_up is None or study.follow_up.covariates is None)
        )

    def _score(
        self, model: Model, metric: Metric, horizon: int | None, shares: dict[int | None, float]
    ) -> Score:
        members, fits = model.members_for(metric.leaves[0]), Fits.for_model(self._study, model)
        job = self.native if metric.function is None else self.called
        terms: list[list[Term]] = [[] for _ in members]
        for member, columns in enumerate(members):
            schedule = fits.schedule(member, len(members))
            for number, share in shares.items() if columns else ():
                terms[member].append(
                    Term(share, self._task(model, metric, member, number, schedule))
                )
        intact, add = terms[-1], self.builders[job].add_drawn_as
        for shuffled, donors in zip(terms[:-1], map(self._study.dataset.renumbered, model.donors)):
            terms += [
                [Term(share, add(task, donors)) for share, task in one]
                for one in (shuffled, intact)
            ]
        # A task on each imputation of the outcome.
        tasks = [own[-1].task.leaves[0] for own in terms[: len(self._study.encoders)]]
        first = tasks[0]
        if metric.multiclass_scale is not None and len(first.predictions) > 1:
            metric = replace(metric, scale=metric.multiclass_scale)
        metric = replace(metric, each=first.each) if first.each else metric
        deviations = None
        if metric.deviations is not None and self._with_asides:
            deviations = self._score(model, metric.deviations, horizon, shares)
        asides = self._asides(metric, tasks) if self._with_asides else Asides()
        n_known = min(first.n_classes, len(metric.leaves[0].labels or members[0] or ()))
        return Score(model.name, metric, horizon, fits, job, terms, asides, n_known, deviations)

    def _task(
        self,
        model: Model,
        metric: Metric,
        member: int,
        horizon: int | None,
        schedule: Schedule,
        is_part: bool = False,
    ) -> Task:
        builder = self.builders[self.native if metric.function is None else self.called]
        if metric.of_parts is not None:
            parts = [
                self._task(model, one, member, horizon, schedule, True) for one in metric.parts
            ]
            return builder.add_derived(metric.of_parts, parts)
        if is_part and metric.function is not None:
            raise ValueError(
                f"combine takes native metrics, and {metric.label} is none on these columns"
            )
        task = builder.add(self._encode(model, metric, member, horizon), horizon, schedule)
        # Otherwise the totals are finished afterwards, all at once.
        if metric.of_totals is not None and (is_part or self._study.design.fold is not None):
            return builder.add_derived(partial(finish_columns, metric.of_totals), [task])
        return task

    def _encode(self, model: Model, metric: Metric, member: int, horizon: int | None) -> Encoded:
        study, columns = self._study, model.members_for(metric)[member] or []
        encoder = study.encoder_of(member)
        if horizon is None or study.follow_up is None:
            encoded = encoder.encode(metric, columns, self._moves_outcomes)
        else:
            columns = self._at_horizon(model, metric, columns, horizon)
            encoded = encoder.encode(metric, columns, by_horizon=study.follow_up.outcomes[horizon])
        if encoded.note is not None:
            self.notes[encoded.note] = None
        return encoded

    def _at_horizon(
        self, model: Model, metric: Metric, columns: list[Column], number: int
    ) -> list[Column]:
        follow_up, survival = self._study.follow_up, self._study.dataset.survival
        assert follow_up is not None
        assert survival is not None
        horizons = follow_up.horizons
        # A marker may serve every horizon, but a risk is for one.
        is_marker = len(columns) == 1 and metric.takes not in ("probabilities", "odds")
        if is_marker or columns[0].names_its_class:
            return columns
        matching = match_horizons(columns, horizons, survival.clock.has_durations)
        if matching.is_by_position and len(horizons) == 1:
            return columns
        if matching.is_by_position and len(columns) != len(horizons):
            raise ValueError(
                f"{len(horizons)} horizons need {len(horizons)} columns of risks, but "
                f"{model.name!r} has {len(columns)}; pass a 2-D array, or a dict such as "
                "{'model': [column, ...]}"
            )
        if note := matching.describe("horizons"):
            self.notes[note] = None
        return [matching.columns[number]]

    def _asides(self, metric: Metric, tasks: list[Task]) -> Asides:
        asides, study, task = Asides(), self._study, tasks[0]
        if study.follow_up is not None or study.design.weight is not None:
            asides = replace(asides, weights=self._check(_WEIGHT_SHARES, task, ON_THE_DATA))
        if study.follow_up is not None:
            kernel = Kernel.of("follow_up", to_last_case=metric.takes == "risks")
            asides = replace(
                asides, follow_up=self._check(kernel, task, Schedule(counts_when_held=False))
            )
        if metric.curve is not None and metric.curve.x_kernel is not None:
            asides = replace(asides, x=self._beside(task, metric.curve.x_kernel, task.width))
        if metric.curve is not None or study.follow_up is not None:
            asides = replace(asides, prevalence=self._prevalence(tasks))
        return asides

    def _prevalence(self, tasks: list[Task]) -> Task:
        """The mean over these tasks' outcomes."""
        horizon = tasks[0].horizon
        if (key := (_PREVALENCE, horizon)) not in self._checks:
            builder, follow_up = self.builders[self.native], self._study.follow_up
            if follow_up is not None:
                outcomes = [follow_up.outcomes[horizon or 0]]
            else:
                outcomes = [builder.outcomes[task.outcome or 0] for task in tasks]
            everyone = [np.zeros(len(outcomes[0]))]
            shares = [
                builder.add(Encoded(_PREVALENCE, one, everyone), horizon, ON_THE_DATA)
                for one in outcomes
            ]
            self._checks[key] = builder.add_derived(_mean, shares) if shares[1:] else shares[0]
        return self._checks[key]

    def _check(self, kernel: Kernel, task: Task, schedule: Schedule) -> Task:
        """A pass over the weights at a task's horizon, which all scores share."""
        follow_up, key = self._study.follow_up, (kernel, task.horizon)
        if key not in self._checks:
            outcome = (
                None
                if follow_up is None or task.horizon is None
                else follow_up.outcomes[task.horizon]
            )
            encoded = Encoded(kernel, outcome, [], width=2)
            self._checks[key] = self.builders[self.native].add(encoded, task.horizon, schedule)
        return self._checks[key]

    def _beside(self, task: Task, kernel: Kernel, width: int) -> Task:
        """Another kernel's estimate on a task's columns."""
        builder = self.builders[self.native]
        outcome = None if task.outcome is None else builder.outcomes[task.outcome]
        predictions = [builder.predictions[place] for place in task.predictions]
        return builder.add(
            Encoded(kernel, outcome, predictions, width=width), task.horizon, ON_THE_DATA
        )


def _mean(values: Floats) -> Floats:
    return values.mean(axis=0)


def _trapezoid(horizons: tuple[float, ...]) -> dict[int | None, float]:
    order = np.argsort(horizons)
    gaps = np.diff(np.take(horizons, order), prepend=min(horizons), append=max(horizons))
    shares = (gaps[:-1] + gaps[1:]) / (2 * gaps.sum())
    return dict(zip(order.tolist(), shares.tolist()))
