"""A report's results, stored by column, and how one result is made from them."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from .._base.records import Arrays, objects
from .._base.storage import stored_as
from .._base.types import Array, Floats
from .._calibrate.diagnostics import Allowance, BcaTerms, Shape
from .._design.design import Design
from .._draw.checks import CensoringChecks, WeightChecks
from .._infer.comparisons import Verdicts
from .._infer.intervals import Intervals
from .._infer.permutation import Tests
from .._inputs.keys import combine
from .._plan.census import Events
from .._plan.class_counts import ClassCounts
from .band import Band
from .base import Result, with_optional
from .estimate import OF_GROUPS, OF_SIDES, Comparison, Diagnostics, Estimate
from .permutation import PermutationResult
from .provenance import Provenance
from .validation import Validation


class Context(NamedTuple):
    """What a report's rows share."""

    provenance: Provenance
    #: Each group's value of each `by` column.
    keys: dict[Hashable, Array]
    design: Design
    #: For comparisons, the estimates that `a_row` and `b_row` point to.
    sides: Any


@dataclass(frozen=True, eq=False)
class Heading(Arrays):
    """What all results say. A horizon or a seed that a result lacks is NaN."""

    group: Array
    model: Array
    metric: Array
    horizon: Floats
    seed: Array
    n_rows: Array
    n_events: Array | None
    n_units: Array
    n_omitted: Array
    n_skipped_groups: Array | None
    label: Array | None
    threshold: Floats | None

    def contests(self) -> Array:
        """Rows with one of these codes score the same thing."""
        labels = [] if self.label is None else [self.label.astype(str)]
        return combine(self.group, self.metric, np.nan_to_num(self.horizon), *labels)


@dataclass(frozen=True, eq=False)
class Names(Arrays):
    """What the sides are called."""

    a: Array
    b: Array


@dataclass(frozen=True, eq=False)
class Levels(Arrays):
    method: Array
    confidence_level: Floats
    n_resamples: Array


@dataclass(frozen=True, eq=False)
class DiagnosticRows(Arrays):
    effective_units: Floats
    shape: Shape | None
    bca: BcaTerms | None
    weights: WeightChecks | None
    censoring: CensoringChecks | None
    events: Events | None
    classes: ClassCounts | None
    block_length: Array | None
    prevalence: Floats | None
    allowance: Allowance | None = None
    degrees_of_freedom: Floats | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Rows(Arrays, ABC):
    IS_STORED_FLAT = True
    kind: ClassVar[type[Result]]

    heading: Heading
    warning: Array

    @abstractmethod
    def result(self, row: int, context: Context) -> Any: ...

    def _columns(self, context: Context) -> dict[str, Array]:
        return dict(self.leaves())

    def table(self, context: Context) -> tuple[Array, dict[str, Array]]:
        """The group of each line of a frame, and its other columns."""
        columns = self._columns(context)
        usual = dict.fromkeys([*(("a", "b") if "a" in columns else ()), *self.kind.COLUMNS])
        names = [*with_optional(usual, columns), *(one for one in OF_GROUPS if one in columns)]
        return self.heading.group, {name: columns[name] for name in names}

    def _common(self, row: int, context: Context) -> dict[str, Any]:
        number, fields = self.heading.group.item(row), self.heading.at(row)
        fields.update(
            {
                name: None
                for name in ("horizon", "seed", "threshold")
                if fields.get(name) != fields.get(name)
            },
            group=tuple((name, keys.item(number)) for name, keys in context.keys.items()),
            warning=self.warning.item(row),
            provenance=context.provenance,
        )
        return fields


@stored_as("estimate rows")
@dataclass(frozen=True, eq=False, kw_only=True)
class EstimateRows(Rows):
    kind: ClassVar[type[Result]] = Estimate

    intervals: Intervals
    levels: Levels
    diagnostics: DiagnosticRows
    scale: Array
    #: The key of its part, for the sides of a gap.
    part: Array | None
    #: As in `Evidence`, or None.
    objection: Array | None = None

    def result(self, row: int, context: Context) -> Estimate:
        return Estimate(**self._of_estimate(row, context))

    def _of_estimate(self, row: int, context: Context) -> dict[str, Any]:
        group = self.heading.group.item(row)
        return dict(
            self._common(row, context) | {"replicates": None} | self.intervals.at(row),
            **self.levels.at(row),
            diagnostics=Diagnostics(**self.diagnostics.at(row)),
            scale=self.scale.item(row),
            _design=context.design.take(range(group, group + 1)),
            _objection=None if self.objection is None else self.objection.item(row),
        )


