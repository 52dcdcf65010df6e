"""Metrics that are made of others."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from .._base.types import Floats
from ._catalogue import Range, stated_scale
from ._functions import custom
from ._lookup import to_metric, to_metrics
from ._metric import Metric


def combine(
    function: Callable[..., Any],
    metrics: Sequence[Any],
    *,
    range: Range = None,
    higher_is_better: bool | None = None,
    name: str | None = None,
) -> Metric:
    """A function of built-in metrics, at their speed. It gets an array of values for each.

    With `average_over` it is applied within each group. `range` is the lowest and the highest
    value that it can give.

    Example:
        >>> import bootscore as bs, numpy as np
        >>> g_mean = bs.metrics.combine(lambda a, b: np.sqrt(a * b), ["recall", "specificity"])
        >>> bs.ci([0, 0, 1, 1] * 25, [0, 1, 1, 0] * 25, g_mean, seed=0).estimate
        0.5
    """
    label = custom(function, name=name).label
    parts = tuple(to_metrics(metrics)[0])
    if any(
        to_metric(one).variants for one in (metrics if isinstance(metrics, list | tuple) else ())
    ):
        raise ValueError("combine takes one threshold for each metric; combine once for each")
    for part in parts:
        if part.deviations is not None:
            raise ValueError(f"combine cannot take {part.label}, whose bias needs its own interval")
        if part.function is not None or part.integrates or part.average == "each":
            raise ValueError(
                f"combine takes built-in metrics of one value, which {part.label} is not; write "
                "the whole score as one function"
            )
    alone = [part for part in parts if not part.needs_outcome]
    if 0 < len(alone) < len(parts):
        raise ValueError(
            f"combine cannot mix metrics of an outcome with {alone[0].label}, which would be that "
            "of the prediction; write the whole score as one function of y_true and y_pred"
        )
    return Metric(
        "combined" if label == "<lambda>" else label,
        "parts",
        stated_scale(higher_is_better, range),
        None,
        "one of its metrics is, or its function gives NaN or infinity",
        parts=parts,
        of_parts=partial(_applied, function),
        scratch_bytes=max(part.scratch_bytes for part in parts),
        is_threshold=any(part.is_threshold for part in parts),
        bias_shown=min(part.bias_shown for part in parts),
        quotient_unit=_quotient_unit(function, parts),
    )


def _quotient_unit(function: Callable[..., Any], parts: Sequence[Metric]) -> float | None:
    """As in `Metric`. It has a pole if a part has, or if it is infinite at an end of a part."""
    ranges = np.array([part.range for part in parts])
    middle = np.where(
        np.isinf(ranges).any(axis=1), ranges.clip(-1, 1)[:, 1], ranges.clip(-1e9, 1e9).mean(axis=1)
    )
    values = np.tile(middle[:, None], 1 + ranges.size)
    for number, ends in enumerate(ranges):
        values[number, 1 + 2 * number : 3 + 2 * number] = np.where(
            np.isinf(ends), middle[number], ends
        )
    even, *at_ends = _applied(function, values)
    if not np.isinf(at_ends).any() and all(part.quotient_unit is None for part in parts):
        return None
    return abs(float(even)) if 0 < abs(even) < np.inf else 1.0


def _applied(function: Callable[..., Any], values: Floats) -> Floats:
    try:
        with np.errstate(all="ignore"):
            result = np.asarray(function(*values), np.float64)
    except (TypeError, ValueError) as error:
        error.add_note(f"combine gives its function {len(values)} arrays, so use NumPy's functions")
        raise
    if result.shape != values.shape[1:]:
        raise ValueError(
            "combine: the function gets an array for each metric, and must return one of the same "
            f"length, not of shape {result.shape}; use numpy.minimum, say, and not numpy.min"
        )
    return result
