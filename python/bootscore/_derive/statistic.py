"""A function of several columns, and the draws that it derives from theirs."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from .._base.records import Named
from .._base.types import ROUNDING, Array, Floats
from .._draw.draws import Draws, variance
from .._draw.one_more import WithOneMore
from .._plan.census import Bounds
from .borrowed_tails import with_borrowed_tails

#: About what the replicates of a block of columns take, so that they stay in the cache.
_BLOCK_BYTES = 4 << 20
#: A power of two too small for its square to count.
_STEP = 2.0**-400


@dataclass(frozen=True)
class Statistic(ABC):
    """Each input is a column. What it derives keeps their sources and their corrections."""

    #: Its value when the inputs are equal, if it has one.
    null: ClassVar[float | None] = None
    #: Whether it is its first input over its second, and so passes all bounds as that falls to 0.
    is_quotient: ClassVar[bool] = False

    @abstractmethod
    def apply(self, *inputs: Any) -> Any:
        """In plain arithmetic on arrays, which may be complex."""

    @abstractmethod
    def bounds(self, *inputs: Bounds) -> Bounds:
        """The values that it can take."""

    def slopes(self, inputs: list[Floats]) -> list[Floats]:
        """Its derivative by each input, exact to rounding through a complex step."""
        return [
            self.apply(*inputs[:at], one + _STEP * 1j, *inputs[at + 1 :]).imag / _STEP
            for at, one in enumerate(inputs)
        ]


@dataclass(frozen=True, eq=False)
class Derived:
    """A statistic's columns in each group. Their draws are made on demand, as they can be many."""

    scores: Draws
    statistic: Statistic
    #: By input and derived column, a column of the scores.
    inputs: Array

    def __len__(self) -> int:
        return self.inputs.shape[1]

    def blocks(self) -> Iterator[slice]:
        step = max(1, _BLOCK_BYTES // max(1, self.scores.replicates[:, 0].nbytes))
        return (slice(start, start + step) for start in range(0, len(self), step))

    def replicates(self, group: int, which: Array) -> Floats:
        return self.statistic.apply(*self.scores.replicates[group][self.inputs[:, which]])

    @np.errstate(all="ignore")
    def draws(self, which: slice | Array = slice(None)) -> Draws:
        scores, statistic, columns = self.scores, self.statistic, self.inputs[:, which]
        inputs = [replace(scores, checks=None).columns(one) for one in columns]
        first, estimates = inputs[0], [one.estimate for one in inputs]
        slopes = statistic.slopes(estimates)
        # The inputs' rounding errors show in the statistic in proportion to this.
        magnitude = np.max([np.abs(slope * x) for slope, x in zip(slopes, estimates)], axis=0)
        rounding = np.where(np.isfinite(magnitude), ROUNDING * magnitude, 0)[..., None]

        def apply(*values: Floats) -> Floats:
            """Exactly the null where the inputs differ only by rounding."""
            result, null = statistic.apply(*values), statistic.null
            if null is not None:
                np.putmask(result, (null - rounding <= result) & (result <= null + rounding), null)
            return result

        share_rows = all((one.traits.part == first.traits.part).all() for one in inputs)
        tried = [one.one_more for one in inputs if one.one_more is not None]
        effects = [one.effects() for one in inputs]
        estimate = apply(*(one[..., None] for one in estimates))[..., 0]
        derived = Draws(
            np.where(np.isinf(estimate), np.nan, estimate),
            apply(*(one.replicates for one in inputs)),
            Named(
                **{
                    name: apply(*(x.beside[name] for x in inputs))
                    for name, _ in first.beside.items()
                }
            ),
            statistic.bounds(*(one.bounds for one in inputs)),
            replace(
                first.traits,
                is_threshold=np.zeros(estimate.shape, bool),
                is_correlation=np.zeros(estimate.shape, bool),
                quotient_unit=_even_ratio(inputs) if statistic.is_quotient else estimate * np.nan,
            ),
            Named(
                **{
                    name: source.of_inputs([one.sources[name] for one in inputs])
                    for name, source in first.sources.items()
                }
            ),
            WithOneMore.of_statistic(tried, estimates, apply, share_rows) if tried else None,
            first.jackknife_strata,
            noise=None if first.noise is None else _noise(inputs, slopes),
            checks=scores.checks and scores.checks.worst_of(columns),
            variance=None if scores.influence is None else _variance(scores, columns, slopes),
            n_exhaustive=first.n_exhaustive,
            magnitude=magnitude,
            behind_inputs=np.min(list(map(Draws.units_behind, inputs, effects)), axis=0)
            if tried
            else None,
            has_numbers=np.any(list(map(Draws.is_of_numbers, inputs, effects)), axis=0),
            null=statistic.null,
        )
        return derived if share_rows else with_borrowed_tails(derived, inputs, slopes)


def _even_ratio(inputs: list[Draws]) -> Floats:
    """That of the inputs' standard deviations."""
    above, below = (variance(one.replicates) for one in inputs)
    return np.where((above > 0) & (below > 0), np.sqrt(above / below), 1)


def _noise(inputs: list[Draws], slopes: list[Floats]) -> Floats:
    """An input on which the statistic falls turns its noise around."""
    return np.sum(
        [
            np.abs(slope[..., None]) * np.where(slope[..., None] < 0, noise[..., ::-1], noise)
            for one, slope in zip(inputs, slopes)
            if (noise := one.noise) is not None
        ],
        axis=0,
    )


def _variance(scores: Draws, columns: Array, slopes: list[Floats]) -> Floats:
    """By the delta method."""
    assert scores.influence is not None
    assert scores.variance is not None
    total = sum(slope**2 * scores.variance[:, own] for own, slope in zip(columns, slopes))
    for at, (own, slope) in enumerate(zip(columns, slopes)):
        for other, by_other in zip(columns[:at], slopes):
            total = total + 2 * slope * by_other * scores.influence.covariance(other, own)
    return np.maximum(total, 0)
