"""Everything that calibration may use. It is all arrays, so a report can keep it for `ranking`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from .._base.records import Arrays, Named
from .._base.storage import stored_as
from .._base.types import Array, Floats
from .._core import COPIES
from .._plan.census import Bounds
from .._plan.layout import Layout
from .checks import Checks
from .influence import Influence
from .one_more import WithOneMore


@stored_as("traits")
@dataclass(frozen=True, eq=False)
class Traits(Arrays):
    """What kind of number a column is. `Metric` describes most."""

    #: That of its metric, even for a contrast.
    scale: Array
    #: Columns of one part share their rows.
    part: Array
    is_quantile: Array
    is_threshold: Array
    is_correlation: Array
    bias_shown: Floats
    quotient_unit: Floats

    @classmethod
    def of(cls, layout: Layout, estimate: Floats, replicates: Floats) -> Traits:
        def each(name: str, kind: type) -> Array:
            return layout.by_column([getattr(one.metric, name) for one in layout.scores], kind)

        traits = cls(
            each("scale", object),
            layout.part,
            each("is_quantile", bool),
            each("is_threshold", bool),
            each("is_correlation", bool),
            each("bias_shown", float),
            each("quotient_unit", float),
        ).map(lambda by_column: by_column[None].repeat(len(estimate), axis=0))
        is_unknown = layout.by_metric(lambda one: one.takes in ("anything", "totals"))
        for column in np.flatnonzero(is_unknown):
            # Only its replicates can show that a user's function has a pole.
            has_pole = np.isinf(replicates[:, column]).any(axis=-1) & (estimate[:, column] != 0)
            traits.quotient_unit[has_pole, column] = np.abs(estimate[has_pole, column])
        return traits


class Deviations(NamedTuple):
    """Those of which a score is the size, by group, deviation and replicate."""

    on_the_data: Floats
    errors: Floats
    #: Whether that is the largest of them, and not the sum of their sizes.
    takes_largest: bool

    def size(self, values: Floats) -> Floats:
        return values.max(axis=1).clip(0) if self.takes_largest else np.abs(values).sum(axis=1)


@stored_as("draws")
@dataclass(frozen=True, eq=False)
class Draws(Arrays):
    """Arrays are by group and column, and then by disturbance."""

    estimate: Floats
    replicates: Floats
    #: The column under other disturbances, which a statistic treats as it does the replicates.
    #: "jackknife" leaves out one unit or set of units, and "unclustered" draws rows in place of
    #: clusters. The others are the sources' own.
    beside: Named[Floats]
    bounds: Bounds
    traits: Traits
    #: Each `Source` by its name.
    sources: Named[Any] = field(default_factory=Named)
    one_more: WithOneMore | None = None
    #: The stratum of each value of the jackknife.
    jackknife_strata: Array | None = None
    #: For norms and what is derived from them: how far noise may have raised, and lowered, each.
    noise: Floats | None = None

    # The rest serve the call alone.
    checks: Checks | None = None
    #: By column, for a score that is their size.
    deviations: dict[int, Deviations] | None = None
    #: For a formula: the estimate's variance, and for scores the rows' influence behind it.
    variance: Floats | None = None
    influence: Influence | None = None
    #: For a permutation: how many arrangements there are if all were taken, and otherwise 0.
    n_exhaustive: Array | None = None
    #: For a derived column, the size of the numbers behind it.
    magnitude: Floats | None = None
    #: For a derived column, the fewest units behind any of its inputs.
    behind_inputs: Floats | None = None
    #: And whether any of its inputs is one for which no failing unit can be made up.
    has_numbers: Array | bool = False
    #: For a contrast, its value when the sides are equal.
    null: float | None = None

    @property
    def is_derived(self) -> bool:
        return self.magnitude is not None

    def effects(self) -> Floats:
        """The most that one more unit lowers the estimate, and the most that it raises it."""
        if self.one_more is None:
            return np.zeros((2, *self.estimate.shape))
        return self.one_more.effects(self.estimate, self.is_derived)

    def is_of_numbers(self, effects: Floats) -> Array:
        """Where no failing unit can be made up."""
        return self.has_numbers | ~((effects > 0) & (effects < np.inf)).any(axis=0)

    def units_behind(self, effects: Floats) -> Floats:
        """For a bounded score, one more unit spans its range over the units behind it: the rarer
        class of an AUC, or the trials of a proportion."""
        behind = (self.bounds.high - self.bounds.low) / effects.sum(axis=0) - COPIES
        if self.behind_inputs is not None:
            behind = np.fmin(behind, self.behind_inputs)
        size = self.sources["units"].effective_size
        return np.fmin(size, np.rint(np.maximum(behind, 0)))

    def transformed(self, change: Callable[[Floats], Floats], bounds: Bounds) -> Draws:
        """On another scale."""
        return replace(
            self,
            estimate=change(self.estimate),
            replicates=change(self.replicates),
            beside=self.beside.map(change),
            bounds=bounds,
            one_more=self.one_more and self.one_more.transformed(change),
        )

    def to_keep(self) -> Draws:
        """For a report, which holds the replicates as it is."""
        return replace(self, replicates=self.replicates[..., :0], checks=None, deviations=None)


def variance(replicates: Floats) -> Floats:
    """Of the finite ones; 0 if those are fewer than two."""
    is_finite = np.isfinite(replicates)
    count = is_finite.sum(axis=-1)
    mean = replicates.sum(axis=-1, where=is_finite) / np.maximum(count, 1)
    squares = ((replicates - mean[..., None]) ** 2).sum(axis=-1, where=is_finite)
    return squares / np.maximum(count - 1, 1)
