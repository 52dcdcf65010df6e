"""Runs a plan: natively, or piece by piece where Python has a hand in every replicate."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import _core
from .._types import Floats
from . import censoring_model, functions
from .plan import Plan, Request
from .progress import Progress
from .workers import Workers

#: Pieces for each of a cluster's threads: enough to even out their speeds.
PIECES_PER_THREAD = 3


class Values(NamedTuple):
    #: By group, part and value.
    estimates: Floats
    #: By group, part, value and replicate.
    replicates: Floats
    #: The first error that a function raised.
    failure: str = ""


def evaluate(plan: Plan, request: Request, workers: Workers, progress: Progress) -> Values:
    if plan.tasks[0].function is not None:
        return _by_tile(_run_functions, plan, request, workers, progress)
    if plan.follow_up is not None and plan.follow_up.model is not None:
        return _by_tile(_run_with_model, plan, request, workers, progress)
    if not workers.cluster_size:
        return _run(plan, request, workers.count, progress)
    n_tiles = -(-(request.stop - request.start) // _core.LANES)
    pieces = request.split(max(1, -(-n_tiles // (PIECES_PER_THREAD * workers.cluster_size))))
    return _join(workers.spread(_run, plan, pieces, progress))


def estimates(plan: Plan) -> Floats:
    """The plan's values on the data alone."""
    return evaluate(plan, Request("bootstrap", 0, 0, 0), Workers(), Progress()).estimates


def _run(
    plan: Plan, request: Request, threads: int = 1, progress: Progress | None = None
) -> Values:
    estimates, replicates = _core.run(plan, request, threads, progress or Progress())
    shape = (plan.design.n_groups, plan.design.n_parts, plan.width)
    return Values(
        estimates.reshape(shape), replicates.reshape(*shape, request.stop - request.start)
    )


def _run_functions(plan: Plan, request: Request) -> Values:
    return Values(*functions.score(plan, request))


def _run_with_model(plan: Plan, request: Request) -> Values:
    assert plan.follow_up is not None
    if request.scheme in ("swap", "shuffle"):
        # Neither changes who is censored when, so the fit on the data holds throughout.
        weights = censoring_model.weights(plan, request.part(0, 0))
    else:
        weights = censoring_model.weights(plan, request)
    return _run(replace(plan, follow_up=replace(plan.follow_up, modelled=weights)), request)


Runner = Callable[[Plan, Request], Values]


def _by_tile(
    runner: Runner, plan: Plan, request: Request, workers: Workers, progress: Progress
) -> Values:
    """Run each group's estimate, then each of its tiles, as a piece of its own."""
    design = plan.design
    estimate = replace(request, scheme="bootstrap", start=0, stop=0, codes=None)
    requests = [estimate, *(request.split(1) if request.stop else [])]
    groups = [range(group, group + 1) for group in np.flatnonzero(design.sizes)]
    pieces = [(group, part.take(design.rows_of(group))) for group in groups for part in requests]
    done = workers.spread(_run_piece, (runner, plan), pieces, progress)
    shape = (design.n_groups, design.n_parts, plan.width)
    values = Values(np.full(shape, np.nan), np.full((*shape, request.stop - request.start), np.nan))
    for number, group in enumerate(groups):
        joined = _join(done[number * len(requests) : (number + 1) * len(requests)])
        values.estimates[group], values.replicates[group] = joined[:2]
    if plan.raises and groups and np.isnan(values.estimates).all():
        # Every group failed, so the user's own error is the better answer.
        runner(replace(plan.take(groups[0]), raises=True), estimate)
    return values._replace(failure=_first_failure(done))


def _run_piece(shared: tuple[Runner, Plan], piece: tuple[range, Request]) -> Values:
    (runner, plan), (group, request) = shared, piece
    return runner(plan.take(group), request)


def _first_failure(pieces: list[Values]) -> str:
    return next((piece.failure for piece in pieces if piece.failure), "")


def _join(pieces: list[Values]) -> Values:
    return Values(
        pieces[0].estimates, np.concatenate([piece.replicates for piece in pieces], axis=-1)
    )
