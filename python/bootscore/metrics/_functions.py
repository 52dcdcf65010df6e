"""Users' own functions."""

from collections.abc import Callable
from typing import Any

from .._inputs.options import check_choice
from ._catalogue import LANES_BYTES, Range, stated_scale
from ._metric import Metric
from ._text_functions import on_lists


def custom(
    function: Callable[..., Any],
    higher_is_better: bool | None = None,
    *,
    name: str | None = None,
    scores: bool | None = None,
    range: Range = None,
) -> Metric:
    """Any `function(y_true, y_pred)`, with a direction. It is called on each resample's rows.

    With weights it also gets `sample_weight=`; without `y_true` it gets the prediction alone.
    To score a classifier's fits it must say what it needs: `scores=False` for predicted labels, or
    `scores=True` for probabilities (of the later class, if there are two), or failing those the
    decision function. `range` is the lowest and the highest value that it can give.
    """
    if not callable(function):
        raise TypeError(f"function must be callable, not {function!r}")
    check_choice("scores", scores, (True, False, None))
    inner = getattr(function, "func", function)
    return Metric(
        name or getattr(inner, "__name__", type(inner).__name__),
        "anything",
        stated_scale(higher_is_better, range),
        None,
        "the function fails, or gives NaN or infinity",
        function=on_lists(function),
        function_needs=None if scores is None else "scores" if scores else "labels",
        scratch_bytes=LANES_BYTES,
    )
