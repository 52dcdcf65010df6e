"""From a name or a function to a `Metric`."""

import difflib
import functools
import inspect
from dataclasses import replace
from typing import Any

from ._catalogue import CATALOGUE
from ._functions import custom
from ._metric import Metric
from ._sklearn import TWINS, as_function, recognise
from ._text_functions import direction, native_twin

#: What may come before "@" and a number.
_AT_K = {
    "ndcg": "ndcg",
    "mrr": "reciprocal_rank",
    "reciprocal_rank": "reciprocal_rank",
    "precision": "precision_at",
    "recall": "recall_at",
    "pass": "pass_at",
    "accuracy": "top_k_accuracy",
}
#: Other names in the literature, from which a suggestion may come.
_ALSO_CALLED = {
    "auroc": "auc",
    "c_statistic": "auc",
    "auprc": "average_precision",
    "c_index": "harrell_c",
    "concordance": "harrell_c",
    "ipcw_concordance": "uno_c",
}


def to_metrics(argument: Any) -> tuple[list[Metric], bool]:
    """The metrics in an argument, and whether it was a list or dict of them."""
    if isinstance(argument, dict):
        metrics = [own for label, one in argument.items() for own in _variants(one, str(label))]
    elif isinstance(argument, list | tuple):
        metrics = [own for one in argument for own in _variants(one)]
    else:
        metrics = _variants(argument)
        return metrics, bool(to_metric(argument).variants)
    if not metrics:
        raise ValueError("metric is empty; name at least one, such as 'auc'")
    labels = [metric.label for metric in metrics]
    repeats = [labels[:at].count(label) for at, label in enumerate(labels)]
    return [
        one.renamed(f"{one.label} #{n + 1}") if n else one for one, n in zip(metrics, repeats)
    ], True


def _variants(argument: Any, label: str | None = None) -> list[Metric]:
    metric = to_metric(argument)
    if label is None:
        return list(metric.variants or [metric])
    at_each = [one.renamed(f"{label}(threshold={one.cutoff:g})") for one in metric.variants]
    return at_each or [metric.renamed(label)]


def to_metric(argument: Any) -> Metric:
    if isinstance(argument, Metric):
        if (
            argument.response is None
            and argument.function
            and (known := as_function(argument.function))
        ):
            return replace(argument, function_needs=known.function_needs)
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
    if twin := native_twin(argument):
        label, name, options = twin
        return CATALOGUE[name](**options).renamed(label)
    return recognise(argument) or as_function(argument) or custom(argument, direction(argument))


@functools.lru_cache(128)
def _named(name: str) -> Metric:
    key = name.strip().lower()
    family, _, k = key.partition("@")
    if family in _AT_K and (k.isdecimal() or key == "mrr"):
        return CATALOGUE[_AT_K[family]](int(k) if k else None).renamed(key)
    if key not in CATALOGUE:
        raise ValueError(f"metric {name!r} is unknown; try {', '.join(map(repr, _nearest(key)))}")
    parameters = inspect.signature(CATALOGUE[key]).parameters.values()
    if needed := [
        one.name for one in parameters if one.default is one.empty and one.kind != one.VAR_KEYWORD
    ]:
        raise ValueError(
            f"metric {name!r} needs a setting: pass bootscore.metrics.{key}({needed[0]}=...)"
        )
    return CATALOGUE[key]()


def _nearest(name: str) -> list[str]:
    """By their own names, or by others'."""
    k = name.partition("@")[2]
    at_k = [f"{family}@{k if k.isdecimal() else 10}" for family in _AT_K if "@" in name]
    meanings = {one: one for one in (*CATALOGUE, *at_k)} | TWINS | _ALSO_CALLED
    near = difflib.get_close_matches(name, meanings, 5, cutoff=0)
    return list(dict.fromkeys(meanings[one] for one in near))[:3]
