"""From a name or a function to a `Metric`."""

import difflib
import functools
import inspect
from dataclasses import replace
from typing import Any

from ._catalogue import CATALOGUE
from ._functions import custom
from ._metric import Metric
from ._sklearn import as_function, recognise


def to_metrics(argument: Any) -> tuple[list[Metric], bool]:
    """The metrics in an argument, and whether it was a list or dict of them."""
    if isinstance(argument, dict):
        metrics = [to_metric(one).renamed(str(label)) for label, one in argument.items()]
    elif isinstance(argument, list | tuple):
        metrics = [to_metric(one) for one in argument]
    else:
        return [to_metric(argument)], False
    if not metrics:
        raise ValueError("metric is empty; name at least one, such as 'auc'")
    labels = [metric.label for metric in metrics]
    repeats = [labels[:at].count(label) for at, label in enumerate(labels)]
    return [
        one.renamed(f"{one.label} #{n + 1}") if n else one for one, n in zip(metrics, repeats)
    ], True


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
    return recognise(argument) or as_function(argument) or custom(argument)


@functools.lru_cache(128)
def _named(name: str) -> Metric:
    key = name.strip().lower()
    if key not in CATALOGUE:
        near = difflib.get_close_matches(key, CATALOGUE, 3) or sorted(CATALOGUE)
        raise ValueError(f"metric {name!r} is unknown; try {', '.join(map(repr, near))}")
    parameters = inspect.signature(CATALOGUE[key]).parameters.values()
    if needed := [
        one.name for one in parameters if one.default is one.empty and one.kind != one.VAR_KEYWORD
    ]:
        raise ValueError(
            f"metric {name!r} needs a setting: pass bootscore.metrics.{key}({needed[0]}=...)"
        )
    return CATALOGUE[key]()
