"""Checks an outcome and a prediction against what a metric takes, and encodes them for its pass."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._base.types import Array
from ..metrics._metric import Metric
from .classes import ClassEncoder
from .column import MANY_COLUMNS, Column, as_matrix
from .conversion import may_be_rounded
from .dataset import Dataset
from .encoded import Encoded, only_column
from .labels import to_label
from .missing import lacking
from .multilabel import MultilabelEncoder, relevance_of
from .names import Matching, labels_in, match
from .suitability import numeric_outcome
from .worst import with_worst, worst_values


class Encoder:
    """Encodes each column once, so that metrics and models share the arrays."""

    def __init__(self, dataset: Dataset, pos_label: Any) -> None:
        self._dataset, self._classes = dataset, ClassEncoder(dataset, pos_label)
        self._multilabel = MultilabelEncoder(dataset, pos_label)

    def encode(
        self,
        metric: Metric,
        columns: list[Column],
        moves_outcomes: bool = False,
        by_horizon: Array | None = None,
    ) -> Encoded:
        """`by_horizon` is what a censored outcome is by then."""
        encoded = self._as_given(metric, columns, moves_outcomes)
        if by_horizon is not None:
            encoded = replace(encoded, outcome=by_horizon, n_classes=2)
        if (failed := columns[0].failed) is None or metric.takes in ("values", "texts"):
            return encoded
        if not self._multilabel.suits(metric, columns):
            return with_worst(metric, encoded, failed > 0, None)
        if metric.takes == "labels":
            return encoded
        return with_worst(metric, encoded, failed > 0, as_matrix(self._dataset.outcome) == 1)

    def _as_given(self, metric: Metric, columns: list[Column], moves_outcomes: bool) -> Encoded:
        kernel = metric.kernel
        if metric.for_classes is not None and len(columns) > MANY_COLUMNS and not moves_outcomes:
            return self._classes.own_and_another(metric, columns)
        if self._multilabel.suits(metric, columns):
            return self._multilabel.encode(metric, columns)
        if metric.average == "samples":
            raise ValueError("average='samples' needs a multilabel outcome: a 0/1 matrix as y_true")
        match metric.takes:
            case "scores" | "probabilities" | "odds":
                return self._classes.graded(metric, columns)
            case "class_scores":
                return self._classes.by_class(metric, columns)
            case "labels":
                return self._classes.decisions(metric, columns)
            case "risks":
                return Encoded(kernel, None, [only_column(metric, columns).scores()])
            case "relevance" if len(self._dataset.outcome) > 1:
                return self._multilabel.queries(metric, columns)
            case "relevance":
                truth = relevance_of(self._truth(metric))
                return Encoded(kernel, truth, [only_column(metric, columns).scores()])
            case "values" if metric.of_samples is not None:
                counts = _samples(metric, only_column(metric, columns))
                return Encoded(kernel, None, [metric.of_samples(*counts)])
            case "numbers":
                truth = numeric_outcome(metric, self._truth(metric))
                return Encoded(kernel, truth, [only_column(metric, columns).finite()])
            case "ranks":
                truth = self._truth(metric).scores()
                return Encoded(kernel, truth, [only_column(metric, columns).scores()])
            case "values":
                column = only_column(metric, columns)
                values = worst_values(metric, _in_range(metric, column), column.failed)
                return Encoded(kernel, None, [values])
            case "totals":
                return Encoded(kernel, None, [one.finite() for one in columns], width=len(columns))
            case "texts":
                assert metric.statistics is not None
                texts = [text or "" for text in _texts(only_column(metric, columns))]
                statistics, note = metric.statistics(texts, _references(self._dataset.outcome))
                return Encoded(kernel, None, statistics, width=len(statistics), note=note)
            case "parts":
                raise AssertionError("each part is encoded alone")
            case "anything":
                outcome = _as_given(self._dataset.outcome) if self._dataset.outcome else None
                matching = self._for_function(metric, columns)
                prediction, note = _as_given(matching.columns), matching.describe("the outcome's")
                return Encoded(None, outcome, [prediction], function=metric.function, note=note)

    def _for_function(self, metric: Metric, columns: list[Column]) -> Matching:
        """A user's function gets the columns as they are, and scikit-learn's in its own order."""
        outcome = self._dataset.outcome
        if columns[0].names_its_class and len(columns) == 2:
            is_first = metric.pos_label is not None and metric.pos_label == columns[0].name
            return Matching([columns[not is_first]], [])
        if metric.twin is None or len(columns) == 1 or not outcome:
            return Matching(columns, [])
        if len(outcome) > 1:
            labels = labels_in(outcome)
        else:
            labels = [to_label(label) for label in np.unique(metric.labels or outcome[0].raw())]
        has_places = len(outcome) > 1 and not outcome[0].is_named
        return match(columns, labels, "pass an array in that order", is_stated=has_places)

    def _truth(self, metric: Metric) -> Column:
        return only_column(metric, self._dataset.outcome, "y_true")


def _samples(metric: Metric, column: Column) -> tuple[Array, Array]:
    """Each row's numbers of samples, and of those that are 1."""
    values, counts = column.finite(), column.n_binary_samples
    if counts is None:
        if ((values != 0) & (values != 1)).any():
            raise ValueError(f"{metric.label} takes samples that are 0 or 1, unlike {column.title}")
        counts = np.ones(len(values), np.int64)
    return counts, np.rint(worst_values(metric, values, column.failed) * counts)


def _in_range(metric: Metric, column: Column) -> Array:
    if np.isinf(metric.range).all():
        return column.finite()
    column.finite()
    values, (low, high) = column.meeting(metric.range), metric.range
    if values.min() < low or values.max() > high:
        raise ValueError(
            f"{column.title} runs from {values.min():g} to {values.max():g}, beyond the metric's "
            f"range=({low:g}, {high:g}); widen the range, or correct the values"
        )
    return values


def _as_given(columns: list[Column]) -> Array:
    values = [column.raw() for column in columns]
    if len(values) == 1:
        return values[0]
    stacked = np.column_stack(values)
    if any(
        one.dtype.kind in "iu" and may_be_rounded(stacked[:, at]) for at, one in enumerate(values)
    ):
        return np.column_stack([one.astype(object) for one in values])
    return stacked


def _texts(column: Column) -> list[str | None]:
    texts = column.raw().tolist()
    if column.is_nested or any(isinstance(text, tuple | bytes) for text in texts):
        raise TypeError(f"{column.title} must hold one text in each row")
    missing = np.zeros(len(texts), bool) if (rows := lacking(column)) is None else rows
    return [None if is_missing else str(text) for text, is_missing in zip(texts, missing)]


def _references(columns: list[Column]) -> list[list[str]]:
    return [[text for text in row if text is not None] for row in zip(*map(_texts, columns))]
