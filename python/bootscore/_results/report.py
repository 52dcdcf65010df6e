"""Many results, stored by column. A result is built when it is asked for."""

import dataclasses
import operator
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TypeVar, overload

import numpy as np
import pandas as pd

from .._design import Design
from .._types import Array
from .base import Result, Row, to_frame
from .estimate import Estimate, no_worse
from .provenance import Provenance
from .ranking import rank_models
from .rows import ComparisonRows, Context, EstimateRows, Rows

Kind = TypeVar("Kind", bound=Row, covariant=True)


@dataclass(frozen=True, eq=False, repr=False)
class Report(Result, Sequence[Kind]):
    """A sequence of results: by group, then model (or pair), metric and horizon.

    A group in which the metric is undefined keeps its row, with NaN and the reason in `warning`.
    """

    provenance: Provenance
    _rows: Rows
    #: Each group's value of each `by` column.
    _keys: dict[Hashable, Array]
    _design: Design
    #: For comparisons, the estimates of their sides.
    _sides: "Report[Estimate] | None" = None

    @property
    def kind(self) -> type[Row]:
        """The class of its results."""
        return self._rows.kind

    @property
    def seed(self) -> int | None:
        """The seed that reproduces the whole call."""
        return self.provenance.seed

    def __len__(self) -> int:
        return len(self._rows.warning)

    @overload
    def __getitem__(self, index: int) -> Kind: ...

    @overload
    def __getitem__(self, index: slice) -> "Report[Kind]": ...

    def __getitem__(self, index: int | slice) -> "Kind | Report[Kind]":
        if isinstance(index, slice):
            return dataclasses.replace(self, _rows=self._rows.take(index))
        if not -len(self) <= (index := operator.index(index)) < len(self):
            raise IndexError(f"there is no row {index}: this report has {len(self):,}")
        return self._rows.result(
            index, Context(self.provenance, self._keys, self._design, self._sides)
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each result; for curves, a row for each point."""
        groups, columns = self._rows.table()
        return to_frame(self._keys_of(groups), columns)

    def no_worse(self, margin: float = 0.0) -> bool:
        """Whether `Comparison.no_worse` holds in every row. An undefined row fails."""
        rows = self._rows
        if not isinstance(rows, ComparisonRows) or not len(self):
            raise TypeError("no_worse needs a report of comparisons, from compare()")
        return no_worse(
            rows.intervals.low, rows.intervals.high, rows.scale, self.provenance, margin
        )

    def ranking(self) -> pd.DataFrame:
        """Each model's rank (1 is best), its interval over the resamples and its share of first
        places, within each group, metric and horizon. With `between`, the groups are ranked."""
        rows = self._rows
        if isinstance(rows, ComparisonRows) and self._sides is not None:
            rows = self._sides._rows.take(np.union1d(rows.a_row, rows.b_row))
        if not isinstance(rows, EstimateRows):
            raise TypeError(
                "ranking needs a report of estimates or comparisons, from ci() or compare()"
            )
        order, ranks = rank_models(rows)
        heading, keys = rows.heading.take(order), self._keys_of(rows.heading.group[order])
        if self.provenance.between is not None and rows.part is not None:
            keys[self.provenance.between] = rows.part[order]
        labels = {"model": heading.model, "metric": heading.metric, "horizon": heading.horizon}
        labels["estimate"] = rows.intervals.estimate[order]
        return to_frame(keys, labels | dict(ranks.take(order).leaves()))

    def _keys_of(self, groups: Array) -> dict[Hashable, Array]:
        return {name: keys[groups] for name, keys in self._keys.items()}
