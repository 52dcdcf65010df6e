"""Many results, stored by column. A result is built when it is asked for."""

import dataclasses
import operator
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
import pandas as pd

from .._base.types import Array, Floats
from .._design.design import Design
from .._draw.draws import Draws
from .._schemes.bootstrap import Bootstrap
from .base import Result, to_frame
from .baseline import BaselineGates, sure_leads
from .contests import best_of, ranks_of
from .estimate import Estimate
from .exports import Exports
from .gates import Evidence
from .provenance import Provenance
from .rows import BandRows, ComparisonRows, Context, EstimateRows, Rows, ValidationRows
from .validation import Validation


@dataclass(frozen=True, eq=False, repr=False)
class Report[Kind: Result](Result, BaselineGates, Exports, Sequence[Kind]):
    """A sequence of results: by group, then model (or pair), metric and horizon.

    A group in which the metric is undefined keeps its row, with NaN and the reason in `warning`.
    A slice, a list of positions or a mask gives a smaller report.
    """

    provenance: Provenance
    _rows: Rows
    #: Each group's value of each `by` column.
    _keys: dict[Hashable, Array]
    _design: Design
    #: For comparisons, the estimates of their sides.
    _sides: Report[Estimate] | None = None
    #: For scores that have rivals, by row.
    _draws: Draws | None = None

    @property
    def kind(self) -> type[Result]:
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
    def __getitem__(self, index: slice | Sequence[int] | Array) -> Report[Kind]: ...

    def __getitem__(self, index: Any) -> Kind | Report[Kind]:
        if isinstance(index, slice) or np.ndim(index) == 1:
            rows = (
                index
                if isinstance(index, slice)
                else np.asarray(index, None if len(index) else int)
            )
            return self._at(rows)
        if not -len(self) <= (index := operator.index(index)) < len(self):
            raise IndexError(f"there is no row {index}: this report has {len(self):,}")
        return self._rows.result(index, self._context)

    def _at(self, rows: slice | Array) -> Report[Kind]:
        draws = self._draws and self._draws.take(rows)
        return dataclasses.replace(self, _rows=self._rows.take(rows), _draws=draws)

    @property
    def _context(self) -> Context:
        return Context(self.provenance, self._keys, self._design, self._sides)

    def to_frame(self) -> pd.DataFrame:
        """A row for each result; for curves, a row for each point."""
        groups, columns = self._rows.table(self._context)
        return to_frame(self._keys_of(groups), columns)

    def ranking(self) -> pd.DataFrame:
        """Each model's rank (1 is best), its interval over the resamples and its share of first
        places, within each group, metric and horizon. With `between`, the groups are ranked."""
        scores = self._scores("ranking")
        rows = scores._rows
        assert isinstance(rows, EstimateRows)
        order, ranks = ranks_of(rows, scores._draws)
        heading, keys = rows.heading.take(order), self._keys_of(rows.heading.group[order])
        if self.provenance.between is not None and rows.part is not None:
            keys[self.provenance.between] = rows.part[order]
        labels = {"model": heading.model, "metric": heading.metric, "horizon": heading.horizon}
        labels |= {} if heading.label is None else {"label": heading.label}
        labels["estimate"] = rows.intervals.estimate[order]
        return to_frame(keys, labels | dict(ranks.take(order).leaves()))

    def best(self) -> Estimate:
        """The best of several models on one metric, with an estimate and limits that allow for its
        having been picked on these rows."""
        scores = self._scores("best")
        assert isinstance(scores._rows, EstimateRows)
        pick = best_of(scores._rows, scores._draws, self.provenance.simultaneous and scores is self)
        winner = scores[pick.row]
        parts, subject = scores._rows.part, "It"
        if self.provenance.between is not None and parts is not None:
            subject = f"The group {parts[pick.row]}"
        note = (
            f"{subject} is the best of {pick.n_models:,} on these rows, where it scored "
            f"{winner.estimate:.4g}; the estimate and its limits allow for that choice."
        )
        provenance = dataclasses.replace(winner.provenance, notes=(*winner.provenance.notes, note))
        return dataclasses.replace(
            winner, estimate=pick.estimate, low=pick.low, high=pick.high, provenance=provenance
        )

    def _scores(self, asker: str) -> Report[Any]:
        """Its estimates; for comparisons, those of their sides."""
        rows = self._rows
        if isinstance(rows, ComparisonRows) and self._sides is not None:
            return self._sides._at(np.union1d(rows.a_row, rows.b_row))
        if not isinstance(rows, EstimateRows):
            raise TypeError(
                f"{asker} needs a report of estimates or comparisons, from ci() or compare()"
            )
        return self

    def _evidence(self) -> Evidence:
        rows, contrast = self._rows, self.provenance.contrast
        if not len(self) or not isinstance(rows, EstimateRows | BandRows | ValidationRows):
            raise TypeError(
                "a gate needs a report with one or more intervals, from ci(), compare() or curve()"
            )
        if isinstance(rows, EstimateRows):
            objection = next(filter(None, () if rows.objection is None else rows.objection), None)
            low, high = rows.intervals.low, rows.intervals.high
            return Evidence(low, high, rows.scale.tolist(), contrast, objection)
        lows, highs, scales, _, objections = zip(*(one._evidence() for one in self))  # type: ignore[attr-defined]
        return Evidence(
            np.concatenate(lows),
            np.concatenate(highs),
            [own[0] for own in scales],
            contrast,
            next(filter(None, objections), None),
        )

    def _passes(self, gate: str, margin: float) -> Array:
        if not isinstance(self._rows, ComparisonRows):
            raise TypeError(f"{gate} needs a report of comparisons, from compare()")
        return super()._passes(gate, margin)

    def _leads(self) -> Floats:
        rows, contrast = self._rows, self.provenance.contrast
        assert isinstance(rows, ComparisonRows)
        assert contrast is not None
        distance = rows.intervals.estimate - contrast.null
        return sure_leads(distance, rows.verdicts.p_adjusted, rows.levels.confidence_level)

    def _keys_of(self, groups: Array) -> dict[Hashable, Array]:
        return {name: keys[groups] for name, keys in self._keys.items()}


def report_of_validations(results: list[Validation]) -> Report[Validation]:
    first = results[0]
    provenance = Provenance(
        scheme=Bootstrap(first.n_resamples), sources=("refits",), seed=first.seed
    )
    design = Design(np.array([0, first.n_rows]), np.array([first.seed], np.uint64))
    return Report(provenance, ValidationRows.of(results), {}, design)
