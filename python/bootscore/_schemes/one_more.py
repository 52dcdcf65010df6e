"""The data and one more unit, for Python functions. `rust/core/src/probes/` makes up the units."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._base.types import Array
from .._design.design import Design
from .base import Resample, Scheme


@dataclass(frozen=True, eq=False)
class OneMore(Scheme):
    kind = "one more"
    varies_fits = False

    #: For each of the last rows: the one trial that it counts in, and how often.
    trial: Array
    copies: Array

    def resamples(self, design: Design, replicates: range) -> Iterator[Resample]:
        observed, extra = np.split(np.arange(design.n_rows), [-len(self.trial)])
        for number in replicates:
            rows = np.concatenate([observed, extra.repeat(self.copies * (self.trial == number))])
            yield Resample(rows, rows)
