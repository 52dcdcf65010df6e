"""The default interval. `docs/coverage.md` gives its reasons and the studies behind it."""

from functools import cached_property

import numpy as np

from ..._base.special import special
from ..._base.types import ROUNDING, Array, Floats
from ..._derive.norms import true_size
from ..._draw.draws import Draws
from ..._plan.census import Census
from ..._plan.plan import Needs
from ..angles import Angles
from ..diagnostics import SIDES, Allowance
from ..far_tails import FAR, FarTails
from ..sampling import TOO_FEW_UNITS, Alpha, FromReplicates
from ..steps import Tails, steps_of

#: The widening depends on the level, so a p-value is found in rounds, until it settles.
_SETTLED, _MOST_ROUNDS = 1e-3, 30
#: A sample of numbers that lacks their tail understates how fast their variance grows.
FOR_NUMBERS = 2


class Expanded(FromReplicates):
    """The percentile interval of replicates that are widened to the sources' variance and Student's
    law, moved against any bias, and pushed outwards by what one more unit could do."""

    needs = Needs(one_more=True, tails=True, sources=True)

    def __init__(self, draws: Draws, threads: int) -> None:
        super().__init__(draws, threads)
        median = self.replicates.quantile(np.full(self.estimate.shape, 0.5))
        #: They widen about this, so that no value which many replicates share moves inwards.
        self.median = np.where(np.isfinite(median), median, self.estimate)
        self._inflation, self._tails = self.spread.inflation, None
        if draws.beside.get("jackknife") is not None:
            self._tails = Tails.of(draws, self.effects, self.spread)
        self.centres = self._centres()
        self.steps = steps_of(draws, self.effects, self.spread, self._tails)

    @classmethod
    def of(cls, draws: Draws, threads: int = 1) -> Expanded:
        has_quotients = not np.isnan(draws.traits.quotient_unit).all()
        return (_OfQuotients if has_quotients else Expanded)(draws, threads)

    @classmethod
    def obstacles(cls, census: Census, standard_error: Floats) -> dict[str, Array]:
        return {TOO_FEW_UNITS: census.n_spare < 1}

    def _limits(self, alpha: Alpha) -> Floats:
        is_far = alpha < FAR - ROUNDING
        if np.all(is_far):
            return self._far_tails.limits(alpha)
        is_usual = isinstance(alpha, float) and abs(alpha - FAR) < ROUNDING
        near = self._usual_limits if is_usual else self._near_limits(np.maximum(alpha, FAR))
        return np.where(is_far, self._far_tails.limits(alpha), near) if np.any(is_far) else near

    def p_value(self, null: Floats | float) -> Floats:
        low, high = self._usual_limits
        is_far = (null < low) | (high < null)
        p_value = np.full(is_far.shape, np.nan)
        if is_far.any():
            far = self._far_tails.p_value(null)
            p_value = np.where(self.replicates.sd == 0, self.if_constant(far), far)
        if not is_far.all():
            near = np.clip(2 * self._near_tail(null, ~is_far), FAR, 1)
            p_value = np.where(is_far, p_value, near)
        return np.where(self.replicates.count > 0, p_value, np.nan)

    def has_heavy_tails(self) -> Array:
        return super().has_heavy_tails() if self._tails is None else self._tails.are_heavy

    def allowance(self, alpha: Alpha) -> Allowance:
        """Beyond the 95% level, that of the 95% limits, from which the far ones are scaled."""
        alpha, bounds = np.maximum(alpha, FAR), self.draws.bounds
        drawn = self.replicates.quantile(self.shares(alpha)) - self.median
        by_data = np.clip(self.centres + self._widening(alpha / 2) * drawn, bounds.low, bounds.high)
        reach = SIDES * (self.limits(alpha) - self.estimate)
        shares = 1 - np.maximum(SIDES * (by_data - self.estimate), 0) / reach
        return Allowance(*np.fmax(shares, 0) * (self.steps > 0))

    @cached_property
    def _usual_limits(self) -> Floats:
        return self._near_limits(FAR)

    @cached_property
    def _far_tails(self) -> FarTails:
        skewness = np.maximum(SIDES * np.nan_to_num(self.replicates.skewness), 0)
        of_steps = np.fmax(self.steps / np.hypot(self.replicates.sd, self.steps), 0)
        growth = skewness + of_steps
        if self._tails is not None:
            growth *= np.where(self._tails.are_of_numbers, FOR_NUMBERS, 1)
        return FarTails(self.estimate, self._usual_limits, growth, self.freedom)

    def _widening(self, tail: Floats | float) -> Floats:
        """The factor that takes a normal quantile of the replicates to Student's."""
        tail = np.minimum(tail, 0.499)
        return self._inflation * special().stdtrit(self.freedom, tail) / special().ndtri(tail)

    def _near_limits(self, alpha: Alpha) -> Floats:
        replicates, share = self.replicates, alpha / 2
        widening = self._widening(share)
        reach = SIDES * (replicates.tail_limits(self.steps / widening, share) - self.median)
        if np.count_nonzero(are_too_few := share * (replicates.count + 1) < 1):
            # They hold no such quantile, so standard errors take over.
            normal = -special().ndtri(share) * replicates.sd
            reach = np.where(are_too_few, np.fmax(reach, normal), reach)
        low, high = self.centres + SIDES * widening * reach
        for column, deviations in (self.draws.deviations or {}).items():
            shares = np.full(widening.shape, share)[:, column]
            low[:, column] = np.minimum(
                low[:, column], true_size(deviations, widening[:, column], shares)
            )
        return np.array([np.minimum(low, self.estimate), np.maximum(high, self.estimate)])

    def _near_tail(self, null: Floats | float, is_wanted: Array) -> Floats:
        """The one-sided level at which `_near_limits` reach `null`."""
        replicates, is_moving = self.replicates, is_wanted.copy()
        widening, tail = self._widening(FAR / 2), np.full(self.estimate.shape, np.nan)
        for _ in range(_MOST_ROUNDS):
            as_drawn = self.median + (null - self.centres) / widening
            found = replicates.tail_shares(self.steps / widening, as_drawn)
            score = -special().ndtri(np.clip(found.min(axis=0), 1 / (replicates.count + 1), 0.5))
            # For normal replicates this is the answer at once.
            student = special().stdtr(self.freedom, -score * widening / self._inflation)
            tail = np.where(is_moving, student, tail)
            earlier, widening = widening, self._widening(tail)
            is_moving &= np.abs(widening / earlier - 1) > _SETTLED
            if not np.count_nonzero(is_moving):
                break
        return tail

    def _centres(self) -> Floats:
        """Where the replicates' median is put, for the lower limit and for the upper. One of them
        moves by twice the bias, so that the interval holds the corrected estimate too."""
        draws = self.draws
        centres = self.median + (1 + 1 / draws.traits.bias_shown) * SIDES * np.maximum(
            -SIDES * self._bias(), 0
        )
        if draws.is_derived and draws.noise is not None:
            noise = np.moveaxis(draws.noise, -1, 0)
            without_noise = SIDES * np.maximum(SIDES * centres, SIDES * self.estimate + noise)
            centres = np.where(noise.any(axis=0), without_noise, centres)
        return np.where(self.spread.is_centred, self.estimate, centres)

    def _bias(self) -> Floats:
        """The mean's or the median's, whichever is nearer to 0, since skew alone moves only one."""
        of_mean, of_median = self.replicates.mean - self.estimate, self.median - self.estimate
        return np.minimum(np.maximum(of_mean, np.minimum(of_median, 0)), np.maximum(of_median, 0))


class _OfQuotients(Expanded):
    """The limits are found as angles, since a quotient's own spread may have no bound."""

    def __init__(self, draws: Draws, threads: int) -> None:
        super().__init__(draws, threads)
        self._angles = Angles(draws.traits.quotient_unit)
        self._as_angles = Expanded(self._angles.of_draws(draws), threads)

    def _limits(self, alpha: Alpha) -> Floats:
        low, high = self._angles.quotients(self._as_angles._limits(alpha))
        # Rounding on the way back must not move a limit past the estimate.
        return np.array([np.minimum(low, self.estimate), np.maximum(high, self.estimate)])

    def p_value(self, null: Floats | float) -> Floats:
        return self._as_angles.p_value(self._angles.of(null))

    def has_heavy_tails(self) -> Array:
        return self._as_angles.has_heavy_tails()

    def allowance(self, alpha: Alpha) -> Allowance:
        return self._as_angles.allowance(alpha)
