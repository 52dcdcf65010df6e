"""Groups are analysed a batch at a time, so that replicates need not all be held at once."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol, Self, TypeVar

import numpy as np

from .._design import Design
from .._types import Fields
from .engine import PIECES_PER_THREAD
from .progress import Progress
from .workers import Workers

#: About what the replicates of a batch take.
BATCH_BYTES = 16 << 20


class Divisible(Protocol):
    @property
    def design(self) -> Design: ...

    def take(self, groups: range) -> Self: ...


Batch = TypeVar("Batch", bound=Divisible)
Shared = TypeVar("Shared")


def in_batches(
    analyse: Callable[[Shared, Batch, Workers, Progress], Fields],
    shared: Shared,
    whole: Batch,
    replicates_per_group: int,
    workers: Workers,
    progress: Progress,
) -> Fields:
    """Join the arrays that `analyse` gives for each batch. Their first axis is the group."""
    n_groups, offsets = whole.design.n_groups, whole.design.offsets
    size = max(1, BATCH_BYTES // (8 * max(1, replicates_per_group)))
    # With fewer groups than pieces, a cluster is better used on each group's replicates.
    groups_per_piece = workers.cluster_size and n_groups // (
        PIECES_PER_THREAD * workers.cluster_size
    )
    size = min(size, groups_per_piece or size)
    if size >= n_groups:
        return analyse(shared, whole, workers, progress)

    batches = [range(start, min(start + size, n_groups)) for start in range(0, n_groups, size)]
    results: Iterable[Fields]
    if groups_per_piece:
        pieces = [whole.take(groups) for groups in batches]
        results = workers.spread(_alone, (analyse, shared), pieces, progress)
    else:
        stretches = progress.split([offsets[one.stop] - offsets[one.start] for one in batches])
        results = (
            analyse(shared, whole.take(groups), workers, stretch)
            for groups, stretch in zip(batches, stretches)
        )
    joined: Fields = {}
    for groups, fields in zip(batches, results):
        for name, values in fields.items():
            if name not in joined:
                joined[name] = np.empty((n_groups, *values.shape[1:]), values.dtype)
            joined[name][groups.start : groups.stop] = values
        progress(offsets[groups.stop] / offsets[-1])
    return joined


def _alone(shared: tuple[Callable[..., Fields], Any], batch: Any) -> Fields:
    return shared[0](shared[1], batch, Workers(), Progress())
