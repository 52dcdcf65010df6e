"""From a name or a function to a `Metric`. scikit-learn's functions are known by identity."""

import difflib
import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from . import _catalogue as catalogue
from ._catalogue import CATALOGUE
from ._metric import Metric

_SKLEARN = {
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
    "r2_score": "r2",
}


def to_metrics(argument: Any) -> tuple[list[Metric], bool]:
    """The metrics in an argument, and whether it was a list or dict of them."""
    if isinstance(argument, dict):
        metrics = [replace(to_metric(one), label=str(label)) for label, one in argument.items()]
    elif isinstance(argument, list | tuple):
        metrics = [to_metric(one) for one in argument]
    else:
        return [to_metric(argument)], False
    if not metrics:
        raise ValueError("metric is empty; name at least one, such as 'auc'")
    labels = [metric.label for metric in metrics]
    repeats = [labels[:at].count(label) for at, label in enumerate(labels)]
    return [
        replace(one, label=f"{one.label} #{n + 1}") if n else one
        for one, n in zip(metrics, repeats)
    ], True


def to_metric(argument: Any) -> Metric:
    if isinstance(argument, Metric):
        return argument
    if isinstance(argument, str):
        return _named(argument)
    if not callable(argument):
        raise TypeError(
            "metric must be a name, an object from bootscore.metrics or a function, not "
            f"{argument!r}"
        )
    if hasattr(argument, "_score_func"):
        raise TypeError("metric takes a function of y_true and y_pred, not a scorer; pass its name")
    if getattr(argument, "keywords", {}).get("sample_weight") is not None:
        raise ValueError("weights inside metric would not follow their rows; pass sample_weight=")
    if argument in CATALOGUE.values():
        return _named(argument.__name__)
    return recognise(argument) or catalogue.custom(argument, _sklearn_direction(argument))


@functools.lru_cache(128)
def _named(name: str) -> Metric:
    key = name.strip().lower()
    if key not in CATALOGUE:
        near = difflib.get_close_matches(key, CATALOGUE, 3) or sorted(CATALOGUE)
        raise ValueError(f"metric {name!r} is unknown; try {', '.join(map(repr, near))}")
    parameters = inspect.signature(CATALOGUE[key]).parameters.values()
    if needed := [one.name for one in parameters if one.default is one.empty]:
        raise ValueError(
            f"metric {name!r} needs a setting: pass bootscore.metrics.{key}({needed[0]}=...)"
        )
    return CATALOGUE[key]()


def recognise(function: Callable[..., Any]) -> Metric | None:
    """The native twin of a scikit-learn metric, unless a setting asks for something else."""
    name, settings = _sklearn_call(function)
    if name not in _SKLEARN:
        return None
    defaults = inspect.signature(getattr(function, "func", function)).parameters
    pos_label = settings.get("pos_label")
    # An undefined value is NaN here whatever `zero_division` says.
    settings = {
        key: value
        for key, value in settings.items()
        if key not in ("zero_division", "pos_label")
        and not (key in defaults and _same(value, defaults[key].default))
    }
    factory = CATALOGUE[_SKLEARN[name]]
    if name == "roc_auc_score" and "max_fpr" in settings:
        factory = catalogue.partial_auc
    elif name in ("roc_auc_score", "average_precision_score"):
        if name == "roc_auc_score" and settings.get("multi_class") != "ovr":
            settings.pop("average", None)
        else:
            settings.pop("multi_class", None)
            settings.setdefault("average", "macro")
    if settings.get("average", "") in (None, "samples") or (
        name == "cohen_kappa_score" and settings
    ):
        return None
    if "labels" in settings and name in ("log_loss", "brier_score_loss", "roc_auc_score"):
        # These read their columns in sorted order, whatever order the labels come in.
        settings["labels"] = sorted(settings["labels"])
    try:
        inspect.signature(factory).bind(**settings)
    except TypeError:
        return None
    metric = replace(factory(**settings), pos_label=pos_label, twin=function)
    return (
        replace(metric, label=metric.name)
        if metric.takes == "scores" and metric.average == "macro"
        else metric
    )


def for_outcome(metric: Metric, n_columns: int) -> Metric:
    """Multilabel and multi-output scores have no native pass, so scikit-learn's own is called."""
    if metric.twin is None or n_columns <= 1:
        return metric
    return catalogue.custom(metric.twin, metric.higher_is_better, name=metric.label)


def _same(value: Any, default: Any) -> bool:
    return type(value) is type(default) and value == default


def _sklearn_call(function: Callable[..., Any]) -> tuple[str | None, dict[str, Any]]:
    """The name and settings of a function of `sklearn.metrics`, or of a partial of one."""
    settings: dict[str, Any] = {}
    if type(function) is functools.partial and not function.args:
        settings, function = function.keywords, function.func
    name = getattr(function, "__name__", "")
    # Whoever holds one of its functions has imported it.
    return name if getattr(
        sys.modules.get("sklearn.metrics"), name, None
    ) is function else None, settings


def _sklearn_direction(function: Callable[..., Any]) -> bool | None:
    """By scikit-learn's naming: higher is better for `*_score`, lower for `*_error`, `*_loss`."""
    suffix = (_sklearn_call(function)[0] or "").rpartition("_")[2]
    return {"score": True, "error": False, "loss": False, "deviance": False}.get(suffix)
