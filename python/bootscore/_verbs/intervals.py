"""`auc_ci`, `ci` and `compare`."""

from typing import Any

import numpy as np

from .._inputs.options import N_RESAMPLES, Adjust, Method, NanPolicy, Options
from .._limits import MAX_REPORT_ROWS, check_limit
from .._replicates.study import Study
from .._types import Array, ColumnLike, Seed
from ..metrics._lookup import to_metrics
from .estimation import Estimation
from .labelling import wants_report
from .reporting import report_comparisons, report_estimates


def auc_ci(
    y_true: ColumnLike = "y_true",
    y_score: ColumnLike = "y_score",
    *,
    data: Any = None,
    n_resamples: int = N_RESAMPLES,
    confidence_level: float = 0.95,
    method: Method = "expanded",
    seed: Seed = None,
    resamples: Any = None,
    cluster: ColumnLike = None,
    strata: ColumnLike = None,
    sample_weight: ColumnLike = None,
    by: ColumnLike = None,
    average_over: ColumnLike = None,
    pos_label: Any = None,
    nan_policy: NanPolicy = "raise",
    keep_replicates: bool = True,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Any:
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


def ci(
    y_true: ColumnLike = None,
    y_pred: ColumnLike = None,
    metric: Any = "auc",
    *,
    data: Any = None,
    n_resamples: int = N_RESAMPLES,
    confidence_level: float = 0.95,
    method: Method = "expanded",
    seed: Seed = None,
    resamples: Any = None,
    cluster: ColumnLike = None,
    strata: ColumnLike = None,
    sample_weight: ColumnLike = None,
    by: ColumnLike = None,
    average_over: ColumnLike = None,
    pos_label: Any = None,
    nan_policy: NanPolicy = "raise",
    keep_replicates: bool = True,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Any:
    """A score with its interval: how much it would vary over other test sets like this one.

    Args:
        y_true: The outcome, or a `Survival`. Left out for metrics that need none.
        y_pred: The prediction. Several models are a list of column names or a dict. One prediction
            with several columns is a 2-D array, a frame, or a list of names as a dict's value.
        metric: A name, an object from `bootscore.metrics`, a function, or a list of those.
        data: A table, eager or lazy, or a dict of columns. Any column argument can then be a name.
        n_resamples: How many resamples to draw.
        confidence_level: The interval's level.
        method: "expanded", "percentile", "basic", "bca" or "normal". "delong" (for AUC) and
            "wilson" (for a proportion) are formulas, and draw nothing.
        seed: An integer or a NumPy generator. With None a fresh one is drawn, and recorded.
        resamples: Your own row numbers, one resample in each row, in place of ours.
        cluster: Rows with one value are drawn together, such as a subject's visits.
        strata: Draw within each value. Only for counts that the study's design fixed.
        sample_weight: Weights, which travel with their rows. Units are drawn with equal chance.
        by: One or more columns whose groups are each analysed alone, with a seed of their own.
        average_over: Take the metric's mean over this column's groups, such as folds or queries.
        pos_label: The positive class, unless the labels are 0/1, False/True or -1/1.
        nan_policy: "omit" drops, for all models alike, each row with a missing value.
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


def compare(
    y_true: ColumnLike = None,
    a: ColumnLike = None,
    b: ColumnLike = None,
    metric: Any = "auc",
    *,
    data: Any = None,
    between: ColumnLike = None,
    adjust: Adjust = "holm",
    n_resamples: int = N_RESAMPLES,
    confidence_level: float = 0.95,
    method: Method = "expanded",
    seed: Seed = None,
    resamples: Any = None,
    cluster: ColumnLike = None,
    strata: ColumnLike = None,
    sample_weight: ColumnLike = None,
    by: ColumnLike = None,
    average_over: ColumnLike = None,
    pos_label: Any = None,
    nan_policy: NanPolicy = "raise",
    keep_replicates: bool = True,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Any:
    """The difference a − b on shared resamples, with its interval and p-value.

    The other arguments are as in `ci`.

    Args:
        a: A prediction, or several. Several are each compared with `b`, or without it in pairs.
        b: One prediction: the baseline.
        between: For one model, estimate the gap between each pair of this column's groups, the
            earlier in sorted order minus the later.
        adjust: How `p_adjusted` allows for all rows of the report: "holm", "max_t" (not with
            `by`), "fdr_bh" or None. Limits stay unadjusted.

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
    metrics, several_metrics = to_metrics(metric)
    study = Study(y_true, {"a": a} if b is None else {"a": a, "b": b}, metrics, options)
    models, n_parts = (
        [*study.dataset.models["a"], *study.dataset.models.get("b", [])],
        study.design.n_parts,
    )
    if between is not None and len(models) > 1:
        raise ValueError("between compares groups for one model: pass it as a, and leave b out")
    if between is None and len(models) < 2:
        raise ValueError("compare needs b, or several models in a, or between=")
    if len(study.dataset.models.get("b", [])) > 1:
        raise ValueError(
            "b must be one model; to compare every pair, put them all in a and leave b out"
        )
    n_sides = max(len(models), n_parts)
    if b is None:
        n_pairs = study.design.n_groups * n_sides * (n_sides - 1) // 2
        check_limit(n_pairs, MAX_REPORT_ROWS, "pairs", "compare fewer groups or models at once")
        first, second = np.triu_indices(n_sides, 1)
    else:
        first, second = np.arange(n_sides - 1), np.full(n_sides - 1, n_sides - 1)
    estimation = Estimation(study, models)

    def columns(sides: Array) -> Array:
        per_side = len(estimation.columns) // n_sides
        return (sides[:, None] * per_side + np.arange(per_side)).ravel()

    return report_comparisons(
        estimation, columns(first), columns(second), wants_report(study, several_metrics)
    )


def _estimate(y_true: Any, prediction: Any, role: str, metric: Any, options: Options) -> Any:
    metrics, several_metrics = to_metrics(metric)
    if prediction is None and not any(one.needs_outcome for one in metrics):
        y_true, prediction = None, y_true
    if prediction is None:
        raise TypeError(f"the prediction, {role}, is missing")
    study = Study(y_true, {role: prediction}, metrics, options)
    return report_estimates(
        Estimation(study, study.dataset.models[role]), wants_report(study, several_metrics)
    )
