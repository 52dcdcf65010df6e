"""A report's rivals: the rows that score the same thing, and the draws that set them apart."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._base.records import Named
from .._base.types import Array
from .._draw.draws import Draws, Traits
from .._infer.best import pick_best
from .._infer.ranking import Ranks, rank_rows
from .._plan.census import Bounds
from .._sources.units import Units
from ..metrics._values import no_direction
from .rows import EstimateRows


class Best(NamedTuple):
    row: int
    n_models: int
    estimate: float
    low: float
    high: float


def ranks_of(rows: EstimateRows, kept: Draws | None) -> tuple[Array, Ranks]:
    """The rows from best to worst within each contest, and each row's ranks."""
    contest = rows.heading.contests()
    if np.bincount(contest, minlength=1).max() < 2:
        raise ValueError(
            "ranking needs several models in each group; to rank the groups of a column, pass it "
            "to compare() as between="
        )
    ranks = rank_rows(_draws(rows, kept), contest, 1 - float(rows.levels.confidence_level[0]))
    return np.lexsort((ranks.rank, contest)), ranks


def best_of(rows: EstimateRows, kept: Draws | None, is_simultaneous: bool) -> Best:
    heading, intervals = rows.heading, rows.intervals
    if len(heading.group) < 2 or heading.contests().any():
        raise ValueError(
            "best needs a report of several models on one metric, with no by= and one horizon; "
            "for each of several, use ranking()"
        )
    if (scale := rows.scale[0]).higher_is_better is None:
        raise no_direction("best")
    draws, present = _draws(rows, kept), np.flatnonzero(~np.isnan(intervals.low))
    if not len(present):
        raise ValueError("best needs a model that is defined; add rows")
    pick = pick_best(draws.take(present[None]), 1 - float(rows.levels.confidence_level[0]))
    row, sign = int(present[pick.column]), 1 if scale.higher_is_better else -1
    limits = np.array([intervals.low[row], intervals.high[row]])
    limits[int(sign < 0)] -= 0 if is_simultaneous else sign * pick.extra_reach
    low, high = limits.clip(scale.low, scale.high).tolist()
    estimate = float(np.clip(intervals.estimate[row] - sign * pick.luck, low, high))
    return Best(row, len(present), estimate, low, high)


def _draws(rows: EstimateRows, kept: Draws | None) -> Draws:
    intervals = rows.intervals
    if intervals.replicates is None or not intervals.replicates.size:
        raise ValueError(
            "ranking and best need replicates: use a bootstrap method, with keep_replicates=True"
        )
    if kept is not None:
        # A row without limits cannot be told from any other.
        replicates = np.where(np.isnan(intervals.low)[:, None], np.nan, intervals.replicates)
        return replace(kept, estimate=intervals.estimate, replicates=replicates)
    # Formats 1 and 2 kept no more than the replicates, and the units behind them.
    size = np.fmax(rows.diagnostics.effective_units, 2)
    ones, never = np.ones(len(size)), np.zeros(len(size), bool)
    return Draws(
        intervals.estimate,
        intervals.replicates,
        Named(),
        Bounds(-np.inf * ones, np.inf * ones),
        Traits(rows.scale, never, never, never, never, ones, np.nan * ones),
        Named(units=Units(size, size, 1 - 1 / size, ones)),
    )
