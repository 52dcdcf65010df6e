from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ._design.design import Design
from ._plan.job import Job
from ._schemes.base import Request
from .metrics._kernel import Kernel

LANES: int
COPIES: int
FEW_COPIES: float
LANDMARKS: int
VERSION: str

def run(
    job: Job, request: Request, threads: int, progress: Callable[[float], None]
) -> list[NDArray[np.float64]]:
    """The estimates, replicates, trials and marks of an `Output`, flat."""

class ExtraRows:
    trial: list[int]
    copies: list[int]
    host: list[int]
    weight: list[float]
    outcomes: list[list[float]]
    predictions: list[list[list[float]]]
    marks: list[float]
    follow_up: tuple[list[float], list[int]] | None

def extra_rows(job: Job, request: Request) -> ExtraRows | None:
    """Those of the first group, as `rust/core/src/probes/extra.rs` describes them."""

def arrangements(design: Design, request: Request) -> NDArray[np.float64]:
    """By replicate and row of the first group: its count, whether it is swapped, or its donor."""

def row_lists(design: Design, request: Request) -> list[NDArray[np.intp]]:
    """For each replicate of the first group: its rows, each as often as it is drawn."""

def extents(design: Design, request: Request) -> tuple[NDArray[np.uintp], NDArray[np.uint32]]:
    """Each group's number of exhaustive replicates (0 if random), and their jackknife strata."""

def cells(
    readings: Sequence[tuple[NDArray[np.float64], Kernel, NDArray[np.float64] | None]],
    values: Sequence[NDArray[np.float64]],
    codes: Sequence[NDArray[np.uint32]],
    are_alike: bool,
    most: int,
) -> list[NDArray[np.uint32]] | None:
    """Each row's cell, and each cell's first row and size; None if there are more than `most`.

    A cell's rows agree in `values` and `codes`, and in what each kernel needs of its column, given
    its outcome. `rust/core/src/merge.rs` describes `are_alike`.
    """

def by_score(scores: NDArray[np.float64]) -> list[NDArray[np.uint32]]:
    """The rows in falling order of score, and the places among those at which stretches end."""

def midranks(
    values: NDArray[np.float64], frequency: NDArray[np.float64] | None, ends: Sequence[int]
) -> NDArray[np.float64]:
    """Among the rows up to each end: those below each row, plus half of its ties."""

def placements(
    outcome: NDArray[np.float64],
    scores: NDArray[np.float64],
    frequency: NDArray[np.float64] | None,
    ends: Sequence[int],
) -> list[NDArray[np.float64]]:
    """Of the rows up to each end, the AUC and the size of the rarer class; and each row's term."""

def moments(sorted: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each sorted row, flat: the count before any NaN; the finite mean, SD and skewness."""

def quantiles(sorted: NDArray[np.float64], shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Share `i` is taken of sorted row `i` modulo the number of rows."""

def outside(
    sorted: NDArray[np.float64], low: NDArray[np.float64], high: NDArray[np.float64]
) -> NDArray[np.float64]:
    """For each sorted row, flat: how many values lie below `low`, and how many above `high`."""

def shapes(sorted: NDArray[np.float64], settings: NDArray[np.float64]) -> NDArray[np.float64]:
    """`shape` of `describe.rs`, flat. A column of `settings` is a row's two shares and bounds."""

def tail_limits(
    sorted: NDArray[np.float64], steps: NDArray[np.float64], shares: NDArray[np.float64]
) -> NDArray[np.float64]:
    """By side and sorted row, flat: where a tail that is pushed out by steps holds that share."""

def tail_shares(
    sorted: NDArray[np.float64], steps: NDArray[np.float64], values: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The reverse of `tail_limits`."""

def correlations(
    replicates: NDArray[np.float64], a: NDArray[np.intp], b: NDArray[np.intp]
) -> NDArray[np.float64]:
    """By group and pair, flat: that of columns `a[i]` and `b[i]`, where both are finite."""

def depths(
    replicates: NDArray[np.float64], sorted: NDArray[np.float64], most: float
) -> NDArray[np.float64]:
    """By group and replicate, flat: its least share beyond it in any column, up to `most`."""

def cores() -> int:
    """The cores that this process may use, by its affinity and its container's quota."""

def random_bits(cells: int) -> int:
    """Make one random byte a cell and nothing else: the floor for benchmarks."""
