"""The class that a function of scikit-learn takes as positive."""

import inspect
from typing import Any

from ..metrics._metric import Metric
from .labels import Labels
from .reader import Reader


def positive_label(metric: Metric, y_true: Any) -> Any:
    """For a native twin; None where that needs no saying."""
    assert metric.twin is not None
    averages = metric.is_symmetric or (metric.average is not None and metric.takes == "labels")
    if not metric.takes_classes or averages or metric.pos_label is not None:
        return None
    labels = Labels.of(Reader().column(y_true, "y_true"))
    if len(labels.classes) != 2:
        return None
    parameter = inspect.signature(metric.twin).parameters.get("pos_label")
    # scikit-learn sorts numbers in text as text.
    greater = labels.classes[not labels.order_is_ambiguous]
    return greater if parameter is None or parameter.default is None else parameter.default
