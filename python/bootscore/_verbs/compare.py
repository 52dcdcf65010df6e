"""`compare`."""

from collections.abc import Sequence
from typing import Any, Unpack, overload

from .._base.types import ColumnLike, Seed
from .._derive.contrast import Contrast
from .._infer.intervals import Inference
from .._inputs.options import (
    N_RESAMPLES,
    Adjust,
    Draw,
    Method,
    NanPolicy,
    Options,
)
from .._pipeline import answer
from .._questions.comparisons import Comparing
from .._results.estimate import Comparison
from .._results.report import Report
from .._study import Call
from .signatures import (
    CompareOptions,
    OneMetric,
    OneModel,
    OneOutcome,
)


@overload
def compare(
    y_true: OneOutcome = ...,
    a: OneModel = ...,
    b: OneModel | None = ...,
    metric: OneMetric = ...,
    *,
    data: Any = ...,
    by: None = ...,
    between: None = ...,
    **options: Unpack[CompareOptions],
) -> Comparison: ...
@overload
def compare(
    y_true: OneOutcome,
    a: Sequence[str],
    b: Sequence[str] | None = ...,
    metric: OneMetric = ...,
    *,
    data: None = ...,
    by: None = ...,
    between: None = ...,
    **options: Unpack[CompareOptions],
) -> Comparison: ...
@overload
def compare(
    y_true: ColumnLike = ...,
    a: ColumnLike = ...,
    b: ColumnLike = ...,
    metric: Any = ...,
    *,
    data: Any = ...,
    by: ColumnLike = ...,
    between: ColumnLike = ...,
    **options: Unpack[CompareOptions],
) -> Report[Comparison]: ...
def compare(
    y_true: ColumnLike = None,
    a: ColumnLike = None,
    b: ColumnLike = None,
    metric: Any = "auc",
    *,
    data: Any = None,
    between: ColumnLike = None,
    reference: Any = None,
    contrast: str = "difference",
    adjust: Adjust = "holm",
    n_resamples: int = N_RESAMPLES,
    confidence_level: float = 0.95,
    method: Method = "expanded",
    simultaneous: bool = False,
    seed: Seed = None,
    resamples: Any = None,
    cluster: ColumnLike = None,
    strata: ColumnLike = None,
    sample_weight: ColumnLike = None,
    frequency: ColumnLike = None,
    by: ColumnLike = None,
    average_over: ColumnLike = None,
    pos_label: Any = None,
    nan_policy: NanPolicy = "raise",
    draw: Draw = "auto",
    keep_replicates: bool = True,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Comparison | Report[Comparison]:
    """The difference a − b on shared resamples, with its interval and p-value.

    The other arguments are as in `ci`.

    Args:
        a: A prediction, or several. Several are each compared with `b`, or without it in pairs.
        b: One prediction: the baseline.
        between: For one model, estimate the gap between each pair of this column's groups, the
            earlier in sorted order minus the later.
        reference: A value of `between`. Each other group is then compared with that one.
        contrast: How a and b are set against each other: "difference", or "ratio" for a / b.
        adjust: How `p_adjusted` allows for all rows of the report: "holm", "max_t" (not with
            `by`), "fdr_bh" or None. For the limits, see `simultaneous`.

    Returns:
        A `Comparison`; or a `Report` for several models, metrics or horizons, `by` or `between`.

    Example:
        >>> import bootscore as bs, numpy as np
        >>> y = np.arange(400) % 2
        >>> old, new = np.random.default_rng(0).normal(size=(2, 400)) + [0.5 * y, 1.5 * y]
        >>> bs.compare(y, new, old, seed=0).no_worse(margin=0.01)
        True
    """
    options = Options.among(locals())
    if a is None:
        raise TypeError("compare needs the prediction a")
    question = Comparing(
        Inference.of(options), Contrast.named(contrast), adjust, reference=reference
    )
    return answer(
        question, Call(y_true, {"a": a} if b is None else {"a": a, "b": b}, metric, options)
    )
