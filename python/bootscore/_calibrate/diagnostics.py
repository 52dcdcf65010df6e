"""How far to trust an interval, from the shape of its replicates."""

from dataclasses import dataclass

import numpy as np

from .._base.distribution import Distribution
from .._base.records import Arrays
from .._base.types import Array, Floats
from .._plan.census import Bounds

#: The lower and the upper limit's sign.
SIDES = np.array([-1.0, 1.0]).reshape(2, 1, 1)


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
class Allowance(Arrays):
    low_allowance: Floats
    high_allowance: Floats


@dataclass(frozen=True, eq=False)
class BcaTerms(Arrays):
    bias_correction: Floats
    acceleration: Floats


def shape_of(estimate: Floats, replicates: Distribution, shares: Floats, bounds: Bounds) -> Shape:
    low_error, high_error, boundary_share, n_extreme = replicates.shape(
        shares, bounds.low, bounds.high
    )
    bias, skewness = replicates.mean - estimate, replicates.skewness
    return Shape(low_error, high_error, bias, skewness, boundary_share, n_extreme.astype(np.int64))
