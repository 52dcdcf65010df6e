"""Plots of reports: a panel for each metric."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._results.band import Band
from .._results.base import draw
from .._results.estimate import Comparison, Estimate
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
    make_room,
    panels,
    write_beside,
)
from .counts import counted, is_gap, sizes
from .curve_plots import draw_bands
from .naming import named
from .numbers import by_metric, cell, level, p_text, spec_for
from .series import names_and_common, styles
from .titles import chance, metric_name
from .words import band_kind, listing, value_title

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_ROWS = 200


@draw.register(Report)
def _report(report: Report[Any], ax: Axes | None) -> Axes:
    if not 0 < len(report) <= _MOST_ROWS:
        raise ValueError(
            f"a plot holds 1 to {_MOST_ROWS} rows, not {len(report):,}; plot a slice, such as "
            "report[:50]"
        )
    rows = named(list(report))
    if report.kind is Band:
        return draw_bands(rows, ax)
    if report.kind is Validation:
        axes = panels(ax, [1.3] * len(rows))
        for row, panel in zip(rows, axes):
            draw(row, panel)
        return axes[0]
    by_panel: list[Any] = by_metric(rows)
    heights = [2.6 if _is_over_time(own) else 0.25 + 0.26 * len(own) for own in by_panel]
    forests = [own for own in by_panel if not _is_over_time(own)]
    longest = max((len(name) for own in forests for name in names_and_common(own)[0]), default=0)
    counts = 0.9 * is_gap(rows[0]) + 0.9 * (report.provenance.cluster is not None)
    axes = panels(ax, heights, 7.2 + 0.085 * longest + counts if forests else 6.4)
    for panel, own in zip(axes, by_panel):
        if not _is_over_time(own):
            _forest(own, panel)
        elif (legend := _over_horizons(own, panel)) and ax is None:
            make_room(panel, legend)
    return axes[0]


def _is_over_time(rows: Sequence[Any]) -> bool:
    return isinstance(rows[0], Estimate) and len({row.horizon for row in rows} - {None}) > 1


def _forest(rows: Sequence[Any], ax: Axes) -> None:
    first, (names, common), spec = rows[0], names_and_common(rows), spec_for(rows)
    cells, is_adjusted = [cell(row, spec) for row in rows], bool(first.provenance.adjust)
    if isinstance(first, PermutationResult):
        _against_null(rows, ax)
        line, columns = "grey: null mean ± 2 SD", {f"Score ({'adjusted ' * is_adjusted}p)": cells}
    else:
        draw_intervals(ax, *np.array([(row.estimate, row.low, row.high) for row in rows]).T)
        line = _mark_reference(rows, ax)
        joint = " simultaneous" * first.provenance.simultaneous
        columns = {f"Estimate ({level(first.confidence_level)}{joint} interval)": cells}
    if isinstance(first, Comparison):
        columns["Adjusted p" if is_adjusted else "p"] = [p_text(row.p_adjusted) for row in rows]
    label_rows(ax, names)
    write_beside(ax, columns | _counts(rows))
    metric = value_title(first, metric_name(first.metric))
    finish(ax, _heading(metric, common), metric + f" ({line})" * bool(line), "")


def _counts(rows: Sequence[Any]) -> dict[str, list[str]]:
    """Events are no fraction of the rows if they may count clusters."""
    forms = {noun: f"{{{noun}:,}}" for noun in sizes(rows[0])}
    if list(forms) == ["Rows", "Events"]:
        forms = {"Events / rows": "{Events:,} / {Rows:,}"}
    return {
        name: [" and ".join(form.format_map(sizes(one)) for one in counted(row)) for row in rows]
        for name, form in forms.items()
    }


def _heading(metric: str, common: str) -> str:
    joint = " " if common.startswith(("at ", "for ")) else ": "
    return joint.join(filter(None, [metric, common]))


def _against_null(rows: Sequence[PermutationResult], ax: Axes) -> None:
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
    if not is_plain and provenance.censoring is None:
        prevalence = None
    elif prevalence is None and is_plain and row.n_events is not None and row.n_rows:
        prevalence = row.n_events / row.n_rows
    return chance(row.metric, math.nan if prevalence is None else prevalence)


def _mark_reference(rows: Sequence[Estimate], ax: Axes) -> str:
    """Returns its key. Rows of other prevalences have other marks."""
    values, places = np.array([_reference(row)[0] for row in rows]), np.arange(len(rows))
    if np.isnan(values).all():
        return ""
    if (values == values[0]).all():
        ax.axvline(values[0], **REFERENCE)
    else:
        ax.vlines(values, places - 0.45, places + 0.45, **REFERENCE)
    return f"dotted: {_reference(rows[0])[1]}"


def _over_horizons(rows: Sequence[Estimate], ax: Axes) -> Legend:
    names, common = names_and_common(rows, with_horizon=False)
    legend: Legend = []
    references: dict[bytes, tuple[Any, str]] = {}
    for name, style in dict(zip(names, styles(rows, with_horizon=False))).items():
        own = [row for row, its in zip(rows, names) if its == name]
        points = [(row.horizon, row.estimate, row.low, row.high, _reference(row)[0]) for row in own]
        horizon, estimate, low, high, values = np.array(sorted(points)).T
        legend.append((line_with_band(ax, horizon, estimate, low, high, style), name))
        if not np.isnan(values).all() and (key := values.round(12).tobytes()) not in references:
            (line,) = ax.plot(horizon, values, **REFERENCE | {"color": style["color"]})
            references[key] = line, listing(own[0].group)
    first, metric = rows[0], value_title(rows[0], metric_name(rows[0].metric))
    reference_name = _reference(first)[1].capitalize()
    for line, group in references.values():
        if len(references) == 1:
            line.set_color(REFERENCE["color"])
        legend.append((line, reference_name + f", {group}" * (len(references) > 1)))
    bands = f", with {band_kind(first)} {level(first.confidence_level)} intervals"
    finish(ax, _heading(metric, common) + bands, "Horizon", metric, legend)
    return legend
