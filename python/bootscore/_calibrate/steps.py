"""The mean step by which the default interval pushes a replicate down, and up.

A sample cannot show the failure, or the far value, that it happens not to hold. Each rule here
gives a step for one way to tell what that could do, and the largest counts.
"""

from dataclasses import dataclass

import numpy as np

from .._base.types import Array, Floats
from .._core import COPIES
from .._draw.draws import Draws, variance
from .._draw.jackknife import influence_of
from .._sources.base import Spread
from .diagnostics import SIDES

#: A unit's effect fades once its square falls below this share of the variance.
FADING = 0.5
#: In standard errors: the step for a squared skewness of 1 and its cap; and those for kurtosis.
PER_SKEWNESS, MOST_FOR_SKEWNESS, PER_KURTOSIS, MOST_FOR_KURTOSIS = 16, 0.75, 3, 0.4
#: Their share for clusters that have the step of rows that fail together too.
BESIDE_A_FAILURE = 0.5
#: A threshold's step is one standard error up to the square of so many units, and then fades.
THRESHOLD_UNITS = 5
#: A correlation whose variance is under this share of Fisher's lacks the rows that would move it.
SPARSE = 0.5
#: Tails are heavy if the fourth powers of the influence values sum to more than this.
HEAVY = 0.13


def steps_of(draws: Draws, effects: Floats, spread: Spread, tails: Tails | None) -> Floats:
    """`effects` are those of a failing row, where one can be made up."""
    sd = np.fmax(np.sqrt(spread.drawn), 0)
    steps = _faded(_of_a_unit(draws, effects, sd), sd)
    if tails is not None:
        of_tails = np.sqrt(np.fmax(spread.of_units, 0)) * tails.steps()
        if draws.beside.get("unclustered") is not None:
            of_tails *= np.where(tails.are_of_numbers, 1, BESIDE_A_FAILURE)
        steps = np.maximum(steps, of_tails)
        if (borrowed := draws.beside.get("borrowed")) is not None:
            moves = np.fmax.reduce(SIDES[..., None] * (borrowed - draws.estimate[..., None]), -1)
            steps = np.maximum(steps, _faded(moves.clip(0), sd) * tails.are_of_numbers)
    if draws.traits.is_threshold.any():
        steps = np.maximum(steps, sd * _for_a_threshold(draws))
    if draws.traits.is_correlation.any():
        steps = np.maximum(steps, _for_sparse_columns(draws, spread))
    return steps


def _faded(effects: Floats, sd: Floats) -> Floats:
    return np.fmax(effects / np.sqrt(1 + FADING * (sd / effects) ** 2), 0)


def _of_a_unit(draws: Draws, effects: Floats, sd: Floats) -> Floats:
    """In clusters, that of as many rows as fail together. The design effect says how many, and
    where the data show few failures, the likeness of a cluster's predictions."""
    if (unclustered := draws.beside.get("unclustered")) is None or draws.one_more is None:
        return effects
    size, likeness = 1 / draws.sources["units"].share_of_a_row, draws.one_more.likeness
    expected = 1 + (size - 1) * (1 if likeness is None else np.fmin(likeness, 1))
    together = (sd**2 + expected * effects**2) / (variance(unclustered) + effects**2)
    together = np.clip(together, 1, size)
    # Each further row has less of the way to a bound left.
    room = np.array([draws.estimate - draws.bounds.low, draws.bounds.high - draws.estimate])
    return np.fmax(effects, together * effects / (1 + COPIES * (together - 1) * effects / room))


def _for_a_threshold(draws: Draws) -> Floats:
    """In standard errors. Where a maximum lies hangs on a few rows near it, which no made-up unit
    at an end of the scores can show."""
    size = draws.sources["units"].effective_size
    return draws.traits.is_threshold * np.minimum(THRESHOLD_UNITS / np.sqrt(size), 1)


def _for_sparse_columns(draws: Draws, spread: Spread) -> Floats:
    """Of two columns that are mostly 0, the rare row in which neither is sets the correlation. The
    sample may hold none, but Fisher's variance holds for any two independent columns."""
    units = draws.sources["units"]
    fisher = (1 - draws.estimate**2) ** 2 / (units.count / units.share_of_a_row)
    return draws.traits.is_correlation * np.sqrt(np.fmax(SPARSE * fisher - spread.variance, 0))


@dataclass(frozen=True, eq=False)
class Tails:
    """The estimate's skewness and excess kurtosis, from its units' influence. They stand in where
    no failing unit can be made up: for numbers, and for clusters. Elsewhere they are 0."""

    skewness: Floats
    kurtosis: Floats
    are_of_numbers: Array
    #: Whether so few units make up the variance that further ones may outweigh them all.
    are_heavy: Array

    @classmethod
    def of(cls, draws: Draws, effects: Floats, spread: Spread) -> Tails:
        (influence, _, n_sets), units = influence_of(draws), draws.sources["units"]
        has_no_failure = draws.is_of_numbers(effects)
        # A quantile ignores its tails, and jumps too much for a jackknife.
        is_smooth = ~draws.traits.is_quantile
        are_of_numbers = is_smooth & has_no_failure
        stands_in = are_of_numbers | (is_smooth & (units.share_of_a_row < 1))
        # The replicates of two factors overstate the skewness of a bounded score as it is.
        is_skewed = stands_in & (has_no_failure | (spread.of_units == spread.drawn))
        squares = influence * influence
        # Normal values would give 3/(n + 2), which makes sets of units comparable with units.
        kurtosis = (squares * squares).sum(axis=-1) - 3 / (n_sets + 2)
        return cls(
            (squares * influence).sum(axis=-1) * is_skewed,
            np.maximum(kurtosis, 0) * stands_in,
            are_of_numbers,
            are_of_numbers & (kurtosis + 3 / (units.count + 2) > HEAVY),
        )

    def steps(self) -> Floats:
        """In standard errors. Each is capped, since a sample that holds a far value covers."""
        long_side = np.maximum(SIDES * self.skewness, 0)
        by_skewness = np.minimum(PER_SKEWNESS * long_side**2, MOST_FOR_SKEWNESS)
        return by_skewness + np.minimum(PER_KURTOSIS * self.kurtosis, MOST_FOR_KURTOSIS)
