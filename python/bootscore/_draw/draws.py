"""Everything that inference may use."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .._plan.census import Bounds, Census
from .._plan.layout import Layout
from .._records import Arrays
from .._types import Array, Floats
from .checks import Checks
from .influence import Influence
from .one_more import WithOneMore


@dataclass(frozen=True, eq=False)
class Disturbed(Arrays):
    """By group, column and disturbance. A contrast treats each kind as it does the estimate."""

    replicates: Floats
    #: With one unit, or set of units, left out.
    jackknife: Floats | None = None
    #: With rows drawn in place of clusters.
    unclustered: Floats | None = None
    #: With only the units drawn as in the replicates, and with only the second factor.
    first_only: Floats | None = None
    second_only: Floats | None = None
    #: On the data, with the imputation that each replicate has.
    imputed: Floats | None = None
    #: The replicates, each with the error that it has in just one repeat of a cross-validation.
    in_one_repeat: Floats | None = None


class SignedGaps(NamedTuple):
    """By group, gap and replicate."""

    on_the_data: Floats
    errors: Floats
    #: Whether the score is the largest of them, and not the sum of their sizes.
    takes_largest: bool

    def size(self, gaps: Floats) -> Floats:
        return gaps.max(axis=1).clip(0) if self.takes_largest else np.abs(gaps).sum(axis=1)


@dataclass(frozen=True, eq=False)
class Draws:
    """Arrays are by group and column."""

    layout: Layout
    estimate: Floats
    disturbed: Disturbed
    bounds: Bounds
    census: Census
    checks: Checks
    one_more: WithOneMore | None = None
    #: By group, the stratum of each value of the jackknife.
    jackknife_strata: Array | None = None
    #: For a formula: the estimate's variance, and for scores the rows' influence behind it.
    variance: Floats | None = None
    influence: Influence | None = None
    #: For a permutation: how many arrangements there are if all were taken, and otherwise 0.
    n_exhaustive: Array | None = None
    #: Those of the whole call, of which this may be a batch.
    n_all_groups: int = 1
    #: For a contrast: its value when the sides are equal, and the size of the numbers behind it.
    null: float | None = None
    magnitude: Floats | None = None
    #: For a column that passes all bounds as its divisor falls to zero: the spread of what is
    #: divided over the divisor's. NaN for the others, and None if all are such.
    quotient_unit: Floats | None = None
    #: By column, for a score that is their size; and for a difference, those of its sides.
    gaps: dict[int, SignedGaps] = field(default_factory=dict)
    gaps_of_sides: dict[int, tuple[SignedGaps, SignedGaps]] = field(default_factory=dict)

    @property
    def replicates(self) -> Floats:
        return self.disturbed.replicates


def variance(replicates: Floats) -> Floats:
    """Of the finite ones; 0 if those are fewer than two."""
    is_finite = np.isfinite(replicates)
    count = is_finite.sum(axis=-1)
    mean = replicates.sum(axis=-1, where=is_finite) / np.maximum(count, 1)
    return ((replicates - mean[..., None]) ** 2).sum(axis=-1, where=is_finite) / np.maximum(
        count - 1, 1
    )
