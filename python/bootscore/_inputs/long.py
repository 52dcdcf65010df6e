"""Several models in a table with a row for each model and item."""

import math
from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass

import numpy as np

from .._limits import check_memory
from .._types import Array, ColumnLike
from ..metrics._metric import Metric
from .column import Column, check_complete
from .dependence import read_factor
from .keys import combine, key_at, keys, names_of
from .options import NanPolicy
from .reader import Reader

_BYTES_PER_CELL = 40


@dataclass(frozen=True, eq=False)
class Long:
    """Several models' predictions or scores, from a table with a row for each model and item.

    The result is that of the wide table, with models and items in order of first appearance. In
    `compare` and `permutation_test`, `b` is then a model's name. An item that some model lacks
    follows `nan_policy`. The outcome and the design's columns must agree across an item's rows.

    Args:
        value: The column of predictions or per-row scores. Several scores of one model and item
            are samples: the item gets their mean, and counts once.
        model: The column that names the model.
        item: The column, or list of columns, that names the item.

    Example:
        >>> import bootscore as bs
        >>> table = {"model": ["new", "old"] * 50, "doc": [n // 2 for n in range(100)]}
        >>> table["correct"] = [1, 1, 1, 0] * 25
        >>> scores = bs.Long("correct", model="model", item="doc")
        >>> bs.compare(a=scores, b="old", metric="mean", data=table, seed=0)[0].estimate
        0.5
    """

    value: ColumnLike
    _: KW_ONLY
    model: ColumnLike
    item: ColumnLike


class LongColumns:
    """The columns that a `Long` names."""

    def __init__(self, long: Long, reader: Reader, role: str) -> None:
        self.values = reader.matrix(long.value, role)
        self.model = reader.column(long.model, "model")
        self.item = read_factor(reader, long.item, "item")
        self.notes: list[str] = []

    @property
    def own(self) -> list[Column]:
        return [*self.values, self.model, *self.item]

    def widen(
        self, others: list[Column], metrics: list[Metric], nan_policy: NanPolicy
    ) -> dict[Hashable, list[Column]]:
        """Each model's columns by item. The `others` are left with a row for each item too."""
        self._drop_unnamed(others, nan_policy)
        item = combine(*(keys(column, are_ids=True)[0] for column in self.item))
        model, names = keys(self.model)
        shape = (len(names), int(item.max()) + 1)
        check_memory(
            _BYTES_PER_CELL * len(self.values) * math.prod(shape),
            "check that item names the same items for all models",
        )
        for column in others:
            self._by_item(column, item, shape[1])
        cell, row = model * shape[1] + item, np.full(shape, -1)
        row.flat[cell] = np.arange(len(cell))
        if np.count_nonzero(row >= 0) < len(cell):
            wide = [[one] for one in self._means_of_samples(cell, shape, metrics, nan_policy)]
        else:
            wide = [[_picked(column, rows) for column in self.values] for rows in row]
        models = dict(zip(names.tolist(), wide))
        for name, (first, *rest) in models.items():
            if first.missing is not None and nan_policy == "raise":
                lacking = int(np.argmax(first.missing[item]))
                raise ValueError(
                    f"the model {name!r} has no {first.name} for {first.missing.sum():,} of "
                    f"{shape[1]:,} items, such as {key_at(self.item, lacking)}; fill them in, or "
                    "pass nan_policy='omit' to score all models on the items that all have"
                )
            if not rest:
                first.name, first.title = name, f"{first.title} of the model {name!r}"
        self.notes.insert(0, f"Each row is an item: a value of {names_of(self.item)}.")
        return models

    def _drop_unnamed(self, others: list[Column], nan_policy: NanPolicy) -> None:
        for column in (self.model, *self.item):
            if count := _n_missing(column, nan_policy):
                self.notes.append(f"{count:,} rows without a {column.name} are omitted.")
                assert column.missing is not None
                if not len(rows := np.flatnonzero(~column.missing)):
                    raise ValueError(f"no rows are left: {column.title} is missing in all")
                for one in (*self.own, *others):
                    one.keep(rows)

    def _by_item(self, column: Column, item: Array, n_items: int) -> None:
        present = np.arange(len(item))
        if column.missing is not None:
            present = present[~column.missing]
        # An item that has the value in no row keeps one that lacks it.
        row = np.empty(n_items, np.intp)
        row[item] = np.arange(len(item))
        row[item[present]] = present
        differs = column.values[present] != column.values[row[item[present]]]
        if not column.is_nested and differs.any():
            raise ValueError(
                f"{column.title} differs between the rows of the item "
                f"{key_at(self.item, int(present[differs.argmax()]))}; correct it, or if those are "
                "different items, add the column to item="
            )
        column.keep(row)

    def _means_of_samples(
        self, cell: Array, shape: tuple[int, int], metrics: list[Metric], nan_policy: NanPolicy
    ) -> list[Column]:
        if len(self.values) > 1 or any(metric.takes != "values" for metric in metrics):
            row = int(np.argmax(np.bincount(cell)[cell] > 1))
            raise ValueError(
                f"the model {key_at([self.model], row)} has several rows for the item "
                f"{key_at(self.item, row)}, which only metrics of per-row scores can take; drop "
                "the repeats, or add the column that tells them apart to item="
            )
        (column,), size = self.values, math.prod(shape)
        if count := _n_missing(column, nan_policy):
            assert column.missing is not None
            self.notes.append(f"{count:,} samples without a {column.name} are omitted.")
            present = ~column.missing
            column, cell = column.copy(present), cell[present]
        counts = np.bincount(cell, minlength=size).reshape(shape)
        means = np.bincount(cell, column.finite(), size).reshape(shape) / np.maximum(counts, 1)
        is_binary = np.isin(column.floats(), (0, 1)).all()
        self.notes.append(f"An item's score is from its samples, which are up to {counts.max():,}.")
        return [
            Column(
                column.name,
                column.title,
                own,
                None,
                None if n.all() else n == 0,
                n_binary_samples=n if is_binary else None,
            )
            for own, n in zip(means, counts)
        ]


def _n_missing(column: Column, nan_policy: NanPolicy) -> int:
    count = 0 if column.missing is None else int(np.count_nonzero(column.missing))
    check_complete(column, count, nan_policy)
    return count


def _picked(column: Column, rows: Array) -> Column:
    """A row of −1 is missing."""
    picked = column.copy(np.where(rows < 0, rows.max(), rows))
    missing = rows < 0 if picked.missing is None else picked.missing | (rows < 0)
    picked.missing = missing if missing.any() else None
    return picked
