"""What is known of each column before any resampling, by group and column.

Events count rows, with their copies. But where all the rows of each cluster have one outcome, as a
case has for all its readers, they count clusters.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._base.records import Arrays
from .._base.storage import stored_as
from .._base.types import Array, Floats
from .._design.design import Design, first_straddler
from .._design.follow_up import FollowUp
from .._inputs.keys import combine
from .._inputs.status import CASE, CENSORED, COMPETING
from .class_counts import ClassCounts
from .job import Job
from .layout import Layout, Score


@dataclass(frozen=True, eq=False)
class Events(Arrays):
    """By a score's horizon."""

    n_events: Array
    n_censored: Array
    #: None in results stored by 0.1.0.
    n_competing: Array | None


@dataclass(frozen=True, eq=False)
class Times(Arrays):
    """Of a group's clusters in time."""

    block_length: Array
    n_times: Array


@dataclass(frozen=True, eq=False)
class Census(Arrays):
    n_rows: Array
    n_units: Array
    #: Kish's number: as many as there are if all weigh the same, and otherwise fewer.
    effective_size: Floats
    n_strata: Array
    #: The units that can show a spread: those beyond one in each stratum.
    n_spare: Array
    #: Whether some stratum of the group holds a single unit.
    has_lone_strata: Array
    events: Events | None
    #: The rows of the positive class, if some metric has one.
    n_positives: Array | None
    classes: ClassCounts | None
    times: Times | None
    #: The folds that a mean leaves out, if it may.
    n_skipped_groups: Array | None = None
    #: For a pair of parts, whether they have some folds in common, but not all.
    has_unlike_folds: Array | None = None
    #: Only where events count clusters, and so do not give it: the share of rows with an event.
    prevalence: Floats | None = None


@stored_as("bounds")
@dataclass(frozen=True, eq=False)
class Bounds(Arrays):
    """The values that a column can take."""

    low: Floats
    high: Floats


