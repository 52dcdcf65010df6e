"""Plots of curves and of reports."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._results.band import Band
from .._results.base import Row, draw
from .._results.estimate import Comparison, Estimate
from .._results.permutation import PermutationResult
from .._results.report import Report
from .._types import Floats
from .canvas import REFERENCE, axes_or_new, finish, label_rows, styles
from .words import band_kind, contrast_of, level, listing, metric_title, p_text, sides, value_title

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_ROWS = 200
_AXES = {
    "roc": ("False positive rate", "Sensitivity"),
    "precision_recall": ("Recall", "Precision"),
    "calibration": ("Mean predicted risk", "Observed risk"),
    "net_benefit": ("Threshold", "Net benefit"),
}


@draw.register(Band)
def _band(result: Band, ax: "Axes | None") -> "Axes":
    return _bands([result], ax)


def _bands(bands: list[Band], ax: "Axes | None") -> "Axes":
    ax, first, legend = axes_or_new(ax, 4.6, 5.6), bands[0], []
    names, common = _names(bands)
    for band, name, style in zip(bands, names, styles()):
        legend.append(
            (
                _line_with_band(
                    ax,
                    band.x,
                    band.estimate,
                    band.low,
                    band.high,
                    style if first.kind == "calibration" else style | {"marker": ""},
                ),
                name,
            )
        )
    # Curves of other groups or horizons have other prevalences, and so other baselines.
    prevalence = first.prevalence if len({band.prevalence for band in bands}) == 1 else None
    if first.provenance.contrast is not None:
        legend.append((ax.axhline(0, **REFERENCE), "no difference"))
    elif first.kind in ("roc", "calibration"):
        top = 1 if first.kind == "roc" else max(ax.get_xlim()[1], ax.get_ylim()[1])
        legend.append(
            (
                ax.plot([0, min(top, 1)], [0, min(top, 1)], **REFERENCE)[0],
                "chance" if first.kind == "roc" else "ideal",
            )
        )
    elif first.kind == "precision_recall" and prevalence is not None:
        legend.append((ax.axhline(prevalence, **REFERENCE), "chance"))
    elif first.kind == "net_benefit":
        top = max(np.nanmax([band.prevalence for band in bands]), 0.01)
        if prevalence is not None:
            legend.append(
                (
                    ax.plot(first.x, (prevalence - first.x) / (1 - first.x), **REFERENCE)[0],
                    "treat all",
                )
            )
        legend.append((ax.axhline(0, color="0.35", linewidth=0.8), "treat none"))
        ax.set_ylim(-0.25 * top, 1.3 * top)
    return finish(
        ax,
        f"{common}{band_kind(first)} {level(first.confidence_level)} band{'s' * (len(bands) > 1)}",
        _AXES[first.kind][0],
        value_title(first, _AXES[first.kind][1]),
        legend,
    )


@draw.register(Report)
def _report(report: Report[Any], ax: "Axes | None") -> "Axes":
    if not 0 < len(report) <= _MOST_ROWS:
        raise ValueError(
            f"a plot holds 1 to {_MOST_ROWS} rows, not {len(report):,}; plot a slice, such as "
            "report[:50]"
        )
    rows = list(report)
    if report.kind is Band:
        return _bands(rows, ax)
    horizons = {row.horizon for row in rows}
    if issubclass(report.kind, Estimate) and len(horizons) > 1 and None not in horizons:
        return _over_horizons(rows, ax)
    return _forest(rows, ax)


def _forest(rows: list[Any], ax: "Axes | None") -> "Axes":
    ax, places, (names, common) = (
        axes_or_new(ax, 1.4 + 0.3 * len(rows)),
        np.arange(len(rows)),
        _names(rows),
    )
    if isinstance(rows[0], PermutationResult):
        middle, sd, points = np.array(
            [(row.null_mean, row.null_sd, row.statistic) for row in rows]
        ).T
        bars = ax.hlines(places, middle - 2 * sd, middle + 2 * sd, color="0.7", linewidth=6)
        names = [f"{name} (p = {p_text(row.p_adjusted)})" for name, row in zip(names, rows)]
        heading = f"{common}null mean ± 2 SD{', adjusted p' * bool(rows[0].provenance.adjust)}"
    else:
        low, high, points = np.array([(row.low, row.high, row.estimate) for row in rows]).T
        bars = _bars(ax, low, high, points)
        heading = f"{common}{level(rows[0].confidence_level)} intervals"
    bars.set_zorder(2)
    ax.plot(points, places, "o", color="black", markersize=5)
    label_rows(
        ax, [name + " (undefined)" * bool(np.isnan(point)) for name, point in zip(names, points)]
    )
    if getattr(rows[0], "names", None) is not None:
        ax.axvline(contrast_of(rows[0]).null, **REFERENCE)
    return finish(ax, heading, _value_label(rows, {metric_title(row) for row in rows}), "")


def _bars(ax: "Axes", low: Floats, high: Floats, points: Floats) -> Any:
    """An infinite limit is an arrow beyond all the others."""
    finite = [value for value in (*low, *high, *points) if np.isfinite(value)] or [0.0]
    margin, places = (np.ptp(finite) or 1) / 10, np.arange(len(low))
    ends = min(finite) - margin, max(finite) + margin
    for limits, end, arrow in zip((low, high), ends, "<>"):
        if len(open_places := places[np.isinf(limits)]):
            ax.plot(np.full(len(open_places), end), open_places, arrow, color="black")
    return ax.hlines(places, low.clip(*ends), high.clip(*ends), color="black", linewidth=1.5)


def _over_horizons(rows: list[Any], ax: "Axes | None") -> "Axes":
    ax, legend = axes_or_new(ax), []
    lines: dict[str, list[Any]] = {}
    names, common = _names(rows, horizons=False)
    for name, row in zip(names, rows):
        lines.setdefault(name, []).append((row.horizon, row.estimate, row.low, row.high))
    for (name, points), style in zip(lines.items(), styles()):
        horizon, estimate, low, high = np.array(sorted(points)).T
        legend.append((_line_with_band(ax, horizon, estimate, low, high, style), name))
    if isinstance(rows[0], Comparison):
        ax.axhline(contrast_of(rows[0]).null, **REFERENCE)
    heading = f"{common}pointwise {level(rows[0].confidence_level)} intervals"
    return finish(ax, heading, "Horizon", _value_label(rows, {row.metric for row in rows}), legend)


def _line_with_band(
    ax: "Axes", x: Floats, y: Floats, low: Floats, high: Floats, style: dict[str, Any]
) -> Any:
    edge: dict[str, Any] = {**style, "marker": "", "linewidth": 0.5}
    ax.fill_between(x, low, high, color=style["color"], alpha=0.16, linewidth=0)
    ax.plot(x, np.column_stack([low, high]), **edge)
    return ax.plot(x, y, **style)[0]


def _value_label(rows: list[Any], metrics: set[str]) -> str:
    label = next(iter(metrics)) if len(metrics) == 1 else "score"
    return value_title(rows[0], label)


def _names(rows: Sequence[Row], horizons: bool = True) -> tuple[list[str], str]:
    """Each row by what tells it from the others, or by its model; and a heading of the rest."""
    is_gap = rows[0].provenance.between is not None
    models = [str(row.model) for row in rows]
    parts = [
        [listing(row.group) for row in rows],
        models,
        [
            f" {contrast_of(row).sign} ".join(sides(row))
            if is_gap and isinstance(row, Comparison)
            else ""
            for row in rows
        ],
        [row.metric for row in rows],
        ["" if row.label is None else str(row.label) for row in rows],
        [f"at {row.horizon:g}" if horizons and row.horizon is not None else "" for row in rows],
    ]
    varying = [part for part in parts if len(set(part)) > 1] or [models]
    common = ", ".join(part[0] for part in parts if part[0] and len(set(part)) == 1)
    return [", ".join(filter(None, pieces)) for pieces in zip(*varying)], common and f"{common}: "
