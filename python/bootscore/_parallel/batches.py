"""Groups are analysed a batch at a time, so that replicates need not all be held at once."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, Protocol, Self

from .._base.records import Arrays
from .._design.design import Design
from .._schemes.base import Scheme
from .progress import Progress
from .workers import PIECES_PER_THREAD, Workers

#: About what the replicates of a batch take.
BATCH_BYTES = 16 << 20


class Divisible(Protocol):
    @property
    def design(self) -> Design: ...

    @property
    def scheme(self) -> Scheme: ...

    @property
    def n_results(self) -> int: ...

    def take(self, groups: range) -> Self: ...


def in_batches[Shared, Batch: Divisible, Found: Arrays](
    analyse: Callable[[Shared, Batch, Workers, Progress], Found],
    shared: Shared,
    whole: Batch,
    workers: Workers,
    progress: Progress,
) -> Found:
    """Join what `analyse` finds in each batch."""
    n_groups, offsets = whole.design.n_groups, whole.design.offsets
    size = max(1, BATCH_BYTES // (8 * max(1, whole.n_results * whole.scheme.n_resamples)))
    # With fewer groups than pieces, a cluster is better used on each group's replicates.
    groups_per_piece = workers.cluster_size and n_groups // (
        PIECES_PER_THREAD * workers.cluster_size
    )
    size = min(size, groups_per_piece or size)
    if size >= n_groups:
        return analyse(shared, whole, workers, progress)
    batches = [range(start, min(start + size, n_groups)) for start in range(0, n_groups, size)]

    def here() -> Iterator[Found]:
        bars = progress.split([offsets[one.stop] - offsets[one.start] for one in batches])
        for groups, bar in zip(batches, bars):
            yield analyse(shared, whole.take(groups), workers, bar)
            bar(1.0)

    if groups_per_piece:
        pieces = [whole.take(groups) for groups in batches]
        found = iter(workers.spread(_alone, (analyse, shared), pieces, progress))
    else:
        found = here()
    first = next(found)
    return type(first).join(chain([first], found), n_groups)


def _alone[Found: Arrays](shared: tuple[Callable[..., Found], Any], batch: Any) -> Found:
    analyse, question = shared
    return analyse(question, batch, Workers(), Progress())
