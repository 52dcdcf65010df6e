"""The stated limits, and the refusal of work that cannot fit in memory."""

import contextlib
import functools
import os
from pathlib import Path, PurePosixPath

import numpy as np

#: Up to here counts fit in 32 bits, and AUC's sums in a float's 53.
MAX_ROWS = 100_000_000
#: With `frequency`. Up to here one more row still moves a score by more than rounding.
MAX_COPIES = 10**12
#: The units of method="jackknife", whose work grows as their number times the rows.
MAX_LEFT_OUT = 50_000
MAX_COX_TERMS = 100
MAX_RESAMPLES = 10_000_000
MAX_REPORT_ROWS = 10_000_000
#: Threads past the second are started only while their tiles together stay under this.
TILE_BUDGET = 2 << 30
#: Smaller needs are not worth the look.
_TRIFLE = 16 << 20


class TooLargeError(ValueError, MemoryError):
    """A request is past a stated limit, or cannot fit in memory."""


def check_limit(count: int, limit: int, what: str, remedy: str) -> None:
    if count > limit:
        raise TooLargeError(f"{count:,} {what} are past the limit of {limit:,}; {remedy}")


def fits(n_bytes: int) -> bool:
    """Whether this process could have `n_bytes` more."""
    if n_bytes < _TRIFLE:
        return True
    if n_bytes > _ceiling():
        return False
    try:
        # Untouched pages cost nothing, but count against a cap on the address space.
        np.empty(n_bytes, np.uint8)
    except MemoryError:
        return False
    return True


def check_memory(n_bytes: int, remedy: str) -> None:
    if not fits(n_bytes):
        raise TooLargeError(
            f"this call needs about {n_bytes / 1e9:,.2f} GB of memory, which is more than this "
            f"process can have; {remedy}"
        )


@functools.cache
def _ceiling() -> int:
    """The machine's memory, or the container's or the job's if that is less."""
    limits = [np.iinfo(np.intp).max]
    with contextlib.suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    return min(limits + cgroup_limits(Path("/")))


def cgroup_limits(root: Path) -> list[int]:
    """Those of this process's control group and of each group above it, in either version."""
    groups = [("", "memory.max", "/"), ("memory", "memory.limit_in_bytes", "/")]
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            groups += [
                (kind, name, path) for kind, name, _ in groups[:2] if kind in controllers.split(",")
            ]
    limits = []
    for kind, name, path in groups:
        for group in (PurePosixPath(path), *PurePosixPath(path).parents):
            with contextlib.suppress(ValueError, OSError):
                folder = root / "sys/fs/cgroup" / kind / group.relative_to("/")
                limits.append(int((folder / name).read_text()))
    return limits
