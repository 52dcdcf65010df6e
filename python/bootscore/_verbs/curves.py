"""`curve`."""

import dataclasses
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from .._inference import cautions
from .._inputs.options import N_RESAMPLES, Method, NanPolicy, Options, check_choice, is_integer
from .._replicates.study import Study
from .._results.band import Band
from .._results.report import Report
from .._types import ColumnLike, Fields, Floats, Seed
from ..metrics._metric import Metric, Scale
from .estimation import Estimation
from .labelling import (
    explain_undefined,
    flatten,
    refuse_undefined,
    score_fields,
    setting_of,
    wants_report,
)
from .reporting import add_cautions, common_fields, void_rows

Kind: TypeAlias = Literal["roc", "precision_recall", "calibration", "net_benefit"]

_MOST_POINTS = 10_000
_BY_POINT = ("estimate", "low", "high", "replicates", "n_undefined")
_BY_CURVE = (
    "m",
    "n_rows",
    "n_units",
    "n_strata",
    "lone_strata",
    "largest_weight_share",
    "n_extreme_weights",
)


def curve(
    y_true: ColumnLike,
    y_pred: ColumnLike,
    kind: Kind = "roc",
    *,
    data: Any = None,
    points: Any = None,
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
    """A curve with a pointwise band. The other arguments are as in `ci`.

    Args:
        kind: "roc" (sensitivity by false positive rate, interpolated), "precision_recall"
            (precision at the highest threshold that reaches a recall), "calibration" (observed by
            mean predicted risk, in bins of equal size) or "net_benefit" (by threshold).
        points: How many points, or their rising x values; by default steps of 0.01. For
            "calibration", the number of bins; by default 10.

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
    check_choice("kind", kind, get_args(Kind))
    if options.is_analytic:
        raise ValueError(f"method={method!r} is not for curves; use the default method")
    if kind == "calibration" and average_over is not None:
        raise ValueError(
            "a calibration curve cannot be averaged, since each group has its own bins; use by="
        )
    metric = _curve_metric(kind, points)
    study = Study(y_true, {"y_pred": y_pred}, [metric], options)
    estimation = Estimation(study, study.dataset.models["y_pred"])
    shape = (study.design.n_groups, len(estimation.scores))
    fields = _by_curve(estimation.run()[0], shape, metric)

    reasons = explain_undefined(
        study, estimation.scores, np.fmax.reduce(fields["estimate"], axis=-1)
    )
    fields["prevalence"] = estimation.prevalence()
    fields = flatten(
        fields | score_fields(study, estimation.scores) | common_fields(estimation), *shape
    )
    reasons = void_rows(estimation, fields, None if reasons is None else reasons.ravel())
    is_report = wants_report(study, False)
    refuse_undefined(study, reasons, is_report)
    cautions.announce(add_cautions(estimation, fields, reasons), reasons, fields)
    report = Report(
        Band,
        setting_of(study, estimation.encodings),
        fields,
        study.dataset.keys,
        study.design.for_drawing(),
    )
    return report if is_report else report[0]


def _curve_metric(kind: Kind, points: Any) -> Metric:
    share, one_class = Scale(0, 1, True), "the outcome has only one class"
    if kind == "calibration":
        bins = 10 if points is None else points
        if not is_integer(bins) or not 1 <= bins <= _MOST_POINTS:
            raise ValueError(
                f"points is a calibration curve's number of bins, from 1 to {_MOST_POINTS:,}, not "
                f"{points!r}"
            )
        return Metric(
            kind,
            kind,
            "probabilities",
            share,
            parameters=(bins,),
            is_share=True,
            width=3 * bins,
            response="probabilities",
        )
    grid = tuple(_grid(kind, points).tolist())
    if kind == "net_benefit":
        return Metric(
            kind,
            kind,
            "probabilities",
            Scale(high=1, higher_is_better=True),
            parameters=grid,
            cutoffs=grid,
            response="probabilities",
            width=len(grid),
        )
    # A precision rests on the rows above its threshold. An ROC curve surely ends at 1.
    by_point = tuple(x if kind == "precision_recall" else np.inf if x == 1 else 1.0 for x in grid)
    metric = Metric(
        kind,
        kind,
        "scores",
        share,
        "rarer_class",
        one_class,
        grid,
        is_share=True,
        response="scores",
    )
    return dataclasses.replace(metric, width=len(grid), support_by_point=by_point)


def _grid(kind: Kind, points: Any) -> Floats:
    # Net benefit has no value at a threshold of 1.
    last = 0.99 if kind == "net_benefit" else 1.0
    if points is None:
        return np.arange(round(100 * last) + 1) / 100
    if is_integer(points) and 2 <= points <= _MOST_POINTS:
        # Rounded, so that a risk of 0.3 reaches the threshold that is shown as 0.3.
        return np.linspace(0, last, points).round(14)
    grid = np.asarray(points)
    if grid.ndim == 1 and grid.dtype.kind in "iuf" and 0 < len(grid) <= _MOST_POINTS:
        grid = grid.astype(np.float64)
        if (np.diff(grid) > 0).all() and grid[0] >= 0 and (grid[-1] < 1 or grid[-1] == last):
            return grid
    raise ValueError(
        f"points must be a count from 2 to {_MOST_POINTS:,}, or rising values from 0 to "
        f"{'below ' * (last < 1)}1, not {points!r:.80}"
    )


def _by_curve(columns: Fields, shape: tuple[int, int], metric: Metric) -> Fields:
    """From a column for each point to one for each curve, with the points on a further axis."""
    fields = {
        name: values.reshape(*shape, metric.width, *values.shape[2:])
        for name, values in columns.items()
        if name in _BY_POINT + _BY_CURVE
    }
    if metric.name == "calibration":
        bins = metric.width // 3
        x = fields["estimate"][:, :, bins : 2 * bins]
        fields = {name: values[:, :, :bins] for name, values in fields.items()}
    else:
        x = np.tile(metric.parameters, (*shape, 1))
    fields["n_undefined"] = np.where(np.isnan(x), 0, fields["n_undefined"]).max(axis=-1)
    return fields | {"x": x} | {name: fields[name][:, :, 0] for name in _BY_CURVE if name in fields}
