"""Encodes for the metrics of classes: which label is positive, and which column is whose."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from .._types import Floats
from ..metrics._metric import Metric
from .column import Column
from .dataset import Dataset
from .encoded import Encoded, only_column
from .labels import Labels, check_spellings, in_order, listed, to_label, two_classes

#: Room for probabilities that were rounded before they were stored.
_SUM_TOLERANCE = 0.02


class ClassEncoder:
    def __init__(self, dataset: Dataset, pos_label: Any) -> None:
        self._dataset, self._pos_label = dataset, pos_label
        self._numbered: dict[tuple[Any, ...], Floats] = {}

    @cached_property
    def _labels(self) -> Labels:
        if self._dataset.survival is not None:
            return Labels("the event", np.zeros(0, np.intp), [0, 1])
        if len(self._dataset.outcome) != 1:
            raise ValueError(
                f"y_true must be one column of labels, not {len(self._dataset.outcome)}"
            )
        return Labels.of(self._dataset.outcome[0])

    def _outcome(self, classes: list[Any]) -> Floats | None:
        if self._dataset.survival is not None:
            return None
        if (key := tuple(classes)) not in self._numbered:
            self._numbered[key] = self._labels.numbered(classes)
        return self._numbered[key]

    def _pair(self, metric: Metric, classes: list[Any]) -> list[Any]:
        if None not in (self._pos_label, metric.pos_label) and to_label(
            self._pos_label
        ) != to_label(metric.pos_label):
            raise ValueError(
                f"pos_label={self._pos_label!r} contradicts the metric's own, {metric.pos_label!r}"
            )
        pos_label = metric.pos_label if self._pos_label is None else self._pos_label
        return two_classes(classes, pos_label, self._labels.title)

    def _classes(self, metric: Metric, columns: list[Column]) -> list[Any]:
        """The labels in the order of a prediction's columns, whose names may be those labels."""
        given = None if metric.labels is None else [to_label(label) for label in metric.labels]
        if len(columns) == 1:
            return given or self._labels.classes
        names, wanted = [to_label(column.name) for column in columns], given or self._labels.classes
        # Default names (0, 1, …) give way to labels=, and may hold a lone label by chance.
        is_telling = names != list(range(len(names))) or (given is None and len(wanted) > 1)
        if is_telling and len(set(names)) == len(names) and set(wanted) <= set(names):
            return names
        if given is not None:
            return given
        if self._labels.order_is_ambiguous:
            raise ValueError(
                f"{self._labels.title} holds numbers as text, which sort in two ways; give the "
                "order of the prediction's columns with the metric's labels="
            )
        return self._labels.classes

    def graded(self, metric: Metric, columns: list[Column], plain: Encoded) -> Encoded:
        classes = self._classes(metric, columns)
        read = (
            Column.scores
            if metric.takes == "scores"
            else lambda column: _probabilities(metric, column)
        )
        if len(columns) <= 2 and (len(classes) <= 2 or len(columns) == 1):
            pair = self._pair(metric, classes)
            column = _positive_column(columns, classes, pair, metric)
            if metric.average is None or len(columns) == 1:
                return replace(
                    plain, outcome=self._outcome(pair), predictions=[read(column)], n_classes=2
                )
        if not metric.is_multiclass:
            raise ValueError(
                f"{metric.label} is for two classes, but the prediction has {len(columns)} columns"
            )
        self._check_multiclass(columns, classes)
        if metric.takes == "scores" and metric.average is None:
            raise ValueError(
                f"{metric.name} of several classes needs an average: "
                f"metrics.{metric.name}(average='macro')"
            )
        # Pooled scores are compared across columns, so each cannot be ranked alone.
        predictions = [
            column.floats() if metric.average == "micro" else read(column) for column in columns
        ]
        if metric.takes != "scores":
            _check_sums(metric, columns)
        return Encoded(_kernel(metric), (), self._outcome(classes), predictions, len(classes))

    def _check_multiclass(self, columns: list[Column], classes: list[Any]) -> None:
        if len(columns) != len(classes):
            raise ValueError(
                f"the prediction has {len(columns)} columns but {self._labels.title} has "
                f"{len(classes)} labels ({listed(classes)}); give a column for each, or name the "
                "columns' labels with the metric's labels="
            )
        if self._pos_label is not None and len(classes) > 2:
            raise ValueError(
                f"pos_label is for two classes, but there are {len(classes)}: {listed(classes)}"
            )

    def decisions(self, metric: Metric, columns: list[Column], plain: Encoded) -> Encoded:
        known = self._classes(metric, columns)
        if metric.threshold is not None:
            classes = self._pair(metric, known)
            column = _positive_column(columns, known, classes, metric)
            called = column.meeting([metric.threshold]) >= metric.threshold
            predicted, n_scored = called.astype(np.float64), 2
        else:
            labels = self._predicted_labels(metric, columns, known)
            classes = [*known, *_others(labels.classes, known)]
            # With 0, each group is scored on the classes that it holds, as it would be alone.
            n_scored = 0 if metric.labels is None else len(known)
            is_binary = metric.average is None and not metric.is_symmetric
            if is_binary or (self._pos_label is not None and metric.average is None):
                classes, n_scored = self._pair(metric, in_order(classes)), 2
            elif self._pos_label is not None:
                raise ValueError(
                    f"pos_label has no meaning for {metric.label}, which averages over all classes"
                )
            classes += _others(self._labels.classes, classes)
            predicted = labels.numbered(classes)
        return Encoded(
            _kernel(metric),
            (n_scored, *plain.parameters),
            self._outcome(classes),
            [predicted],
            len(classes),
        )

    def _predicted_labels(self, metric: Metric, columns: list[Column], known: list[Any]) -> Labels:
        remedy = f"pass predicted labels, or scores with metrics.{metric.name}(threshold=...)"
        if len(columns) == 2:
            raise ValueError(
                f"the prediction has two columns, but no threshold is assumed: {remedy}"
            )
        if len(columns) > 2:
            self._check_multiclass(columns, known)
            return Labels(
                columns[0].title, np.argmax([column.floats() for column in columns], axis=0), known
            )
        labels = Labels.of(columns[0])
        check_spellings([*known, *labels.classes], f"{self._labels.title} with {labels.title}")
        unseen = _others(labels.classes, known)
        fractional = any(isinstance(label, float) and label % 1 != 0 for label in unseen)
        # Further numbers beside two labels are likely scores; a text, such as "abstain", is not.
        numeric = [label for label in unseen if not isinstance(label, str)]
        overflows_two = len(known) <= 2 < len(known) + len(numeric) and metric.average is None
        all_foreign = len(unseen) == len(labels.classes) and len(known) + len(unseen) > 2
        if fractional or (metric.labels is None and (overflows_two or all_foreign)):
            raise ValueError(
                f"{labels.title} holds {listed(unseen)}, which are not among the labels of "
                f"{self._labels.title} ({listed(known)}); {remedy}, or list all in labels="
            )
        return labels


