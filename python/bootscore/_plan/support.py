"""How many independent units stand behind each estimate."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._design import Design, combine
from .._follow_up import FollowUp
from .._records import Arrays
from .._types import Array, Floats
from .fits import FITS
from .job import Job
from .layout import Layout, Score


@dataclass(frozen=True, eq=False)
class Support(Arrays):
    units: Floats
    rows: Floats
    mean_power: Array
    is_share: Array
    is_proportion: Array
    is_positive: Array
    least_error: Floats


class Units:
    """All counts are by cell: by group, and then by part."""

    def __init__(self, design: Design, follow_up: FollowUp | None, jobs: dict[int, Job]) -> None:
        self._design, self._follow_up, self._jobs = design, follow_up, jobs
        self._n_cells = design.n_groups * design.n_parts
        self._cell = design.cell() if self._n_cells > 1 else None
        self._behind: dict[Any, Floats] = {}

    def support(self, layout: Layout, highest: Floats) -> Support:
        facts = np.empty((6, self._n_cells, len(layout.scores)))
        for number, score in enumerate(layout.scores):
            metric = score.metric
            facts[:2, :, number] = self.behind(score)
            flags = [
                metric.mean_power,
                metric.is_share,
                metric.is_proportion,
                metric.scale.low == 0,
            ]
            facts[2:, :, number] = np.array(flags)[:, None]
            if metric.is_mean_of_values:
                facts[5, :, number] = (
                    self.rows((np.array(self._columns(score)) < 0).any(axis=0)) == 0
                )
        by_part = facts.reshape(6, -1, self._design.n_parts, len(layout.scores))
        units, rows, power, *flags = by_part[:, :, layout.part, layout.score]
        is_share, is_proportion, is_positive = np.array(flags) > 0
        is_binary = layout.by_column(
            [one.metric.is_mean_of_values for one in layout.scores], bool
        ) & (highest == 1)
        if by_point := layout.scores[0].metric.support_by_point:
            rows = np.maximum(np.maximum(rows, 1) * np.resize(by_point, len(layout)), 1)
        return Support(
            units,
            rows,
            power,
            is_share | is_binary,
            is_proportion | is_binary,
            is_positive,
            np.full(units.shape, np.nan),
        )

    def of_pairs(self, support: Support, layout: Layout, a: Array, b: Array) -> Support:
        units = np.minimum(support.units[:, a], support.units[:, b])
        for pair, sides in enumerate(zip(a, b) if self._design.part is None else ()):
            first, second = (layout.scores[side] for side in sides)
            if first.fits is second.fits is FITS["fixed"]:
                differing = self.holding(differs(self._columns(first), self._columns(second)))[0]
                units[:, pair] = np.minimum(units[:, pair], differing)
        return replace(support.columns(a), units=units, is_proportion=np.zeros(units.shape, bool))

    def _columns(self, score: Score) -> list[Array]:
        columns = self._jobs[score.job].predictions
        return [
            columns[at] for terms in score.members for term in terms for at in term.task.predictions
        ]

    def rows(self, mask: Any) -> Floats:
        if self._cell is None:
            return np.array(
                [self._design.n_rows if mask is None else np.count_nonzero(mask)], np.float64
            )
        return np.bincount(self._cell, mask, self._n_cells).astype(np.float64)

    def behind(self, score: Score) -> Floats:
        """The units behind a score, and the rows: shape (2, cells)."""
        metric, task, job = score.metric, score.task, self._jobs[score.job]
        support = metric.support
        if metric.average is not None:
            support = "all" if metric.average == "micro" else "rarer_class"
        reads_prediction = support in ("called_positive", "called_negative", "either_positive")
        key = (
            support,
            score.job,
            task.outcome,
            metric.average,
            reads_prediction and task.predictions,
        )
        if key not in self._behind:
            outcome = None if task.outcome is None else job.outcomes[task.outcome]
            self._behind[key] = self._count(
                support,
                outcome,
                job.predictions[task.predictions[0]],
                task.n_classes,
                metric.average == "weighted",
            )
        counts = self._behind[key] * metric.tail_share
        if score.fits is FITS["runs"]:
            counts = np.stack([np.minimum(counts[0], len(score.members)), counts[1]])
        return counts

    def _count(
        self, support: str, outcome: Any, predicted: Array, n_classes: int, by_size: bool
    ) -> Floats:
        known: Any = True if self._follow_up is None else ~np.isnan(outcome)
        match support:
            case "rarer_class" if n_classes > 2:
                return self._across_classes(outcome, n_classes, by_size)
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


def differs(a: list[Array], b: list[Array]) -> Array:
    """The rows on which two predictions differ."""
    if [one.shape for one in a] != [one.shape for one in b]:
        return np.ones(len(a[0]), bool)
    return np.any(
        [(one != other).reshape(len(one), -1).any(axis=1) for one, other in zip(a, b)], axis=0
    )
