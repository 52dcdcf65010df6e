"""Runs a job: natively, or piece by piece where Python has a hand in every replicate."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .. import _core
from .._parallel.progress import Progress
from .._parallel.workers import PIECES_PER_THREAD, Workers
from .._plan.job import Job
from .._schemes.bootstrap import Bootstrap
from . import censoring_model, functions
from .output import Output

_ON_THE_DATA = range(0)


def run(job: Job, workers: Workers, progress: Progress) -> Output:
    if job.design.fold is not None and job.scheme.varies_fits and job.scheme.n_resamples:
        # One undefined fold spoils a mean, and there may be thousands to resample for nothing.
        on_the_data = run(replace(job, scheme=Bootstrap(0), probing=None), workers, Progress())
        if np.isnan(on_the_data.estimates).all():
            return replace(
                Output.undefined(job, job.scheme.n_resamples), failures=on_the_data.failures
            )
    if not job.is_native:
        return _by_tile(functions.run, job, workers, progress)
    if job.follow_up is not None and job.follow_up.model is not None:
        return _by_tile(_run_with_model, job, workers, progress)
    n_resamples = job.scheme.n_resamples
    if not workers.cluster_size or not n_resamples:
        return _run(job, range(n_resamples), workers.count, progress)
    n_tiles = -(-n_resamples // _core.LANES)
    tiles_per_piece = -(-n_tiles // (PIECES_PER_THREAD * workers.cluster_size))
    return Output.of_pieces(
        workers.spread(_run, job, _pieces(n_resamples, tiles_per_piece), progress)
    )


def _run(job: Job, replicates: range, threads: int = 1, progress: Progress | None = None) -> Output:
    flat = _core.run(job, job.scheme.request(replicates), threads, progress or Progress())
    return Output(*map(np.ndarray.reshape, flat, Output.shapes(job, len(replicates))))


def _run_with_model(job: Job, replicates: range) -> Output:
    assert job.follow_up is not None
    # A permutation changes no one's censoring, so the fit on the data holds throughout.
    weights = censoring_model.weights(
        job, _ON_THE_DATA if job.scheme.is_permutation else replicates
    )
    return _run(replace(job, follow_up=replace(job.follow_up, modelled=weights)), replicates)


Runner = Callable[[Job, range], Output]


def _by_tile(runner: Runner, job: Job, workers: Workers, progress: Progress) -> Output:
    """Run each group's estimate, then each of its tiles, as a piece of its own."""
    design, n_resamples = job.design, job.scheme.n_resamples
    steps = [_ON_THE_DATA, *_pieces(n_resamples, tiles_per_piece=1)]
    groups = [range(group, group + 1) for group in np.flatnonzero(design.sizes)]
    pieces = [(group, step) for group in groups for step in steps]
    done = workers.spread(_run_piece, (runner, job), pieces, progress)
    output = Output.undefined(job, n_resamples)
    for number, group in enumerate(groups):
        own = Output.of_pieces(done[number * len(steps) : (number + 1) * len(steps)])
        output.put(group, own)
    if job.raises and groups and np.isnan(output.estimates).all():
        # Every group failed, so the user's own error is the better answer.
        runner(replace(job.take(groups[0]), raises=True), _ON_THE_DATA)
    return output


def _run_piece(shared: tuple[Runner, Job], piece: tuple[range, range]) -> Output:
    (runner, job), (group, replicates) = shared, piece
    return runner(job.take(group), replicates)


def _pieces(n_resamples: int, tiles_per_piece: int) -> list[range]:
    step = tiles_per_piece * _core.LANES
    return [range(start, min(start + step, n_resamples)) for start in range(0, n_resamples, step)]
