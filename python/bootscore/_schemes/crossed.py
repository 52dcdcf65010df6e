"""The clusters and a second factor are both drawn, and a row counts as their product."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from .._design.design import Design, nests
from .base import Resample, Scheme
from .blocks import CircularBlocks
from .bootstrap import Bootstrap


@dataclass(frozen=True, eq=False)
class BothFactors(Scheme):
    kind = "crossed"

    draws_clusters: bool = True
    #: Whether each fold lies in one level. One that is drawn twice is then two folds.
    are_folds: bool = False
    #: Whether the clusters are times, which are drawn in blocks.
    is_panel: bool = False

    @classmethod
    def of(cls, n_resamples: int, design: Design) -> Self:
        are_folds = nests(design.fold, design.level) and not design.folds_are_drawn
        return cls(n_resamples, are_folds=are_folds, is_panel=design.time is not None)

    def apart(self, n_resamples: int) -> tuple[Scheme, Scheme]:
        first = (CircularBlocks if self.is_panel else Bootstrap)(n_resamples)
        return first, replace(self, n_resamples=n_resamples, draws_clusters=False)

    def for_results(self) -> Self:
        return replace(self, are_folds=False)

    def resamples(self, design: Design, replicates: range) -> Iterator[Resample]:
        resamples = super().resamples(design, replicates)
        if not self.are_folds:
            return resamples
        levels = BothFactors(self.n_resamples, draws_clusters=False)
        times = levels.arrangements(replace(design, frequency=None), replicates)
        return (one._replace(times=own) for one, own in zip(resamples, times))
