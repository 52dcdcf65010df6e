"""Merges or sorts a large group's rows before the bootstrap, where that is much quicker."""

from typing import NamedTuple

import numpy as np

from .. import _core
from .._base.limits import check_memory
from .._base.types import Array, Floats
from .._inputs.origin import Origin
from .job import Job
from .merging import FEWEST_ROWS, cost, find_cells

#: From here a tile no longer fits in the cache, and rows are best drawn in the order of the pass.
_MANY_ROWS = 400_000
#: Bytes for each row, on the high side.
_TO_MERGE, _TO_SORT = 40, 80
_TOO_MANY = "score fewer rows at once, or pass their counts as frequency="
_NO_ENDS = np.zeros(0, np.uint32)


class _Rows(NamedTuple):
    """A group's new rows."""

    #: The old row that each is, and the new row that stands for each old one.
    old: Array
    place: Array
    frequency: Floats | None
    stretch_ends: Array = _NO_ENDS

    def copies(self) -> Floats:
        return np.ones(len(self.old)) if self.frequency is None else self.frequency

    def is_landmark(self) -> Array:
        marks = np.full(len(self.old), len(self.old) == len(self.place))
        marks[self.place[:: max(1, -(-len(self.place) // _core.LANDMARKS))]] = True
        return marks


def rearranged(job: Job, sorts: bool) -> tuple[Job, Origin | None]:
    """Each group is judged alone, so that its seed reproduces it. `sorts` if some task does."""
    design, changed = job.design, {}
    for group in np.flatnonzero(design.sizes >= FEWEST_ROWS) if job.may_rearrange else ():
        own = job.take(range(group, group + 1))
        check_memory(_TO_MERGE * own.design.n_rows, _TOO_MANY)
        if rows := _merged(own) or (_sorted(own) if sorts else None):
            changed[int(group)] = rows
    if not changed:
        return job, None
    n_columns = len(job.outcomes) + len(job.predictions)
    n_kept = design.n_rows - sum(len(one.place) - len(one.old) for one in changed.values())
    check_memory((_TO_MERGE + 8 * n_columns) * n_kept, _TOO_MANY)
    groups = [changed.get(group) or _unchanged(job, group) for group in range(design.n_groups)]
    offsets = np.cumsum([0, *(len(one.old) for one in groups)])
    old = _joined([one.old + start for one, start in zip(groups, design.offsets)])
    ends = _joined([one.stretch_ends + start for one, start in zip(groups, offsets)])
    has_copies = any(one.frequency is not None for one in groups)
    frequency = _joined([one.copies() for one in groups]) if has_copies else None
    new = design.at(
        old,
        offsets,
        frequency=frequency,
        stretch_ends=ends.astype(np.uint32),
        is_landmark=_joined([one.is_landmark() for one in groups]),
    )
    place = _joined([one.place for one in groups]).astype(
        np.min_scalar_type(new.sizes.max()), copy=False
    )
    return job.at(old, new), Origin(design.offsets, place, design.frequency)


def _merged(job: Job) -> _Rows | None:
    design = job.design
    if (cells := find_cells(job, most=design.n_rows // 10)) is None:
        return None
    # A cluster's copies are not drawn, so there fewer rows are always a gain.
    before = design.n_rows if design.frequency is None else cost(design.frequency)
    if design.cluster is None and cost(cells.frequency) > before / 2:
        return None
    return _Rows(cells.first_row, cells.of_row, cells.frequency)


def _sorted(job: Job) -> _Rows | None:
    design = job.design
    structure = (design.cluster, design.stratum, design.fold, design.frequency, job.follow_up)
    if (
        design.n_rows < _MANY_ROWS
        or len(job.predictions) > 1
        or any(one is not None for one in structure)
    ):
        return None
    check_memory(_TO_SORT * design.n_rows, _TOO_MANY)
    order, ends = _core.by_score(job.predictions[0])
    place = np.empty_like(order)
    place[order] = np.arange(len(order), dtype=order.dtype)
    return _Rows(order, place, None, ends)


def _unchanged(job: Job, group: int) -> _Rows:
    rows, frequency = job.design.rows_of(range(group, group + 1)), job.design.frequency
    own = np.arange(rows.stop - rows.start)
    return _Rows(own, own, None if frequency is None else frequency[rows])


def _joined(arrays: list[Array]) -> Array:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
