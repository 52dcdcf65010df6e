"""Encodes for the metrics of classes: which label is positive, and which column is whose."""

import inspect
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from .._base.types import Array, Floats
from ..metrics._catalogue import CATALOGUE
from ..metrics._kernel import Kernel
from ..metrics._metric import Metric
from .column import Column, as_matrix
from .dataset import Dataset
from .encoded import Encoded, decisions_kernel, only_column
from .labels import Labels, check_spellings, in_order, listed, to_label, two_classes
from .names import Matching, labels_in, match, names_the_other
from .numerals import is_number
from .probabilities import are_opposed, check_range, check_sums, clipped, probabilities


class ClassEncoder:
    def __init__(self, dataset: Dataset, pos_label: Any) -> None:
        self._dataset, self._pos_label = dataset, pos_label
        self._predicted: dict[Any, None] = {}
        self._numbered: dict[tuple[Any, ...], Floats] = {}

    @cached_property
    def _labels(self) -> Labels:
        outcome = self._dataset.outcome
        if self._dataset.survival is not None:
            return Labels("the event", np.zeros(0, np.intp), [0, 1])
        if self._dataset.imputed is not None:
            return self._dataset.imputed.labels_of(outcome[0])
        if len(outcome) == 1:
            return Labels.of(outcome[0])
        if not _is_one_hot(outcome):
            raise ValueError(
                f"y_true has {len(outcome)} columns, but not one 1 among 0s in each row; pass one "
                "column of labels, or for a multilabel outcome a metric of decisions or ranking"
            )
        return Labels("y_true", _largest(outcome), labels_in(outcome))

    def graded(self, metric: Metric, columns: list[Column]) -> Encoded:
        """For two classes the positive one's column, and for more a column for each."""
        matching = self._match(metric, columns)
        columns, classes, note = matching.columns, matching.labels, matching.describe("classes")

        def read(column: Column) -> Floats:
            if metric.is_threshold:
                return column.finite()
            return column.scores() if metric.takes == "scores" else probabilities(metric, column)

        if len(columns) == 1 or (len(columns) == 2 and len(classes) <= 2):
            # scikit-learn's default of "macro" is for more than two classes.
            is_averaged = (
                len(columns) == 2
                and metric.average is not None
                and (metric.twin is None or metric.average == "each")
            )
            is_loss = len(columns) == 2 and metric.is_multiclass and metric.takes != "scores"
            if metric.average == "each" and not is_averaged:
                raise ValueError("average='each' needs a column of scores for each of the classes")
            pair = self._pair(metric, classes, is_either=is_averaged or is_loss)
            column = _positive_column(matching, pair, metric)
            if not is_averaged:
                return Encoded(
                    metric.kernel, self._outcome(pair), [read(column)], 2, metric.width, note=note
                )
        if not metric.is_multiclass:
            raise ValueError(
                f"{metric.label} is for two classes, but the prediction has {len(columns)} columns"
            )
        self._check_multiclass(matching)
        kernel = metric.kernel
        if metric.takes == "scores":
            if metric.average is None:
                raise ValueError(
                    f"{metric.name} of several classes needs an average: "
                    f"metrics.{metric.name}(average='macro'), or average='each' for a row for each"
                )
            kernel = Kernel.of("against_rest", kernel=kernel, average=metric.average)
        # Pooled scores are compared across columns, so each cannot be ranked alone.
        predictions = [one.floats() if metric.average == "micro" else read(one) for one in columns]
        if metric.takes != "scores":
            check_sums(metric, columns[0].title, as_matrix(columns))
        if metric.takes_top_label:
            risks = np.array(predictions).T
            predictions = [
                one.astype(np.float64) for one in (risks.max(axis=1), risks.argmax(axis=1))
            ]
        each = tuple(classes) if metric.average == "each" else ()
        width = len(each) or metric.width
        return Encoded(
            kernel, self._outcome(classes), predictions, len(classes), width, note=note, each=each
        )

    def by_class(self, metric: Metric, columns: list[Column]) -> Encoded:
        matching, every = self._match(metric, columns), np.arange(len(columns))[:, None]
        self._check_multiclass(matching)
        return Encoded(
            metric.kernel,
            self._outcome(matching.labels),
            _for_classes(metric, matching.columns, every),
            len(columns),
            note=matching.describe("classes"),
        )

    def own_and_another(self, metric: Metric, columns: list[Column]) -> Encoded:
        """Of many classes only a row's own, as class 0, and the next, for one more unit to have."""
        matching = self._match(metric, columns)
        self._check_multiclass(matching)
        outcome = self._outcome(matching.labels)
        assert outcome is not None
        classes = (outcome.astype(np.intp) + np.array([[0], [1]])) % len(columns)
        predictions = _for_classes(metric, matching.columns, classes)
        return Encoded(
            metric.kernel, np.zeros(len(outcome)), predictions, 2, note=matching.describe("classes")
        )

    def decisions(self, metric: Metric, columns: list[Column]) -> Encoded:
        matching = self._match(metric, columns)
        if metric.threshold is None:
            labels = self._predicted_labels(metric, matching)
            classes, n_listed = self._classes_of_decisions(metric, matching.labels, labels)
            predicted = labels.numbered(classes)
        else:
            classes, n_listed = self._pair(metric, matching.labels), 2
            scores = _positive_column(matching, classes, metric).meeting([metric.threshold])
            predicted = (scores >= metric.threshold).astype(np.float64)
        is_each = metric.average == "each"
        each = tuple(classes[: n_listed or len(matching.labels)]) if is_each else ()
        return Encoded(
            decisions_kernel(
                metric,
                metric.average,
                len(each) or n_listed,
                is_each or metric.counts_absent_labels,
            ),
            self._outcome(classes),
            [predicted],
            len(classes),
            len(each) or 1,
            note=matching.describe("classes") if len(columns) > 1 else None,
            each=each,
        )

    def _in_order(self, metric: Metric, known: list[Any]) -> list[Any]:
        """The classes of the outcome and of all models, from the lowest to the highest."""
        members = [one[0] for one in self._dataset.members_for(metric) if len(one) == 1]
        of_models = [{*known, *Labels.of(one).classes} for one in members]
        held = set(known).union(*of_models)
        order = metric.labels or (None if metric.twin else self._dataset.outcome[0].order)
        if order is not None:
            stated = [to_label(label) for label in order]
            if unknown := in_order(held - set(stated)):
                raise ValueError(f"{listed(unknown)} has no place in the order {listed(stated)}")
            return stated
        if len(held) > 2 and metric.twin is None and not all(map(is_number, held)):
            raise ValueError(
                f"{metric.label} needs the order of the labels {listed(in_order(held))}; give it "
                "as labels=, from the lowest to the highest"
            )
        ranked = in_order(held)
        for own in map(in_order, of_models):
            if own != ranked[ranked.index(own[0]) :][: len(own)]:
                raise ValueError(
                    f"only some models predict all of {listed(ranked)}, so their distances between "
                    "labels would differ; give the whole scale as metrics.kappa(labels=...)"
                )
        return ranked

    def _classes_of_decisions(
        self, metric: Metric, known: list[Any], predicted: Labels
    ) -> tuple[list[Any], int]:
        """All classes, and how many of the first the score is about; 0 for any that occur."""
        classes = [*known, *_others(predicted.classes, known)]
        if metric.is_ordinal and self._dataset.survival is None:
            return self._in_order(metric, known), 0
        if (
            metric.average is None
            and not metric.is_symmetric
            and len(classes) > 2
            and "average" in _settings(metric)
        ):
            raise ValueError(
                f"{metric.name} of {len(classes)} classes ({listed(classes)}) needs an average: "
                f"metrics.{metric.name}(average='macro'), or average='each' for a row for each "
                "class. If there should be two labels, correct them"
            )
        if metric.average is None and (self._pos_label is not None or not metric.is_symmetric):
            classes, n_listed = self._pair(metric, in_order(classes)), 2
        elif self._pos_label is not None:
            raise ValueError(
                f"pos_label has no meaning for {metric.label}, which averages over all classes"
            )
        else:
            # A label that only models give has one number in all of them, for their swaps.
            self._predicted |= dict.fromkeys(predicted.classes)
            classes, n_listed = (
                known + _others(list(self._predicted), known),
                len(metric.labels or ()),
            )
        return classes + _others(self._labels.classes, classes), n_listed

    def _outcome(self, classes: list[Any]) -> Floats | None:
        if self._dataset.survival is not None:
            return None
        if (key := tuple(classes)) not in self._numbered:
            self._numbered[key] = self._labels.numbered(classes)
        return self._numbered[key]

    def _pair(self, metric: Metric, classes: list[Any], is_either: bool = False) -> list[Any]:
        """The negative and the positive label. `is_either` if the choice changes nothing."""
        stated = [label for label in (self._pos_label, metric.pos_label) if label is not None]
        if len(stated) == 2 and to_label(stated[0]) != to_label(stated[1]):
            raise ValueError(
                f"pos_label={self._pos_label!r} contradicts the metric's own, {metric.pos_label!r}"
            )
        if is_either and not stated and len(classes) == 2:
            return classes
        return two_classes(classes, stated[0] if stated else None, self._labels.title)

    def _match(self, metric: Metric, columns: list[Column]) -> Matching:
        own, stated = self._labels.classes, [to_label(label) for label in metric.labels or ()]
        remedy = "give their order with the metric's labels="
        # Stated labels may be only those to score, while the columns are for all.
        others = _others(own, stated) if len(columns) > len(stated) and len(columns) > 1 else []
        if stated and others:
            matching = match(columns, own, remedy, is_stated=False)
            if len(matching.labels) == len(columns) and set(stated) <= set(matching.labels):
                column_of = dict(zip(matching.labels, matching.columns))
                labels = [*stated, *_others(matching.labels, stated)]
                return replace(matching, columns=[column_of[one] for one in labels], labels=labels)
        # A one-hot array has only places, which no name can contradict.
        outcome = self._dataset.outcome
        has_places = len(outcome) > 1 and not outcome[0].is_named
        matching = match(columns, stated or own, remedy, is_stated=bool(stated) or has_places)
        is_guess = matching.is_by_position and not stated and len(columns) > 1
        if is_guess and self._labels.order_is_ambiguous:
            raise ValueError(
                f"{self._labels.title} holds numbers as text, which sort in two ways; give the "
                "order of the prediction's columns with the metric's labels="
            )
        return matching

    def _check_multiclass(self, matching: Matching) -> None:
        matching.columns[0].check_flat()
        n_columns, classes = len(matching.columns), matching.labels
        if n_columns != len(classes):
            raise ValueError(
                f"the prediction has {n_columns} columns but {self._labels.title} has "
                f"{len(classes)} labels ({listed(classes)}); give a column for each, or name the "
                "columns' labels with the metric's labels="
            )
        if self._pos_label is not None and len(classes) > 2:
            raise ValueError(
                f"pos_label is for two classes, but there are {len(classes)}: {listed(classes)}"
            )

    def _predicted_labels(self, metric: Metric, matching: Matching) -> Labels:
        columns, known = matching.columns, matching.labels
        remedy = f"pass predicted labels, or scores with metrics.{metric.name}(threshold=...)"
        if len(columns) == 2 and not _is_one_hot(columns):
            raise ValueError(
                f"the prediction has two columns, but no threshold is assumed: {remedy}"
            )
        if len(columns) > 1:
            if _are_indicators(columns) and not _is_one_hot(columns):
                raise ValueError(
                    f"{columns[0].title} holds 0s and 1s, but not one 1 in each row; pass one "
                    "column of labels, or for several labels in a row a 0/1 matrix as y_true"
                )
            self._check_multiclass(matching)
            return Labels(columns[0].title, _largest(columns), known)
        are_texts = len(known) == 2 and all(isinstance(label, str) for label in known)
        if are_texts and columns[0].values.dtype == bool:
            # A test that is True calls the positive class.
            return Labels(columns[0].title, columns[0].values * 1, self._pair(metric, known))
        labels = Labels.of(columns[0])
        check_spellings([*known, *labels.classes], f"{self._labels.title} with {labels.title}")
        unseen = _others(labels.classes, known)
        fractional = any(isinstance(label, float) and label % 1 != 0 for label in unseen)
        # Further numbers beside two labels are likely scores; a text, such as "abstain", is not.
        numeric = [label for label in unseen if not isinstance(label, str)]
        overflows_two = len(known) <= 2 < len(known) + len(numeric) and metric.average is None
        all_foreign = len(unseen) == len(labels.classes) and len(known) + len(unseen) > 2
        is_stated = metric.labels is not None or (metric.twin is not None and not all_foreign)
        if fractional or (not is_stated and (overflows_two or all_foreign)):
            raise ValueError(
                f"{labels.title} holds {listed(unseen)}, which are not among the labels of "
                f"{self._labels.title} ({listed(known)}); {remedy}, or list all in labels="
            )
        return labels


