"""How many independent units stand behind each estimate."""

from functools import cached_property
from typing import Any

import numpy as np

from .._design import Design, combine
from .._inputs.encoded import Encoded
from .._inputs.status import CASE, CENSORED
from .._replicates.follow_up import FollowUp
from .._replicates.scores import Score
from .._types import Array, Floats


class Units:
    """All counts are by cell: by group, and then by part."""

    def __init__(self, design: Design, follow_up: FollowUp | None) -> None:
        self._design, self._follow_up = design, follow_up
        self._n_cells = design.n_groups * design.n_parts
        self._cell = design.cell() if self._n_cells > 1 else None
        self._behind: dict[Any, Floats] = {}
        self.n_rows = self.rows(None)
        self.n_units = self.n_rows if design.cluster is None else self._distinct(design.cluster)
        self.n_strata = (
            np.ones(self._n_cells) if design.stratum is None else self._distinct(design.stratum)
        )

    def rows(self, mask: Array | None) -> Floats:
        if self._cell is None:
            return np.array(
                [self._design.n_rows if mask is None else np.count_nonzero(mask)], np.float64
            )
        return np.bincount(self._cell, mask, self._n_cells).astype(np.float64)

    def in_either(self, first: Array, second: Array) -> tuple[Floats, Floats]:
        """By group and pair of parts, the units and the strata with rows in one or the other."""
        design = self._design
        n_units = self._in_either(design.cluster, self.n_units, first, second)
        if design.stratum is None:
            return n_units, np.ones(n_units.shape)
        return n_units, self._in_either(design.stratum, self.n_strata, first, second)

    def _in_either(
        self, codes: Array | None, by_cell: Floats, first: Array, second: Array
    ) -> Floats:
        design = self._design
        by_part = by_cell.reshape(-1, design.n_parts)
        both = by_part[:, first] + by_part[:, second]
        if codes is None or by_cell.sum() == codes.max() + 1:
            return both
        from scipy.sparse import csr_array

        shape, start = (
            (int(codes.max()) + 1, self._n_cells),
            design.n_parts * np.arange(design.n_groups)[:, None],
        )
        holds = csr_array((np.ones(design.n_rows), (codes, self._cell)), shape).sign()
        return both - (holds.T @ holds)[(start + first).ravel(), (start + second).ravel()].reshape(
            both.shape
        )

    def share_some_folds(self, first: Array, second: Array) -> Array:
        """By group and pair of parts, whether they have some folds in common, but not all."""
        fold = self._design.fold
        assert fold is not None
        n_folds = self._distinct(fold)
        by_part, in_either = (
            n_folds.reshape(-1, self._design.n_parts),
            self._in_either(fold, n_folds, first, second),
        )
        in_both = by_part[:, first] + by_part[:, second] - in_either
        return (in_both > 0) & (in_both < in_either)

    @cached_property
    def clusters_span_parts(self) -> bool:
        return (
            self._design.cluster is not None and self.n_units.sum() > self._design.cluster.max() + 1
        )

    @cached_property
    def has_lone_strata(self) -> Array:
        """Whether some stratum of the cell's group holds a single unit."""
        design = self._design
        if design.stratum is None:
            return np.zeros(self._n_cells, bool)
        first = slice(None) if design.cluster is None else _first_rows(design.cluster)
        lone = np.bincount(design.stratum[first])[design.stratum] == 1
        return np.repeat(np.bincount(design.group(), lone, design.n_groups) > 0, design.n_parts)

    def behind(self, score: Score, encoded: Encoded) -> Floats:
        """The units behind a score, and the rows: shape (2, cells)."""
        metric = score.metric
        support = metric.support
        if metric.average is not None:
            support = "all" if metric.average == "micro" else "rarer_class"
        reads_prediction = support in ("called_positive", "called_negative", "either_positive")
        key = (
            support,
            id(encoded.outcome),
            score.horizon,
            metric.average,
            reads_prediction and id(encoded.predictions[0]),
        )
        if key not in self._behind:
            self._behind[key] = self._count(
                support, self.outcome(score, encoded), encoded, metric.average == "weighted"
            )
        counts = self._behind[key]
        if support == "tail":
            counts = counts * min(metric.parameters[0], 1 - metric.parameters[0])
        if score.kind == "runs":
            counts = np.stack([np.minimum(counts[0], len(score.members)), counts[1]])
        return counts

    def outcome(self, score: Score, encoded: Encoded) -> Array | None:
        """The classes; for a censored outcome, NaN where unknown."""
        if self._follow_up is None:
            return encoded.outcome
        horizon = self._follow_up.horizon_time(score.horizon)
        ended, status = self._follow_up.time <= horizon, self._follow_up.status
        return np.where(ended & (status == CENSORED), np.nan, ended & (status == CASE))

    def differing(self, a: Encoded, b: Encoded) -> Floats:
        """The units on which two predictions differ."""
        return self.holding(differs(a.predictions, b.predictions))[0]

    def _count(self, support: str, outcome: Any, encoded: Encoded, by_size: bool) -> Floats:
        predicted = encoded.predictions[0]
        known: Any = True if self._follow_up is None else ~np.isnan(outcome)
        match support:
            case "rarer_class" if encoded.n_classes > 2:
                return self._across_classes(outcome, encoded.n_classes, by_size)
            case "rarer_class":
                return np.minimum(self.holding(outcome == 0), self.holding(outcome == 1))
            case "positives" | "negatives":
                return self.holding(outcome == (support == "positives"))
            case "called_positive" | "called_negative":
                return self.holding((predicted == (support == "called_positive")) & known)
            case "either_positive":
                return self.holding(((outcome == 1) | (predicted == 1)) & known)
        return self.holding(None if self._follow_up is None else known)

    def _across_classes(self, outcome: Array, n_classes: int, by_size: bool) -> Floats:
        """Satterthwaite's count for a mean over classes: the rarest's if it dominates the variance,
        and all if none does."""
        if by_size:
            return self.holding(None)
        cell = np.zeros(len(outcome), np.intp) if self._cell is None else self._cell
        # Only the classes that a cell holds, or many cells with many classes would be quadratic.
        held, of_row = np.unique(
            cell * (n_classes + 1) + outcome.astype(np.intp), return_inverse=True
        )
        cell_of_held, found = held // (n_classes + 1), []
        for counts in self._effective(of_row, len(held), None):
            inverse, largest = (
                np.divide(1, counts, out=np.zeros(len(held)), where=counts > 0),
                np.zeros(self._n_cells),
            )
            np.maximum.at(largest, cell_of_held, inverse)
            total, cubes, n_held = (
                np.bincount(cell_of_held, one, self._n_cells)
                for one in (inverse, inverse**3, counts > 0)
            )
            with np.errstate(invalid="ignore", divide="ignore"):
                found.append(np.where(n_held > 2, total**2 / cubes, (1 / largest).round(6)))
        return np.fmin(found, self.holding(None))

    def holding(self, mask: Array | None) -> Floats:
        """The effective numbers of units and of rows among these rows."""
        design = self._design
        if design.cluster is None and design.weight is None and design.fold is None:
            return np.array([self.rows(mask)] * 2)
        cell = np.zeros(design.n_rows, np.intp) if self._cell is None else self._cell
        return self._effective(cell, self._n_cells, mask)

    def _effective(self, cell: Array, n_cells: int, mask: Array | None) -> Floats:
        """Kish's numbers: units of unequal weight count as fewer, and equal ones as they are."""
        design = self._design

        def totals(codes: Array | None, weight: Array) -> Array:
            """For each row, the weight of the rows that share its code and cell."""
            if codes is None:
                return weight
            codes = codes if cell is self._cell and design.part is None else combine(codes, cell)
            return np.bincount(codes, weight)[codes]

        def ratio(above: Array, below: Array) -> Floats:
            return np.divide(above, below, out=np.zeros(below.shape), where=below > 0)

        weight = np.ones(len(cell)) if design.weight is None else design.weight
        weight = weight if mask is None else weight * mask
        if design.fold is not None:
            weight = ratio(weight, totals(design.fold, weight))
        of_unit = totals(design.cluster, weight)
        total, squares, unit_squares = (
            np.bincount(cell, weight * by, n_cells) for by in (1, weight, of_unit)
        )
        units = ratio(total**2, unit_squares)
        if design.fold is not None:
            # Folds count equally, so a small one can supply most of the variance (Satterthwaite).
            units = ratio(unit_squares**2, np.bincount(cell, weight * of_unit**3, n_cells))
        return np.array([units, ratio(total**2, squares)]).round(6)

    def _distinct(self, codes: Array) -> Floats:
        if self._cell is None:
            return np.array([codes.max() + 1.0])
        first = _first_rows(
            codes if self._design.part is None else combine(codes, self._design.part)
        )
        return np.bincount(self._cell[first], minlength=self._n_cells).astype(np.float64)


def differs(a: list[Array], b: list[Array]) -> Array:
    """The rows on which two predictions differ."""
    if [one.shape for one in a] != [one.shape for one in b]:
        return np.ones(len(a[0]), bool)
    return np.any(
        [(one != other).reshape(len(one), -1).any(axis=1) for one, other in zip(a, b)], axis=0
    )


def _first_rows(codes: Array) -> Array:
    """Where each code first occurs, given that codes count up in that order."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes.astype(np.int64)), prepend=-1))
