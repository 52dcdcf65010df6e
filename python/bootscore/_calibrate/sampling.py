"""The calibrated distribution of an estimate, from which every answer is read."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar

import numpy as np

from .._base.distribution import Distribution
from .._base.types import Array, Floats
from .._draw.draws import Draws
from .._plan.census import Census
from .._plan.plan import Needs, Plan
from .._sources.base import Source, Spread
from .._study import Study
from .diagnostics import Allowance, BcaTerms, Shape, shape_of

#: One minus the level; for simultaneous limits, by group.
type Alpha = Floats | float
TOO_FEW_UNITS = (
    "an interval needs more units than strata, and at least two: merge strata or add rows"
)


class Sampling(ABC):
    """By group and column. Each `method` is a subclass. Limits have the lower and the upper as
    their first axis."""

    needs: ClassVar[Needs] = Needs(one_more=True, sources=True)
    #: Whose formula it is, if it draws nothing.
    formula: ClassVar[str | None] = None
    #: Whether its p-values are shares of the replicates, and so at least 2/(B + 1).
    counts_replicates: ClassVar[bool] = False

    standard_error: Floats
    #: The degrees of freedom of that.
    freedom: Floats
    n_undefined: Array

    def __init__(self, draws: Draws, threads: int) -> None:
        self.draws, self.estimate = draws, draws.estimate

    @classmethod
    def of(cls, draws: Draws, threads: int = 1) -> Sampling:
        return cls(draws, threads)

    @classmethod  # noqa: B027 (most can do anything)
    def check(cls, study: Study, plan: Plan) -> None:
        """Raise a ValueError for a call that it cannot serve."""

    @classmethod
    def obstacles(cls, census: Census, standard_error: Floats) -> dict[str, Array]:
        """Reasons for which an estimate has no interval, each with where it holds."""
        return {}

    @abstractmethod
    def _limits(self, alpha: Alpha) -> Floats: ...

    def limits(self, alpha: Alpha) -> Floats:
        bounds = self.draws.bounds
        limits = np.minimum(np.maximum(self._limits(alpha), bounds.low), bounds.high)
        if np.count_nonzero(self.n_undefined):
            limits[:, is_mostly_undefined(self.n_undefined, self.draws.replicates.shape[-1])] = (
                np.nan
            )
        return limits

    @abstractmethod
    def p_value(self, null: float) -> Floats:
        """The level at which the limits reach `null`."""

    def shape(self, alpha: Alpha) -> Shape | None:
        return None

    def bca_terms(self) -> BcaTerms | None:
        return None

    @property
    def sources(self) -> list[Source]:
        return [source for _, source in self.draws.sources.items()]

    @cached_property
    def effects(self) -> Floats:
        return self.draws.effects()

    def effective_units(self) -> Floats:
        return self.draws.units_behind(self.effects)

    def has_heavy_tails(self) -> Array:
        return np.zeros(self.estimate.shape, bool)

    def misses_the_design(self) -> Array:
        """Where its limits take a spread that is over a tenth from the design's."""
        return np.zeros(self.estimate.shape, bool)

    def allowance(self, alpha: Alpha) -> Allowance | None:
        return None


