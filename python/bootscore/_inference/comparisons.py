"""From contrasts to their intervals, p-values and the sides' agreement."""

from dataclasses import dataclass, replace

import numpy as np

from .. import _core
from .._contrasts.base import Contrasts
from .._draw.draws import Draws
from .._records import Arrays
from .._special import special
from .._types import Array, Floats
from .intervals import Estimates, Inference
from .methods.base import FromReplicates, IntervalMethod
from .multiplicity import adjusted, step_down, tempered


@dataclass(frozen=True, eq=False)
class Verdicts(Arrays):
    p_value: Floats
    #: As `p_value`, until it has been adjusted.
    p_adjusted: Floats
    win_rate: Floats
    correlation: Floats


@dataclass(frozen=True, eq=False)
class Gaps(Arrays):
    estimates: Estimates
    verdicts: Verdicts


def infer_gaps(
    inference: Inference, sides: IntervalMethod, contrasts: Contrasts, threads: int
) -> Gaps:
    alpha = inference.alpha_of_each(map(contrasts.draws, contrasts.blocks()), threads)

    def of_block(block: slice) -> Gaps:
        a, b = contrasts.pairs.a[block], contrasts.pairs.b[block]
        applied = inference.apply(contrasts.draws(block), threads, alpha)
        p_value = applied.p_value(contrasts.contrast.null)
        win_rate = _win_rate(sides.draws, applied, a, b)
        correlation = _correlation(sides, a, b)
        return Gaps(inference.estimates(applied), Verdicts(p_value, p_value, win_rate, correlation))

    return Gaps.join(map(of_block, contrasts.blocks()), len(contrasts.pairs), axis=1)


def adjust_by_max_t(gaps: Gaps, contrasts: Contrasts) -> Gaps:
    """Romano and Wolf's step-down, for one group. Each pair's statistic is the normal score of its
    own p-value, so it keeps that method's allowance for small samples."""
    assert gaps.estimates.shape is not None
    intervals, (p_value,) = gaps.estimates.intervals, gaps.verdicts.p_value
    (mean,), (sd,) = intervals.estimate + gaps.estimates.shape.bias, intervals.standard_error

    def null(pairs: Array) -> Floats:
        return np.abs(contrasts.draws(pairs).replicates[0] - mean[pairs, None]) / sd[pairs, None]

    found = step_down(p_value, -special().ndtri(p_value / 2), null, added=1)
    freedom = np.fmin.reduce(gaps.estimates.effective_units[0]) - 1
    found = np.maximum(found, tempered(found, adjusted(p_value, "holm"), freedom))
    return replace(gaps, verdicts=replace(gaps.verdicts, p_adjusted=found[None]))


def _win_rate(sides: Draws, gaps: IntervalMethod, a: Array, b: Array) -> Floats:
    """The share of the resamples in which a is strictly better."""
    wins = np.full(gaps.estimate.shape, np.nan)
    if not isinstance(gaps, FromReplicates):
        return wins
    assert gaps.draws.null is not None
    layout, (below, above) = gaps.draws.layout, gaps.replicates.beside(gaps.draws.null)
    for number in np.unique(layout.score):
        scale, pairs = layout.scores[number].metric.scale, layout.score == number
        if scale.ideal is not None:
            of_a, of_b = (scale.merit(sides.replicates[:, side[pairs]]) for side in (a, b))
            wins[:, pairs] = (of_a > of_b).sum(axis=-1)
        elif scale.higher_is_better is not None:
            wins[:, pairs] = (above if scale.higher_is_better else below)[:, pairs]
    return wins / gaps.replicates.count


def _correlation(sides: IntervalMethod, a: Array, b: Array) -> Floats:
    """That of the sides, over the replicates in which both are defined."""
    draws = sides.draws
    if draws.influence is None:
        replicates = np.ascontiguousarray(draws.replicates)
        return _core.correlations(replicates, a, b).reshape(len(replicates), len(a))
    errors = sides.standard_error
    return np.clip(draws.influence.covariance(a, b) / errors[:, a] / errors[:, b], -1, 1)
