"""Units trade outcomes within the design's strata."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from .._base.types import Array
from .._core import LANES
from .._design.design import Design
from .base import Resample, Scheme


@dataclass(frozen=True, eq=False)
class Shuffle(Scheme):
    kind = "shuffle"
    noun = "shuffles of the outcome"
    is_permutation = True
    varies_fits = False

    #: By row. Trading two of one kind changes nothing.
    outcome_kinds: Array = field(default_factory=lambda: np.zeros(0, np.uint32))
    #: By row, for clusters: their rows are matched only within these.
    blocks: Array | None = None

    @property
    def tile_bytes(self) -> int:
        # Two kinds of outcome take counts. More take row numbers, and then perhaps floats.
        return LANES * (1 if self.outcome_kinds.max(initial=0) < 2 else 10)

    def take(self, rows: slice | Array) -> Self:
        blocks = None if self.blocks is None else self.blocks[rows]
        return replace(self, outcome_kinds=self.outcome_kinds[rows], blocks=blocks)

    def of_folds(self, fold: Array) -> None:
        return None

    def for_results(self) -> Self:
        return type(self)(self.n_resamples)

    def resamples(self, design: Design, replicates: range) -> Iterator[Resample]:
        everyone = np.arange(design.n_rows)
        return (Resample(everyone, donors) for donors in self.arrangements(design, replicates))