def _settings(metric: Metric) -> Collection[str]:
    return inspect.signature(CATALOGUE[metric.name]).parameters


def _others(labels: list[Any], known: list[Any]) -> list[Any]:
    """The labels that are not among `known`, in their own order."""
    seen = set(known)
    return [label for label in labels if label not in seen]


def _are_indicators(columns: list[Column]) -> bool:
    return all(((one.floats() == 0) | (one.floats() == 1)).all() for one in columns)


def _is_one_hot(columns: list[Column]) -> bool:
    return _are_indicators(columns) and bool(np.all(sum(one.floats() for one in columns) == 1))


def _largest(columns: list[Column]) -> Any:
    return as_matrix(columns).argmax(axis=1)


def _for_classes(metric: Metric, columns: list[Column], classes: Array) -> list[Floats]:
    assert metric.for_classes is not None
    matrix, first = as_matrix(columns), columns[0]
    if metric.takes == "probabilities":
        check_range(metric, first.title, matrix)
        check_sums(metric, first.title, matrix)
    chosen = (np.ascontiguousarray(one, np.float64) for one in metric.for_classes(matrix, classes))
    return [clipped(metric, values, first.precision) for values in chosen]


def _positive_column(matching: Matching, pair: list[Any], metric: Metric) -> Column:
    """The one column, or the positive label's of the two that `predict_proba` gives."""
    columns, (negative, positive) = matching.columns, pair
    if len(columns) != 2:
        column = only_column(metric, columns)
        if names_the_other(column, negative):
            raise ValueError(
                f"{column.title} is named after {negative!r}, but {positive!r} is the positive "
                f"class; pass pos_label={negative!r} or the other column, or rename this one"
            )
        return column
    if not are_opposed(*columns):
        raise ValueError(
            f"the two columns of {columns[0].title} do not sum to 1, so they are not one model's "
            "probabilities; pass the positive class's column, or several models as a dict"
        )
    if negative is None:
        raise ValueError(
            f"the outcome has only the label {positive!r}, so the two columns cannot be told "
            "apart; pass the positive class's column alone"
        )
    order = matching.labels if len(matching.labels) == 2 else in_order(pair)
    return columns[order.index(positive)]
