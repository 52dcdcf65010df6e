"""All the columns of a call, complete and in order of group."""

import copy
from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from .._base.types import Array, Floats
from ..metrics._metric import Metric
from .column import Column, incomplete
from .dependence import TwoPhase, read_dependence, read_strata
from .frequency import read_frequency
from .groups import Groups
from .imputed import ImputedOutcome
from .keys import combine, sorted_combinations, title_of
from .long import Long
from .missing import (
    Blanks,
    Omissions,
    any_of,
    fits_of,
    hold_places,
    lacking,
    remedy_for,
)
from .options import NanPolicy, Options
from .origin import Origin
from .predictions import Model, read_models
from .queries import complete_rankings, describe_rankings
from .reader import Reader
from .references import read_references
from .row_order import check_row_order
from .survey import WholeSample
from .survival import Survival, SurvivalColumns
from .widening import Widening

#: Products of four totals of weights must neither overflow nor vanish.
_WEIGHT_RANGE = (1e-30, 1e30)
#: So many rows show at a glance that most values are not all 0 or 1.
_GLANCE = 32


class Dataset:
    def __init__(
        self, y_true: Any, predictions: Mapping[str, Any], metrics: list[Metric], options: Options
    ) -> None:
        keep_blanks = all(metric.takes_text for metric in metrics)
        reader = Reader(options.data, [y_true, predictions, options.columns()], keep_blanks)
        #: How the rows were read, for the summary.
        self.notes: list[str] = []
        long = self._long = self._read_scored(reader, y_true, predictions, metrics)
        self._read_design(reader, options)
        by = reader.keys(options.by, "by")
        self._check_fits(reader, by)
        #: Whether the groups of `average_over` are rankings, to be scored whole.
        self.has_queries = len(self.outcome) == 1 and any(
            one.takes == "relevance" for one in metrics
        )
        if self.has_queries:
            self._draw_queries(metrics, options)
        if not reader.n_rows:
            raise ValueError("there are no rows to score")

        used = [column for column in reader.columns if column not in by]
        if long is not None:
            used = self._widen(long, used, by, predictions, options)
        if any(one.takes == "relevance" for one in metrics):
            self.notes += describe_rankings(self.outcome, self.all_models)
            complete_rankings(self.outcome, self.all_models, metrics)
        #: Each group's value of each `by` column.
        self.keys: dict[Hashable, Array] = {}
        group = self._group(by) if by else None
        self.n_groups = 1 if group is None else int(group.max()) + 1
        #: By model and group, whether a `Long` lacks all its rows; None if there is no such case.
        self.is_absent = None
        if long is not None and group is not None and not self.has_queries:
            self.is_absent = self._absent(long, group, options.nan_policy)
        are_texts = bool(metrics) and all(metric.takes == "texts" for metric in metrics)
        self._keep_rows(used, group, are_texts, options.nan_policy)

    def _read_scored(
        self, reader: Reader, y_true: Any, predictions: Mapping[str, Any], metrics: list[Metric]
    ) -> Widening | None:
        #: If it is imputed, the first imputation; `completed` gives each.
        self.outcome: list[Column] = []
        self.imputed = ImputedOutcome.of(y_true, reader, metrics)
        self.survival = SurvivalColumns(y_true, reader) if isinstance(y_true, Survival) else None
        has_references = any(metric.takes == "texts" for metric in metrics)
        role, first = next(iter(predictions.items()))
        if self.imputed is not None:
            self.imputed.check_beside(first, role)
            self.outcome = self.imputed.columns[:1]
        elif y_true is not None and self.survival is None and not has_references:
            self.outcome = reader.matrix(y_true, "y_true")
        #: The models of each argument, and the arguments that were lists or dicts.
        self.models: dict[str, list[Model]] = {}
        self.listed: set[str] = set()
        horizons = () if self.survival is None else self.survival.horizons
        long = Widening(first, reader, role, metrics) if isinstance(first, Long) else None
        if long is not None and first.model is not None:
            self.listed.add(role)
        for role, argument in predictions.items() if long is None else ():
            self.models[role], several = read_models(
                reader, argument, role, metrics, horizons, self.outcome
            )
            if self.imputed is not None:
                self.models[role] = [self.imputed.paired(one, role) for one in self.models[role]]
            if several:
                self.listed.add(role)
        if has_references and self.survival is None:
            self.outcome = read_references(reader, y_true)
        if "b" in self.models:
            baseline, *_ = self.models["b"]
            if any(model.name == baseline.name for model in self.models["a"]):
                self.models["b"][0] = replace(baseline, name=f"{baseline.name} (b)")
        return long

    def _read_design(self, reader: Reader, options: Options) -> None:
        groups, dependence = options.average_over, read_dependence(reader, options.cluster)
        self.cluster, self.crossed, self.blocks = dependence
        self.between = reader.keys(options.between, "between")
        self.groups = groups if groups is None or isinstance(groups, Groups) else Groups(groups)
        self.average_over = reader.keys(self.groups and self.groups.column, "average_over")
        self.group_weight = None
        if self.groups is not None and self.groups.weighs_rows and reader.has("rows"):
            raise ValueError(
                "Groups(weight='rows') may mean the groups' sizes or the column 'rows'; rename "
                "that column"
            )
        if self.groups is not None and not self.groups.weighs_rows:
            self.group_weight = reader.optional(self.groups.weight, "the weight of Groups")
        self.sample_weight = reader.optional(options.sample_weight, "sample_weight")
        self.frequency: Column | None = reader.optional(options.frequency, "frequency")
        self.strata = read_strata(reader, options)
        self.is_two_phase = isinstance(options.strata, TwoPhase)

    def _widen(
        self,
        long: Widening,
        used: list[Column],
        by: list[Column],
        predictions: Mapping[str, Any],
        options: Options,
    ) -> list[Column]:
        """Gives the columns that are in use from here on."""
        of_samples = self.frequency if long.has_samples else None
        if of_samples is not None:
            self.frequency = None
        used = [one for one in used if one not in long.own and one is not of_samples]
        long.widen([*used, *by], of_samples, options.data, options.nan_policy)
        self.models = long.by_argument(predictions)
        self.notes += long.notes
        return used + [one for model in long.models for fit in fits_of(model) for one in fit]

    def _absent(self, long: Widening, group: Array, policy: NanPolicy) -> Array | None:
        is_absent = []
        for model in self.all_models:
            has_any = long.has_row[long.models.index(model)]
            if policy != "worst":
                blanks = [fit[0].missing for fit in fits_of(model)]
                has_any = np.any([has_any if one is None else ~one for one in blanks], axis=0)
            is_absent.append(np.bincount(group, has_any) == 0)
        return np.array(is_absent) if np.any(is_absent) else None

    def _keep_rows(
        self,
        used: list[Column],
        group: Array | None,
        are_texts: bool,
        policy: NanPolicy,
    ) -> None:
        """Leave each column with the rows that count, in order of group."""
        n_rows = len(used[0].values)
        ended = None if self.survival is None else self.survival.ended_by_landmark()
        copies = None if self.frequency is None else read_frequency(self.frequency)
        empty = None if copies is None or copies.all() else copies == 0
        #: Each row's part, and their sorted keys. One that loses all its rows stays among those.
        self.part, self.part_keys = _parts(self.between, empty)
        self.omitted_by_column: dict[Hashable, int] = {}
        blanks = self._blanks(used, any_of([ended, empty]), group, are_texts)
        omitted = None if blanks is None else self._settle(blanks, copies, policy)
        self.omissions = self._omissions(blanks if policy == "omit" else None, group)
        self.n_omitted, self.n_before_landmark = (
            self._count(rows, group, copies) for rows in (omitted, ended)
        )
        self._kept = None if group is None else _stable_order(group, self.n_groups)
        self._drop(any_of([omitted, ended]))
        #: If some rows have no copies, which those are.
        self.origin = None
        if empty is not None and copies is not None:
            listed = copies if self._kept is None else copies[self._kept]
            self.origin = Origin.of_absent(self._offsets(group, n_rows), listed)
            self._drop(empty)
        self.offsets = self._offsets(group, n_rows)
        self.n_rows = int(self.offsets[-1])
        if not self.n_rows:
            raise ValueError(
                "no rows are left: each has a missing value or a frequency of 0, or ends by its "
                "landmark"
            )
        self.survey = self._survey(copies)
        if self._kept is not None:
            self.survey = self.survey and self.survey.at(self._kept)
            self.part = None if self.part is None else self.part[self._kept]
            for column in used:
                column.keep(self._kept)
        for number, model in enumerate(self.all_models):
            is_scored = np.array(True)
            if self.is_absent is not None:
                is_scored = ~self.is_absent[number].repeat(np.diff(self.offsets))
            for fit in fits_of(model):
                hold_places(fit, is_scored, self.outcome)
                if policy == "omit":
                    fit[0].failed = None

    def _survey(self, copies: Floats | None) -> WholeSample | None:
        if not self.is_two_phase:
            is_survey = self.strata and self.cluster and not (self.blocks or self.crossed)
            return WholeSample.of(self.strata, self.cluster, None, copies) if is_survey else None
        if self.sample_weight is None:
            raise ValueError(
                "TwoPhase needs sample_weight: each row's is its stratum's count in the cohort "
                "over that in the sample"
            )
        return WholeSample.of(self.strata, self.cluster, self.sample_weight, copies)

    def _check_fits(self, reader: Reader, by: list[Column]) -> None:
        models = self.all_models
        is_fitted = any(model.kind in ("refits", "cross fits") for model in models)
        if is_fitted and self.survival is not None and self.survival.landmark is not None:
            raise ValueError("an estimator's risks count from time 0, so they take no landmark")
        fits = list(filter(None, (model.cross_fit for model in models)))
        for fit in fits:
            check_row_order(fit, self.outcome, self.survival)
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
        weights = [fit.sample_weight for fit in fits if fit.sample_weight is not None]
        if weights and self.sample_weight is None:
            if len(weights) < len(fits) or not all(
                np.array_equal(one, weights[0]) for one in weights
            ):
                raise ValueError(
                    "the cross fits have different weights, or one has none; pass those to score "
                    "with as sample_weight="
                )
            self.sample_weight = reader.column(weights[0], "sample_weight")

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

    def completed(self) -> list[Dataset]:
        """Itself with each imputation of the outcome, or else alone."""
        if self.imputed is None:
            return [self]
        datasets = [copy.copy(self) for _ in self.imputed.columns]
        for dataset, column in zip(datasets, self.imputed.columns):
            dataset.outcome = [column]
        return datasets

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
        return [one for model in self.all_models for one in model.members_for(metric) if one]

    @property
    def all_models(self) -> list[Model]:
        return [model for models in self.models.values() for model in models]

    @cached_property
    def has_binary_values(self) -> bool:
        """Whether all the models' per-row values, or their samples, are 0 or 1."""
        return all(
            column.n_binary_samples is not None or _is_binary(column)
            for model in self.all_models
            for fit in fits_of(model)
            for column in fit
        )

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

    def _blanks(
        self, used: list[Column], unused: Array | None, group: Array | None, are_texts: bool
    ) -> Blanks | None:
        if all(lacking(column) is None for column in used):
            return None
        counts = np.ones(len(used[0].values), bool) if unused is None else ~unused
        is_due = np.broadcast_to(True, (len(self.all_models), len(counts)))
        if self.is_absent is not None:
            is_due = ~self.is_absent[:, group]
        return Blanks(used, self.outcome if are_texts else [], self.all_models, counts, is_due)

    def _settle(self, blanks: Blanks, copies: Floats | None, policy: NanPolicy) -> Array | None:
        """Refuse or count the blanks, and give the rows to omit."""

        def count(rows: Array) -> int:
            return int(self._count(rows, None, copies)[0])

        baselines, by_model = self.models.get("b", []), zip(self.all_models, blanks.is_lacking)
        # The baseline's come first, since the advice for a candidate would be wrong for them.
        for model, rows in sorted(by_model, key=lambda pair: pair[0] not in baselines):
            if policy == "raise" and rows.any():
                error = self._long.incomplete if self._long else _incomplete
                raise error(model, rows, remedy_for(model in baselines))
            if policy == "worst" and rows.any():
                where = f"of {model.name} in {count(rows):,} rows"
                self.notes.append(f"The missing predictions {where} count as the worst.")
        omitted = blanks.omitted(policy)
        for column, rows in omitted.items():
            if rows.any():
                earlier = self.omitted_by_column.get(column.name, 0)
                self.omitted_by_column[column.name] = max(count(rows), earlier)
        return any_of(omitted.values())

    def _omissions(self, passed_over: Blanks | None, group: Array | None) -> Omissions | None:
        long = self._long
        is_short = (
            None if long is None else np.array([long.is_short[one] for one in self.all_models])
        )
        is_lacking = any_of([None if passed_over is None else passed_over.is_lacking, is_short])
        if is_lacking is None or not (rows := is_lacking.any(axis=0)).any():
            return None
        n_parts = len(self.part_keys)
        cell = np.zeros(len(rows), np.intp) if group is None else group * n_parts
        cell = cell if self.part is None else cell + self.part
        return Omissions(is_lacking[:, rows], cell[rows], self.n_groups * n_parts)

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


