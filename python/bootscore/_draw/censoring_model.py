"""Censoring weights from a model that is fitted again on every resample."""

import numpy as np

from .. import _core
from .._base.seeding import parts_of, seed_part
from .._base.types import Array, Floats
from .._design.design import derive_seed
from .._design.follow_up import FollowUp
from .._inputs.status import CENSORED
from .._plan.job import Job
from .._schemes.base import Resample


def weights(job: Job, replicates: range) -> Floats:
    """One tile's weights by horizon, row and lane; the data's own for no replicates."""
    follow_up, design = job.follow_up, job.design
    assert follow_up is not None
    on_data = not replicates
    resamples = (
        [np.arange(design.n_rows)]
        if on_data
        else map(_repeated, job.scheme.resamples(design, replicates))
    )
    curve = follow_up.curves(design)
    inverse = np.ones((len(follow_up.horizons), design.n_rows, _core.LANES))
    for lane, drawn in enumerate(resamples):
        seed = derive_seed(int(design.seeds[0]), "censoring", -1 if on_data else replicates[lane])
        for number in np.unique(curve[drawn]):
            rows = drawn[curve[drawn] == number]
            distinct = np.unique(rows)
            try:
                inverse[:, distinct, lane] = _fit(follow_up, rows, distinct, seed)
            except ValueError, ArithmeticError:
                if on_data and job.raises:
                    raise
                inverse[:, distinct, lane] = 0
    if on_data:
        inverse[:] = inverse[:, :, :1]
    return inverse.ravel()


def _repeated(resample: Resample) -> Array:
    """The model takes no weights, so those of a survey's replicate are rounded to copies."""
    rows, weights = resample.rows, resample.frequency
    return rows if weights is None else rows.repeat(np.rint(weights[rows]).astype(np.intp))


def _fit(follow_up: FollowUp, rows: Array, wanted: Array, seed: int) -> Floats:
    """1/G(T−) for the wanted rows that end by a horizon, and 1/G(horizon) for the rest."""
    from sklearn.base import clone

    censored = follow_up.status[rows] == CENSORED
    if not censored.any():
        return np.ones((len(follow_up.horizons), len(wanted)))
    outcome = np.empty(len(rows), [("censored", bool), ("time", np.float64)])
    outcome["censored"], outcome["time"] = censored, follow_up.time[rows]
    model, rng = clone(follow_up.model, safe=False), np.random.default_rng(seed)
    for part, settings in list(parts_of(model)):
        seed_part(part, settings, rng)
    model.fit(follow_up.covariates.iloc[rows], outcome)
    curves = model.predict_survival_function(follow_up.covariates.iloc[wanted])
    before = np.nextafter(follow_up.time[wanted], -np.inf)
    times = np.minimum(before[:, None], follow_up.horizons)
    survival = np.ones(times.shape)
    for row, curve in enumerate(curves):
        # A step function refuses times outside its steps: it is 1 before them, and level after.
        reached = times[row] >= curve.x[0]
        if reached.any():
            survival[row, reached] = curve(np.minimum(times[row, reached], curve.x[-1]))
    # The engine reads 0 as no weight to be had.
    return np.divide(1, survival, out=np.zeros(times.shape), where=survival > 1e-100).T
