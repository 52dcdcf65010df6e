"""From the rows of a `Long` to a row for each item, and columns for each model."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._base.limits import check_memory
from .._base.types import Array, Floats
from ..metrics._metric import Metric
from .column import Column
from .dependence import read_factor
from .frequency import read_frequency
from .keys import combine, find_key, key_at, keys, names_of, sorted_combinations
from .long import Long
from .missing import check_complete
from .options import NanPolicy
from .predictions import Model
from .reader import Reader
from .repeated_rows import repeated_rows

_BYTES_PER_CELL = 40


class Widening:
    """A *series* is one run of one model, and a *cell* one item of one series."""

    def __init__(self, long: Long, reader: Reader, role: str, metrics: list[Metric]) -> None:
        self._long, self._metrics = long, metrics
        self._values = reader.matrix(long.value, role)
        self._model = reader.keys(long.model, "model")
        if len(self._model) > 1:
            raise ValueError(f"model takes one column, not {len(self._model)}")
        self._item = read_factor(reader, long.item, "item")
        self._run = reader.keys(long.run, "run")
        self.has_samples = bool(long.samples) or any(one.of_samples for one in metrics)
        self._are_scores = len(self._values) == 1 and all(one.takes == "values" for one in metrics)
        if self.has_samples and not self._are_scores:
            raise ValueError(
                "samples are averaged, so they must be one column of per-row scores, with a metric "
                "such as 'mean_score'; score each answer first, as (answer == truth) does"
            )
        self.own = [*self._values, *self._model, *self._item, *self._run]
        self.notes = [f"Each row is an item: a value of {names_of(self._item)}."]
        self.models: list[Model] = []
        #: By model and item, whether it has a row.
        self.has_row = np.zeros((0, 0), bool)
        #: By model, the items for which it has fewer samples than for others, as no rival has.
        self.is_short: dict[Model, Array] = {}

    def widen(
        self, others: list[Column], frequency: Column | None, data: Any, policy: NanPolicy
    ) -> None:
        """Make the models. The `others` are left with a row for each item too."""
        counted = [] if frequency is None else [frequency]
        is_of_a_model = self._drop_unnamed([*others, *counted], policy)
        item = combine(*(keys(column, are_ids=True)[0] for column in self._item))
        rows = np.flatnonzero(is_of_a_model)
        series, model_of_series, names = self._series(rows)
        shape = (len(model_of_series), int(item.max()) + 1)
        check_memory(
            _BYTES_PER_CELL * len(self._values) * math.prod(shape),
            "check that item names the same items for all models",
        )
        cell, row = series * shape[1] + item[rows], np.full(shape, -1)
        row.flat[cell] = rows
        is_short = np.zeros(shape, bool)
        if self.has_samples:
            copies = None if frequency is None else read_frequency(frequency)
            counts = np.bincount(cell, copies, math.prod(shape)).reshape(shape)
            is_full = counts == counts.max(axis=1, keepdims=True)
            is_short = (counts > 0) & ~is_full & is_full.any(axis=0)
            wide = [[one] for one in self._means_of_samples(cell, shape, copies, policy)]
        elif np.count_nonzero(row >= 0) < len(cell):
            repeat = int(rows[np.argmax(np.bincount(cell)[cell] > 1)])
            raise repeated_rows(self._long, data, self._whose(repeat), self._are_scores)
        else:
            wide = [[_picked(column, own) for column in self._values] for own in row]
        for column in (*others, *self._item):
            self._by_item(column, item, shape[1])
        self.has_row = np.array(
            [(row[model_of_series == at] >= 0).any(0) for at in range(len(names))]
        )
        for number, name in enumerate(names):
            runs = [wide[at] for at in np.flatnonzero(model_of_series == number)]
            for first, *rest in runs if self._model else ():
                if not rest:
                    first.name, first.title = name, f"{first.title} of the model {name!r}"
            kind = "runs" if len(runs) > 1 else "fixed"
            self.models.append(Model.of(name, kind, list(runs), self._metrics))  # type: ignore[arg-type]
            self.is_short[self.models[-1]] = is_short[model_of_series == number].any(axis=0)

    def by_argument(self, predictions: Mapping[str, Any]) -> dict[str, list[Model]]:
        """Any argument but the first names one of the models."""
        (first, *others), models = predictions, list(self.models)
        if others and not self._model:
            raise ValueError(f"{others[0]} names one of a Long's models, so give the Long model=")
        names = [model.name for model in models]
        named = {
            role: [models.pop(find_key(predictions[role], names, role, "the models"))]
            for role in others
        }
        if not models:
            raise ValueError(f"{first} holds no model but {names[0]!r}, so none to compare")
        return {first: models} | named

    def incomplete(self, model: Model, is_lacking: Array, remedy: str) -> ValueError:
        lacks = (
            "lacks some of its samples" if self.has_samples else f"has no {self._values[0].name}"
        )
        return ValueError(
            f"the model {model.name!r} {lacks} for {np.count_nonzero(is_lacking):,} of "
            f"{len(is_lacking):,} items{' in some run' * bool(self._run)}, such as "
            f"{key_at(self._item, int(is_lacking.argmax()))}; fill them in, or {remedy}"
        )

    def _drop_unnamed(self, others: list[Column], policy: NanPolicy) -> Array:
        """Gives the rows that are a model's. The rest are judged documents that none returned."""
        is_only_judged = np.zeros(len(self._values[0].values), bool)
        if all(one.takes == "relevance" for one in self._metrics):
            for column in (*self._model, *self._run):
                if column.missing is not None and self._values[0].missing is not None:
                    is_only_judged |= column.missing & self._values[0].missing
        for column in (*self._model, *self._run, *self._item):
            if (missing := column.missing) is None:
                continue
            missing = missing if column in self._item else missing & ~is_only_judged
            if count := check_complete(column, missing, policy):
                self.notes.append(f"{count:,} rows without a {column.name} are omitted.")
                is_only_judged = is_only_judged[kept := np.flatnonzero(~missing)]
                for one in (*self.own, *others):
                    one.keep(kept)
            if is_only_judged.all():
                raise ValueError(f"no rows are left: {column.title} is missing in all")
        return ~is_only_judged

    def _series(self, rows: Array) -> tuple[Array, Array, list[Any]]:
        """The series of each of these rows, the model of each series, and the models' names."""

        def on_rows(column: Column) -> Column:
            return column if len(rows) == len(column.values) else column.copy(rows)

        model, names = np.zeros(len(rows), np.intp), [self._values[0].name]
        if self._model:
            model, distinct = keys(on_rows(self._model[0]))
            names = distinct.tolist()
        if not self._run:
            return model, np.arange(len(names)), names
        run = sorted_combinations([on_rows(column) for column in self._run])[0]
        series, pairs = pd.factorize(model * (n_runs := int(run.max()) + 1) + run, sort=True)
        return series, pairs // n_runs, names

    def _whose(self, row: int) -> str:
        model = f"the model {key_at(self._model, row)}" if self._model else "the table"
        run = f" in the run {key_at(self._run, row)}" if self._run else ""
        return f"{model} has several rows for the item {key_at(self._item, row)}{run}"

    def _by_item(self, column: Column, item: Array, n_items: int) -> None:
        present = np.arange(len(item))
        if column.missing is not None:
            present = present[~column.missing]
        # An item that has the value in no row keeps one that lacks it.
        row = np.empty(n_items, np.intp)
        row[item] = np.arange(len(item))
        row[item[present]] = present
        if column not in self._item and not column.is_nested:
            differs = column.values[present] != column.values[row[item[present]]]
            if differs.any():
                raise ValueError(
                    f"{column.title} differs between the rows of the item "
                    f"{key_at(self._item, int(present[differs.argmax()]))}; correct it, or if "
                    "those are different items, add the column to item="
                )
        column.keep(row)

    def _means_of_samples(
        self, cell: Array, shape: tuple[int, int], copies: Floats | None, policy: NanPolicy
    ) -> list[Column]:
        """Those of the samples that are there. The others' share is `failed`."""
        (column,), size = self._values, math.prod(shape)
        n_all = n_present = np.bincount(cell, copies, size).reshape(shape)
        if column.missing is not None:
            present = ~column.missing
            column, cell = column.copy(present), cell[present]
            copies = None if copies is None else copies[present]
            n_present = np.bincount(cell, copies, size).reshape(shape)
        values = column.finite() if len(cell) else np.zeros(0)
        totals = np.bincount(cell, values if copies is None else values * copies, size)
        means = totals.reshape(shape) / np.maximum(n_present, 1)
        failed = 1 - n_present / np.maximum(n_all, 1)
        most = int(n_all.max())
        self.notes.append(f"An item's score is from its samples, which are up to {most:,}.")
        if policy == "omit" and (count := int((n_all - n_present).sum())):
            self.notes.append(f"{count:,} samples without a {column.name} are omitted.")
        # An item without any fails in as many as the others have.
        counts = np.where(n_present > 0, n_present if policy == "omit" else n_all, most)
        is_binary = np.isin(values, (0, 1)).all()
        template = Column(column.name, column.title, means[0], None, None)
        return [
            replace(
                template,
                values=own,
                missing=None if n.all() else n == 0,
                n_binary_samples=count.astype(np.int64) if is_binary else None,
                failed=share if share.any() else None,
            )
            for own, n, count, share in zip(means, n_present, counts, failed)
        ]


def _picked(column: Column, rows: Array) -> Column:
    """A row of −1 is missing."""
    picked = column.copy(np.where(rows < 0, rows.max(), rows))
    missing = rows < 0 if picked.missing is None else picked.missing | (rows < 0)
    picked.missing = missing if missing.any() else None
    return picked
