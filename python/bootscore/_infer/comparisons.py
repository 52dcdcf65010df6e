"""From contrasts to their intervals, p-values and the sides' agreement."""

from dataclasses import dataclass

import numpy as np

from .. import _core
from .._base.records import Arrays
from .._base.types import Array, Floats
from .._calibrate.sampling import FromReplicates, Sampling
from .._derive.statistic import Derived
from .intervals import Estimates, Inference
from .max_t import Tested


@dataclass(frozen=True, eq=False)
class Verdicts(Arrays):
    p_value: Floats
    #: As `p_value`, until it has been adjusted.
    p_adjusted: Floats
    win_rate: Floats
    correlation: Floats


@dataclass(frozen=True, eq=False)
class Contrasted(Arrays):
    estimates: Estimates
    verdicts: Verdicts
    #: If there are replicates.
    tested: Tested | None


def infer_contrasts(
    inference: Inference, sides: Sampling, pairs: Derived, n_groups: int, threads: int
) -> Contrasted:
    def calibrated(block: slice) -> Sampling:
        return inference.method.of(pairs.draws(block), threads)

    alpha = inference.alpha_of_each(map(calibrated, pairs.blocks()), n_groups)

    def of_block(block: slice) -> Contrasted:
        sampling, (a, b) = calibrated(block), pairs.inputs[:, block]
        assert pairs.statistic.null is not None
        p_value = sampling.p_value(pairs.statistic.null)
        return Contrasted(
            inference.estimates(sampling, alpha),
            Verdicts(p_value, p_value, _win_rate(sides, sampling, a, b), _correlation(sides, a, b)),
            Tested.of(sampling, p_value) if isinstance(sampling, FromReplicates) else None,
        )

    return Contrasted.join(map(of_block, pairs.blocks()), len(pairs), axis=1)


def _win_rate(sides: Sampling, contrasts: Sampling, a: Array, b: Array) -> Floats:
    """The share of the resamples in which a is strictly better."""
    wins = np.full(contrasts.estimate.shape, np.nan)
    if not isinstance(contrasts, FromReplicates):
        return wins
    assert contrasts.draws.null is not None
    scales = contrasts.draws.traits.scale[0]
    below, above = contrasts.replicates.beside(contrasts.draws.null)
    for scale in set(scales):
        pairs = scales == scale
        if scale.ideal is not None:
            of_a, of_b = (scale.merit(sides.draws.replicates[:, side[pairs]]) for side in (a, b))
            wins[:, pairs] = (of_a > of_b).sum(axis=-1)
        elif scale.higher_is_better is not None:
            wins[:, pairs] = (above if scale.higher_is_better else below)[:, pairs]
    return wins / contrasts.replicates.count


def _correlation(sides: Sampling, a: Array, b: Array) -> Floats:
    """That of the sides, over the replicates in which both are defined."""
    draws = sides.draws
    if draws.influence is None:
        drawn = draws.replicates if draws.replicates.size else draws.beside.get("jackknife")
        replicates = np.ascontiguousarray(draws.replicates if drawn is None else drawn)
        return _core.correlations(replicates, a, b).reshape(len(replicates), len(a))
    errors = sides.standard_error
    return np.clip(draws.influence.covariance(a, b) / errors[:, a] / errors[:, b], -1, 1)