def _kernel(metric: Metric) -> str:
    return f"{metric.average} {metric.name}" if metric.average else metric.name


def _others(labels: list[Any], known: list[Any]) -> list[Any]:
    """The labels that are not among `known`, in their own order."""
    seen = set(known)
    return [label for label in labels if label not in seen]


def _positive_column(
    columns: list[Column], classes: list[Any], pair: list[Any], metric: Metric
) -> Column:
    """The one column, or the positive label's of the two that `predict_proba` gives."""
    if len(columns) != 2:
        return only_column(metric, columns)
    first, second = (column.floats() for column in columns)
    with np.errstate(invalid="ignore", over="ignore"):
        opposed = (first == -second).all() or (np.abs(first + second - 1) <= _SUM_TOLERANCE).all()
    if not opposed:
        raise ValueError(
            f"the two columns of {columns[0].title} do not sum to 1, so they are not one model's "
            "probabilities; pass the positive class's column, or several models as a dict"
        )
    if None in pair:
        raise ValueError(
            f"the outcome has only the label {pair[1]!r}, so the two columns cannot be told apart; "
            "pass the positive class's column alone"
        )
    order = classes if len(classes) == 2 else in_order(pair)
    return columns[order.index(pair[1])]


def _probabilities(metric: Metric, column: Column) -> Floats:
    values = column.floats()
    low, high = values.min(), values.max()
    if low < 0 or high > 1:
        raise ValueError(
            f"{metric.label} takes probabilities from 0 to 1, but {column.title} runs from {low:g} "
            f"to {high:g}; pass predict_proba's output, or scipy.special.expit of logits"
        )
    if metric.takes == "odds" and (low == 0 or high == 1):
        raise ValueError(
            f"{metric.label} needs finite log odds, but {column.title} holds probabilities of "
            "exactly 0 or 1; clip them, as with numpy.clip(p, 1e-6, 1 - 1e-6)"
        )
    return values


def _check_sums(metric: Metric, columns: list[Column]) -> None:
    sums = np.sum([column.floats() for column in columns], axis=0)
    if abs((worst := sums[np.abs(sums - 1).argmax()]) - 1) > _SUM_TOLERANCE * len(columns) / 2:
        raise ValueError(
            f"{metric.label} takes probabilities that sum to 1, but a row of {columns[0].title} "
            f"sums to {worst:g}"
        )
