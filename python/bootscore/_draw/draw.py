"""From a plan to its draws."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from .. import _core
from .._base.records import Named
from .._base.types import Array, Floats
from .._parallel.progress import Progress
from .._parallel.workers import Workers
from .._plan.fits import Fits
from .._plan.job import Job
from .._plan.layout import Score
from .._plan.plan import Needs, Plan
from .._schemes.base import Scheme
from .._schemes.bootstrap import Bootstrap
from .._schemes.jackknife import Jackknife, LeaveOneOut
from . import engine, permutations
from .checks import read_checks
from .drawn_folds import DrawnFolds
from .draws import Deviations, Draws, Traits
from .influence import Influence
from .members import members_of
from .one_more import WithOneMore
from .output import Output, by_column

#: What a Python function costs, in native passes.
_FUNCTION_COST = 1000
#: Enough for a rough variance.
_UNCLUSTERED = 2 * _core.LANES
#: So few replicates take less time than sending their data to a cluster.
_NOT_WORTH_SENDING = 512

#: From a score's fits, and its members' values in the resamples and on the data, to its own.
type Reading = Callable[[Fits, Floats, Floats], Floats]


class Drawer:
    """Draws a batch of groups, and then whatever more its sources of variation ask for."""

    def __init__(self, plan: Plan, workers: Workers, progress: Progress) -> None:
        self.plan, self._workers = plan, workers
        folds = {key: one for key, job in plan.jobs.items() if (one := DrawnFolds.of(job, workers))}
        self._jobs = jobs = plan.jobs | {key: one.means for key, one in folds.items()}
        design = next(iter(jobs.values())).design
        kind = LeaveOneOut if plan.needs.leaves_out_each else Jackknife
        jackknife = kind.of(design, plan.needs.jackknife) if plan.needs.jackknife else None
        held = {
            "jackknife": {} if jackknife is None else _held(jobs, jackknife, plan.needs),
            "unclustered": _unclustered(plan),
        }
        bar, *bars = progress.split([_n_resamples(one) for one in (jobs, *held.values())])
        self._influence = influence = Influence.of(plan) if plan.needs.influence else None
        outputs = _run(jobs, workers, bar) if influence is None else influence.outputs(plan)
        self._outputs = outputs | {key: one.completed(outputs[key]) for key, one in folds.items()}
        self._beside = {
            name: _beside(plan, own, workers, own_bar)
            for (name, own), own_bar in zip(held.items(), bars)
            if own
        }
        self._strata = None if jackknife is None else jackknife.strata(design)

    def draws(self) -> Draws:
        plan, outputs, influence = self.plan, self._outputs, self._influence
        estimate = _of_scores(plan, partial(_estimate, outputs))[..., 0]
        replicates = _of_scores(plan, partial(_replicates, plan.jobs, outputs))
        strata = self._strata
        return Draws(
            estimate,
            replicates,
            Named(**self._beside),
            plan.bounds,
            Traits.of(plan.layout, estimate, replicates),
            one_more=_with_one_more(plan, outputs),
            jackknife_strata=None if strata is None else _for_each_column(strata, plan),
            checks=read_checks(plan, outputs),
            deviations=dict(_deviations(plan, outputs)),
            variance=None if influence is None else influence.variance(),
            influence=influence,
            n_exhaustive=_n_exhaustive(plan, outputs) if plan.scheme.is_permutation else None,
        )

    def read(self, reading: Reading, scheme: Scheme | None = None) -> Floats:
        """By group, column and replicate: each score as `reading` makes it from its members, in the
        call's own resamples or in those of another scheme."""
        outputs = self._outputs
        if scheme is not None:
            jobs = {
                key: replace(job, scheme=scheme, probing=None) for key, job in self._jobs.items()
            }
            outputs = _run(jobs, self._workers, Progress())

        def of_score(score: Score) -> Floats:
            drawn = members_of(score, outputs[score.job].replicates)
            return reading(score.fits, drawn, _on_the_data(outputs, score))

        return _of_scores(self.plan, of_score)

    def of_fits_alone(self, kind: type[Fits]) -> Floats:
        """As `read`, with the data held, and only this kind of fits drawn."""

        def reading(fits: Fits, drawn: Floats, on_the_data: Floats) -> Floats:
            still = np.broadcast_to(on_the_data, drawn.shape)
            if isinstance(fits, kind):
                return fits.drawn(still, on_the_data, self.plan.design)
            return fits.held(still)

        return self.read(reading)


def _for_each_column(by_group: Array, plan: Plan) -> Array:
    return by_group.astype(np.uint16)[:, None].repeat(len(plan.layout), axis=1)


