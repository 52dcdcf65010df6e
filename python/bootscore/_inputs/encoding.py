"""Checks an outcome and a prediction against what a metric takes, and encodes them for its pass."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._types import Array
from ..metrics._bleu import sentence_statistics
from ..metrics._metric import Metric
from .classes import ClassEncoder
from .column import Column
from .dataset import Dataset
from .encoded import Encoded, only_column


class Encoder:
    """Encodes each column once, so that metrics and models share the arrays."""

    def __init__(self, dataset: Dataset, pos_label: Any) -> None:
        self._dataset, self._classes = dataset, ClassEncoder(dataset, pos_label)

    def encode(self, metric: Metric, columns: list[Column]) -> Encoded:
        plain = Encoded(metric.name, metric.parameters, None, [], width=metric.width)
        match metric.takes:
            case "scores" | "probabilities" | "odds":
                return self._classes.graded(metric, columns, plain)
            case "labels":
                return self._classes.decisions(metric, columns, plain)
            case "risks":
                return replace(plain, predictions=[only_column(metric, columns).scores()])
            case "numbers":
                return replace(
                    plain,
                    outcome=self._truth(metric).finite(),
                    predictions=[only_column(metric, columns).finite()],
                )
            case "ranks":
                return replace(
                    plain,
                    outcome=self._truth(metric).scores(),
                    predictions=[only_column(metric, columns).scores()],
                )
            case "values":
                return replace(plain, predictions=[only_column(metric, columns).finite()])
            case "totals":
                return Encoded(
                    "totals", (), None, [column.finite() for column in columns], width=len(columns)
                )
            case "texts":
                references = [_texts(column) for column in self._dataset.outcome]
                statistics, signature = sentence_statistics(
                    _texts(only_column(metric, columns)), references
                )
                return Encoded(
                    "totals", (), None, statistics, width=len(statistics), signature=signature
                )
            case "anything":
                outcome = _as_given(self._dataset.outcome) if self._dataset.outcome else None
                return replace(plain, outcome=outcome, predictions=[_as_given(columns)])

    def _truth(self, metric: Metric) -> Column:
        return only_column(metric, self._dataset.outcome, "y_true")


def _as_given(columns: list[Column]) -> Array:
    return (
        columns[0].raw()
        if len(columns) == 1
        else np.column_stack([column.raw() for column in columns])
    )


def _texts(column: Column) -> list[str]:
    texts = column.raw().tolist()
    if any(isinstance(text, tuple | bytes) for text in texts):
        raise TypeError(
            f"{column.title} must hold one text in each row; give each reference a column"
        )
    return [str(text) for text in texts]
