"""Curves, as metrics with a value at each point."""

from dataclasses import replace
from typing import Any, Literal, get_args

import numpy as np

from .._inputs.options import check_choice, is_integer
from ._catalogue import LANES_BYTES, ONE_CLASS, SHARE, SKILL
from ._kernel import Kernel
from ._metric import Curve, Metric
from ._ranking import of_scores

type Kind = Literal["roc", "precision_recall", "calibration", "net_benefit"]

_MOST_POINTS = 10_000


def curve_metric(kind: Kind, points: Any, smooth: bool) -> Metric:
    check_choice("kind", kind, get_args(Kind.__value__))
    check_choice("smooth", smooth, (True, False))
    if smooth and kind != "calibration":
        raise ValueError(f"smooth is for kind='calibration', not {kind!r}")
    return _smooth_calibration(points) if smooth else _KINDS[kind](points)


def _roc(points: Any) -> Metric:
    rates = _grid(points, last=1.0)
    return _of_scores("roc", Kernel.of("roc", rates=rates, mirrored=False), rates)


def _precision_recall(points: Any) -> Metric:
    recalls = _grid(points, last=1.0)
    return _of_scores("precision_recall", Kernel.of("precision_recall", recalls=recalls), recalls)


def _net_benefit(points: Any) -> Metric:
    # It has no value at a threshold of 1.
    thresholds = _grid(points, last=0.99)
    kernel, curve = (
        Kernel.of("net_benefit", thresholds=thresholds),
        Curve(len(thresholds), thresholds),
    )
    return Metric("net_benefit", "probabilities", SKILL, kernel, cutoffs=thresholds, curve=curve)


def _calibration(points: Any) -> Metric:
    count = 10 if points is None else points
    if not is_integer(count) or not 1 <= count <= _MOST_POINTS:
        raise ValueError(
            f"points is a calibration curve's number of bins, from 1 to {_MOST_POINTS:,}, not "
            f"{points!r}"
        )
    observed, predicted = (
        Kernel.of("bins", count=int(count), value=value)
        for value in ("observed_risk", "predicted_risk")
    )
    curve = Curve(int(count), x_kernel=predicted)
    return Metric("calibration", "probabilities", SHARE, observed, curve=curve)


def _smooth_calibration(points: Any) -> Metric:
    risks = _grid(points, last=0.99)
    if points is None or is_integer(points):
        kernel, x_kernel = (
            Kernel.of("spline", value={one: len(risks)}) for one in ("across", "span")
        )
        curve = Curve(len(risks), x_kernel=x_kernel)
    elif risks[0] > 0:
        kernel, curve = Kernel.of("spline", value={"at": risks}), Curve(len(risks), risks)
    else:
        raise ValueError("the points of a smooth calibration curve must be above 0")
    return Metric(
        "calibration", "odds", SHARE, kernel, ONE_CLASS, curve=curve, scratch_bytes=LANES_BYTES
    )


_KINDS = {
    "roc": _roc,
    "precision_recall": _precision_recall,
    "calibration": _calibration,
    "net_benefit": _net_benefit,
}


def _of_scores(name: str, kernel: Kernel, x: tuple[float, ...]) -> Metric:
    return replace(
        of_scores(name, kernel), undefined="the outcome has only one class", curve=Curve(len(x), x)
    )


def _grid(points: Any, last: float) -> tuple[float, ...]:
    if points is None:
        return tuple(step / 100 for step in range(round(100 * last) + 1))
    if is_integer(points) and 2 <= points <= _MOST_POINTS:
        # Rounded, so that a risk of 0.3 reaches the threshold that is shown as 0.3.
        return tuple(np.linspace(0, last, points).round(14).tolist())
    grid = np.asarray(points)
    if grid.ndim == 1 and grid.dtype.kind in "iuf" and 0 < len(grid) <= _MOST_POINTS:
        grid = grid.astype(np.float64)
        if (np.diff(grid) > 0).all() and grid[0] >= 0 and (grid[-1] < 1 or grid[-1] == last):
            return tuple(grid.tolist())
    raise ValueError(
        f"points must be a count from 2 to {_MOST_POINTS:,}, or rising values from 0 to "
        f"{'below ' * (last < 1)}1, not {points!r:.80}"
    )
