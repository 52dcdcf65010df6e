"""Rows that no task can tell apart are one row with a frequency, whose bootstrap is one count."""

from typing import NamedTuple

import numpy as np

from .. import _core
from .._base.types import Array, Floats
from .job import Job

#: Smaller groups are drawn as they are, so that calls with one seed share their resamples.
FEWEST_ROWS = 10_000


class Cells(NamedTuple):
    """Of one group."""

    of_row: Array
    first_row: Array
    frequency: Floats

    def merged(self, job: Job) -> Job:
        offsets = np.array([0, len(self.first_row)])
        return job.at(
            self.first_row, job.design.at(self.first_row, offsets, frequency=self.frequency)
        )


def find_cells(job: Job, most: int) -> Cells | None:
    """None if there are more than `most`."""
    design, follow_up = job.design, job.follow_up
    codes = [design.cluster, design.part, design.fold, design.level]
    values = [design.weight, design.staying_weight, design.fold_weight]
    are_alike = all(one is None for one in (*codes, *values, design.frequency))
    codes += (
        [design.stratum]
        if follow_up is None
        else [design.stratum, follow_up.status, follow_up.stratum]
    )
    values += job.outcomes if follow_up is None else [follow_up.time]
    readings = {
        (place, task.kernel, task.outcome): None for task in job.tasks for place in task.predictions
    }
    if follow_up is not None or job.scheme.is_permutation:
        # What a kernel needs of a prediction depends on the outcomes, which then are not fixed.
        readings, values = {}, [*job.predictions, *values]
    found = _core.cells(
        [
            (job.predictions[place], kernel, None if outcome is None else job.outcomes[outcome])
            for place, kernel, outcome in readings
            if kernel is not None
        ],
        [one for one in values if one is not None],
        [one for one in codes if one is not None],
        are_alike,
        most,
    )
    if found is None:
        return None
    of_row, first_row, sizes = found
    frequency = sizes if design.frequency is None else np.bincount(of_row, design.frequency)
    return Cells(of_row, first_row, frequency.astype(np.float64))


def cost(frequency: Floats) -> float:
    """What a tile of rows with these copies takes, in rows that are drawn as units."""
    return float((4 + 0.7 * np.minimum(frequency, _core.FEW_COPIES)).sum())
