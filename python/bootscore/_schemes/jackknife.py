"""The data with one unit left out; or where units are many, one random set of them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .. import _core
from .._base.limits import check_limit
from .._base.types import Array
from .._design.design import Design
from .base import Resample, Scheme

#: The stratum of a replicate that a smaller group lacks.
NO_SET = np.iinfo(np.uint16).max
_TOO_MANY = "use the default method, which meets the jackknife on so many"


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
        strata = np.full((design.n_groups, self.n_resamples), NO_SET)
        strata[np.arange(self.n_resamples) < n_sets[:, None]] = flat
        return strata


@dataclass(frozen=True, eq=False)
class LeaveOneOut(Jackknife):
    """Every unit in turn, even one that a domain lacks. The rest of its stratum make up for it."""

    kind = "leave one out"
    gives_weights = True

    @classmethod
    def of(cls, design: Design, most_sets: int) -> Jackknife:
        if design.cluster is None:
            check_limit(int(design.n_copies.max()), most_sets, "rows to leave out", _TOO_MANY)
        n_units = int(cls(0).n_exhaustive(design).max())
        check_limit(n_units, most_sets, "units to leave out", _TOO_MANY)
        return cls(max(n_units, 1))

    def resamples(self, design: Design, replicates: range) -> Iterator[Resample]:
        """Without strata all rows weigh alike, so a function needs no weights."""
        are_alike = design.stratum is None and design.frequency is None
        for one in super().resamples(design, replicates):
            yield one._replace(frequency=None) if are_alike else one
