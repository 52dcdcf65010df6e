"""Many results, stored by column. A result is built when it is asked for."""

import dataclasses
import operator
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
import pandas as pd

from .._design import Design
from .._types import Array, Fields
from .band import Band
from .base import Result, Row, Setting, to_frame
from .estimate import Comparison, Diagnostics, Estimate, no_worse
from .permutation import PermutationResult
from .ranking import rank_models

_DIAGNOSTICS = tuple(field.name for field in dataclasses.fields(Diagnostics))


@dataclass(frozen=True, eq=False, repr=False)
class Report(Result, Sequence[Any]):
    """A sequence of results: by group, then model (or pair), metric and horizon.

    A group in which the metric is undefined keeps its row, with NaN and the reason in `warning`.
    """

    kind: type[Row]
    setting: Setting
    _fields: Fields
    #: Each group's value of each `by` column.
    _keys: dict[Hashable, Array]
    _design: Design
    _given: Array | None = None
    #: For comparisons, the estimates that `a_row` and `b_row` point to.
    _sides: "Report | None" = None

    @property
    def seed(self) -> int | None:
        """The seed that reproduces the whole call."""
        return self.setting.seed

    def __len__(self) -> int:
        return len(self._fields["metric"])

    @overload
    def __getitem__(self, index: int) -> Any: ...

    @overload
    def __getitem__(self, index: slice) -> "Report": ...

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return dataclasses.replace(
                self, _fields={name: values[index] for name, values in self._fields.items()}
            )
        if not -len(self) <= (index := operator.index(index)) < len(self):
            raise IndexError(f"there is no row {index}: this report has {len(self):,}")
        row = {
            name: values.item(index) if values.ndim == 1 else values[index]
            for name, values in self._fields.items()
        }
        number = row["group"]
        row["group"] = tuple((name, keys.item(number)) for name, keys in self._keys.items())
        row |= {name: None for name in ("horizon", "seed") if row[name] != row[name]}
        row |= {
            "setting": self.setting,
            "replicates": row.get("replicates"),
            "names": (row["a"], row["b"]) if "a" in row else None,
        }
        if issubclass(self.kind, Estimate):
            row["diagnostics"] = Diagnostics(
                **{name: row[name] for name in _DIAGNOSTICS if name in row}
            )
            row |= {"_design": self._design.take(range(number, number + 1)), "_given": self._given}
            if self._sides is not None:
                row["a"], row["b"] = self._sides[row["a_row"]], self._sides[row["b_row"]]
        elif self.kind is PermutationResult:
            row["null_distribution"] = (
                None if row["replicates"] is None else row["replicates"][: row["n_resamples"]]
            )
        elif (empty := np.isnan(row["x"])).any():
            row |= {
                name: row[name][~empty]
                for name in ("x", "estimate", "low", "high", "replicates")
                if row[name] is not None
            }
        return self.kind(
            **{name: row[name] for name in self.kind.__dataclass_fields__ if name != "COLUMNS"}
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each result; for curves, a row for each point."""
        fields = self._fields
        if self.kind is Band:
            # A curve that is undefined throughout keeps one row, to carry the reason.
            shown = ~np.isnan(fields["x"])
            shown[:, 0] |= ~shown.any(axis=1)
            rows, points = np.nonzero(shown)
            columns = {name: fields[name][rows] for name in ("model", "metric", "horizon")}
            columns |= {
                name: fields[name][rows, points] for name in ("x", "estimate", "low", "high")
            }
            return to_frame(
                self._keys_of(fields["group"][rows]), columns | {"warning": fields["warning"][rows]}
            )
        names = dict.fromkeys([*(("a", "b") if "a" in fields else ()), *self.kind.COLUMNS])
        return to_frame(self._keys_of(fields["group"]), {name: fields[name] for name in names})

    def no_worse(self, margin: float = 0.0) -> bool:
        """Whether `Comparison.no_worse` holds in every row. An undefined row fails."""
        if self.kind is not Comparison or not len(self):
            raise TypeError("no_worse needs a report of comparisons, from compare()")
        return no_worse(self._fields["low"], self._fields["high"], self._fields["scale"], margin)

    def ranking(self) -> pd.DataFrame:
        """Each model's rank (1 is best), its interval over the resamples and its share of first
        places, within each group, metric and horizon. With `between`, the groups are ranked."""
        if not issubclass(self.kind, Estimate):
            raise TypeError(
                "ranking needs a report of estimates or comparisons, from ci() or compare()"
            )
        fields = self._fields
        if self._sides is not None:
            used = np.union1d(fields["a_row"], fields["b_row"])
            fields = {name: values[used] for name, values in self._sides._fields.items()}
        if "replicates" not in fields or not fields["replicates"].size:
            raise ValueError(
                "ranking needs replicates: use a bootstrap method, with keep_replicates=True"
            )
        order, ranks = rank_models(fields)
        labels = {name: fields[name][order] for name in ("model", "metric", "horizon", "estimate")}
        keys = self._keys_of(fields["group"][order])
        if self.setting.between is not None:
            keys[self.setting.between] = fields["part"][order]
        return to_frame(keys, labels | {name: values[order] for name, values in ranks.items()})

    def _keys_of(self, groups: Array) -> dict[Hashable, Array]:
        return {name: keys[groups] for name, keys in self._keys.items()}
