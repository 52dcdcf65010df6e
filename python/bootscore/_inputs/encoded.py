"""An outcome and a prediction, as one metric's pass takes them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .._base.types import Array
from ..metrics._kernel import Kernel
from ..metrics._metric import Average, Metric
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
    #: For a value for each class, those classes.
    each: tuple[Any, ...] = ()
    #: For rows of several labels, the one by which each is to be probed: its rarest.
    kinds: Array | None = None


def only_column(metric: Metric, columns: list[Column], role: str = "the prediction") -> Column:
    if len(columns) != 1:
        raise ValueError(
            f"{metric.label} takes one column as {role}, not {len(columns)}; pass several models "
            "as a dict"
        )
    return columns[0]


def decisions_kernel(
    metric: Metric,
    average: Average | None,
    n_listed: int,
    counts_absent: bool,
    sets: dict[str, Any] | None = None,
) -> Kernel:
    """`rust/core/src/metrics/decisions.rs` describes the settings."""
    zero_division = metric.zero_division
    if zero_division is None and (
        metric.average not in (None, "each") or (metric.average and metric.twin)
    ):
        zero_division = 0.0
    classes = {
        "n_listed": n_listed,
        "zero_division": zero_division if zero_division == zero_division else None,
        "counts_absent": counts_absent,
    }
    return Kernel.of(
        "decisions", formula=metric.kernel, average=average, classes=classes, sets=sets
    )
