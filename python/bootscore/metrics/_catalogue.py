"""The metrics that have names, and what their functions share."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, cast, get_args

import numpy as np
import pandas as pd

from .._base.types import Array
from .._inputs.options import check_choice
from ._metric import Average, Metric, Scale

type Labels = Sequence[Any] | None
type Threshold = float | Sequence[float] | Array | None
#: The lowest and the highest value; None for an open end.
type Range = tuple[float | None, float | None] | None

CATALOGUE: dict[str, Callable[..., Metric]] = {}

SHARE = Scale(0, 1, higher_is_better=True)
CORRELATION = Scale(-1, 1, higher_is_better=True)
SKILL = Scale(high=1, higher_is_better=True)
LOSS = Scale(low=0, higher_is_better=False)
ONE_CLASS = "the outcome has only one class, or lacks one"
#: A float for each lane.
LANES_BYTES = 512


def entry[Factory: Callable[..., Metric]](factory: Factory) -> Factory:
    """Make the function's name a value of `metric=`."""
    CATALOGUE[factory.__name__] = factory
    return factory


def at_each_threshold[Factory: Callable[..., Metric]](factory: Factory) -> Factory:
    """Let the function's `threshold` be a list too."""

    @functools.wraps(factory)
    def at_each(*values: Any, **settings: Any) -> Metric:
        given = inspect.signature(factory).bind(*values, **settings).arguments
        if not np.ndim(thresholds := given.get("threshold")):  # type: ignore[arg-type]
            return factory(**given)
        listed = pd.Series(thresholds).tolist()
        variants = tuple(factory(**given | {"threshold": one}) for one in listed)
        if not variants or len(set(listed)) < len(listed):
            raise ValueError(
                f"threshold must be a number, or a list of distinct ones, not {listed}"
            )
        return replace(variants[0], variants=variants)

    return cast(Factory, at_each)


def labelled(name: str, **settings: Any) -> str:
    """The name with the settings that are not None: "f1(threshold=0.3)"."""
    shown = {
        key: round(one, 14) if isinstance(one, float) else one for key, one in settings.items()
    }
    text = ", ".join(f"{key}={value}" for key, value in shown.items() if value is not None)
    return f"{name}({text})" if text else name


def alias(name: str, metric: Metric) -> Metric:
    return replace(metric, label=metric.label.replace(metric.name, name, 1))


def stated_scale(higher_is_better: bool | None, ends: Range) -> Scale:
    check_choice("higher_is_better", higher_is_better, (True, False, None))
    direction = None if higher_is_better is None else bool(higher_is_better)
    if ends is None:
        return Scale(higher_is_better=direction)
    if (
        np.iterable(ends)
        and len(ends) == 2
        and all(end is None or isinstance(end, Real) for end in ends)
    ):
        low, high = (
            float(free if end is None else end) for end, free in zip(ends, (-np.inf, np.inf))
        )
        if low < high:
            return Scale(low, high, direction)
    raise ValueError(
        f"range must be the lowest and the highest value, such as (0, 1), not {ends!r}"
    )


def check_average(average: Any) -> Any:
    check_choice("average", average, (*get_args(Average.__value__), None))
    return average


def check_labels(labels: Labels) -> tuple[Any, ...] | None:
    if labels is None:
        return None
    if np.ndim(labels) != 1 or not 0 < len(set(labels)) == len(labels):
        raise ValueError(f"labels must be a list of distinct labels, not {labels!r}")
    return tuple(labels)


def of_classes(scores: Array, classes: Array) -> list[Array]:
    """Each row's score of its class, for each row of `classes`."""
    return list(scores[np.arange(len(scores)), classes])
