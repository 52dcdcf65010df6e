"""What the engine is asked to do. `rust/binding/src/convert.rs` reads these attributes."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from .. import _core
from .._design import Design
from .._inputs.encoded import Encoded
from .._types import Array
from .follow_up import FollowUp


@dataclass(frozen=True)
class Task:
    """One pass of one metric. It is run for the replicates b with b mod `period` = `phase`; with
    period 0, for the estimate alone."""

    kernel: str
    parameters: tuple[float, ...]
    width: int
    outcome: int | None
    predictions: tuple[int, ...]
    horizon: int | None = None
    period: int = 1
    phase: int = 0
    function: Callable[..., Any] | None = None


@dataclass(eq=False)
class Plan:
    """Tasks, all native or all Python functions, and the columns that they read."""

    design: Design
    follow_up: FollowUp | None = None
    outcomes: list[Array] = field(default_factory=list)
    predictions: list[Array] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    width: int = 0
    #: Whether a failure on the data ends the call. In one group among others it leaves a NaN.
    raises: bool = True
    _places: dict[tuple[int, int], int] = field(default_factory=dict, init=False)

    def add(self, encoded: Encoded, **settings: Any) -> slice:
        """Add a task, and return the place of its values. Columns are stored once."""
        outcome = None if encoded.outcome is None else self._place(self.outcomes, encoded.outcome)
        predictions = tuple(self._place(self.predictions, column) for column in encoded.predictions)
        self.tasks.append(
            Task(
                encoded.kernel, encoded.parameters, encoded.width, outcome, predictions, **settings
            )
        )
        self.width += encoded.width
        return slice(self.width - encoded.width, self.width)

    def _place(self, columns: list[Array], column: Array) -> int:
        place = self._places.setdefault((id(columns), id(column)), len(columns))
        columns[place : place + 1] = [column]
        return place

    def take(self, groups: range) -> "Plan":
        if len(groups) == self.design.n_groups:
            return self
        rows = self.design.rows_of(groups)
        return replace(
            self,
            design=self.design.take(groups),
            raises=False,
            follow_up=self.follow_up and self.follow_up.take(rows),
            outcomes=[column[rows] for column in self.outcomes],
            predictions=[column[rows] for column in self.predictions],
        )


@dataclass(frozen=True, eq=False)
class Request:
    """Replicates `start` to `stop` of the `n_resamples` of a scheme."""

    scheme: Literal["bootstrap", "jackknife", "given", "swap", "shuffle"]
    n_resamples: int
    start: int
    stop: int
    #: The given row numbers, flat; or by row, whether a swap changes it, or its kind of outcome.
    codes: Array | None = None
    #: By row, for a shuffle of clusters: their rows are matched only within these.
    blocks: Array | None = None
    isa: str = field(default_factory=lambda: os.environ.get("BOOTSCORE_SIMD", "best"))

    def take(self, rows: slice) -> "Request":
        by_row = self.codes is not None and self.scheme != "given"
        blocks = None if self.blocks is None else self.blocks[rows]
        return replace(self, codes=self.codes[rows], blocks=blocks) if by_row else self  # type: ignore[index]

    def part(self, start: int, stop: int) -> "Request":
        codes = self.codes
        if codes is not None and self.scheme == "given":
            resamples = codes.reshape(self.stop - self.start, -1)
            codes = resamples[start - self.start : stop - self.start].ravel()
        return replace(self, start=start, stop=stop, codes=codes)

    def split(self, most_tiles: int) -> list["Request"]:
        step = most_tiles * _core.LANES
        starts = range(self.start, self.stop, step)
        return [self.part(start, min(start + step, self.stop)) for start in starts] or [self]


def arrangements(design: Design, request: Request) -> Array:
    """By replicate and row of one group: its count, whether it is swapped, or its donor."""
    return _core.arrangements(Plan(design), request).reshape(
        request.stop - request.start, design.n_rows
    )


def drawn_rows(design: Design, request: Request) -> Iterator[Array]:
    """The rows of each resample of one group, a row as often as it is drawn."""
    if request.scheme == "given" and request.codes is not None:
        return iter(request.codes.reshape(-1, design.n_rows))
    rows = np.arange(design.n_rows)
    return (np.repeat(rows, counts) for counts in arrangements(design, request))
