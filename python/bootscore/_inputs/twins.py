"""The data on which a native twin would part from scikit-learn's function."""

from dataclasses import replace

import numpy as np

from ..metrics._metric import Metric
from ..metrics._sklearn import called
from .column import Column, as_matrix
from .dataset import Dataset
from .labels import Labels
from .numerals import is_number

#: Room for the rounding of single precision.
_ROUNDING = 1e-6


def for_data(metric: Metric, dataset: Dataset) -> Metric:
    """On such data a twin gives way to its function."""
    if metric.parts:
        return replace(metric, parts=tuple(for_data(one, dataset) for one in metric.parts))
    is_native = metric.twin is not None and metric.function is None
    if is_native and dataset.outcome and any(_parts(metric, one) for one in dataset.completed()):
        return called(metric)
    return metric


def _parts(metric: Metric, dataset: Dataset) -> bool:
    outcome = dataset.outcome
    if metric.takes == "probabilities":
        # Of two columns the twin reads one.
        pairs = (one for one in dataset.members_for(metric) if len(one) == 2)
        return any(np.abs(a.floats() + b.floats() - 1).max() > _ROUNDING for a, b in pairs)
    if metric.is_ordinal:
        # scikit-learn sorts numbers in text as text.
        return _holds_numerals(outcome[0])
    if metric.takes == "scores" and len(outcome) > 1:
        return _has_unscored_label(metric, dataset)
    if metric.takes == "scores" and metric.average == "macro":
        # The twin passes over a class without weight.
        labels, weights = Labels.of(outcome[0]), dataset.weights()
        n_held = int(np.count_nonzero(np.bincount(labels.codes, weights)))
        return max(2, n_held) < len(metric.labels or labels.classes)
    if metric.average == "macro" and len(outcome) == 1 and dataset.sample_weight is not None:
        return not np.bincount(Labels.of(outcome[0]).codes, dataset.weights()).all()
    return False


def _holds_numerals(column: Column) -> bool:
    is_text = column.levels is not None and isinstance(column.levels[0], str)
    return is_text and any(map(is_number, Labels.of(column).classes))


def _has_unscored_label(metric: Metric, dataset: Dataset) -> bool:
    """The twin averages over the labels that some of a group's rows have, but not all."""
    assert metric.twin is not None
    average = getattr(metric.twin, "keywords", {}).get("average", "macro")
    truth, weights = as_matrix(dataset.outcome) == 1, dataset.weights()
    if average == "samples":
        # For such rows the twin of the average precision has scikit-learn's own values.
        is_unscored = truth.all(axis=1) | ~truth.any(axis=1)
        return metric.name != "average_precision" and bool(is_unscored.any())
    counted = True if weights is None else weights[:, None] > 0
    starts = dataset.offsets[:-1][np.diff(dataset.offsets) > 0]
    return average in ("macro", "weighted") and not all(
        np.logical_or.reduceat(side & counted, starts).all() for side in (truth, ~truth)
    )
