"""The default interval. `docs/coverage.md` gives its reasons and the simulations behind them."""

from dataclasses import replace

import numpy as np

from ..._draw.draws import Draws
from ..._plan.census import Census
from ..._special import special
from ..._types import Array, Floats
from ..diagnostics import SIDES
from .normal import normal_limits, normal_tail
from .percentile import Percentile
from .wilson import wilson_limits

#: How far a proportion's quantiles lean from its edge, in z² times the SE over that distance.
_LEAN = 0.2
#: Under this many expected failures or successes, Wilson's interval is joined to a share's.
_FEW_FAILURES = 2
#: The most by which a mean's skewness multiplies its reach.
_MOST_STRETCH = 3


class Expanded(Percentile):
    """Hesterberg's expanded percentile interval, with allowance for what a small sample cannot
    show: the failures of a near-perfect score, and the tail of a skewed loss."""

    def __init__(self, draws: Draws, alpha: float, threads: int) -> None:
        super().__init__(draws, alpha, threads)
        assert draws.census.support is not None
        self.support, self.bounds, n_units = (
            draws.census.support,
            draws.bounds,
            draws.census.n_units,
        )
        m, spare = np.maximum(self.support.units, 2), n_units - draws.census.n_strata
        self.df = np.minimum(m - 1, spare)
        self.inflation = np.sqrt(np.maximum(m / (m - 1), n_units / spare))
        #: The normal score of the limits.
        self.reach = self.inflation * special().stdtrit(self.df, 1 - alpha / 2)
        self.shares = special().ndtr(SIDES * self.reach + self._lean())

    @classmethod
    def obstacles(cls, census: Census, standard_error: Floats) -> dict[str, Array]:
        reason = (
            "an interval needs more units than strata, and at least two: merge strata or add rows"
        )
        return {reason: census.n_units <= census.n_strata}

    def for_contrast(self, draws: Draws, a: Array, b: Array) -> Draws:
        """A group with a near-perfect score shows too little spread for a gap too."""
        if not self.draws.layout.part.any() or draws.census.support is None:
            return draws
        edge_error = self._edge_error()
        near_edge, errors = ~np.isnan(edge_error), np.fmax(edge_error, self.standard_error)
        least = np.where(
            near_edge[:, a] | near_edge[:, b], np.hypot(errors[:, a], errors[:, b]), np.nan
        )
        return replace(
            draws,
            census=replace(draws.census, support=replace(draws.census.support, least_error=least)),
        )

    def limits(self) -> Floats:
        spread, limits = self.replicates, super().limits()
        # Where the replicates are too few to hold a quantile, standard errors take over.
        unseen = np.minimum(self.shares[0], 1 - self.shares[1]) * (spread.count + 1) < 1
        if unseen.any():
            limits = np.where(
                unseen, join(limits, self.estimate + SIDES * self.reach * spread.sd), limits
            )
        return (
            self._widen_difference(limits)
            if self.draws.null is not None
            else self._widen_score(limits)
        )

    def smaller_tail(self, null: float) -> Floats:
        spread = self.replicates
        tail = self.tails(null).min(axis=0)
        reach = -special().ndtri(tail)
        none_reach = tail <= 1 / (spread.count + 1)
        reach = np.where(
            none_reach, np.fmax(reach, np.abs(self.estimate - null) / spread.sd), reach
        )
        p_value = 2 * special().stdtr(self.df, -reach / self.inflation)
        return 0.5 * np.fmax(
            np.fmax(p_value, self._sign_test()),
            2 * normal_tail(self.estimate - null, self.support.least_error),
        )

    def _edge_error(self) -> Floats:
        """Agresti and Coull's standard error for a share near its edge; NaN elsewhere."""
        share, trials = self._share(), self.support.rows
        shrunk = (trials * share + 2) / (trials + 4)
        error = (self.bounds.high - self.bounds.low) * np.sqrt(shrunk * (1 - shrunk) / (trials + 4))
        return np.where(self._is_near_edge(share), error, np.nan)

    def _lean(self) -> Floats | float:
        """A proportion's variance grows away from its edge, and its interval leans that way."""
        if not self.support.is_proportion.any():
            return 0.0
        sd = self.replicates.sd
        pull = sd / (self.estimate - self.bounds.low) - sd / (self.bounds.high - self.estimate)
        pull = np.where(
            self.support.is_proportion & (sd > 0), np.minimum(np.maximum(pull, -1), 1), 0
        )
        return _LEAN * special().ndtri(self.alpha / 2) ** 2 * pull

    def _widen_score(self, limits: Floats) -> Floats:
        spread = self.replicates
        lowest, highest = self.bounds.low, self.bounds.high
        if (
            self.support.is_share.any()
            and (near_edge := self._is_near_edge(share := self._share())).any()
        ):
            wilson = lowest + (highest - lowest) * wilson_limits(
                share, self.support.rows, self.alpha
            )
            limits = np.where(near_edge, join(limits, wilson), limits)
        if self.support.is_share.all():
            return limits
        # Strong skew is as likely to be bias, so an open side reaches out by standard errors too.
        is_open = np.isinf([lowest, highest])
        least = self.estimate + SIDES * self.reach * spread.sd * np.minimum(
            np.abs(spread.skewness), 1
        )
        limits = np.where(is_open, join(limits, least), limits)
        is_mean = (self.support.mean_power > 0) & ~self.support.is_share
        return (
            np.where(is_mean, join(limits, self._tail_limits()), limits)
            if is_mean.any()
            else limits
        )

    def _tail_limits(self) -> Floats:
        """A sample that misses a mean's long tail has too low a mean and too low a variance, so
        the reach on that side grows steeply with skewness. The other limit is NaN."""
        spread, is_root = self.replicates, self.support.mean_power == 2
        # A root is taken back to its mean, to first order.
        mean = np.where(is_root, self.estimate**2, self.estimate)
        sd = np.where(is_root, 2 * self.estimate * spread.sd, spread.sd)
        skewness = spread.skewness + np.where(is_root, 1.5 * sd / mean, 0)
        # Values that cannot be negative are taken to be as skewed as a gamma law, at least.
        skewness = np.where(self.support.is_positive, np.fmax(skewness, 2 * sd / mean), skewness)
        limit = mean + np.sign(skewness) * self.reach * sd * np.minimum(
            1 + np.abs(2 * skewness) ** 3, _MOST_STRETCH
        )
        return np.where(SIDES * skewness > 0, np.where(is_root, np.sqrt(limit), limit), np.nan)

    def _widen_difference(self, limits: Floats) -> Floats:
        limits = join(limits, normal_limits(self.estimate, self.support.least_error, self.alpha))
        return join(
            limits,
            np.where(self._sign_test() > self.alpha, np.full((2, 1, 1), self.draws.null), np.nan),
        )

    def _sign_test(self) -> Floats:
        """Units that all differ alike show no spread; a sign test says how far that goes."""
        return np.where(self.replicates.sd == 0, 2 ** (1 - self.support.units), np.nan)

    def _share(self) -> Floats:
        return (self.estimate - self.bounds.low) / (self.bounds.high - self.bounds.low)

    def _is_near_edge(self, share: Floats) -> Array:
        return self.support.is_share & (
            self.support.rows * np.minimum(share, 1 - share) < _FEW_FAILURES
        )


def join(limits: Floats, others: Floats) -> Floats:
    """The smallest intervals that hold both. NaN gives way."""
    return np.array([np.fmin(limits[0], others[0]), np.fmax(limits[1], others[1])])
