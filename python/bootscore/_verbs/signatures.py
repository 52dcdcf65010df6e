"""Types by which checkers tell a call with one result from one with a report."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, Protocol, TypedDict

from .._base.types import ColumnLike, Seed
from .._inputs.fitted import Fitted
from .._inputs.options import Adjust, Alternative, Draw, Method, NanPolicy, Side
from .._inputs.predictions import Imputations, Runs
from .._inputs.survival import Survival
from ..metrics._metric import Metric


class _Values(Protocol):
    def __array__(self) -> Any: ...


type _Column = str | int | _Values | Sequence[float] | Sequence[Sequence[float]]
type OneOutcome = _Column | Sequence[str] | Survival[float | timedelta | None] | Imputations | None
#: With `data`, a list of texts names several models. Without it, they are one model's labels.
type OneModel = _Column | Runs | Imputations | Fitted
type OneMetric = str | Metric | Callable[..., Any]


class _Design(TypedDict, total=False):
    n_resamples: int
    seed: Seed
    cluster: ColumnLike
    strata: ColumnLike
    sample_weight: ColumnLike
    frequency: ColumnLike
    average_over: ColumnLike
    pos_label: Any
    nan_policy: NanPolicy
    draw: Draw
    keep_replicates: bool
    n_jobs: int | None
    progress: bool | None


class IntervalOptions(_Design, total=False):
    confidence_level: float
    method: Method
    simultaneous: bool
    resamples: Any


class CompareOptions(IntervalOptions, total=False):
    reference: Any
    contrast: str
    adjust: Adjust


class CurveOptions(IntervalOptions, total=False):
    b: ColumnLike
    points: Any
    smooth: bool


class PermutationOptions(_Design, total=False):
    alternative: Alternative | None
    weights_follow: Side | None
    adjust: Adjust
