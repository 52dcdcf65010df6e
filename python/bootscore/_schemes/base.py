"""What every scheme says about itself."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Self

import numpy as np

from .. import _core
from .._base.storage import stored_as
from .._base.types import Array
from .._design.design import Design, derive_seed


class Resample(NamedTuple):
    """One resample of one group, for a Python function."""

    rows: Array
    #: The rows that give those their outcomes.
    outcome_rows: Array
    #: By row, whether two models' predictions trade places.
    swapped: Array | None = None
    #: By row, in place of the design's.
    frequency: Array | None = None
    #: By row, how often its fold is drawn.
    times: Array | None = None


@dataclass(frozen=True, eq=False)
class Scheme:
    """By default one that draws rows, each some number of times."""

    #: Its name in `rust/binding/src/convert.rs`, and in stored results.
    kind: ClassVar[str]
    #: What a summary calls its replicates.
    noun: ClassVar[str] = "resamples"
    #: And the values of the column that it draws.
    unit_noun: ClassVar[str] = "clusters"
    #: Whether it only moves values between rows, so that all rows are in every replicate.
    is_permutation: ClassVar[bool] = False
    #: Whether training runs and refits vary along with the rows.
    varies_fits: ClassVar[bool] = True
    #: Whether what a row counts need not be whole.
    gives_weights: ClassVar[bool] = False

    n_resamples: int

    def __init_subclass__(cls) -> None:
        stored_as(cls.kind)(cls)

    @property
    def tile_bytes(self) -> int:
        """What each thread's tile takes for a row."""
        return _core.LANES

    @property
    def n_bytes(self) -> int:
        """What Rust's copy of it takes."""
        return sum(getattr(value, "nbytes", 0) for value in vars(self).values())

    def take(self, rows: slice | Array) -> Self:
        """The scheme for some of the rows."""
        return self

    def of_folds(self, fold: Array) -> Self | None:
        """The scheme for rows that are these drawn folds; None if it changes their scores."""
        return self

    def apart(self, n_resamples: int) -> tuple[Scheme, Scheme] | None:
        """If it draws two factors, the schemes that make the same draws of each alone."""
        return None

    def for_results(self) -> Self:
        """No more than `counts` and summaries need."""
        return self

    def request(self, replicates: range) -> Request:
        return Request(self, self.n_resamples, replicates.start, replicates.stop)

    def resamples(self, design: Design, replicates: range) -> Iterator[Resample]:
        if design.frequency is None and not self.gives_weights:
            for rows in _core.row_lists(design, self.request(replicates)):
                yield Resample(rows, rows)
            return
        for counts in self.arrangements(design, replicates):
            rows = np.flatnonzero(counts)
            yield Resample(rows, rows, frequency=counts)

    def counts(self, design: Design, replicate: int) -> Array:
        """How often each of the user's rows in one group is in a replicate."""
        counts = self.arrangements(design, range(replicate, replicate + 1))[0]
        if design.origin is None:
            return counts
        rng = np.random.default_rng(derive_seed(int(design.seeds[0]), "copies", replicate))
        is_by_copy = design.cluster is None and not self.gives_weights
        return design.origin.share_out(counts, rng if is_by_copy else None)

    def arrangements(self, design: Design, replicates: range) -> Array:
        """By replicate and row of one group: its count, whether it is swapped, or its donor."""
        flat = _core.arrangements(design, self.request(replicates))
        flat = flat if self.gives_weights else flat.astype(np.int64)
        return flat.reshape(len(replicates), design.n_rows)

    def n_exhaustive(self, design: Design) -> Array:
        """For each group, how many replicates there are if it runs through all; otherwise 0."""
        return _core.extents(design, self.request(range(0)))[0].astype(np.int64)


@dataclass(frozen=True, eq=False)
class Request:
    """Replicates `start` to `stop` of a scheme, as Rust reads them."""

    scheme: Scheme
    n_resamples: int
    start: int
    stop: int
    isa: str = field(default_factory=lambda: os.environ.get("BOOTSCORE_SIMD", "best"))