class FromReplicates(Sampling):
    """Every source of variation is applied here, so that no method or answer can miss one."""

    def __init__(self, draws: Draws, threads: int) -> None:
        super().__init__(draws, threads)
        self.replicates = Distribution(draws.replicates, threads)
        self.n_undefined = (draws.replicates.shape[-1] - self.replicates.count).astype(np.int64)
        drawn = self.replicates.sd**2
        self.spread = Spread(drawn, np.full(drawn.shape, np.inf), drawn, drawn)
        #: Where the standard error is the sources', and not the replicates' standard deviation.
        self.is_corrected = np.zeros(drawn.shape, bool)
        self._units_by_sources = np.full(drawn.shape, np.inf)
        for source in self.sources:
            self.spread = source.calibrate(self.spread, draws)
            self.is_corrected |= (changes := source.changes_standard_error())
            if source.freedom_is_of_units:
                np.copyto(self._units_by_sources, self.spread.freedom + 1, where=changes)
        self.freedom = self.spread.freedom
        calibrated = np.sqrt(self.spread.variance)
        self.standard_error = np.where(self.is_corrected, calibrated, self.replicates.sd)

    def errors(self) -> Floats:
        """The replicates' deviations from their mean, with the calibrated variance."""
        deviations = self.draws.replicates - self.replicates.mean[..., None]
        return deviations * self.spread.inflation[..., None]

    def if_constant(self, p_value: Floats) -> Floats:
        """Replicates that never vary leave no tail to measure. Then all units have one sign, and
        the chance of that stands in for a p-value of 0."""
        least = np.minimum(0.5**self.freedom, 2 / (self.replicates.count + 1))
        return np.maximum(p_value, least)

    def shares(self, alpha: Alpha) -> Floats:
        """The shares of the replicates that lie below each limit, or about so."""
        shares = np.empty((2, *self.estimate.shape))
        shares[0], shares[1] = alpha / 2, 1 - alpha / 2
        return shares

    def shape(self, alpha: Alpha) -> Shape:
        return shape_of(self.estimate, self.replicates, self.shares(alpha), self.draws.bounds)

    def effective_units(self) -> Floats:
        return np.fmin(super().effective_units(), self._units_by_sources)


class FromQuantiles(FromReplicates):
    """The textbook methods, which take the replicates as they were drawn."""

    counts_replicates = True

    def p_value(self, null: float) -> Floats:
        count = self.replicates.count
        p_value = np.minimum(np.maximum(2 * self.smaller_tail(null), 2 / (count + 1)), 1)
        return np.where(count > 0, p_value, np.nan)

    def misses_the_design(self) -> Array:
        return np.abs(self.replicates.sd - self.standard_error) > self.standard_error / 10

    @abstractmethod
    def smaller_tail(self, null: float) -> Floats:
        """The one-sided level at which a limit reaches `null`."""

    def tails(self, value: Floats | float) -> Floats:
        """The shares at or below `value` and at or above it, with one added above and below."""
        total = self.replicates.count + 1
        return (total - self.replicates.beside(value)[::-1]) / total


class Formula(Sampling):
    """For one fixed fit, and by default for independent, unweighted rows."""

    needs = Needs(replicates=False, sources=True)
    #: The options that it refuses, and the sources of variation that it allows for.
    unfit: ClassVar[tuple[str, ...]] = (
        "resamples", "cluster", "strata", "sample_weight", "average_over",
    )  # fmt: skip
    sources_allowed: ClassVar[tuple[str, ...]] = ("units",)

    def __init__(self, draws: Draws, threads: int) -> None:
        super().__init__(draws, threads)
        self.n_undefined = np.zeros(self.estimate.shape, np.int64)
        self.freedom = np.full(self.estimate.shape, np.inf)

    @classmethod
    def check(cls, study: Study, plan: Plan) -> None:
        options = study.options
        method = f"method={options.method!r}"
        options.refuse(method, cls.unfit, "use the default method")
        if options.adjust == "max_t":
            raise ValueError(f"adjust='max_t' needs replicates, which {method} lacks")
        if study.kinds_of_fit != {"fixed"}:
            raise ValueError(
                f"{method} cannot take Runs, Imputations, refits, cross fits or an importance's "
                "shuffles; use the default method"
            )
        for source in Source.all_in(plan):
            if source.name not in cls.sources_allowed:
                raise ValueError(f"{method} cannot allow for {source.name}; use the default method")
        if plan.layout.scores[0].metric.curve is not None:
            raise ValueError(f"{method} is not for curves; use the default method")


def is_mostly_undefined(n_undefined: Array, n_resamples: int) -> Array:
    """The rest would then say little of the data, so there is no interval."""
    return 2 * n_undefined > n_resamples
