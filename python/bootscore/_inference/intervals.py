"""Bootstrap intervals, each with the p-value at which it reaches zero."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._types import Floats
from .distribution import Distribution


def special() -> Any:
    """`scipy.special`, which is imported only when a call needs it."""
    from scipy import special

    return special


@dataclass(frozen=True)
class Evidence:
    """What is known about each row's estimate."""

    estimate: Floats
    replicates: Distribution
    #: The units behind the estimate; and all units, and their strata.
    m: Floats
    n_units: Floats
    n_strata: Floats
    #: BCa's acceleration, if that method was asked for.
    acceleration: Floats | None = None


class Percentile:
    def __init__(self, evidence: Evidence) -> None:
        self.estimate, self.replicates = evidence.estimate, evidence.replicates

    def shares(self, alpha: float) -> Floats:
        """The shares of replicates below the lower and the upper limit: shape (2, rows)."""
        return np.array([[alpha / 2], [1 - alpha / 2]]) * np.ones(len(self.estimate))

    def limits(self, alpha: float, shares: Floats) -> Floats:
        return self.replicates.quantile(shares)

    def p_value(self) -> Floats:
        return 2 * self._tails(np.zeros(len(self.estimate))).min(axis=0)

    def _tails(self, value: Floats) -> Floats:
        """The shares at or below `value` and at or above it, with one added above and below."""
        (below, above), count = self.replicates.beside(value), self.replicates.count
        return np.stack([count - above + 1, count - below + 1]) / (count + 1)


class Basic(Percentile):
    def limits(self, alpha: float, shares: Floats) -> Floats:
        return 2 * self.estimate - self.replicates.quantile(shares)[::-1]

    def p_value(self) -> Floats:
        return 2 * self._tails(2 * self.estimate).min(axis=0)


class Normal(Percentile):
    def limits(self, alpha: float, shares: Floats) -> Floats:
        return normal_limits(self.estimate, self.replicates.sd, alpha)

    def p_value(self) -> Floats:
        return normal_p_value(self.estimate, self.replicates.sd)


class Bca(Percentile):
    """Efron's bias-corrected and accelerated interval. Ties with the estimate count half."""

    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence)
        (below, above), count = self.replicates.beside(self.estimate), self.replicates.count
        # With every replicate on one side the correction would be infinite.
        self.z0 = special().ndtri(np.clip((count + below - above) / 2, 0.5, count - 0.5) / count)
        assert evidence.acceleration is not None
        self.a = evidence.acceleration

    def shares(self, alpha: float) -> Floats:
        z = self.z0 + special().ndtri(super().shares(alpha))
        return special().ndtr(self.z0 + z / np.maximum(1 - self.a * z, 0))

    def p_value(self) -> Floats:
        signs = np.array([[1], [-1]])
        shifted = (
            signs
            * special().ndtri(np.minimum(self._tails(np.zeros(len(self.estimate))), 1 - 1e-12))
            - self.z0
        )
        z = shifted / np.maximum(1 + self.a * shifted, 0) - self.z0
        return 2 * special().ndtr(signs * z).min(axis=0)


class Expanded(Percentile):
    """Hesterberg's expanded percentile interval."""

    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence)
        m, spare = np.maximum(evidence.m, 2), evidence.n_units - evidence.n_strata
        self.m, self.df = m, np.minimum(m - 1, spare)
        self.inflation = np.sqrt(np.maximum(m / (m - 1), evidence.n_units / spare))

    def _reach(self, alpha: float) -> Floats:
        return self.inflation * special().stdtrit(self.df, 1 - alpha / 2)

    def shares(self, alpha: float) -> Floats:
        return special().ndtr(_SIDES * self._reach(alpha))

    def limits(self, alpha: float, shares: Floats) -> Floats:
        limits = self.replicates.quantile(shares)
        # Where the replicates are too few to hold that quantile, standard errors take over.
        unseen = shares[0] < 1 / (self.replicates.count + 1)
        if unseen.any():
            normal = self.estimate + _SIDES * self._reach(alpha) * self.replicates.sd
            limits = np.where(unseen, join(limits, normal), limits)
        return limits

    def p_value(self) -> Floats:
        tail = self._tails(np.zeros(len(self.estimate))).min(axis=0)
        reach = -special().ndtri(tail)
        none_reach = tail <= 1 / (self.replicates.count + 1)
        reach = np.where(
            none_reach, np.fmax(reach, np.abs(self.estimate) / self.replicates.sd), reach
        )
        return 2 * special().stdtr(self.df, -reach / self.inflation)


_SIDES = np.array([[-1.0], [1.0]])

METHODS: dict[str, type[Percentile]] = {
    "expanded": Expanded,
    "percentile": Percentile,
    "basic": Basic,
    "normal": Normal,
    "bca": Bca,
}


def join(limits: Floats, others: Floats) -> Floats:
    """The smallest intervals that hold both."""
    return np.stack([np.fmin(limits[0], others[0]), np.fmax(limits[1], others[1])])


def normal_limits(estimate: Floats, standard_error: Floats, alpha: float) -> Floats:
    return estimate + _SIDES * special().ndtri(1 - alpha / 2) * standard_error


def normal_p_value(estimate: Floats, standard_error: Floats) -> Floats:
    return np.where(estimate == 0, 1.0, 2 * special().ndtr(-np.abs(estimate) / standard_error))


def wilson_limits(share: Floats, trials: Floats, alpha: float) -> Floats:
    prior = special().ndtri(1 - alpha / 2) ** 2 / trials
    half_width = np.sqrt(prior * share * (1 - share) + prior**2 / 4)
    return join((share + prior / 2 + _SIDES * half_width) / (1 + prior), np.stack([share, share]))


def acceleration(jackknife: Floats, strata: Any) -> Floats:
    """BCa's acceleration from rows of jackknife values, each centred within its stratum."""
    defined = ~np.isnan(jackknife)
    cell = (np.arange(len(jackknife))[:, None] * jackknife.shape[1] + strata)[defined]
    values, size = jackknife[defined], np.bincount(cell)[cell]
    influence = np.zeros(jackknife.shape)
    influence[defined] = (size - 1) / size * (np.bincount(cell, values)[cell] / size - values)
    largest = np.abs(influence).max(axis=1, keepdims=True)
    flat = largest[:, 0] <= 1e-13 * np.abs(np.where(defined, jackknife, 0)).max(axis=1)
    influence /= largest
    squares = influence * influence
    return np.where(flat, 0.0, (squares * influence).sum(axis=1) / (6 * squares.sum(axis=1) ** 1.5))
