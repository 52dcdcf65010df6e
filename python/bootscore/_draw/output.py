"""The values of a job's tasks."""

from dataclasses import dataclass, replace

import numpy as np

from .._base.records import Arrays
from .._base.types import Array, Floats
from .._plan.job import Job


@dataclass(frozen=True, eq=False)
class Output(Arrays):
    """By group, part and value."""

    estimates: Floats
    #: With the replicate as one more axis.
    replicates: Floats
    #: If the job probes. With one more unit, by trial; and the marks, by task in place of value.
    tried: Floats
    marks: Floats
    #: For Python functions, the first error that each raised; or "".
    failures: Array | None = None
    #: For a permutation, by group: how many arrangements there are if all were taken, or else 0.
    n_exhaustive: Array | None = None

    @staticmethod
    def shapes(job: Job, n_replicates: int) -> list[tuple[int, ...]]:
        cells, width, probing = (job.design.n_groups, job.design.n_parts), job.width, job.probing
        n_trials, n_marks = (0, 0) if probing is None else (probing.n_trials, probing.n_kinds + 3)
        ends = [(width,), (width, n_replicates), (width, n_trials), (len(job.tasks), n_marks)]
        return [cells + end for end in ends]

    @classmethod
    def undefined(cls, job: Job, n_replicates: int) -> Output:
        shapes = cls.shapes(job, n_replicates)
        estimates, replicates, tried, marks = (np.full(shape, np.nan) for shape in shapes)
        failures = None if job.is_native else np.full(shapes[0], "", object)
        return cls(estimates, replicates, tried, marks, failures)

    @classmethod
    def of_pieces(cls, pieces: list[Output]) -> Output:
        """From runs of consecutive replicates, the first of which has all else."""
        failures = pieces[0].failures
        for piece in pieces[1:]:
            if failures is not None and piece.failures is not None:
                failures = np.where(failures == "", piece.failures, failures)
        replicates = np.concatenate([piece.replicates for piece in pieces], axis=-1)
        return replace(pieces[0], replicates=replicates, failures=failures)

    def put(self, groups: range, part: Output) -> None:
        for (_, target), (_, source) in zip(self.leaves(), part.leaves(), strict=True):
            target[groups.start : groups.stop] = source


def by_column(by_score: list[Array]) -> Array:
    """From each score's array by group, part and point, to one by group and column."""
    joined = by_score[0] if len(by_score) == 1 else np.concatenate(by_score, axis=2)
    return joined.reshape(len(joined), joined.shape[1] * joined.shape[2], *joined.shape[3:])
