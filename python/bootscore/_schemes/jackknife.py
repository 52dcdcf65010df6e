"""The data with one unit left out; or where units are many, one random set of them."""

from dataclasses import dataclass

import numpy as np

from .. import _core
from .._base.types import Array
from .._design.design import Design
from .base import Scheme


@dataclass(frozen=True, eq=False)
class Jackknife(Scheme):
    kind = "jackknife"
    varies_fits = False

    @classmethod
    def of(cls, design: Design, most_sets: int) -> Jackknife:
        return cls(min(most_sets, int(design.n_copies.max())))

    def strata(self, design: Design) -> Array:
        """By group and replicate, the stratum within which its value is to be centred."""
        n_sets, flat = _core.extents(design, self.request(range(0)))
        strata = np.zeros((design.n_groups, self.n_resamples), np.intp)
        strata[np.arange(self.n_resamples) < n_sets[:, None]] = flat
        return strata
