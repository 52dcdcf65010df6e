"""For callers that stand in for other libraries, or do their own resampling."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from .._inputs.labels import Labels
from .._inputs.options import Options
from .._inputs.reader import Reader
from .._replicates.engine import estimates
from .._replicates.scores import add_scores
from .._replicates.study import Study
from .._types import Array, Floats
from ..metrics._metric import Metric


def point_scores(
    y_true: Any, prediction: Any, metric: Metric, sizes: Array, pos_label: Any
) -> Floats:
    """The metric on consecutive stretches of rows; NaN where it is undefined or has no rows."""
    stretch = np.repeat(np.arange(len(sizes)), sizes)
    study = Study(
        y_true,
        {"the prediction": prediction},
        [metric],
        Options(by=stretch, pos_label=pos_label, seed=0, n_jobs=1),
    )
    plans = study.new_plans()
    ((score, _),) = add_scores(
        plans, study.encoder, study.dataset.models["the prediction"][0], study.metrics[0]
    )
    scores = np.full(len(sizes), np.nan)
    scores[sizes > 0] = score.estimate(estimates(plans[score.plan])).ravel()
    return scores


def positive_label(metric: Metric, function: Callable[..., Any], y_true: Any) -> Any:
    """The class that a function of scikit-learn takes as positive, where that needs saying."""
    averages = metric.is_symmetric or (metric.average is not None and metric.takes == "labels")
    if not metric.takes_classes or averages or metric.pos_label is not None:
        return None
    labels = Labels.of(Reader().column(y_true, "y_true"))
    if len(labels.classes) != 2:
        return None
    parameter = inspect.signature(function).parameters.get("pos_label")
    # scikit-learn sorts numbers in text as text.
    greater = labels.classes[not labels.order_is_ambiguous]
    return greater if parameter is None or parameter.default is None else parameter.default