@stored_as("comparison rows")
@dataclass(frozen=True, eq=False, kw_only=True)
class ComparisonRows(EstimateRows):
    kind = Comparison

    verdicts: Verdicts
    names: Names
    a_row: Array
    b_row: Array

    def result(self, row: int, context: Context) -> Comparison:
        return Comparison(
            **self._of_estimate(row, context),
            **self.verdicts.at(row),
            names=(self.names.a.item(row), self.names.b.item(row)),
            a=context.sides[self.a_row[row]],
            b=context.sides[self.b_row[row]],
        )

    def _columns(self, context: Context) -> dict[str, Array]:
        sides, rows = dict(context.sides._rows.leaves()), {"a": self.a_row, "b": self.b_row}
        sides |= vars(context.sides._rows.heading)
        shown = OF_SIDES | ({} if context.provenance.between is None else OF_GROUPS)
        return super()._columns(context) | {
            name: sides[field][rows[side]]
            for name, (side, field) in shown.items()
            if sides[field] is not None
        }


@stored_as("permutation rows")
@dataclass(frozen=True, eq=False, kw_only=True)
class PermutationRows(Rows):
    kind = PermutationResult

    tests: Tests
    alternative: Array
    names: Names | None

    def result(self, row: int, context: Context) -> PermutationResult:
        fields, names = self.tests.at(row), self.names
        null = fields.pop("replicates", None)
        return PermutationResult(
            **self._common(row, context),
            **fields,
            null_distribution=None if null is None else null[: self.tests.n_resamples[row]],
            alternative=self.alternative.item(row),
            names=None if names is None else (names.a.item(row), names.b.item(row)),
        )


@dataclass(frozen=True, eq=False)
class Curves(Arrays):
    """By row and point. An empty bin has no x."""

    x: Floats
    estimate: Floats
    low: Floats
    high: Floats
    replicates: Floats | None


@dataclass(frozen=True, eq=False)
class Areas(Arrays):
    area: Floats
    area_low: Floats
    area_high: Floats


@dataclass(frozen=True, eq=False)
class Calibrations(Arrays):
    slope: Floats
    intercept: Floats
    #: By row and bin.
    risk_counts: Floats
    largest_risk: Floats


@stored_as("band rows")
@dataclass(frozen=True, eq=False, kw_only=True)
class BandRows(Rows):
    kind = Band

    curves: Curves
    levels: Levels
    n_undefined: Array
    prevalence: Floats
    objection: Array | None = None
    areas: Areas | None
    calibrations: Calibrations | None

    def result(self, row: int, context: Context) -> Band:
        points = self.curves.take(row)
        if (empty := np.isnan(points.x)).any():
            points = points.take(~empty)
        summary = self.areas or self.calibrations
        return Band(
            **({} if summary is None else summary.at(row)),
            **self._common(row, context),
            **self.levels.at(row),
            **vars(points),
            n_undefined=self.n_undefined.item(row),
            prevalence=self.prevalence.item(row),
            _objection=None if self.objection is None else self.objection.item(row),
        )

    def table(self, context: Context) -> tuple[Array, dict[str, Array]]:
        """A line for each point. A curve that is undefined throughout keeps one, for its reason."""
        shown = ~np.isnan(self.curves.x)
        shown[:, 0] |= ~shown.any(axis=1)
        rows, points = np.nonzero(shown)
        heading, curves = self.heading.take(rows), self.curves
        columns = {"model": heading.model, "metric": heading.metric, "horizon": heading.horizon}
        columns |= {
            name: x[rows, points] for name, x in curves.leaves() if x is not curves.replicates
        }
        return heading.group, columns | {"warning": self.warning[rows]}


@stored_as("validation rows")
@dataclass(frozen=True, eq=False, kw_only=True)
class ValidationRows(Rows):
    """These are few, so each is kept whole."""

    kind: ClassVar[type[Result]] = Validation
    results: Array

    @classmethod
    def of(cls, results: list[Validation]) -> ValidationRows:
        def each(name: str) -> Array:
            return np.array([getattr(result, name) for result in results])

        nothing, blank = np.zeros(len(results), np.intp), np.full(len(results), "", object)
        heading = Heading(
            group=nothing,
            model=blank,
            metric=each("metric"),
            horizon=each("horizon").astype(float),
            seed=each("seed"),
            n_rows=each("n_rows"),
            n_events=None,
            n_units=each("n_rows"),
            n_omitted=nothing,
            n_skipped_groups=None,
            label=None,
            threshold=None,
        )
        return cls(heading=heading, warning=blank, results=objects(results))

    def result(self, row: int, context: Context) -> Validation:
        result: Validation = self.results[row]
        return result

    def table(self, context: Context) -> tuple[Array, dict[str, Array]]:
        frame = pd.concat([result.to_frame() for result in self.results] or [pd.DataFrame()])
        return self.heading.group, {str(name): column.to_numpy() for name, column in frame.items()}
