"""An outcome and a prediction, as one metric's pass takes them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .._types import Array
from ..metrics._kernel import Kernel
from ..metrics._metric import Metric
from .column import Column


@dataclass(frozen=True)
class Encoded:
    #: None for a Python function.
    kernel: Kernel | None
    #: None for a censored outcome, and for metrics that need none.
    outcome: Array | None
    predictions: list[Array]
    #: How many classes the metric is about; 0 if it has none.
    n_classes: int = 0
    width: int = 1
    function: Callable[..., Any] | None = None
    #: What a summary should say of how the columns were read.
    note: str | None = None


def only_column(metric: Metric, columns: list[Column], role: str = "the prediction") -> Column:
    if len(columns) != 1:
        raise ValueError(
            f"{metric.label} takes one column as {role}, not {len(columns)}; pass several models "
            "as a dict"
        )
    return columns[0]
