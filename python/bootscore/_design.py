"""Which rows are drawn together, within what, and which are analysed alone."""

import hashlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ._inputs.column import Column
from ._inputs.dataset import Dataset
from ._inputs.keys import keys, sorted_combinations, title_of
from ._inputs.numerals import parse
from ._inputs.options import SEED_BITS
from ._storage import stored_as
from ._types import Array, Floats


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
    #: In a shuffle `weight` moves with the outcomes, and this factor stays with the predictions.
    staying_weight: Floats | None = None

    @property
    def n_groups(self) -> int:
        return len(self.seeds)

    @property
    def n_rows(self) -> int:
        return int(self.offsets[-1])

    @property
    def sizes(self) -> Array:
        return self.offsets[1:] - self.offsets[:-1]

    def group(self) -> Array:
        return np.repeat(np.arange(self.n_groups), self.sizes)

    def cell(self) -> Array:
        return self.group() if self.part is None else self.group() * self.n_parts + self.part

    def clusters_span_parts(self) -> bool:
        if self.cluster is None or self.part is None:
            return False
        return first_straddler(self.cluster, self.part) is not None

    def rows_of(self, groups: range) -> slice:
        return slice(self.offsets[groups.start], self.offsets[groups.stop])

    def take(self, groups: range) -> "Design":
        if len(groups) == self.n_groups:
            return self
        rows = self.rows_of(groups)
        by_row = {
            name: getattr(self, name)
            for name in ("weight", "staying_weight", "cluster", "stratum", "part", "fold")
        }
        return replace(
            self,
            offsets=self.offsets[groups.start : groups.stop + 1] - rows.start,
            seeds=self.seeds[groups.start : groups.stop],
            **{name: values[rows] for name, values in by_row.items() if values is not None},
        )

    def for_drawing(self) -> "Design":
        """No more than the draws depend on, for a result to keep."""
        return Design(self.offsets, self.seeds, None, self.cluster, self.stratum)

    def within_groups(self, *codes: Array) -> Array:
        """One code for each combination of group and `codes`."""
        return combine(*([self.group()] if self.n_groups > 1 else []), *codes)


def build_design(dataset: Dataset, seed: int) -> tuple[Design, Array]:
    """The design, and the sorted keys of its parts."""
    design = Design(dataset.offsets, _group_seeds(seed, dataset.keys), dataset.weights())

    def codes(columns: Sequence[Column]) -> Array | None:
        by_column = [keys(column, are_ids=columns is not dataset.strata)[0] for column in columns]
        return design.within_groups(*by_column) if columns else None

    cluster, stratum, fold = map(codes, (dataset.cluster, dataset.strata, dataset.average_over))
    if (
        cluster is not None
        and stratum is not None
        and (row := first_straddler(cluster, stratum)) is not None
    ):
        key = ", ".join(repr(one.raw()[row : row + 1].tolist()[0]) for one in dataset.cluster)
        raise ValueError(
            f"cluster {key} of {title_of(dataset.cluster)} spans several strata; each cluster must "
            "lie in one, so stratify by a property of the cluster"
        )
    part, part_keys = None, np.array([None])
    if dataset.between:
        part, by_column = sorted_combinations(dataset.between)
        part, part_keys = part.astype(np.uint32), by_column[0]
        if len(by_column) > 1:
            part_keys = np.fromiter(zip(*(one.tolist() for one in by_column)), object)
        if len(part_keys) < 2:
            raise ValueError(
                f"{title_of(dataset.between)} has one value only, so there is no gap to estimate"
            )
    drawn = fold is not None and cluster is not None and first_straddler(fold, cluster) is None
    return Design(
        design.offsets,
        design.seeds,
        design.weight,
        cluster,
        stratum,
        part,
        len(part_keys),
        fold,
        drawn,
    ), part_keys


def combine(*codes: Array) -> Array:
    """One code for each combination of values, in order of first appearance."""
    combined = pd.factorize(codes[0])[0]
    for more in codes[1:]:
        more, distinct = pd.factorize(more)
        combined = pd.factorize(combined * len(distinct) + more)[0]
    return combined.astype(np.uint32)


def first_straddler(inner: Array, outer: Array) -> int | None:
    """A row whose `inner` code occurs with more than one `outer` code."""
    one_outer = np.zeros(int(inner.max()) + 1, outer.dtype)
    one_outer[inner] = outer
    differs = one_outer[inner] != outer
    return int(differs.argmax()) if differs.any() else None


def derive_seed(seed: int, *purpose: Any) -> int:
    """An unrelated seed for another purpose."""
    digest = hashlib.blake2b(repr((seed, *purpose)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> (64 - SEED_BITS)


def _group_seeds(seed: int, by: dict[Hashable, Array]) -> Array:
    if not by:
        return np.array([seed], np.uint64)
    # By the key's text, so that 1, 1.0 and "1" draw alike.
    texts = [[str(parse(key)) for key in column.tolist()] for column in by.values()]
    return np.array([derive_seed(seed, *key) for key in zip(*texts)], np.uint64)
