"""How far to trust an interval, from the shape of its replicates."""

from dataclasses import dataclass

import numpy as np

from .._plan.census import Bounds
from .._records import Arrays
from .._types import Array, Floats
from .distribution import Distribution

#: The lower and the upper limit's sign.
SIDES = np.array([-1.0, 1.0]).reshape(2, 1, 1)
#: Tukey's "far out", in interquartile ranges beyond a quartile.
_EXTREME = 3.0


@dataclass(frozen=True, eq=False)
class Shape(Arrays):
    """`Diagnostics` describes each."""

    low_error: Floats
    high_error: Floats
    bias: Floats
    skewness: Floats
    boundary_share: Floats
    n_extreme: Array


@dataclass(frozen=True, eq=False)
class BcaTerms(Arrays):
    bias_correction: Floats
    acceleration: Floats


def shape_of(estimate: Floats, replicates: Distribution, shares: Floats, bounds: Bounds) -> Shape:
    # A quantile's error is half the gap between its neighbours at one binomial SD on each side.
    jitter = np.sqrt(shares * (1 - shares) / replicates.count)
    low_error, high_error = (
        replicates.quantile(shares + jitter) - replicates.quantile(shares - jitter)
    ) / 2
    quartiles = replicates.quantile(np.full(estimate.shape, 0.5) + SIDES / 4)
    fences = quartiles + SIDES * _EXTREME * (quartiles[1] - quartiles[0])
    below_top, above_bottom = replicates.outside(bounds.high, bounds.low)
    return Shape(
        low_error,
        high_error,
        bias=replicates.mean - estimate,
        skewness=replicates.skewness,
        boundary_share=2 - (below_top + above_bottom) / replicates.count,
        n_extreme=np.add(*replicates.outside(*fences)).astype(np.int64),
    )
