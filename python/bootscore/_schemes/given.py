"""The user's own resamples."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from .._base.types import Array
from .._design.design import Design
from .base import Request, Resample, Scheme


@dataclass(frozen=True, eq=False)
class Given(Scheme):
    kind = "given"
    noun = "given resamples"

    #: Row numbers, one resample after another.
    rows: Array = field(default_factory=lambda: np.zeros(0, np.uint32))

    def request(self, replicates: range) -> Request:
        wanted = replace(self, rows=self._rows_of(replicates).ravel())
        return Request(wanted, self.n_resamples, replicates.start, replicates.stop)

    def resamples(self, design: Design, replicates: range) -> Iterator[Resample]:
        # In the user's order, to which their function may be sensitive.
        return (Resample(rows, rows) for rows in self._rows_of(replicates))

    def counts(self, design: Design, replicate: int) -> Array:
        (rows,) = self._rows_of(range(replicate, replicate + 1))
        return np.bincount(rows, minlength=design.n_rows)

    def _rows_of(self, replicates: range) -> Array:
        return self.rows.reshape(self.n_resamples, -1)[replicates.start : replicates.stop]
