"""What is known of each estimate before any resampling, as arrays by group and column.

A group's *columns* are its parts, each with every value of every score.
"""

from typing import Any

import numpy as np

from .._design import Design
from .._inputs.encoded import Encoded
from .._inputs.status import CASE, CENSORED, COMPETING
from .._replicates.follow_up import FollowUp
from .._replicates.scores import Score
from .._types import Array, Fields
from .units import Units

_COUNTS = ("n_rows", "n_units", "n_strata", "n_events", "n_competing", "n_censored")
_FLAGS = ("is_share", "is_proportion", "is_positive", "is_auc", "lone_strata")


class Columns:
    def __init__(
        self, design: Design, follow_up: FollowUp | None, scored: list[tuple[Score, Encoded]]
    ) -> None:
        self._design, self._follow_up, self._scored = design, follow_up, scored
        self.units = Units(design, follow_up)
        of_part = [
            number for number, (score, _) in enumerate(scored) for _ in range(score.metric.width)
        ]
        #: The score and the part of each column.
        self.score = np.array(of_part * design.n_parts)
        self.part = np.arange(len(self.score)) // len(of_part)

    def __len__(self) -> int:
        return len(self.score)

    def basis(self) -> Fields:
        """The units `m` and rows `r` behind each estimate, its range, its kind and some counts."""
        facts = [self._facts(*one) for one in self._scored]
        by_cell = np.empty(
            (len(facts[0]), len(facts), self._design.n_groups * self._design.n_parts)
        )
        for number, of_score in enumerate(facts):
            for place, value in enumerate(of_score.values()):
                by_cell[place, number] = value
        by_part = by_cell.reshape(*by_cell.shape[:2], -1, self._design.n_parts).transpose(
            0, 2, 1, 3
        )
        basis = {
            name: values.astype(np.int64)
            if name in _COUNTS
            else values > 0
            if name in _FLAGS
            else values
            for name, values in zip(facts[0], by_part[:, :, self.score, self.part])
        }
        if by_point := self._scored[0][0].metric.support_by_point:
            basis["r"] = np.maximum(np.maximum(basis["r"], 1) * np.resize(by_point, len(self)), 1)
        return basis

    def _facts(self, score: Score, encoded: Encoded) -> dict[str, Array | float]:
        metric, units, follow_up = score.metric, self.units, self._follow_up
        m, r = units.behind(score, encoded)
        facts: dict[str, Array | float] = {
            "m": m,
            "r": r,
            "lowest": metric.scale.low,
            "highest": metric.scale.high,
            "mean_power": metric.mean_power,
            "is_share": metric.is_share,
            "is_proportion": metric.is_proportion,
            "is_positive": metric.scale.low == 0,
            "is_auc": metric.name == "auc" or metric.takes == "risks",
            "lone_strata": units.has_lone_strata,
            "n_rows": units.n_rows,
            "n_units": units.n_units,
            "n_strata": units.n_strata,
        }
        if metric.name == "mean":
            # Its range is the data's to tell, cell by cell: 0s and 1s make a proportion.
            values: Any = np.array(encoded.predictions)
            binary = units.rows(((values != 0) & (values != 1)).any(axis=0)) == 0
            facts |= {
                "is_share": binary,
                "is_proportion": binary,
                "is_positive": units.rows((values < 0).any(axis=0)) == 0,
            }
            facts["lowest"], facts["highest"] = np.where(binary, [[0], [1]], [[-np.inf], [np.inf]])
        if follow_up is not None:
            ended = follow_up.time <= follow_up.horizon_time(score.horizon)
            facts["n_events"] = units.rows(ended & (follow_up.status == CASE))
            facts["n_competing"] = units.rows(ended & (follow_up.status == COMPETING))
            facts["n_censored"] = units.rows(ended & (follow_up.status == CENSORED))
        return facts

    def gap_basis(self, basis: Fields, a: Array, b: Array) -> Fields:
        """The same for each difference of column `a[i]` and column `b[i]`."""
        gap = {name: basis[name][:, a] for name in (*_COUNTS, "lone_strata") if name in basis}
        gap |= {
            "m": np.minimum(basis["m"][:, a], basis["m"][:, b]),
            "lowest": basis["lowest"][:, a] - basis["highest"][:, b],
            "highest": basis["highest"][:, a] - basis["lowest"][:, b],
            "is_proportion": np.zeros(gap["n_rows"].shape, bool),
        }
        if self._design.part is None:
            for pair, sides in enumerate(zip(a, b)):
                (first, of_first), (second, of_second) = (self._scored[side] for side in sides)
                if first.kind == second.kind == "fixed":
                    gap["m"][:, pair] = np.minimum(
                        gap["m"][:, pair], self.units.differing(of_first, of_second)
                    )
            return gap
        gap |= {
            name: gap[name] + basis[name][:, b]
            for name in ("n_rows", "n_events", "n_competing", "n_censored")
            if name in gap
        }
        gap["n_units"], gap["n_strata"] = np.array(
            self.units.in_either(self.part[a], self.part[b]), np.int64
        )
        return gap
