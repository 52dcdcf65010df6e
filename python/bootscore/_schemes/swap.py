"""Two models' predictions trade places, unit by unit."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from .._base.types import Array
from .._design.design import Design
from .base import Resample, Scheme


@dataclass(frozen=True, eq=False)
class Swap(Scheme):
    """The first half of a job's predictions are the partners of the second."""

    kind = "swap"
    noun = "swaps of the predictions"
    is_permutation = True
    varies_fits = False

    #: The rows that a swap changes. Only they make arrangements distinct.
    differs: Array = field(default_factory=lambda: np.zeros(0, bool))

    def take(self, rows: slice | Array) -> Self:
        return replace(self, differs=self.differs[rows])

    def of_folds(self, fold: Array) -> Self:
        return replace(self, differs=np.bincount(fold, self.differs) > 0)

    def for_results(self) -> Self:
        return type(self)(self.n_resamples)

    def resamples(self, design: Design, replicates: range) -> Iterator[Resample]:
        everyone = np.arange(design.n_rows)
        for swapped in self.arrangements(design, replicates):
            yield Resample(everyone, everyone, swapped.astype(bool))