def _is_binary(column: Column) -> bool:
    if column.values.dtype == bool:
        return True
    values = column.values if column.levels is None else column.floats()
    return all(((one == 0) | (one == 1)).all() for one in (values[:_GLANCE], values))


def _has_one_each(columns: list[Column], cluster: Array) -> bool:
    """Whether the rows with the same values of these columns are always of one cluster."""
    if not columns:
        return False
    group = sorted_combinations(columns)[0]
    return bool(combine(group, cluster).max() == group.max())


def _incomplete(model: Model, rows: Array, remedy: str) -> ValueError:
    columns = (one for fit in fits_of(model) for one in fit if one.missing is not None)
    return incomplete(next(columns).title, int(np.count_nonzero(rows)), remedy)


def _parts(between: list[Column], empty: Array | None) -> tuple[Array | None, Array]:
    """Rows that have no copies, or lack a key, are in no part."""
    if not between:
        return None, np.array([None])
    part = np.zeros(len(between[0].values), np.uint32)
    rows: slice | Array = slice(None)
    if (is_out := any_of([empty, *(column.missing for column in between)])) is not None:
        rows = np.flatnonzero(~is_out)
        between = [column.copy(rows) for column in between]
    if not len(between[0].values):
        return part, np.array([None])
    part[rows], by_column = sorted_combinations(between)
    part_keys = by_column[0]
    if len(by_column) > 1:
        part_keys = np.fromiter(zip(*(one.tolist() for one in by_column)), object)
    if len(part_keys) < 2:
        raise ValueError(f"{title_of(between)} has one value only, so there is no gap to estimate")
    return part, part_keys


def _stable_order(group: Array, n_groups: int) -> Array:
    # NumPy sorts integers of up to 16 bits in linear time.
    order = np.argsort(group.astype(np.uint16), kind="stable")
    for shift in range(16, (n_groups - 1).bit_length(), 16):
        order = order[np.argsort((group[order] >> shift).astype(np.uint16), kind="stable")]
    return order
