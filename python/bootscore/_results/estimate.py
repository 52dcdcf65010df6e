"""Estimates and comparisons."""

# So that signatures can be read without importing matplotlib.
from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
import pandas as pd

from .._base.storage import stored_as
from .._base.types import Array, Floats
from .._design.design import Design
from .._infer.sample_size import units_needed
from .._inputs.options import check_number, check_share
from .._sources.base import Source
from ..metrics._metric import Scale
from .base import Row, draw, to_frame, with_optional
from .baseline import BaselineGates, sure_leads
from .gates import Evidence, Gates

if TYPE_CHECKING:
    from matplotlib.axes import Axes


#: A comparison's columns that show its sides: each one's side, and its field there.
OF_SIDES = {f"{side}_{name}": (side, name) for side in "ab" for name in ("estimate", "low", "high")}
#: Those that only a gap has, since its sides have rows of their own.
OF_GROUPS = {f"{side}_{name}": (side, name) for name in ("n_rows", "n_events") for side in "ab"}


@stored_as("diagnostics")
@dataclass(frozen=True, eq=False)
class Diagnostics:
    """How far to trust an interval. Fields that do not apply are None.

    Attributes:
        low_error: The Monte Carlo standard error of the lower limit.
        high_error: That of the upper limit.
        bias: The replicates' mean minus the estimate.
        skewness: The replicates' skewness.
        boundary_share: The share of replicates at an end of the metric's range.
        n_extreme: The replicates more than three interquartile ranges beyond a quartile.
        bias_correction: BCa's z0.
        acceleration: BCa's acceleration.
        effective_units: The independent units behind the estimate, such as an AUC's rarer class.
        effective_n: Kish's effective number of rows, under sample or censoring weights.
        largest_weight_share: The largest row's share of those weights.
        n_events: The events of interest by the horizon.
        n_competing: The competing events by the horizon.
        n_censored: The rows censored by the horizon.
        min_censoring_survival: The smallest censoring survival at the horizon, over replicates.
        n_without_events: The replicates with no event by the horizon.
        n_extreme_weights: The replicates whose censoring survival falls below 0.05.
        flagged: For each replicate, whether it is one of those two kinds.
        n_classes: For an average over several classes, those among the outcomes.
        n_rare_classes: Those of them with fewer than five rows.
        n_unpredicted_classes: Those of them that are never predicted.
        block_length: With `Blocks`, the units in a block.
        prevalence: For a censored outcome, the risk of the event by the horizon. Otherwise, where
            events count clusters, the share of rows with an event.
        low_allowance: The share of the way to the lower limit that the default method allows for
            failures, or far values, that the sample may lack.
        high_allowance: That of the upper limit.
        degrees_of_freedom: Those of the standard error.
    """

    low_error: float | None = None
    high_error: float | None = None
    bias: float | None = None
    skewness: float | None = None
    boundary_share: float | None = None
    n_extreme: int | None = None
    bias_correction: float | None = None
    acceleration: float | None = None
    effective_units: float | None = None
    effective_n: float | None = None
    largest_weight_share: float | None = None
    n_events: int | None = None
    n_competing: int | None = None
    n_censored: int | None = None
    min_censoring_survival: float | None = None
    n_without_events: int | None = None
    n_extreme_weights: int | None = None
    flagged: Array | None = None
    n_classes: int | None = None
    n_rare_classes: int | None = None
    n_unpredicted_classes: int | None = None
    block_length: int | None = None
    prevalence: float | None = None
    low_allowance: float | None = None
    high_allowance: float | None = None
    degrees_of_freedom: float | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Estimate(Row, Gates):
    """A score with its interval.

    Attributes:
        estimate: The metric on the data.
        low: The lower limit.
        high: The upper limit.
        standard_error: The estimate's, under the design. For plain rows or clusters it is the
            finite replicates' standard deviation.
        replicates: The metric on each resample, NaN where undefined. None with
            `keep_replicates=False`, and empty for "jackknife", "delong" and "wilson".
        n_undefined: The replicates that are NaN, and so left out of the interval.
        n_rows: The rows used.
        n_events: Those of the positive class, of its `label`, or with the event by the horizon;
            None if the metrics have no such class. If each cluster has one outcome, the clusters.
        n_units: The rows or clusters that were drawn.
        n_omitted: The rows dropped for missing values.
        label: With `average="each"`, the class.
        n_skipped_groups: The groups that `Groups(skip_undefined=True)` left out.
        seed: The seed that reproduces this result alone; None with `resamples`.
        diagnostics: See `Diagnostics`.
    """

    COLUMNS: ClassVar[tuple[str, ...]] = (
        "model", "metric", "horizon", "estimate", "low", "high", "standard_error", "method",
        "confidence_level", "n_resamples", "n_undefined", "n_rows", "n_units", "n_omitted", "seed",
        "warning",
    )  # fmt: skip

    estimate: float
    low: float
    high: float
    standard_error: float
    replicates: Floats | None
    method: str
    confidence_level: float
    diagnostics: Diagnostics
    scale: Scale
    _design: Design
    #: As in `Evidence`.
    _objection: str | None = None

    def __float__(self) -> float:
        return float(self.estimate)

    def counts(self, b: int) -> Array:
        """How often each row used is in replicate `b`: weights that give `replicates[b]`.

        For a survey they are factors of `sample_weight`, and need not be whole. With `between`,
        the rows are those of all its groups.
        """
        if not -self.n_resamples <= (b := operator.index(b)) < self.n_resamples:
            raise IndexError(f"there is no replicate {b}: this result has {self.n_resamples:,}")
        return self.provenance.scheme.counts(self._design, b % self.n_resamples)

    def sample_size(self, *, width: float) -> int:
        """The rows, or clusters, that a study like this needs for an interval of that full
        width."""
        if not 0 < check_number("width", width) < np.inf:
            raise ValueError(f"width must be a positive number, not {width}")
        return self._units_needed(width / 2)

    def _units_needed(self, distance: float, power: float = 0.5) -> int:
        sources = map(Source.named, self.provenance.sources)
        if lasting := [one.name.replace("_", " ") for one in sources if not one.shrinks_with_units]:
            raise ValueError(
                "sample_size counts one kind of unit, but more of those would not shrink the "
                f"variation from the {' and the '.join(lasting)}; use a pilot without that"
            )
        error, freedom = self.standard_error, self.diagnostics.degrees_of_freedom
        if self.provenance.cluster is None or freedom is None:
            return units_needed(self, error, np.inf, distance, power)
        if self.provenance.sources == ("units",) and self.provenance.formula is None:
            # This is the replicates' own, which few clusters make too small.
            error *= np.sqrt(1 + 1 / freedom)
        return units_needed(self, error, freedom, distance, power)

    def to_frame(self) -> pd.DataFrame:
        return row_frame(self, self.COLUMNS)

    def _evidence(self) -> Evidence:
        low, high = np.array([[self.low], [self.high]])
        return Evidence(low, high, [self.scale], self.provenance.contrast, self._objection)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Estimate, BaselineGates):
    """An `Estimate` of a − b, or another contrast, on shared resamples.

    Attributes:
        a: The first model's or group's own `Estimate`.
        b: The second's.
        p_value: The level at which the interval reaches the null, at which a equals b.
        p_adjusted: That p-value adjusted over all rows of the report.
        correlation: The correlation of a's and b's replicates.
        win_rate: The share of resamples in which a is strictly better; NaN without a direction.
        favours: The name of the better side; None unless `p_adjusted` is under one minus the level,
            the metric has a direction, and gates may judge it.
    """

    COLUMNS: ClassVar[tuple[str, ...]] = (
        "a", "b", *Estimate.COLUMNS[:7], "p_value", "p_adjusted", "win_rate", "correlation",
        *OF_SIDES, *Estimate.COLUMNS[7:],
    )  # fmt: skip

    a: Estimate
    b: Estimate
    p_value: float
    p_adjusted: float
    correlation: float
    win_rate: float
    #: What `a` and `b` are called: models, or with `between` the groups' keys.
    names: tuple[Any, Any]

    @property
    def favours(self) -> Any:
        if self.scale.higher_is_better is None or self._objection:
            return None
        if not (lead := self.scale.merit(self._leads()[0])):
            return None
        return self.names[0 if lead > 0 else 1]

    def _leads(self) -> Floats:
        distance = self.estimate - self._evidence().null("favours", 0)
        return sure_leads(distance, self.p_adjusted, self.confidence_level)

    def sample_size(
        self, power: float = 0.8, difference: float | None = None, *, width: float | None = None
    ) -> int:
        """The units that a study like this needs to detect a `difference` with that `power`; or
        for an interval of that `width`. The difference is a distance from the null, such as 0.05
        for a ratio of 1.05, and by default the observed one."""
        if width is not None:
            if (power, difference) != (0.8, None):
                raise ValueError("pass sample_size a power and a difference, or a width, not both")
            return super().sample_size(width=width)
        contrast = self.provenance.contrast
        assert contrast is not None
        if difference is None:
            difference = float(np.nan_to_num(self.estimate - contrast.null))
        if not 0 < (distance := abs(check_number("difference", difference))) < np.inf:
            raise ValueError(f"no study detects a difference of {distance:g}; pass difference=")
        distance = abs(contrast.as_seen_from(self.estimate, difference))
        return self._units_needed(distance, check_share("power", power))

    def to_frame(self) -> pd.DataFrame:
        shown = OF_SIDES | ({} if self.provenance.between is None else OF_GROUPS)
        sides = {name: getattr(vars(self)[side], own) for name, (side, own) in shown.items()}
        names = (*self.COLUMNS, *(name for name in OF_GROUPS if sides.get(name) is not None))
        return row_frame(self, names, a=self.names[0], b=self.names[1], **sides)

    def _entries(self) -> dict[str, Any]:
        named = zip("ab", self.names, (self.a, self.b))
        return super()._entries() | {
            key: {"name": name} | one._entries() for key, name, one in named
        }

    def plot(
        self, ax: Axes | None = None, *, kind: Literal["difference", "paired"] = "difference"
    ) -> Axes:
        """Draw the difference against zero, or with `kind="paired"` a's replicates against b's."""
        return draw(self, ax, kind=kind)


def row_frame(row: Row, names: tuple[str, ...], **special: Any) -> pd.DataFrame:
    present = [name for name, value in vars(row).items() if value is not None]
    names = tuple(with_optional(names, present))
    values = {name: special[name] if name in special else getattr(row, name) for name in names}
    numbers = {name: np.nan for name in ("horizon", "seed") if values[name] is None}
    return to_frame(
        {name: [key] for name, key in row.group},
        {name: [value] for name, value in (values | numbers).items()},
    )
