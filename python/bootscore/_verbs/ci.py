"""`auc_ci` and `ci`."""

from collections.abc import Sequence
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
from .._questions.estimates import Estimation
from .._results.estimate import Estimate
from .._results.report import Report
from .._study import Call
from ..metrics._lookup import to_metrics
from .signatures import (
    IntervalOptions,
    OneMetric,
    OneModel,
    OneOutcome,
)


@overload
def auc_ci(
    y_true: OneOutcome = ...,
    y_score: OneModel = ...,
    *,
    data: Any = ...,
    by: None = ...,
    **options: Unpack[IntervalOptions],
) -> Estimate: ...
@overload
def auc_ci(
    y_true: ColumnLike = ...,
    y_score: ColumnLike = ...,
    *,
    data: Any = ...,
    by: ColumnLike = ...,
    **options: Unpack[IntervalOptions],
) -> Report[Estimate]: ...
def auc_ci(
    y_true: ColumnLike = "y_true",
    y_score: ColumnLike = "y_score",
    *,
    data: Any = None,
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
) -> Estimate | Report[Estimate]:
    """The area under the ROC curve, with its interval: `ci` with `metric="auc"`.

    Example:
        >>> import bootscore as bs, numpy as np
        >>> y = np.arange(200) % 2
        >>> scores = y + np.random.default_rng(0).normal(size=200)
        >>> result = bs.auc_ci(y, scores, seed=0)
        >>> print(f"{result.estimate:.2f} ({result.low:.2f} to {result.high:.2f})")
        0.80 (0.74 to 0.86)
    """
    return _estimate(y_true, y_score, "y_score", "auc", Options.among(locals()))


@overload
def ci(
    y_true: OneOutcome = ...,
    y_pred: OneModel | None = ...,
    metric: OneMetric = ...,
    *,
    data: Any = ...,
    by: None = ...,
    **options: Unpack[IntervalOptions],
) -> Estimate: ...
@overload
def ci(
    y_true: OneOutcome,
    y_pred: Sequence[str],
    metric: OneMetric,
    *,
    data: None = ...,
    by: None = ...,
    **options: Unpack[IntervalOptions],
) -> Estimate: ...
@overload
def ci(
    y_true: ColumnLike = ...,
    y_pred: ColumnLike = ...,
    metric: Any = ...,
    *,
    data: Any = ...,
    by: ColumnLike = ...,
    **options: Unpack[IntervalOptions],
) -> Report[Estimate]: ...
def ci(
    y_true: ColumnLike = None,
    y_pred: ColumnLike = None,
    metric: Any = "auc",
    *,
    data: Any = None,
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
) -> Estimate | Report[Estimate]:
    """A score with its interval: how much it would vary over other test sets like this one.

    Args:
        y_true: The outcome, a `Survival` or `Imputations`. Left out for metrics that need none.
        y_pred: The prediction. Several models are a list of column names, a dict or a `Long`. One
            prediction with several columns is a 2-D array, a frame, or a list of names as a dict's
            value.
        metric: A name, an object from `bootscore.metrics`, a function, or a list of those.
        data: A table, eager or lazy, or a dict of columns. Any column argument can then be a name.
        n_resamples: How many resamples to draw.
        confidence_level: The interval's level.
        method: "expanded", "percentile", "basic", "bca" or "normal". "jackknife", "delong" (for
            AUC) and "wilson" (for a proportion) are formulas, and draw nothing.
        simultaneous: Whether the limits are to hold for all rows of the report at once.
        seed: An integer or a NumPy generator. With None a fresh one is drawn, and recorded.
        resamples: Your own row numbers, one resample in each row, in place of ours.
        cluster: Rows with one value are drawn together, such as a subject's visits. For rows
            in time pass `Blocks`, and for two factors `Crossed`.
        strata: Draw within each value. Only for counts that the study's design fixed. With
            `cluster` that is a survey, and for a sample from a cohort pass `TwoPhase`.
        sample_weight: Weights, which travel with their rows. Units are drawn with equal chance.
        frequency: Whole numbers: each row stands for so many independent rows, up to 10¹² in all.
        by: One or more columns whose groups are each analysed alone, with a seed of their own.
        average_over: Take the metric's mean over this column's groups, such as centres or queries.
            `Groups` weights them, or skips the undefined ones.
        pos_label: The positive class, unless the labels are 0/1, False/True or -1/1.
        nan_policy: "worst" scores a missing prediction as the worst that it could be. "omit" drops,
            for all models alike, each row with a missing value. Metrics of queries need neither.
        draw: "auto" may merge or sort the rows of a group of 10,000 or more, where that is much
            quicker. With "units" the resamples depend only on the seed and the design.
        keep_replicates: False keeps only the summaries, for large reports.
        n_jobs: As in joblib. None is `parallel_config`'s, or else the cores this process may use,
            capped by `OMP_NUM_THREADS`.
        progress: None shows a bar after two seconds in a terminal or notebook.

    Returns:
        An `Estimate`; or a `Report` for a list or dict of models, metrics or horizons, or `by`.

    Example:
        >>> import bootscore as bs
        >>> result = bs.ci([1] * 30 + [0] * 30, [1] * 27 + [0] * 33, "accuracy", method="wilson")
        >>> print(f"{result.estimate:.2f} ({result.low:.2f} to {result.high:.2f})")
        0.95 (0.86 to 0.98)
    """
    return _estimate(y_true, y_pred, "y_pred", metric, Options.among(locals()))


def _estimate(y_true: Any, prediction: Any, role: str, metric: Any, options: Options) -> Any:
    if prediction is None and not any(one.needs_outcome for one in to_metrics(metric)[0]):
        y_true, prediction = None, y_true
    if prediction is None:
        raise TypeError(f"the prediction, {role}, is missing")
    return answer(
        Estimation(Inference.of(options)), Call(y_true, {role: prediction}, metric, options)
    )
