"""A few weightings of the rows, for callers that do their own resampling."""

from dataclasses import dataclass, replace
from typing import Self

from .._base.types import Array
from .base import Scheme


@dataclass(frozen=True, eq=False)
class Counted(Scheme):
    kind = "counted"

    #: Bytes, by row and replicate.
    times: Array

    @property
    def flat(self) -> Array:
        return self.times.ravel()

    def take(self, rows: slice | Array) -> Self:
        return replace(self, times=self.times[rows])