class Counter:
    """Counts by cell, which is by group and part."""

    def __init__(self, design: Design) -> None:
        self._design, self._shape = design, (design.n_groups, design.n_parts)
        self._cell = design.cell() if self._shape != (1, 1) else None

    def census(self, layout: Layout, jobs: dict[int, Job], follow_up: FollowUp | None) -> Census:
        design, part = self._design, layout.part
        n_rows, times = self.rows(None)[:, part], self._times(len(part))
        events, n_positives = self._outcomes(layout, jobs, follow_up)
        prevalence, cases = None, self._cases(layout, jobs, follow_up)
        if cases is not None:
            prevalence = (n_positives if events is None else events.n_events) / n_rows.clip(1)
            once = once_each(cases if design.part is None else combine(cases, design.part))
            by_case = Counter(replace(design, frequency=once))
            events, n_positives = by_case._outcomes(layout, jobs, follow_up)
        n_units = n_rows if design.cluster is None else self._distinct(design.cluster)[:, part]
        n_strata = np.ones_like(n_rows)
        if design.stratum is not None:
            n_strata = self._distinct(design.stratum)[:, part]
        n_spare = n_units - n_strata
        if design.stratum_size is not None:
            # A domain's units vary against those of its strata that it lacks.
            n_spare = np.minimum(n_units - 1, self.rows(design.stratum_size > 1)[:, part])
        return Census(
            n_rows,
            n_units,
            self.effective_size()[:, part] / (1 if times is None else times.block_length),
            n_strata,
            n_spare,
            self._has_lone_strata[:, None].repeat(len(part), axis=1),
            events,
            n_positives,
            ClassCounts.of(layout, jobs),
            times,
            prevalence=prevalence,
        )

    def census_of_pairs(
        self, census: Census, layout: Layout, jobs: dict[int, Job], a: Array, b: Array
    ) -> Census:
        """Of the rows on either side."""
        design, first = self._design, census.columns(a)

        skipped, of_both = census.n_skipped_groups, np.maximum if design.part is None else np.add
        first = replace(
            first,
            prevalence=None,
            effective_size=np.minimum(first.effective_size, census.effective_size[:, b]),
            n_skipped_groups=None if skipped is None else of_both(skipped[:, a], skipped[:, b]),
        )
        if design.part is None:
            return first
        second, parts = census.columns(b), (layout.part[a], layout.part[b])
        n_rows = first.n_rows + second.n_rows
        events, n_positives = self._outcomes_of_gaps(census, layout, jobs, a, b)
        return replace(
            first,
            n_rows=n_rows,
            n_units=n_rows if design.cluster is None else self._overlap(design.cluster, *parts)[0],
            n_strata=first.n_strata
            if design.stratum is None
            else self._overlap(design.stratum, *parts)[0],
            events=events,
            n_positives=n_positives,
            has_unlike_folds=None
            if design.fold is None
            else self._overlap_partly(design.fold, *parts),
        )

    def bounds(self, layout: Layout, jobs: dict[int, Job]) -> Bounds:
        low, high = np.empty((2, self._design.n_groups, len(layout)))
        low[:] = layout.by_column([score.metric.scale.low for score in layout.scores], float)
        high[:] = layout.by_column([score.metric.scale.high for score in layout.scores], float)
        for number, score in enumerate(layout.scores):
            if score.metric.is_mean_of_values and np.isinf(score.metric.range).any():
                # Values that are all 0 or 1 make a proportion.
                is_binary, columns = self._is_binary(score, jobs[score.job]), layout.score == number
                low[:, columns] = np.where(is_binary, 0, low[:, columns])
                high[:, columns] = np.where(is_binary, 1, high[:, columns])
        return Bounds(low, high)

    def rows(self, mask: Array | None) -> Array:
        """With their copies."""
        design, rows = self._design, slice(None) if mask is None else mask
        copies = None if design.frequency is None else design.frequency[rows]
        if self._cell is not None:
            return self._totals(self._cell[rows], copies).astype(np.int64)
        count = design.n_rows if mask is None else np.count_nonzero(mask)
        return np.array([[count if copies is None else int(copies.sum())]])

    def _totals(self, cells: Array, values: Array | None) -> Array:
        return np.bincount(cells, values, math.prod(self._shape)).reshape(self._shape)

    def effective_size(self) -> Floats:
        """Kish's number of units, by group and part."""
        design = self._design
        if design.cluster is None and design.weight is None and design.fold is None:
            return self.rows(None).astype(np.float64)
        cell = np.zeros(design.n_rows, np.intp) if self._cell is None else self._cell

        def in_cells(codes: Array) -> Array:
            return codes if design.part is None else combine(codes, cell)

        copies = design.frequency
        weight: Array = np.ones(design.n_rows) if design.weight is None else design.weight
        if design.fold is not None:
            fold = in_cells(design.fold)
            totals = np.bincount(fold, weight if copies is None else weight * copies)
            weight = weight / np.maximum(totals, np.finfo(float).tiny)[fold]
            weight *= design.fold_shares(fold)[fold]
        if design.cluster is not None:
            unit = in_cells(design.cluster)
            weight, copies = np.bincount(unit, weight if copies is None else weight * copies), None
            cell = cell[: len(weight)] if self._cell is None else cell[first_rows(unit)]
        # A small fold can supply most of the variance, which Satterthwaite's number shows.
        sizes = weight if design.fold is None else weight**2
        all_copies = sizes if copies is None else sizes * copies
        total, squares = self._totals(cell, all_copies), self._totals(cell, all_copies * sizes)
        return (total**2 / np.where(squares > 0, squares, 1)).round(6)

    def _times(self, n_columns: int) -> Times | None:
        design = self._design
        if design.time is None or design.block_length is None:
            return None
        n_times = np.zeros(design.n_groups, np.uint32)
        np.maximum.at(n_times, design.group(), design.time + 1)
        by_group = Times(design.block_length, n_times)
        return by_group.map(lambda x: x.astype(np.int64)[:, None].repeat(n_columns, axis=1))

    def _is_binary(self, score: Score, job: Job) -> Array:
        is_other = np.zeros(self._design.n_rows, bool)
        for terms in filter(None, score.members):
            values = job.predictions[terms[0].task.predictions[0]]
            if self._cell is None and values[0] not in (0, 1):
                return np.array([[False]])
            is_other |= (values != 0) & (values != 1)
        return self.rows(is_other) == 0

    def _cases(
        self, layout: Layout, jobs: dict[int, Job], follow_up: FollowUp | None
    ) -> Array | None:
        if self._design.cluster is None:
            return None
        if follow_up is not None:
            return cases_of(self._design, follow_up.time, follow_up.status)
        classes = _classes(layout, jobs)
        return None if classes is None else cases_of(self._design, classes)

    def _outcomes(
        self, layout: Layout, jobs: dict[int, Job], follow_up: FollowUp | None
    ) -> tuple[Events | None, Array | None]:
        events = None if follow_up is None else _events(layout, follow_up, self.rows, layout.part)
        if (classes := _classes(layout, jobs)) is None:
            return events, None
        if not _is_by_class(layout):
            return events, self.rows(classes == 1)[:, layout.part]
        n_classes = max(score.task.n_classes for score in layout.scores)
        cells = self._design.cell().astype(np.intp) * n_classes + classes.astype(np.intp)
        sizes = np.bincount(cells, self._design.frequency, math.prod(self._shape) * n_classes)
        by_class = sizes.reshape(*self._shape, n_classes).astype(np.int64)
        return events, by_class[:, layout.part, layout.point]

    def _outcomes_of_gaps(
        self, census: Census, layout: Layout, jobs: dict[int, Job], a: Array, b: Array
    ) -> tuple[Events | None, Array | None]:
        """A case that is on both sides counts once."""
        follow_up, events, positives = next(iter(jobs.values())).follow_up, census.events, None
        if (cases := self._cases(layout, jobs, follow_up)) is None:
            if census.n_positives is not None:
                positives = census.n_positives[:, a] + census.n_positives[:, b]
            return events and events.map(lambda counts: counts[:, a] + counts[:, b]), positives

        def in_either(rows: Array) -> Array:
            return self._overlap(cases, layout.part[a], layout.part[b], rows)[0]

        pairs = np.arange(len(a))
        if (classes := _classes(layout, jobs)) is not None:
            wanted = layout.point[a] if _is_by_class(layout) else np.ones_like(a)
            kinds, kind = np.unique(wanted, return_inverse=True)
            positives = np.stack([in_either(classes == one) for one in kinds], -1)[:, pairs, kind]
        if follow_up is not None:
            events = _events(layout.take(a), follow_up, in_either, pairs)
        return events, positives

    @cached_property
    def _has_lone_strata(self) -> Array:
        design = self._design
        if design.stratum is None:
            return np.zeros(design.n_groups, bool)
        if design.stratum_size is not None:
            lone = design.stratum_size == 1
        elif design.cluster is None:
            lone = np.bincount(design.stratum, design.frequency)[design.stratum] == 1
        else:
            lone = np.bincount(design.stratum[first_rows(design.cluster)])[design.stratum] == 1
        return np.bincount(design.group(), lone, design.n_groups) > 0

    def _distinct(self, codes: Array) -> Array:
        if self._cell is None:
            return np.array([[int(codes.max()) + 1]])
        part = self._design.part
        first = first_rows(codes if part is None else combine(codes, part))
        return self._totals(self._cell[first], None)

    def _overlap(
        self, codes: Array, first: Array, second: Array, rows: Array | None = None
    ) -> tuple[Array, Array]:
        """By group and pair of parts: the codes in either, and those in both. `rows` is a mask that
        takes each code whole."""
        assert self._cell is not None
        n_codes, cell = int(codes.max()) + 1, self._cell
        firsts = first_rows(combine(codes, cell))
        held = firsts if rows is None else firsts[rows[firsts]]
        by_part = self._totals(cell[held], None)
        in_both = np.zeros((len(by_part), len(first)), np.int64)
        if len(firsts) > n_codes:
            from scipy.sparse import csr_array

            holds = csr_array(
                (np.ones(len(held)), (codes[held], cell[held])), (n_codes, by_part.size)
            )
            start = self._design.n_parts * np.arange(len(by_part))[:, None]
            in_both.flat[:] = (holds.T @ holds)[(start + first).ravel(), (start + second).ravel()]
        return by_part[:, first] + by_part[:, second] - in_both, in_both

    def _overlap_partly(self, codes: Array, first: Array, second: Array) -> Array:
        in_either, in_both = self._overlap(codes, first, second)
        return (in_both > 0) & (in_both < in_either)


