"""scikit-learn's metric functions, known by identity: their native twins, and what each needs."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ._catalogue import CATALOGUE
from ._functions import custom
from ._libraries import name_in, unbound
from ._metric import Metric, Response
from ._ranking import partial_auc
from ._top_k import top_k

TWINS = {
    "roc_auc_score": "auc",
    "average_precision_score": "average_precision",
    "brier_score_loss": "brier",
    "d2_brier_score": "brier_skill",
    "log_loss": "log_loss",
    "accuracy_score": "accuracy",
    "balanced_accuracy_score": "balanced_accuracy",
    "precision_score": "precision",
    "recall_score": "recall",
    "f1_score": "f1",
    "fbeta_score": "fbeta",
    "matthews_corrcoef": "mcc",
    "cohen_kappa_score": "kappa",
    "mean_squared_error": "mse",
    "root_mean_squared_error": "rmse",
    "mean_absolute_error": "mae",
    "mean_absolute_percentage_error": "mape",
    "mean_pinball_loss": "pinball",
    "r2_score": "r2",
    "top_k_accuracy_score": "top_k_accuracy",
    "ndcg_score": "ndcg",
}
#: The functions that need something other than what `predict` gives.
_RESPONSES: dict[str, Response] = {
    "roc_auc_score": "scores",
    "average_precision_score": "scores",
    "top_k_accuracy_score": "scores",
    "coverage_error": "scores",
    "label_ranking_average_precision_score": "scores",
    "label_ranking_loss": "scores",
    "dcg_score": "scores",
    "ndcg_score": "scores",
    "brier_score_loss": "probabilities",
    "d2_brier_score": "probabilities",
    "log_loss": "probabilities",
    "d2_log_loss_score": "probabilities",
    "hinge_loss": "margins",
}
#: By the end of a function's name, whether higher is better.
_DIRECTIONS = {"score": True, "corrcoef": True, "error": False, "loss": False, "deviance": False}


def recognise(function: Callable[..., Any]) -> Metric | None:
    """The native twin of a scikit-learn metric, unless a setting asks for something else."""
    name, given = _name_and_settings(function)
    if name not in TWINS or given.get("force_finite"):
        return None
    defaults = inspect.signature(getattr(function, "func", function)).parameters
    settings = {
        key: value
        for key, value in given.items()
        if not (key in defaults and _same(value, defaults[key].default))
    }
    settings.pop("pos_label", None)
    zero_division = settings.pop("zero_division", None)
    if zero_division not in (None, 0, 1) and zero_division == zero_division:
        return None
    factory = _factory(name, settings)
    if factory is None:
        return None
    try:
        metric = factory(**settings)
    except TypeError, ValueError:
        return None
    return replace(
        metric,
        label=metric.name
        if (metric.takes, metric.average) == ("scores", "macro")
        else metric.label,
        pos_label=given.get("pos_label"),
        zero_division=None if zero_division is None else float(zero_division),
        counts_absent_labels="labels" in settings,
        divides_by_outcome=False,
        undefined=f"{metric.undefined} (for scikit-learn's convention, pass metrics.custom of it)",
        twin=function,
    )


def _factory(name: str, settings: dict[str, Any]) -> Callable[..., Metric] | None:
    """The twin's factory, with `settings` changed into its own."""
    if name == "cohen_kappa_score" and set(settings) - {"weights"}:
        return None
    if settings.get("average", "") is None:
        settings["average"] = "each"
    if name == "mean_pinball_loss":
        settings["q"] = settings.pop("alpha", 0.5)
    if name == "top_k_accuracy_score":
        settings.setdefault("k", 2)
        settings["shares_ties"] = False
    if name == "roc_auc_score" and "max_fpr" in settings:
        return partial_auc
    if name == "roc_auc_score" and settings.get("multi_class") != "ovr":
        # Only a multilabel outcome is then averaged.
        settings.pop("average", None)
    elif name in ("roc_auc_score", "average_precision_score"):
        settings.pop("multi_class", None)
        settings.setdefault("average", "macro")
    if "labels" in settings and name in _RESPONSES:
        # These read their columns in sorted order, whatever order the labels come in.
        settings["labels"] = sorted(settings["labels"])
    elif "average" not in settings:
        # For two classes, scikit-learn ignores them.
        settings.pop("labels", None)
    return top_k if name == "top_k_accuracy_score" else CATALOGUE[TWINS[name]]


def as_function(function: Callable[..., Any]) -> Metric | None:
    """A function of scikit-learn, to be called on each resample; None for any other."""
    name, settings = _name_and_settings(function)
    if name is None:
        return None
    ending = name.rpartition("_")[2]
    return replace(
        custom(function, name != "davies_bouldin_score" and _DIRECTIONS.get(ending)),
        function_needs=_RESPONSES.get(name, "labels"),
        pos_label=settings.get("pos_label"),
        labels=None if settings.get("labels") is None else tuple(settings["labels"]),
        twin=function,
    )


def called(metric: Metric) -> Metric:
    """A twin's function in its place."""
    assert metric.twin is not None
    return replace(as_function(metric.twin) or metric, label=metric.label)


def for_input(metric: Metric, n_outcomes: int, n_predictions: int, pos_label: Any) -> Metric:
    """A twin gives way to its function on columns that it cannot take. That gets `pos_label`."""
    if metric.parts:
        parts = (for_input(one, n_outcomes, n_predictions, pos_label) for one in metric.parts)
        return replace(metric, parts=tuple(parts))
    if metric.twin is None:
        return metric
    is_too_wide = n_predictions > 2 and metric.takes != "labels" and not metric.is_multiclass
    if metric.takes == "scores" and metric.is_multiclass:
        if n_outcomes > 1:
            average = _name_and_settings(metric.twin)[1].get("average", "macro")
            own = CATALOGUE[metric.name](average=average or "each")
            return replace(own, label=metric.label, twin=metric.twin)
        if n_predictions == 1:
            # For two classes, scikit-learn ignores both.
            return replace(metric, label=metric.label.partition("(")[0], average=None, labels=None)
    is_plain = metric.labels is None and metric.zero_division == metric.zero_division
    takes_matrix = metric.takes == "relevance" or (metric.takes_label_sets and is_plain)
    is_too_narrow = metric.takes == "class_scores" and n_predictions == 1
    is_too_wide &= metric.takes not in ("class_scores", "relevance")
    if metric.function is None and (
        (n_outcomes > 1 and not takes_matrix)
        or (n_outcomes == 1 and metric.average == "samples")
        or is_too_wide
        or is_too_narrow
    ):
        metric = called(metric)
    if metric.function is None or pos_label is None or not takes_pos_label(metric):
        return metric
    if metric.pos_label not in (None, pos_label):
        raise ValueError(
            f"pos_label={pos_label!r} contradicts the metric's own, {metric.pos_label!r}"
        )
    function = functools.partial(metric.function, pos_label=pos_label)
    return replace(metric, function=function, pos_label=pos_label)


def takes_pos_label(metric: Metric) -> bool:
    return metric.takes_classes or (
        metric.twin is not None and "pos_label" in inspect.signature(metric.twin).parameters
    )


def _same(value: Any, default: Any) -> bool:
    return type(value) is type(default) and value == default


def _name_and_settings(function: Callable[..., Any]) -> tuple[str | None, dict[str, Any]]:
    """Those of a function of `sklearn.metrics`, or of a partial of one."""
    function, settings = unbound(function)
    return name_in("sklearn.metrics", function), settings
