"""`curve`."""

from typing import Any, Unpack, overload

from .._base.types import ColumnLike, Seed
from .._infer.intervals import Inference
from .._inputs.options import (
    N_RESAMPLES,
    Draw,
    Method,
    NanPolicy,
    Options,
)
from .._pipeline import answer
from .._questions.curves import CurveComparing, CurveEstimation
from .._results.band import Band
from .._results.report import Report
from .._study import Call
from ..metrics._curves import Kind, curve_metric
from .signatures import (
    CurveOptions,
    OneModel,
    OneOutcome,
)

_OWN = "points; with smooth=True, points= can be a list of risks for all"


@overload
def curve(
    y_true: OneOutcome,
    y_pred: OneModel,
    kind: Kind = ...,
    *,
    data: Any = ...,
    by: None = ...,
    **options: Unpack[CurveOptions],
) -> Band: ...
@overload
def curve(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    kind: Kind = ...,
    *,
    data: Any = ...,
    by: ColumnLike = ...,
    **options: Unpack[CurveOptions],
) -> Report[Band]: ...
def curve(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    kind: Kind = "roc",
    *,
    data: Any = None,
    b: ColumnLike = None,
    points: Any = None,
    smooth: bool = False,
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
) -> Band | Report[Band]:
    """A curve with a pointwise or `simultaneous` band. The other arguments are as in `ci`.

    Args:
        kind: "roc" (sensitivity by false positive rate, interpolated), "precision_recall"
            (precision at the highest threshold that reaches a recall), "calibration" (observed by
            mean predicted risk, in bins of equal size) or "net_benefit" (by threshold).
        b: Another prediction. The curve is then that of `y_pred` minus that of `b`.
        points: How many points, or their rising x values; by default steps of 0.01. For
            "calibration", the number of bins; by default 10.
        smooth: For "calibration", a restricted cubic spline of the log odds in place of bins. By
            default its points span the middle 98% of the risks; others may extrapolate.

    Returns:
        A `Band`; or a `Report` of them for several models or horizons, or `by`.

    Example:
        >>> import bootscore as bs, numpy as np
        >>> y = np.arange(200) % 2
        >>> scores = y + np.random.default_rng(0).normal(size=200)
        >>> bs.curve(y, scores, points=[0.1, 0.2], seed=0).to_frame().shape
        (2, 4)
    """
    options = Options.among(locals())
    metric = curve_metric(kind, points, smooth)
    if metric.curve and metric.curve.x_kernel and average_over is not None:
        raise ValueError(
            f"a {kind} curve cannot be averaged, since each group has its own {_OWN}; or use by="
        )
    if b is not None:
        if metric.curve and metric.curve.x_kernel:
            raise ValueError(
                f"two calibration curves have no difference, since each has its own {_OWN}"
            )
        call = Call(y_true, {"a": y_pred, "b": b}, metric, options)
        return answer(CurveComparing(Inference.of(options)), call)
    return answer(
        CurveEstimation(Inference.of(options)), Call(y_true, {"y_pred": y_pred}, metric, options)
    )
