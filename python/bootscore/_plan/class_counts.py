"""How many of the classes behind an average are barely there."""

from dataclasses import dataclass

import numpy as np

from .._base.records import Arrays
from .._base.types import Array
from .._inputs.keys import combine
from .job import Job
from .layout import Layout, Score

#: A class with fewer rows than this is rare.
RARE = 5


@dataclass(frozen=True, eq=False)
class ClassCounts(Arrays):
    """All 0 for a score that is no average over classes."""

    n_classes: Array
    n_rare_classes: Array
    n_unpredicted_classes: Array

    @classmethod
    def of(cls, layout: Layout, jobs: dict[int, Job]) -> ClassCounts | None:
        if not any(map(_is_average, layout.scores)):
            return None
        by_score = np.stack([_count(one, jobs[one.job]) for one in layout.scores], axis=-1)
        return cls(*by_score[:, :, layout.part, layout.score])


def _is_average(score: Score) -> bool:
    return score.metric.averages_classes and score.task.n_classes > 2 and score.task.kinds is None


def _count(score: Score, job: Job) -> Array:
    """The three counts, by group and part."""
    design, task = job.design, score.task
    shape = (design.n_groups, design.n_parts)
    if not _is_average(score) or task.outcome is None:
        return np.zeros((3, *shape), np.int64)
    cell, outcome = design.cell(), job.outcomes[task.outcome]
    calls = job.predictions[task.predictions[0]] if score.metric.takes == "labels" else outcome
    of_outcome, of_call = combine(np.tile(cell, 2), np.concatenate([outcome, calls])).reshape(2, -1)
    sizes = np.bincount(of_outcome, design.frequency)
    cell_of_class = np.zeros(len(sizes), np.intp)
    cell_of_class[of_outcome] = cell
    n_calls = np.bincount(of_call, minlength=len(sizes))[: len(sizes)]
    kinds = (cell_of_class, cell_of_class[sizes < RARE], cell_of_class[n_calls == 0])
    return np.reshape([np.bincount(one, minlength=np.prod(shape)) for one in kinds], (3, *shape))
