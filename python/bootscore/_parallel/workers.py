"""Where work runs: this process's threads, joblib's processes, or a Dask cluster."""

import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .. import _core
from .._inputs.options import is_integer
from .progress import Progress
from .surroundings import AsHere

#: Pieces for each of a cluster's threads: enough to even out their speeds.
PIECES_PER_THREAD = 3
#: Starting processes takes a second or two, so by default shorter work stays in this one.
_WORTH_PROCESSES = 4.0
#: More than this only cost memory, on any machine.
_MOST_WORKERS = 512


@dataclass(frozen=True)
class Workers:
    count: int = 1
    #: Whether the user asked for that many.
    explicit: bool = False
    #: The threads of the Dask cluster that is to do the work, if there is one.
    cluster_size: int = 0
    #: Whether all work must be done in this process.
    stays_here: bool = False

    @classmethod
    def of(cls, n_jobs: Any, default: int | None = None) -> Workers:
        """With None: joblib's configuration, or else `default`, or else the cores to be had."""
        if n_jobs is not None and not is_integer(n_jobs):
            raise TypeError(f"n_jobs must be an integer or None, not {n_jobs!r}")
        if n_jobs == 0:
            raise ValueError("n_jobs cannot be 0; use 1 for one core, or -1 for all")
        backend, configured = _joblib_configuration()
        n_jobs = configured if n_jobs is None else int(n_jobs)
        if n_jobs is None:
            cap = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
            cores = min(_core.cores(), int(cap)) if cap.isdecimal() and int(cap) else _core.cores()
            count = default or cores
        else:
            count = min(n_jobs, _MOST_WORKERS) if n_jobs > 0 else max(1, _core.cores() + 1 + n_jobs)
        if _is_dask_task():
            # It would wait for tasks that are queued behind it.
            return cls(count, stays_here=True)
        uses_cluster = hasattr(backend, "client") and n_jobs != 1
        return cls(
            count, n_jobs is not None, max(1, backend.effective_n_jobs(-1)) if uses_cluster else 0
        )

    def spread[Shared, Piece, Done](
        self,
        function: Callable[[Shared, Piece], Done],
        shared: Shared,
        pieces: Sequence[Piece],
        progress: Progress,
    ) -> list[Done]:
        """`function(shared, piece)` for each piece, in other processes where that pays."""
        done: dict[int, Done] = {}
        started = time.monotonic()
        while len(done) < len(pieces) and not self.cluster_size:
            left = len(pieces) - len(done)
            expected = (time.monotonic() - started) / len(done) * left if done else 0.0
            could_share = self.count > 1 and left > 1 and not self.stays_here
            if could_share and (self.explicit or expected > _WORTH_PROCESSES):
                break
            done[len(done)] = function(shared, pieces[len(done)])
            progress(len(done) / len(pieces))

        if rest := range(len(done), len(pieces)):
            elsewhere = _on_cluster if self.cluster_size else self._in_processes
            for at, result in elsewhere(AsHere(function), shared, pieces, rest):
                done[at] = result
                progress(len(done) / len(pieces))
        return [done[at] for at in range(len(pieces))]

    def _in_processes[Shared, Piece, Done](
        self,
        function: Callable[[Shared, Piece], Done],
        shared: Shared,
        pieces: Sequence[Piece],
        rest: range,
    ) -> Iterator[tuple[int, Done]]:
        from joblib import Parallel, delayed

        calls = (delayed(function)(shared, pieces[at]) for at in rest)
        streams = _joblib_configuration()[0].supports_return_generator
        parallel = Parallel(self.count, return_as="generator" if streams else "list")
        return zip(rest, parallel(calls), strict=True)


def _on_cluster[Shared, Piece, Done](
    function: Callable[[Shared, Piece], Done], shared: Shared, pieces: Sequence[Piece], rest: range
) -> Iterator[tuple[int, Done]]:
    """Run the pieces through the client of joblib's Dask back end.

    joblib itself would scatter the data, and scattered data dies with its worker. As the result of
    a task it still goes to each worker once, and the scheduler can make it again.
    """
    from distributed import as_completed

    client = _joblib_configuration()[0].client
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        data = client.submit(_Parcel.open, _Parcel(shared), pure=False)
        futures = client.map(
            _call, [_Parcel((function, pieces[at])) for at in rest], shared=data, pure=False
        )
    number = {future.key: at for at, future in zip(rest, futures)}
    try:
        for future in as_completed(futures, loop=client.loop):
            yield number[future.key], future.result()
    finally:
        client.cancel([data, *futures])


class _Parcel:
    """Hides its content from Dask, which would search it for keys and tasks."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def open(self) -> Any:
        return self.content


def _call(parcel: _Parcel, shared: Any) -> Any:
    function, piece = parcel.open()
    return function(shared, piece)


def _joblib_configuration() -> tuple[Any, int | None]:
    """The active back end, and any `n_jobs`. Whoever set either has imported joblib."""
    if "joblib.parallel" not in sys.modules:
        return None, None
    return sys.modules["joblib.parallel"].get_active_backend()


def _is_dask_task() -> bool:
    worker = sys.modules.get("distributed.worker")
    return hasattr(getattr(worker, "thread_state", None), "execution_state")
