"""From a plan to its draws."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from .. import _core
from .._parallel.progress import Progress
from .._parallel.workers import Workers
from .._plan.fits import FITS, CrossFitted, Fixed, Imputed
from .._plan.job import Job
from .._plan.layout import Score
from .._plan.plan import Needs, Plan
from .._schemes.base import Scheme
from .._schemes.bootstrap import Bootstrap
from .._schemes.jackknife import Jackknife
from .._types import Array, Floats
from . import engine, permutations
from .checks import read_checks
from .drawn_folds import DrawnFolds
from .draws import Disturbed, Draws, SignedGaps
from .influence import Influence
from .members import members_of
from .one_more import WithOneMore
from .output import Output, by_column

#: What a Python function costs, in native passes.
_FUNCTION_COST = 1000
_ROOM_FOR_TWO_TILES = 2000
_FOR_A_VARIANCE = 2048
#: So few replicates take less time than sending their data to a cluster.
_NOT_WORTH_SENDING = 256


def draw(plan: Plan, workers: Workers, progress: Progress) -> Draws:
    folds = {key: one for key, job in plan.jobs.items() if (one := DrawnFolds.of(job, workers))}
    jobs = plan.jobs | {key: one.means for key, one in folds.items()}
    design = next(iter(jobs.values())).design
    jackknife = Jackknife.of(design, plan.needs.jackknife) if plan.needs.jackknife else None
    left_out = {} if jackknife is None else _held(jobs, jackknife, plan.needs)
    unclustered = _unclustered(plan)
    stretches = progress.split([_n_resamples(one) for one in (jobs, left_out, unclustered)])
    influence = Influence.of(plan) if plan.needs.influence else None
    outputs = _run(jobs, workers, stretches[0]) if influence is None else influence.outputs(plan)
    outputs |= {key: one.completed(outputs[key]) for key, one in folds.items()}
    disturbed = Disturbed(
        _of_scores(plan, partial(_replicates, plan.jobs, outputs)),
        _beside(plan, left_out, workers, stretches[1]),
        _beside(plan, unclustered, workers, stretches[2]),
    )
    if plan.needs.design_effect and plan.census.n_levels is not None:
        first, second = _factors_apart(plan, jobs, outputs, workers)
        disturbed = replace(disturbed, first_only=first, second_only=second)
    if plan.needs.design_effect and plan.census.n_imputations is not None:
        imputed = _of_scores(plan, partial(_fits_only, Imputed, plan, outputs))
        disturbed = replace(disturbed, imputed=imputed)
    if plan.needs.design_effect and plan.census.cross_fits is not None:
        beyond = _of_scores(plan, partial(_one_repeat, outputs))
        disturbed = replace(disturbed, in_one_repeat=disturbed.replicates + beyond)
    estimate = _of_scores(plan, partial(_estimate, outputs))
    if (is_absent := plan.is_absent) is not None:
        estimate = np.where(is_absent[..., None], np.nan, estimate)
        disturbed = disturbed.map(lambda values: np.where(is_absent[..., None], np.nan, values))
    return Draws(
        plan.layout,
        estimate[..., 0],
        disturbed,
        plan.bounds,
        plan.census,
        read_checks(plan, outputs),
        one_more=_with_one_more(plan, outputs),
        jackknife_strata=None if jackknife is None else jackknife.strata(design),
        variance=None if influence is None else influence.variance(),
        influence=influence,
        n_all_groups=plan.n_all_groups,
        quotient_unit=plan.layout.quotient_unit,
        gaps=dict(_gaps(plan, outputs)),
        n_exhaustive=_n_exhaustive(plan, outputs) if plan.scheme.is_permutation else None,
    )


def _gaps(plan: Plan, outputs: dict[int, Output]) -> Iterator[tuple[int, SignedGaps]]:
    for number, score in enumerate(plan.layout.scores):
        if score.gaps is not None:
            own, drawn = _estimate(outputs, score.gaps), _replicates(plan.jobs, outputs, score.gaps)
            for part, column in enumerate(np.flatnonzero(plan.layout.score == number).tolist()):
                gaps = own[:, part] - np.array(score.gaps.metric.each)[:, None]
                yield (
                    column,
                    SignedGaps(gaps, drawn[:, part] - own[:, part], score.metric.is_a_maximum),
                )


def _n_resamples(jobs: dict[int, Job]) -> int:
    return next(iter(jobs.values())).scheme.n_resamples if jobs else 0


def _beside(
    plan: Plan, jobs: dict[int, Job], workers: Workers, progress: Progress
) -> Floats | None:
    """The replicates of a further scheme, under which the fits are held."""
    if not jobs:
        return None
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
    n_tiles = 1 + (plan.scheme.n_resamples >= _ROOM_FOR_TWO_TILES)
    jobs = _held(plan.jobs, Bootstrap(n_tiles * _core.LANES), plan.needs)
    return {key: replace(job, design=replace(design, cluster=None)) for key, job in jobs.items()}


def _run(jobs: dict[int, Job], workers: Workers, progress: Progress) -> dict[int, Output]:
    costs = [len(job.tasks) * (1 if job.is_native else _FUNCTION_COST) for job in jobs.values()]
    stretches = progress.split(costs)
    return {
        key: (permutations.run if job.scheme.is_permutation else engine.run)(job, workers, stretch)
        for (key, job), stretch in zip(jobs.items(), stretches)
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


def _factors_apart(
    plan: Plan, jobs: dict[int, Job], outputs: dict[int, Output], workers: Workers
) -> tuple[Floats, Floats]:
    """The first replicates, with only the units drawn, and with only the second factor."""
    if (schemes := plan.scheme.apart(min(plan.scheme.n_resamples, _FOR_A_VARIANCE))) is None:
        return (
            _of_scores(plan, partial(_units_only, jobs, outputs)),
            _of_scores(plan, partial(_fits_only, type(FITS["runs"]), plan, outputs)),
        )

    def run(scheme: Scheme, read: Callable[..., Floats]) -> Floats:
        own = {key: replace(job, scheme=scheme, probing=None) for key, job in jobs.items()}
        return _of_scores(plan, partial(read, own, _run(own, workers, Progress())))

    return run(schemes[0], _units_only), run(schemes[1], _replicates)


def _one_repeat(outputs: dict[int, Output], score: Score) -> Floats:
    members = members_of(score, outputs[score.job].replicates)
    if not isinstance(score.fits, CrossFitted):
        return np.zeros(members.shape[1:])
    return score.fits.one_repeat(members, _on_the_data(outputs, score))


def _units_only(jobs: dict[int, Job], outputs: dict[int, Output], score: Score) -> Floats:
    has_runs = score.fits is FITS["runs"]
    return _with_fits_held(outputs, score) if has_runs else _replicates(jobs, outputs, score)


def _fits_only(kind: type[Fixed], plan: Plan, outputs: dict[int, Output], score: Score) -> Floats:
    estimate, n_resamples = _estimate(outputs, score), plan.scheme.n_resamples
    if type(score.fits) is not kind:
        return estimate.repeat(n_resamples, axis=-1)
    fits = _on_the_data(outputs, score)
    return score.fits.drawn(fits.repeat(n_resamples, axis=-1), fits, plan.design)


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
    return by_column([values_of(score) for score in plan.layout.scores])


def _n_exhaustive(plan: Plan, outputs: dict[int, Output]) -> Array:
    return np.array([outputs[score.job].n_exhaustive for score in plan.layout.scores]).T[
        :, plan.layout.score
    ]
