"""All the columns of a call, complete and in order of group."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .._origin import Origin
from .._types import Array, Floats
from ..metrics._metric import Metric
from .column import Column, check_complete
from .dependence import Blocks, Crossed, read_factor
from .frequency import read_frequency
from .groups import Groups
from .keys import combine, sorted_combinations
from .long import Long, LongColumns
from .long_models import models_of_long
from .options import Options
from .predictions import Model, read_models
from .reader import Reader
from .survival import Survival, SurvivalColumns

#: Products of four totals of weights must neither overflow nor vanish.
_WEIGHT_RANGE = (1e-30, 1e30)


class Dataset:
    def __init__(
        self, y_true: Any, predictions: Mapping[str, Any], metrics: list[Metric], options: Options
    ) -> None:
        keep_blanks = all(metric.takes_text for metric in metrics)
        reader = Reader(options.data, [y_true, predictions, options.columns()], keep_blanks)
        self.outcome: list[Column] = []
        self.survival = SurvivalColumns(y_true, reader) if isinstance(y_true, Survival) else None
        # References may come one list after another, which only the number of rows can tell.
        has_references = any(metric.takes == "texts" for metric in metrics)
        if y_true is not None and self.survival is None and not has_references:
            self.outcome = reader.matrix(y_true, "y_true")
        #: The models of each argument, and the arguments that were lists or dicts.
        self.models: dict[str, list[Model]] = {}
        self.listed: set[str] = set()
        horizons = () if self.survival is None else self.survival.horizons
        role, first = next(iter(predictions.items()))
        long = LongColumns(first, reader, role) if isinstance(first, Long) else None
        for role, argument in predictions.items() if long is None else ():
            self.models[role], several = read_models(reader, argument, role, metrics, horizons)
            if several:
                self.listed.add(role)
        if has_references and self.survival is None:
            self.outcome = _references(reader, y_true)

        if len(self.models) == 2 and self.models["a"][0].name == self.models["b"][0].name:
            self.models["b"][0] = replace(
                self.models["b"][0], name=f"{self.models['b'][0].name} (b)"
            )

        self._read_design(reader, options)
        by = reader.keys(options.by, "by")
        self._check_fits(reader, by)
        #: Whether the groups of `average_over` are rankings, to be scored whole.
        self.has_queries = len(self.outcome) == 1 and any(
            one.takes == "relevance" for one in metrics
        )
        if self.has_queries:
            self._draw_queries(metrics, options)
        used = [column for column in reader.columns if column not in by]
        if not reader.n_rows:
            raise ValueError("there are no rows to score")
        #: How the rows were read, for the summary.
        self.notes: list[str] = []
        if long is not None:
            used = [column for column in used if column not in long.own]
            wide = long.widen([*used, *by], metrics, options.nan_policy)
            self.models, self.listed = models_of_long(wide, predictions, metrics), {role}
            used += [column for columns in wide.values() for column in columns]
            self.notes = long.notes
        n_rows = len(used[0].values)

        #: Each group's value of each `by` column.
        self.keys: dict[Hashable, Array] = {}
        group = self._group(by) if by else None
        self.n_groups = 1 if group is None else int(group.max()) + 1
        ended = None if self.survival is None else self.survival.ended_by_landmark()
        self.omitted_by_column: dict[Hashable, int] = {}
        gaps = {column: column.missing for column in used if column.missing is not None}
        if has_references and all(metric.takes == "texts" for metric in metrics):
            # A row needs only one of its references.
            lacking = [gaps.pop(column, np.zeros(n_rows, bool)) for column in self.outcome]
            gaps[self.outcome[0]] = np.all(lacking, axis=0)
        copies = None if self.frequency is None else read_frequency(self.frequency)
        absent = None if copies is None or copies.all() else copies == 0
        omitted = self._omitted(gaps, _either(ended, absent), copies, options.nan_policy)
        self.n_omitted, self.n_before_landmark = (
            self._count(rows, group, copies) for rows in (omitted, ended)
        )
        self._kept = None if group is None else _stable_order(group, self.n_groups)
        self._drop(_either(omitted, ended))
        #: If some rows have no copies, which those are.
        self.origin = None
        if absent is not None and copies is not None:
            listed = copies if self._kept is None else copies[self._kept]
            self.origin = Origin.of_absent(self._offsets(group, n_rows), listed)
            self._drop(absent)
        self.offsets = self._offsets(group, n_rows)
        self.n_rows = int(self.offsets[-1])
        if not self.n_rows:
            raise ValueError(
                "no rows are left: each has a missing value or a frequency of 0, or ends by its "
                "landmark"
            )
        if self._kept is not None:
            for column in used:
                column.keep(self._kept)

    def _read_design(self, reader: Reader, options: Options) -> None:
        cluster, groups = options.cluster, options.average_over
        if isinstance(cluster, list | tuple) and any(
            isinstance(one, Blocks | Crossed) for one in cluster[:9]
        ):
            raise TypeError("Blocks or Crossed must be the whole of cluster=, not one of a list")
        self.blocks = cluster if isinstance(cluster, Blocks) else None
        #: The second factor of a `Crossed`.
        self.crossed: list[Column] = []
        if isinstance(cluster, Blocks):
            self.cluster = read_factor(reader, cluster.time, "time")
        elif isinstance(cluster, Crossed):
            self.cluster = read_factor(reader, cluster.first, "first")
            self.crossed = read_factor(reader, cluster.second, "second")
        else:
            self.cluster = reader.keys(cluster, "cluster")
        self.between = reader.keys(options.between, "between")
        self.groups = groups if groups is None or isinstance(groups, Groups) else Groups(groups)
        self.average_over = reader.keys(self.groups and self.groups.column, "average_over")
        self.group_weight = None
        if self.groups is not None and not self.groups.weighs_rows:
            self.group_weight = reader.optional(self.groups.weight, "the weight of Groups")
        self.sample_weight = reader.optional(options.sample_weight, "sample_weight")
        self.frequency = reader.optional(options.frequency, "frequency")
        self.strata = reader.keys(options.strata, "strata")

    def _check_fits(self, reader: Reader, by: list[Column]) -> None:
        models = [model for models in self.models.values() for model in models]
        is_fitted = any(model.kind in ("refits", "cross fits") for model in models)
        if is_fitted and self.survival is not None and self.survival.landmark is not None:
            raise ValueError("an estimator's risks count from time 0, so they take no landmark")
        fits = filter(None, (model.cross_fit for model in models))
        clusters = [fit.cluster for fit in fits if fit.cluster is not None]
        if clusters and not self.cluster:
            if not all(np.array_equal(one, clusters[0]) for one in clusters):
                raise ValueError(
                    "the cross fits have different clusters; pass those to draw as cluster="
                )
            # Rows that had to stay together in the folds must do so in the resamples too, unless
            # each score is of one cluster alone.
            if not _has_one_each([*by, *self.between], clusters[0]):
                self.cluster = [reader.column(clusters[0], "cluster")]

    def _draw_queries(self, metrics: list[Metric], options: Options) -> None:
        label = next(one.label for one in metrics if one.takes == "relevance")
        if not self.average_over:
            raise ValueError(f"{label} ranks within each query; pass their column as average_over=")
        options.refuse(label, ["resamples"], "its queries are drawn whole")
        if self.sample_weight and any(one.takes != "relevance" for one in metrics):
            raise ValueError(
                f"for {label} sample_weight weights the queries; score the others apart"
            )
        if not self.cluster and not options.is_shuffle:
            self.cluster = self.average_over

    def rows_used(self) -> Array:
        """Their numbers as they came."""
        return np.arange(self.n_rows) if self._kept is None else self._kept

    def renumbered(self, links: Array) -> Array:
        """From a row number in each row as they came, to the same among the rows used."""
        place = np.zeros(len(links), np.uint32)
        place[self.rows_used()] = np.arange(self.n_rows)
        return place[links[self.rows_used()]]

    @property
    def has_several_results(self) -> bool:
        several_horizons = self.survival is not None and self.survival.several_horizons
        return bool(self.listed or self.keys or self.between or several_horizons)

    def members_for(self, metric: Metric) -> list[list[Column]]:
        """The columns of every fit of every model."""
        models = (model for models in self.models.values() for model in models)
        return [one for model in models for one in model.members_for(metric) if one]

    def copies(self) -> Floats | None:
        return None if self.frequency is None else self.frequency.floats()

    def weights(self) -> Floats | None:
        return None if self.sample_weight is None else self._weights(self.sample_weight)

    def group_weights(self) -> Floats | None:
        if self.group_weight is not None:
            return self._weights(self.group_weight)
        return np.ones(self.n_rows) if self.groups and self.groups.weighs_rows else None

    @staticmethod
    def _weights(column: Column) -> Floats:
        weights, title = column.finite(), column.title
        if weights.min() < 0:
            raise ValueError(
                f"{title} holds the negative weight {weights.min():g}; weights start at 0"
            )
        if not _WEIGHT_RANGE[0] <= weights.max() <= _WEIGHT_RANGE[1]:
            raise ValueError(
                f"the largest weight in {title} is {weights.max():g}, but must be positive and "
                f"between {_WEIGHT_RANGE[0]} and {_WEIGHT_RANGE[1]}; rescale the weights"
            )
        return weights

    def _group(self, by: list[Column]) -> Array:
        if len(by) > 1 and all(column.name == "by" for column in by):
            for number, column in enumerate(by):
                column.name = f"by_{number}"
        names = [column.name for column in by]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"by names {repeated[0]!r} twice")
        group, keys = sorted_combinations(by)
        self.keys = dict(zip(names, keys))
        return group

    def _omitted(
        self, gaps: dict[Column, Array], unused: Array | None, copies: Floats | None, policy: str
    ) -> Array | None:
        omitted = None
        for column, missing in gaps.items():
            missing = missing if unused is None else missing & ~unused
            if not (count := int(np.count_nonzero(missing))):
                continue
            check_complete(column, count, policy)
            self.omitted_by_column[column.name] = max(
                int(self._count(missing, None, copies)[0]),
                self.omitted_by_column.get(column.name, 0),
            )
            omitted = _either(omitted, missing)
        return omitted

    def _count(self, rows: Array | None, group: Array | None, copies: Floats | None) -> Array:
        if rows is None:
            return np.zeros(self.n_groups, np.int64)
        counts = rows if copies is None else rows * copies
        return np.atleast_1d(counts.sum() if group is None else np.bincount(group, counts)).astype(
            np.int64
        )

    def _drop(self, dropped: Array | None) -> None:
        if dropped is not None and dropped.any():
            rows = np.arange(len(dropped)) if self._kept is None else self._kept
            self._kept = rows[~dropped[rows]]

    def _offsets(self, group: Array | None, n_rows: int) -> Array:
        """Where each group's rows start among those kept, and then their end."""
        if group is None or self._kept is None:
            return np.array([0, n_rows if self._kept is None else len(self._kept)])
        is_all = len(self._kept) == n_rows
        sizes = np.bincount(group if is_all else group[self._kept], minlength=self.n_groups)
        return np.concatenate([[0], sizes.cumsum()])


def _has_one_each(columns: list[Column], cluster: Array) -> bool:
    """Whether the rows with the same values of these columns are always of one cluster."""
    if not columns:
        return False
    group = sorted_combinations(columns)[0]
    return bool(combine(group, cluster).max() == group.max())


def _either(first: Array | None, second: Array | None) -> Array | None:
    return second if first is None else first if second is None else first | second


def _stable_order(group: Array, n_groups: int) -> Array:
    # NumPy sorts integers of up to 16 bits in linear time.
    order = np.argsort(group.astype(np.uint16), kind="stable")
    for shift in range(16, (n_groups - 1).bit_length(), 16):
        order = order[np.argsort((group[order] >> shift).astype(np.uint16), kind="stable")]
    return order


def _references(reader: Reader, y_true: Any) -> list[Column]:
    whole_sets = isinstance(y_true, list | tuple) and all(
        not isinstance(one, str) and np.ndim(one) == 1 and len(one) == reader.n_rows
        for one in y_true
    )
    return (
        [reader.column(one, "y_true") for one in y_true]
        if whole_sets and y_true
        else reader.matrix(y_true, "y_true")
    )
