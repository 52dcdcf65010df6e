"""The default interval. `docs/coverage.md` gives its reasons and the studies behind it."""

from functools import cached_property
from statistics import NormalDist

import numpy as np

from ..._draw.draws import Draws, variance
from ..._plan.census import Census
from ..._plan.plan import Needs
from ..._special import special
from ..._types import ROUNDING, Array, Floats
from ..angles import Angles
from ..diagnostics import SIDES
from ..norms import added_by_noise, true_size
from ..spread import Spread
from ..steps import Tails, step_for_a_place, step_for_the_unseen
from .base import Alpha, FromReplicates

#: The stretch depends on the level, so a p-value is found in rounds, until it moves by this little.
_SETTLED, _MOST_ROUNDS = 1e-3, 30
#: The replicates of a few units end abruptly, so beyond this share a tail is at least normal.
_FAR = 0.025
_FAR_SCORE = -NormalDist().inv_cdf(_FAR)


class Expanded(FromReplicates):
    """The percentile interval of replicates that are stretched for few units, moved against any
    bias, and pushed outwards by what one more unit could do."""

    needs = Needs(one_more=True, tails=True, design_effect=True)

    def __init__(self, draws: Draws, alpha: Alpha, threads: int) -> None:
        super().__init__(draws, alpha, threads)
        median = self.replicates.quantile(np.full(self.estimate.shape, 0.5))
        #: The stretch is about this, so that no value which many replicates share moves inwards.
        self.median = np.where(np.isfinite(median), median, self.estimate)
        self.spread, self.centres = Spread.of(draws, self.replicates), self._centres()
        if (is_corrected := draws.census.is_beyond_replicates) is not None:
            self.standard_error = np.where(
                is_corrected, self.spread.standard_error, self.replicates.sd
            )
        sd = np.fmax(self.replicates.sd, 0)
        self.steps, self._tails = step_for_the_unseen(draws, self.effects, sd), None
        self.steps = np.maximum(self.steps, sd * step_for_a_place(draws))
        if draws.disturbed.jackknife is not None:
            self._tails = Tails.of(draws, self.effects)
            first = draws.disturbed.first_only
            of_units = sd if first is None else np.sqrt(variance(first))
            self.steps = np.maximum(self.steps, of_units * self._tails.steps())

    @classmethod
    def on(cls, draws: Draws, alpha: Alpha, threads: int) -> Expanded:
        return (Expanded if draws.quotient_unit is None else _OfQuotients)(draws, alpha, threads)

    @classmethod
    def obstacles(cls, census: Census, standard_error: Floats) -> dict[str, Array]:
        reason = (
            "an interval needs more units than strata, and at least two: merge strata or add rows"
        )
        return {reason: census.n_units <= census.n_strata}

    def limits(self) -> Floats:
        replicates, share = self.replicates, self.alpha / 2
        stretch = self.spread.stretch(share)
        reach = self._reach(share, stretch)
        if np.count_nonzero(is_far := share < _FAR - ROUNDING):
            reach = np.fmax(reach, np.where(is_far, -special().ndtri(share) * self._far_sd, np.nan))
        if np.count_nonzero(are_too_few := share * (replicates.count + 1) < 1):
            # They hold no such quantile, so standard errors take over.
            normal = -special().ndtri(share) * replicates.sd
            reach = np.where(are_too_few, np.fmax(reach, normal), reach)
        limits = self.centres + SIDES * stretch * reach
        for column, gaps in self.draws.gaps.items():
            lowest = true_size(gaps, stretch[:, column], np.full(stretch.shape, share)[:, column])
            limits[0, :, column] = np.minimum(limits[0, :, column], lowest)
        return np.array(
            [np.minimum(limits[0], self.estimate), np.maximum(limits[1], self.estimate)]
        )

    def smaller_tail(self, null: Floats | float) -> Floats:
        replicates, spread = self.replicates, self.spread
        stretch, tail = spread.stretch(self.alpha / 2), np.full(self.estimate.shape, np.nan)
        is_moving = np.ones(tail.shape, bool)
        for _ in range(_MOST_ROUNDS):
            unstretched = self.median + (null - self.centres) / stretch
            found = replicates.tail_shares(self.steps / stretch, unstretched)
            score = -special().ndtri(np.clip(found, 1 / (replicates.count + 1), 0.5))
            if np.count_nonzero(is_far := found < _FAR):
                if_normal = SIDES * (unstretched - self.median) / self._far_sd
                score = np.fmin(score, np.where(is_far, np.fmax(if_normal, _FAR_SCORE), np.nan))
            # For normal replicates this is the answer at once.
            tail = np.where(is_moving, spread.tail(score.max(axis=0) * stretch), tail)
            earlier, stretch = stretch, spread.stretch(tail)
            is_moving &= np.abs(stretch / earlier - 1) > _SETTLED
            if not np.count_nonzero(is_moving):
                break
        return tail

    def effective_units(self) -> Floats:
        if self.draws.census.is_beyond_replicates is None:
            return super().effective_units()
        return np.fmin(super().effective_units(), self.spread.degrees_of_freedom + 1)

    def has_heavy_tails(self) -> Array:
        return super().has_heavy_tails() if self._tails is None else self._tails.are_heavy

    def _reach(self, share: Floats | float, stretch: Floats) -> Floats:
        """From the median to each tail's point, before the stretch."""
        return SIDES * (self.replicates.tail_limits(self.steps / stretch, share) - self.median)

    @cached_property
    def _far_sd(self) -> Floats:
        """For each tail, that of a normal law which reaches as far at `_FAR`."""
        return np.abs(self._reach(_FAR, self.spread.stretch(_FAR))) / _FAR_SCORE

    def _centres(self) -> Floats:
        """Where the replicates' median is put, for the lower limit and for the upper. One of them
        moves by twice the bias, so that the interval holds the corrected estimate too."""
        of_mean, of_median = self.replicates.mean - self.estimate, self.median - self.estimate
        # Whichever is nearer to 0, since skew alone moves one of the two.
        bias = np.minimum(np.maximum(of_mean, np.minimum(of_median, 0)), np.maximum(of_median, 0))
        layout = self.draws.layout
        shown = layout.by_column([score.metric.bias_shown for score in layout.scores], float)
        centres = self.median + (1 + 1 / shown) * SIDES * np.maximum(-SIDES * bias, 0)
        for column, (of_a, of_b) in self.draws.gaps_of_sides.items():
            own = self.estimate[:, column]
            centres[0, :, column] = np.minimum(centres[0, :, column], own - added_by_noise(of_a))
            centres[1, :, column] = np.maximum(centres[1, :, column], own + added_by_noise(of_b))
        if (n_refits := self.draws.census.n_refits) is None:
            return centres
        # A refit sees fewer distinct rows than the fit. That bias is not the estimate's.
        return np.where(n_refits < np.inf, self.estimate, centres)


class _OfQuotients(Expanded):
    """The limits are found as angles, since a quotient's own spread may have no bound."""

    def __init__(self, draws: Draws, alpha: Alpha, threads: int) -> None:
        super().__init__(draws, alpha, threads)
        assert draws.quotient_unit is not None
        self._angles = Angles(draws.quotient_unit)
        self._as_angles = Expanded(self._angles.of_draws(draws), alpha, threads)

    def limits(self) -> Floats:
        low, high = self._angles.quotients(self._as_angles.limits())
        # Rounding on the way back must not move a limit past the estimate.
        return np.array([np.minimum(low, self.estimate), np.maximum(high, self.estimate)])

    def smaller_tail(self, null: Floats | float) -> Floats:
        return self._as_angles.smaller_tail(self._angles.of(null))

    def has_heavy_tails(self) -> Array:
        return self._as_angles.has_heavy_tails()
