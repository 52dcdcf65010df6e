"""Plots of reports: a panel for each metric."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._results.band import Band
from .._results.base import draw
from .._results.estimate import Estimate
from .._results.permutation import PermutationResult
from .._results.report import Report
from .._results.validation import Validation
from .canvas import (
    REFERENCE,
    Legend,
    draw_intervals,
    finish,
    ink,
    label_rows,
    line_with_band,
    panels,
    styles,
    write_beside,
)
from .curve_plots import draw_bands
from .numbers import level, p_text, spec_for
from .series import names_and_common
from .titles import chance, metric_name
from .words import band_kind, value_title

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_ROWS = 200


@draw.register(Report)
def _report(report: Report[Any], ax: "Axes | None") -> "Axes":
    if not 0 < len(report) <= _MOST_ROWS:
        raise ValueError(
            f"a plot holds 1 to {_MOST_ROWS} rows, not {len(report):,}; plot a slice, such as "
            "report[:50]"
        )
    rows = list(report)
    if report.kind is Band:
        return draw_bands(rows, ax)
    if report.kind is Validation:
        axes = panels(ax, [1.3] * len(rows))
        for row, panel in zip(rows, axes):
            draw(row, panel)
        return axes[0]
    by_metric: dict[str, list[Any]] = {}
    for row in rows:
        by_metric.setdefault(metric_name(row.metric), []).append(row)
    heights = [2.6 if _is_over_time(own) else 0.1 + 0.26 * len(own) for own in by_metric.values()]
    axes = panels(ax, heights, 6.4 if all(map(_is_over_time, by_metric.values())) else 8.2)
    for panel, own in zip(axes, by_metric.values()):
        (_over_horizons if _is_over_time(own) else _forest)(own, panel)
    return axes[0]


def _is_over_time(rows: Sequence[Any]) -> bool:
    return isinstance(rows[0], Estimate) and len({row.horizon for row in rows} - {None}) > 1


def _forest(rows: Sequence[Any], ax: "Axes") -> None:
    first, (names, common), spec = rows[0], names_and_common(rows), spec_for(rows)
    cells = ["undefined" if math.isnan(float(row)) else format(row, spec) for row in rows]
    if isinstance(first, PermutationResult):
        _against_null(rows, ax)
        columns, line = (
            {f"Score ({'adjusted ' * bool(first.provenance.adjust)}p)": cells},
            "grey: null mean ± 2 SD",
        )
    else:
        draw_intervals(ax, *np.array([(row.estimate, row.low, row.high) for row in rows]).T)
        columns, line = (
            {f"Estimate ({level(first.confidence_level)} interval)": cells},
            _mark_reference(rows, ax),
        )
        if hasattr(first, "p_adjusted"):
            columns["Adjusted p" if first.provenance.adjust else "p"] = [
                p_text(row.p_adjusted) for row in rows
            ]
    if first.n_events is None:
        columns["Rows"] = [f"{row.n_rows:,}" for row in rows]
    else:
        columns["Events / rows"] = [f"{row.n_events:,} / {row.n_rows:,}" for row in rows]
    label_rows(ax, names)
    write_beside(ax, columns)
    metric = value_title(first, metric_name(first.metric))
    finish(ax, _heading(metric, common), metric + f" ({line})" * bool(line), "")


def _heading(metric: str, common: str) -> str:
    return (
        f"{metric} {common}"
        if common.startswith(("at ", "for "))
        else metric + f": {common}" * bool(common)
    )


def _against_null(rows: Sequence[PermutationResult], ax: "Axes") -> None:
    middle, sd, points = np.array([(row.null_mean, row.null_sd, row.statistic) for row in rows]).T
    ax.hlines(range(len(rows)), middle - 2 * sd, middle + 2 * sd, color="0.65", linewidth=6)
    ax.plot(points, range(len(rows)), "s", color=ink(ax), markersize=4.5)


def _reference(row: Estimate) -> tuple[float, str]:
    """What the estimate is to be read against, and its name. NaN if there is nothing."""
    provenance = row.provenance
    if provenance.contrast is not None:
        return provenance.contrast.null, "no difference"
    if row.scale.ideal is not None:
        return row.scale.ideal, "ideal"
    prevalence = row.diagnostics.prevalence
    is_plain = provenance.sample_weight is None and provenance.average_over is None
    if prevalence is None and is_plain and row.n_events is not None and row.n_rows:
        prevalence = row.n_events / row.n_rows
    return chance(row.metric, math.nan if prevalence is None else prevalence)


def _mark_reference(rows: Sequence[Estimate], ax: "Axes") -> str:
    """Returns its key. Rows of other prevalences have other marks."""
    values, places = np.array([_reference(row)[0] for row in rows]), np.arange(len(rows))
    if np.isnan(values).all():
        return ""
    if (values == values[0]).all():
        ax.axvline(values[0], **REFERENCE)
    else:
        ax.vlines(values, places - 0.45, places + 0.45, **REFERENCE)
    return f"dotted: {_reference(rows[0])[1]}"


def _over_horizons(rows: Sequence[Estimate], ax: "Axes") -> None:
    names, common = names_and_common(rows, with_horizon=False)
    series: dict[str, list[Estimate]] = {}
    for name, row in zip(names, rows):
        series.setdefault(name, []).append(row)
    legend: Legend = []
    references: dict[bytes, tuple[Any, ...]] = {}
    for (name, own), style in zip(series.items(), styles()):
        points = sorted(
            (row.horizon, row.estimate, row.low, row.high, _reference(row)[0]) for row in own
        )
        horizon, estimate, low, high, reference = np.array(points).T
        legend.append((line_with_band(ax, horizon, estimate, low, high, style), name))
        if not np.isnan(reference).all():
            references.setdefault(
                reference.round(12).tobytes(), (horizon, reference, style["color"])
            )
    lines = [
        ax.plot(horizon, values, **REFERENCE | ({"color": colour} if len(references) > 1 else {}))[
            0
        ]
        for horizon, values, colour in references.values()
    ]
    legend += [(line, _reference(rows[0])[1].capitalize()) for line in lines[:1]]
    first, metric = rows[0], value_title(rows[0], metric_name(rows[0].metric))
    bands = f", with {band_kind(first)} {level(first.confidence_level)} intervals"
    finish(ax, _heading(metric, common) + bands, "Horizon", metric, legend)