def cases_of(design: Design, *outcomes: Array) -> Array | None:
    """The clusters, or the levels that cross them, if each has one outcome. Times have none."""
    for codes in (design.cluster, design.level) if design.time is None else ():
        if (
            codes is not None
            and all(first_straddler(codes, one) is None for one in outcomes)
            and codes.max() + 1 < design.n_copies.sum()
        ):
            return codes
    return None


def _is_by_class(layout: Layout) -> bool:
    return all(one.metric.average == "each" and one.task.kinds is None for one in layout.scores)


def _classes(layout: Layout, jobs: dict[int, Job]) -> Array | None:
    """Each row's, if some metric has a positive class or all have a score for each."""
    is_by_class = _is_by_class(layout)
    for score in layout.scores:
        has_positives = score.task.n_classes == 2 and score.metric.has_positive_class
        if score.task.outcome is not None and (is_by_class or has_positives):
            return jobs[score.job].outcomes[score.task.outcome]
    return None


def _events(
    layout: Layout, follow_up: FollowUp, count: Callable[[Array], Array], place: Array
) -> Events:
    """`count` takes a mask of rows, and has each column's count in its `place`."""
    horizon = layout.by_column([score.task.horizon for score in layout.scores], int)

    def ended_by(status: int) -> Array:
        ended = (
            (follow_up.time <= time) & (follow_up.status == status) for time in follow_up.horizons
        )
        return np.stack(list(map(count, ended)), axis=-1)[:, place, horizon]

    return Events(ended_by(CASE), ended_by(CENSORED), ended_by(COMPETING))


def once_each(codes: Array) -> Floats:
    """Copies under which each code counts once."""
    copies = np.zeros(len(codes))
    copies[np.unique(codes, return_index=True)[1]] = 1
    return copies


def first_rows(codes: Array) -> Array:
    """Where each code first occurs, given that codes count up in that order."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes.astype(np.int64)), prepend=-1))
