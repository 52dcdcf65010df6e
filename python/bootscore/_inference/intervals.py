"""Bootstrap intervals, each with the p-value at which it reaches zero."""

import functools
from typing import Any, NamedTuple

import numpy as np

from .._types import Fields, Floats
from .distribution import Distribution

#: The lower and the upper limit's sign.
SIDES = np.array([[-1.0], [1.0]])


@functools.cache
def special() -> Any:
    """`scipy.special`, which is imported only when a call needs it."""
    from scipy import special

    return special


class Evidence(NamedTuple):
    estimate: Floats
    replicates: Distribution
    basis: Fields


class Percentile:
    def __init__(self, evidence: Evidence, alpha: float) -> None:
        self.estimate, self.replicates, self.alpha = evidence.estimate, evidence.replicates, alpha
        #: The shares of replicates below the lower and the upper limit: shape (2, rows).
        self.shares = np.array([[alpha / 2], [1 - alpha / 2]]).repeat(len(self.estimate), axis=1)

    def limits(self) -> Floats:
        return self.replicates.quantile(self.shares)

    def p_value(self) -> Floats:
        return 2 * self.tails(np.zeros(len(self.estimate))).min(axis=0)

    def tails(self, value: Floats) -> Floats:
        """The shares at or below `value` and at or above it, with one added above and below."""
        return (self.replicates.count + 1 - self.replicates.beside(value)[::-1]) / (
            self.replicates.count + 1
        )


class Basic(Percentile):
    def limits(self) -> Floats:
        limits = 2 * self.estimate - super().limits()[::-1]
        # Rounding must not move a limit off zero.
        return np.where(np.abs(limits) < 1e-12 * self.replicates.sd, 0.0, limits)

    def p_value(self) -> Floats:
        return 2 * self.tails(2 * self.estimate).min(axis=0)


class Normal(Percentile):
    def limits(self) -> Floats:
        return normal_limits(self.estimate, self.replicates.sd, self.alpha)

    def p_value(self) -> Floats:
        return normal_p_value(self.estimate, self.replicates.sd)


class Bca(Percentile):
    """Efron's bias-corrected and accelerated interval. Ties with the estimate count half."""

    def __init__(self, evidence: Evidence, alpha: float) -> None:
        super().__init__(evidence, alpha)
        (below, above), count = self.replicates.beside(self.estimate), self.replicates.count
        # With every replicate on one side the correction would be infinite.
        self.z0 = special().ndtri(np.clip((count + below - above) / 2, 0.5, count - 0.5) / count)
        self.a = evidence.basis["acceleration"]
        z = self.z0 + special().ndtri(self.shares)
        self.shares = special().ndtr(self.z0 + z / np.maximum(1 - self.a * z, 0))

    def p_value(self) -> Floats:
        tails = np.minimum(self.tails(np.zeros(len(self.estimate))), 1 - 1e-12)
        shifted = -SIDES * special().ndtri(tails) - self.z0
        z = shifted / np.maximum(1 + self.a * shifted, 0) - self.z0
        return 2 * special().ndtr(-SIDES * z).min(axis=0)


def join(limits: Floats, others: Floats) -> Floats:
    """The smallest intervals that hold both. NaN gives way."""
    return np.array([np.fmin(limits[0], others[0]), np.fmax(limits[1], others[1])])


def normal_limits(estimate: Floats, standard_error: Floats, alpha: float) -> Floats:
    return estimate + SIDES * special().ndtri(1 - alpha / 2) * standard_error


def normal_p_value(estimate: Floats, standard_error: Floats) -> Floats:
    no_gap = (estimate == 0) & (standard_error == 0)
    return np.where(no_gap, 1.0, 2 * special().ndtr(-np.abs(estimate) / standard_error))


def wilson_limits(share: Floats, trials: Floats, alpha: float) -> Floats:
    prior = special().ndtri(1 - alpha / 2) ** 2 / trials
    half_width = np.sqrt(prior * share * (1 - share) + prior**2 / 4)
    return join((share + prior / 2 + SIDES * half_width) / (1 + prior), np.stack([share, share]))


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
