"""From a plan to its draws."""

from collections.abc import Callable

import numpy as np

from .._parallel.progress import Progress
from .._parallel.workers import Workers
from .._plan.job import Job
from .._plan.layout import Score, Term
from .._plan.plan import Plan
from .._schemes.jackknife import Jackknife
from .._types import Floats
from ..metrics._corpus import finish_totals
from . import engine
from .checks import read_checks
from .draws import Disturbed, Draws
from .influence import Influence
from .output import Output, by_column

#: What a Python function costs, in native passes.
_FUNCTION_COST = 1000


def draw(plan: Plan, workers: Workers, progress: Progress) -> Draws:
    jackknife = Jackknife.of(plan.design) if plan.needs.jackknife else None
    stretches = progress.split([plan.scheme.n_resamples, jackknife.n_resamples if jackknife else 0])
    outputs = _run(plan.jobs, workers, stretches[0])
    left_out = None
    if jackknife is not None:
        jobs = {key: job.with_fits_held(jackknife) for key, job in plan.jobs.items()}
        left_out = _replicates(plan, jobs, _run(jobs, workers, stretches[1]))
    influence = Influence.of(plan) if plan.needs.influence else None
    return Draws(
        plan.layout,
        _estimates(plan, outputs),
        Disturbed(_replicates(plan, plan.jobs, outputs), left_out),
        plan.bounds,
        plan.census,
        read_checks(plan, outputs),
        jackknife_strata=None if jackknife is None else jackknife.strata(plan.design),
        variance=None if influence is None else influence.variance(),
        influence=influence,
        n_exhaustive=_n_exhaustive(plan) if plan.scheme.is_permutation else None,
    )


def _run(jobs: dict[int, Job], workers: Workers, progress: Progress) -> dict[int, Output]:
    costs = [len(job.tasks) * (1 if job.is_native else _FUNCTION_COST) for job in jobs.values()]
    stretches = progress.split(costs)
    return {key: engine.run(jobs[key], workers, stretch) for key, stretch in zip(jobs, stretches)}


def _estimates(plan: Plan, outputs: dict[int, Output]) -> Floats:
    def of(score: Score) -> Floats:
        return score.fits.held(_members(score, outputs[score.job].estimates[..., None]))[..., 0]

    return _of_scores(plan, of)


def _replicates(plan: Plan, jobs: dict[int, Job], outputs: dict[int, Output]) -> Floats:
    def of(score: Score) -> Floats:
        job, members = jobs[score.job], _members(score, outputs[score.job].replicates)
        is_drawn = job.scheme.varies_fits and job.scheme.n_resamples
        return score.fits.drawn(members, job.design) if is_drawn else score.fits.held(members)

    return _of_scores(plan, of)


def _of_scores(plan: Plan, values_of: Callable[[Score], Floats]) -> Floats:
    return by_column([values_of(score) for score in plan.layout.scores])


def _members(score: Score, values: Floats) -> Floats:
    """By member, from a job's values by group, part, value and replicate."""
    members = [_member(score, terms, values) for terms in score.members]
    return members[0][None] if len(members) == 1 else np.stack(members)


def _member(score: Score, terms: list[Term], values: Floats) -> Floats:
    if not terms:
        return np.full_like(values[:, :, : score.metric.width], np.nan)
    if len(terms) > 1:
        return np.sum([share * values[:, :, task.values] for share, task in terms], axis=0)
    task = terms[0].task
    if score.metric.of_totals is None or task.function is not None:
        return values[:, :, task.values]
    totals = np.moveaxis(values[:, :, task.values], 2, -1)
    finished = finish_totals(score.metric.of_totals, totals.reshape(-1, task.width))
    return finished.reshape(totals.shape[:-1])[:, :, None]


def _n_exhaustive(plan: Plan) -> Floats:
    by_job = {key: job.scheme.n_exhaustive(job.design) for key, job in plan.jobs.items()}
    return np.stack([by_job[score.job] for score in plan.layout.scores], axis=1)
