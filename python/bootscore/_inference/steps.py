"""The mean step by which the default interval pushes a replicate down, and up.

A sample cannot show the failure, or the far value, that it happens not to hold.
"""

from dataclasses import dataclass

import numpy as np

from .._core import COPIES
from .._draw.draws import Draws, variance
from .._types import Array, Floats
from .diagnostics import SIDES
from .jackknife import influence_of

#: A unit's effect fades once its square falls below this share of the variance.
_FADING = 0.5
#: Tails are heavy if the fourth powers of the influence values sum to more than this.
_HEAVY = 0.13


def step_for_the_unseen(draws: Draws, effects: Floats, sd: Floats) -> Floats:
    """From the effects of a row that fails, where one can be made up."""
    if (unclustered := draws.disturbed.unclustered) is not None:
        effects = _of_a_cluster(draws, effects, sd**2, variance(unclustered))
    return np.fmax(effects / np.sqrt(1 + _FADING * (sd / effects) ** 2), 0)


def step_for_a_place(draws: Draws) -> Floats:
    """In standard errors. Where a maximum lies hangs on a few rows near it, which no made-up unit
    at an end of the scores can show."""
    is_a_score = draws.layout.by_metric(lambda metric: metric.is_a_score and draws.null is None)
    return is_a_score * np.minimum(5 / np.sqrt(draws.census.n_even_units), 1)


def _of_a_cluster(draws: Draws, effects: Floats, clustered: Floats, unclustered: Floats) -> Floats:
    """A row's effect times the design effect, in which the unseen row counts as a whole cluster."""
    census, bounds, estimate = draws.census, draws.bounds, draws.estimate
    size = census.n_rows / census.n_units
    design_effect = np.fmin((clustered + size * effects**2) / (unclustered + effects**2), size)
    # No cluster can move a score by more than its share of the way to a bound.
    room = np.array([estimate - bounds.low, bounds.high - estimate]) / (
        census.n_even_units + COPIES
    )
    return np.fmax(effects, np.minimum(effects * design_effect, room))


@dataclass(frozen=True, eq=False)
class Tails:
    """The estimate's skewness and excess kurtosis, from its units' influence. They stand in where
    no failing unit can be made up: for numbers, and for clusters. Elsewhere they are 0."""

    skewness: Floats
    kurtosis: Floats
    #: Whether so few units make up the variance that further ones may outweigh them all.
    are_heavy: Array

    @classmethod
    def of(cls, draws: Draws, effects: Floats) -> Tails:
        influence, n_sets = influence_of(draws)
        is_of_numbers = ~((effects > 0) & (effects < np.inf)).any(axis=0)
        # A quantile ignores its tails, and jumps too much for a jackknife.
        is_smooth = ~draws.layout.is_quantile
        stands_in = is_smooth & (is_of_numbers | (draws.census.n_units < draws.census.n_rows))
        # The replicates of two factors overstate the skewness of a bounded score as it is.
        is_skewed = stands_in & (is_of_numbers | (draws.disturbed.first_only is None))
        squares = influence * influence
        # Normal values would give 3/(n + 2), which makes sets of units comparable with units.
        kurtosis = (squares * squares).sum(axis=-1) - 3 / (n_sets + 2)
        return cls(
            (squares * influence).sum(axis=-1) * is_skewed,
            np.maximum(kurtosis, 0) * stands_in,
            is_smooth & is_of_numbers & (kurtosis + 3 / (draws.census.n_units + 2) > _HEAVY),
        )

    def steps(self) -> Floats:
        """In standard errors. Each is capped, since a sample that holds a far value covers."""
        by_skewness = np.minimum(16 * np.maximum(SIDES * self.skewness, 0) ** 2, 0.75)
        return by_skewness + np.minimum(3 * self.kurtosis, 0.4)
