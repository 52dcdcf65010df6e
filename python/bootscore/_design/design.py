"""Which rows are drawn together, within what, and which are analysed alone."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base.storage import stored_as
from .._base.types import Array, Floats
from .._inputs.keys import combine
from .._inputs.options import SEED_BITS
from .._inputs.origin import Origin

_BY_ROW = (
    "weight",
    "staying_weight",
    "frequency",
    "cluster",
    "stratum",
    "stratum_size",
    "in_cohort",
    "part",
    "fold",
    "is_landmark",
    "time",
    "level",
    "fold_weight",
)


@stored_as("design")
@dataclass(frozen=True, eq=False)
class Design:
    """Rows in order of group. Within a group, codes count up in order of first appearance, so a
    group is drawn as it would be alone, whatever the type of its keys.

    A *part* is one side of a `between`, a *fold* one group of an `average_over`, and a *cell* one
    part of one group.
    """

    offsets: Array
    seeds: Array
    weight: Floats | None = None
    cluster: Array | None = None
    stratum: Array | None = None
    part: Array | None = None
    n_parts: int = 1
    fold: Array | None = None
    #: Every fold lies in one cluster, and so counts as often as that cluster is drawn.
    folds_are_drawn: bool = False
    #: What each row adds to its fold's weight. Without it the folds count equally.
    fold_weight: Floats | None = None
    skips_undefined: bool = False
    #: For clusters in time: the place of each row's within its group; and by group, the clusters
    #: in a block.
    time: Array | None = None
    block_length: Array | None = None
    #: That of a second factor, which crosses the clusters and is drawn too.
    level: Array | None = None
    #: In a shuffle `weight` moves with the outcomes, and this factor stays with the predictions.
    staying_weight: Floats | None = None
    #: How many independent copies each row stands for. They all lie in its cluster.
    frequency: Floats | None = None
    #: For rows in falling order of score, those before which a stretch of the draw ends.
    stretch_ends: Array | None = None
    #: Of merged rows, those whose scores rank as an observed row's do.
    is_landmark: Array | None = None
    #: For a survey, the units of each row's stratum in the whole sample, which a group may hold
    #: in part; and in a cohort, if they were sampled from one.
    stratum_size: Floats | None = None
    in_cohort: Floats | None = None
    #: All the units of that cohort.
    cohort: float | None = None
    #: In a result, if these are not the user's rows.
    origin: Origin | None = None

    @property
    def n_groups(self) -> int:
        return len(self.seeds)

    @property
    def n_rows(self) -> int:
        return int(self.offsets[-1])

    @property
    def sizes(self) -> Array:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def n_copies(self) -> Array:
        """By group, the rows that its rows stand for."""
        if self.frequency is None:
            return self.sizes
        return np.bincount(self.group(), self.frequency, self.n_groups).astype(np.int64)

    def group(self) -> Array:
        return np.repeat(np.arange(self.n_groups), self.sizes)

    def cell(self) -> Array:
        return self.group() if self.part is None else self.group() * self.n_parts + self.part

    def clusters_span_parts(self) -> bool:
        if self.cluster is None or self.part is None:
            return False
        return first_straddler(self.cluster, self.part) is not None

    def fold_shares(self, fold: Array) -> Floats:
        """By these codes of the rows' folds, what each counts in a mean."""
        if (weight := self.fold_weight) is None:
            return np.ones(int(fold.max()) + 1)
        return np.bincount(
            fold, weight if self.frequency is None else weight * self.frequency
        ).astype(np.float64)

    def rows_of(self, groups: range) -> slice:
        return slice(self.offsets[groups.start], self.offsets[groups.stop])

    def take(self, groups: range) -> Design:
        if len(groups) == self.n_groups:
            return self
        rows, ends = self.rows_of(groups), self.stretch_ends
        if ends is not None:
            ends = (ends[(rows.start < ends) & (ends < rows.stop)] - rows.start).astype(np.uint32)
        return self.at(
            rows,
            self.offsets[groups.start : groups.stop + 1] - rows.start,
            seeds=self.seeds[groups.start : groups.stop],
            block_length=None
            if self.block_length is None
            else self.block_length[groups.start : groups.stop],
            stretch_ends=ends,
            origin=self.origin and self.origin.take(groups),
        )

    def at(self, rows: slice | Array, offsets: Array, **changes: Any) -> Design:
        """On these rows, in which the groups have these offsets."""
        held = {name: getattr(self, name) for name in _BY_ROW if name not in changes}
        by_row = {name: values[rows] for name, values in held.items() if values is not None}
        return replace(self, offsets=offsets, **by_row, **changes)

    def for_drawing(self, origin: Origin | None) -> Design:
        """No more than the draws depend on, for a result to keep."""
        return Design(
            self.offsets,
            self.seeds,
            cluster=self.cluster,
            stratum=self.stratum,
            frequency=self.frequency,
            stretch_ends=self.stretch_ends,
            time=self.time,
            block_length=self.block_length,
            level=self.level,
            stratum_size=self.stratum_size,
            in_cohort=self.in_cohort,
            origin=origin,
        )

    def within_groups(self, *codes: Array) -> Array:
        """One code for each combination of group and `codes`."""
        return combine(*([self.group()] if self.n_groups > 1 else []), *codes)


def first_straddler(inner: Array, outer: Array) -> int | None:
    """A row whose `inner` code occurs with more than one `outer` code."""
    one_outer = np.zeros(int(inner.max()) + 1, outer.dtype)
    one_outer[inner] = outer
    differs = one_outer[inner] != outer
    return int(differs.argmax()) if differs.any() else None


def nests(inner: Array | None, outer: Array | None) -> bool:
    return inner is not None and outer is not None and first_straddler(inner, outer) is None


def derive_seed(seed: int, *purpose: Any) -> int:
    """An unrelated seed for another purpose."""
    digest = hashlib.blake2b(repr((seed, *purpose)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> (64 - SEED_BITS)
