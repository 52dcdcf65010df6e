"""What every interval method says about itself."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..._core import COPIES
from ..._draw.draws import Draws
from ..._plan.census import Census
from ..._plan.plan import Needs, Plan
from ..._study import Study
from ..._types import Array, Floats
from ..diagnostics import BcaTerms, Shape, shape_of
from ..distribution import Distribution

#: One minus the level; for simultaneous limits, by group.
type Alpha = Floats | float


class IntervalMethod(ABC):
    """One method applied to some draws. Limits have the lower and the upper as their first axis."""

    needs: ClassVar[Needs] = Needs(one_more=True)
    #: Whose formula it is, if it draws nothing.
    formula: ClassVar[str | None] = None

    standard_error: Floats
    n_undefined: Array

    def __init__(self, draws: Draws, alpha: Alpha, threads: int) -> None:
        self.draws, self.estimate, self.alpha = draws, draws.estimate, alpha

    @classmethod
    def on(cls, draws: Draws, alpha: Alpha, threads: int) -> IntervalMethod:
        return cls(draws, alpha, threads)

    @classmethod  # noqa: B027 (most can do anything)
    def check(cls, study: Study, plan: Plan) -> None:
        """Raise a ValueError for a call that it cannot serve."""

    @classmethod
    def obstacles(cls, census: Census, standard_error: Floats) -> dict[str, Array]:
        """Reasons for which an estimate has no interval, each with where it holds."""
        return {}

    @abstractmethod
    def limits(self) -> Floats: ...

    @abstractmethod
    def p_value(self, null: float) -> Floats:
        """The level at which the limits reach `null`."""

    def shape(self) -> Shape | None:
        return None

    def bca_terms(self) -> BcaTerms | None:
        return None

    @cached_property
    def effects(self) -> Floats:
        """The most that one more unit lowers the estimate, and the most that it raises it."""
        if self.draws.one_more is None:
            return np.zeros((2, *self.estimate.shape))
        return self.draws.one_more.effects(self.estimate, is_contrast=self.draws.null is not None)

    def effective_units(self) -> Floats:
        """For a bounded score, one more unit spans its range over the units behind it: the rarer
        class of an AUC, or the trials of a proportion."""
        bounds, n_units = self.draws.bounds, self.draws.census.n_even_units
        behind = (bounds.high - bounds.low) / self.effects.sum(axis=0) - COPIES
        return np.fmin(n_units, np.rint(np.maximum(behind, 0)))

    def has_heavy_tails(self) -> Array:
        return np.zeros(self.estimate.shape, bool)


class FromReplicates(IntervalMethod):
    def __init__(self, draws: Draws, alpha: Alpha, threads: int) -> None:
        super().__init__(draws, alpha, threads)
        self.replicates = Distribution(draws.replicates, threads)
        self.standard_error = self.replicates.sd
        self.n_undefined = (draws.replicates.shape[-1] - self.replicates.count).astype(np.int64)
        #: The shares of the replicates that lie below each limit, or about so.
        self.shares: Floats = np.empty((2, *self.estimate.shape))
        self.shares[0], self.shares[1] = alpha / 2, 1 - alpha / 2

    def p_value(self, null: float) -> Floats:
        count = self.replicates.count
        p_value = np.minimum(np.maximum(2 * self.smaller_tail(null), 2 / (count + 1)), 1)
        return np.where(count > 0, p_value, np.nan)

    @abstractmethod
    def smaller_tail(self, null: float) -> Floats:
        """The one-sided level at which a limit reaches `null`."""

    def tails(self, value: Floats | float) -> Floats:
        """The shares at or below `value` and at or above it, with one added above and below."""
        total = self.replicates.count + 1
        return (total - self.replicates.beside(value)[::-1]) / total

    def shape(self) -> Shape:
        return shape_of(self.estimate, self.replicates, self.shares, self.draws.bounds)


class Formula(IntervalMethod):
    """For independent, unweighted rows of one fixed fit."""

    needs = Needs(replicates=False)

    def __init__(self, draws: Draws, alpha: Alpha, threads: int) -> None:
        super().__init__(draws, alpha, threads)
        self.n_undefined = np.zeros(self.estimate.shape, np.int64)

    @classmethod
    def check(cls, study: Study, plan: Plan) -> None:
        options = study.options
        method = f"method={options.method!r}"
        unfit = ("resamples", "cluster", "strata", "sample_weight", "average_over")
        options.refuse(method, unfit, "use the default method")
        if options.adjust == "max_t":
            raise ValueError(f"adjust='max_t' needs replicates, which {method} lacks")
        if study.kinds_of_fit != {"fixed"}:
            raise ValueError(
                f"{method} cannot take Runs, Imputations or refits; use the default method"
            )
        if plan.layout.scores[0].metric.curve is not None:
            raise ValueError(f"{method} is not for curves; use the default method")