def _deviations(plan: Plan, outputs: dict[int, Output]) -> Iterator[tuple[int, Deviations]]:
    for number, score in enumerate(plan.layout.scores):
        if (signed := score.deviations) is not None:
            own, drawn = _estimate(outputs, signed), _replicates(plan.jobs, outputs, signed)
            for part, column in enumerate(np.flatnonzero(plan.layout.score == number).tolist()):
                errors = drawn[:, part] - own[:, part]
                yield column, Deviations(own[:, part], errors, score.metric.is_a_maximum)


def _n_resamples(jobs: dict[int, Job]) -> int:
    return next(iter(jobs.values())).scheme.n_resamples if jobs else 0


def _beside(plan: Plan, jobs: dict[int, Job], workers: Workers, progress: Progress) -> Floats:
    """The replicates of a further scheme, under which the fits are held."""
    if _n_resamples(jobs) <= _NOT_WORTH_SENDING and all(job.is_native for job in jobs.values()):
        workers = replace(workers, cluster_size=0)
    return _of_scores(plan, partial(_with_fits_held, _run(jobs, workers, progress)))


def _held(jobs: dict[int, Job], scheme: Scheme, needs: Needs) -> dict[int, Job]:
    return {key: job.with_fits_held(scheme, needs.tails) for key, job in jobs.items()}


def _unclustered(plan: Plan) -> dict[int, Job]:
    """A few resamples that ignore the clusters, if a row's effect is to be scaled up to theirs.
    Where two factors cross, no row shares its fate with all others of its cluster."""
    design = plan.design
    if (
        not (plan.needs.tails and plan.probing)
        or design.cluster is None
        or design.level is not None
        or design.folds_are_drawn
        or (plan.census.n_units == plan.census.n_rows).all()
    ):
        return {}
    jobs = _held(plan.jobs, Bootstrap(_UNCLUSTERED), plan.needs)
    return {key: replace(job, design=replace(design, cluster=None)) for key, job in jobs.items()}


def _run(jobs: dict[int, Job], workers: Workers, progress: Progress) -> dict[int, Output]:
    costs = [len(job.tasks) * (1 if job.is_native else _FUNCTION_COST) for job in jobs.values()]
    bars = progress.split(costs)
    return {
        key: (permutations.run if job.scheme.is_permutation else engine.run)(job, workers, bar)
        for (key, job), bar in zip(jobs.items(), bars)
    }


def _on_the_data(outputs: dict[int, Output], score: Score) -> Floats:
    return members_of(score, outputs[score.job].estimates[..., None])


def _estimate(outputs: dict[int, Output], score: Score) -> Floats:
    estimate = score.fits.held(_on_the_data(outputs, score))
    return np.where(np.isinf(estimate), np.nan, estimate)


def _replicates(jobs: dict[int, Job], outputs: dict[int, Output], score: Score) -> Floats:
    job = jobs[score.job]
    if not (job.scheme.varies_fits and job.scheme.n_resamples):
        return _with_fits_held(outputs, score)
    members = members_of(score, outputs[score.job].replicates)
    return score.fits.drawn(members, _on_the_data(outputs, score), job.design)


def _with_fits_held(outputs: dict[int, Output], score: Score) -> Floats:
    return score.fits.held(members_of(score, outputs[score.job].replicates))


def _with_one_more(plan: Plan, outputs: dict[int, Output]) -> WithOneMore | None:
    if (probing := plan.probing) is None:
        return None

    def tried(score: Score) -> Floats:
        return score.fits.held(members_of(score, outputs[score.job].tried))

    def marks(score: Score) -> Floats:
        by_task = outputs[score.job].marks.take(score.held_tasks, axis=2)
        shared = by_task.mean(axis=2, keepdims=True) if by_task.shape[2] > 1 else by_task
        return shared.repeat(score.metric.width, axis=2)

    by_score = [plan.jobs[score.job].has_classes(score.task) for score in plan.layout.scores]
    return WithOneMore.of(
        _of_scores(plan, tried),
        _of_scores(plan, marks),
        plan.layout.by_column(by_score, bool),
        plan.layout.is_quantile,
        has_edges=probing.n_copies > 0,
    )


def _of_scores(plan: Plan, values_of: Callable[[Score], Floats]) -> Floats:
    values = by_column([values_of(score) for score in plan.layout.scores])
    return values if plan.is_absent is None else np.where(plan.is_absent[..., None], np.nan, values)


def _n_exhaustive(plan: Plan, outputs: dict[int, Output]) -> Array:
    return np.array([outputs[score.job].n_exhaustive for score in plan.layout.scores]).T[
        :, plan.layout.score
    ]
