"""Plots, told apart by line style and marker so that they read in greyscale."""

import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._inputs.options import check_choice
from .._results.band import Band
from .._results.base import Row, draw
from .._results.estimate import Comparison, Estimate
from .._results.permutation import PermutationResult
from .._results.report import Report
from .._results.validation import Validation
from .._types import Floats
from .words import level, limits, listing, metric_title, number, p_text, sides, title

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_ROWS = 200
_AXES = {
    "roc": ("False positive rate", "Sensitivity"),
    "precision_recall": ("Recall", "Precision"),
    "calibration": ("Mean predicted risk", "Observed risk"),
    "net_benefit": ("Threshold", "Net benefit"),
}
_REFERENCE: dict[str, Any] = {"color": "0.35", "linestyle": ":", "linewidth": 1.2}


def _axes(ax: "Axes | None", height: float = 4.0, width: float = 6.4) -> "Axes":
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError:
        raise ImportError("plots need matplotlib: install bootscore[plot]") from None
    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def _finish(
    ax: "Axes", heading: str, x: str, y: str, legend: Sequence[tuple[Any, str]] = ()
) -> "Axes":
    """Label the axes. Users' names stay text: no maths, and no hiding for a leading underscore."""
    texts = [
        ax.set_title(heading, fontsize="medium", wrap=False),
        ax.set_xlabel(x),
        ax.set_ylabel(y),
    ]
    if legend:
        entries = ax.legend(
            [handle for handle, _ in legend], ["-"] * len(legend), fontsize="small", framealpha=0.9
        ).get_texts()
        for entry, (_, label) in zip(entries, legend):
            entry.set_text(label)
        texts += entries
    for text in texts:
        text.set_parse_math(False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _styles() -> Iterator[dict[str, Any]]:
    colours = ["#1b3a6b", "#c8551b", "#2e8b57", "#7b3f98", "#8a6d00", "#444444", "#b03060"]
    lines = ["-", "--", "-.", (0, (1, 1)), (0, (6, 1, 1, 1, 1, 1))]
    for colour, line, marker in zip(*map(itertools.cycle, (colours, lines, "os^Dv<>P"))):  # type: ignore[arg-type]
        yield {"color": colour, "linestyle": line, "marker": marker}


def _histogram(ax: "Axes", values: Floats | None, needs: str) -> None:
    if values is None:
        raise ValueError(f"this plot needs the {needs}: call again with keep_replicates=True")
    values = values[~np.isnan(values)]
    distinct = np.unique(values)
    if len(distinct) > 40:
        # A whole number of a discrete metric's steps to each bar, or the bars would form a comb.
        step = max(np.median(np.diff(distinct)), np.ptp(distinct) / 1e6)
        width = step * max(1, round(np.ptp(distinct) / 40 / step))
        ax.hist(
            values,
            np.arange(distinct[0] - step / 2, distinct[-1] + width, width).tolist(),
            color="0.78",
        )
    elif len(distinct):
        ax.vlines(distinct, 0, np.unique(values, return_counts=True)[1], color="0.7", linewidth=6)
    ax.set_ylim(0, 1.3 * ax.get_ylim()[1])


@draw.register(Estimate)
def _estimate(result: Estimate, ax: "Axes | None") -> "Axes":
    ax = _axes(ax)
    if result.n_resamples:
        _histogram(ax, result.replicates, "replicates")
    else:
        ax.set_yticks([])
    edges = [
        ax.axvline(limit, color="black", linestyle="--", linewidth=1.2)
        for limit in (result.low, result.high)
    ]
    legend = [
        (
            ax.axvline(result.estimate, color="black", linewidth=2),
            f"estimate {number(result.estimate, result.standard_error)}",
        ),
        (edges[0], f"{level(result.confidence_level)} interval {limits(result)}"),
    ]
    label = metric_title(result)
    if isinstance(result, Comparison):
        legend.append(
            (ax.axvline(0, **_REFERENCE | {"linewidth": 2}), f"zero (p = {p_text(result.p_value)})")
        )
        label = f"Difference in {label}"
    return _finish(
        ax,
        title(result),
        label,
        "Resamples" if result.n_resamples else f"{result.method} interval",
        legend,
    )


@draw.register(Comparison)
def _comparison(result: Comparison, ax: "Axes | None", kind: str = "difference") -> "Axes":
    check_choice("kind", kind, ("difference", "paired"))
    if kind == "difference":
        return _estimate(result, ax)
    if result.a.replicates is None or result.b.replicates is None or not result.n_resamples:
        raise ValueError(
            "this plot needs replicates: use a bootstrap method, with keep_replicates=True"
        )
    ax, (a, b), metric = _axes(ax, 5.0, 5.2), sides(result), metric_title(result)
    cloud = ax.scatter(
        result.b.replicates,
        result.a.replicates,
        s=6,
        color="0.45",
        alpha=0.25,
        linewidths=0,
        rasterized=True,
    )
    (point,) = ax.plot(
        result.b.estimate,
        result.a.estimate,
        "o",
        color="black",
        markeredgecolor="white",
        markersize=9,
    )
    span = (min(ax.get_xlim()[0], ax.get_ylim()[0]), max(ax.get_xlim()[1], ax.get_ylim()[1]))
    (diagonal,) = ax.plot(span, span, color="black", linestyle="--", linewidth=1.2)
    ax.set(xlim=span, ylim=span, aspect="equal")
    legend = [(point, "estimate"), (cloud, "resamples"), (diagonal, "equal scores")]
    return _finish(
        ax,
        f"Paired resamples (correlation {result.correlation:.2f})",
        f"{metric} of {b}",
        f"{metric} of {a}",
        legend,
    )


@draw.register(PermutationResult)
def _permutation(result: PermutationResult, ax: "Axes | None") -> "Axes":
    ax = _axes(ax)
    _histogram(ax, result.null_distribution, "null distribution")
    observed = ax.axvline(result.statistic, color="black", linewidth=2)
    legend = [
        (
            observed,
            f"observed {number(result.statistic, result.null_sd)}, p = {p_text(result.p_value)}",
        )
    ]
    label = f"{'Difference in ' * (result.names is not None)}{metric_title(result)} under the null"
    return _finish(ax, title(result), label, "Arrangements", legend)


@draw.register(Validation)
def _validation(result: Validation, ax: "Axes | None") -> "Axes":
    names = ["apparent", "corrected", "point632plus", "out_of_bag"]
    ax = _axes(ax, 2.6)
    ax.plot([getattr(result, name) for name in names], range(len(names)), "o", color="black")
    _label_rows(ax, names)
    return _finish(ax, "Bootstrap validation", result.metric, "")


@draw.register(Band)
def _band(result: Band, ax: "Axes | None") -> "Axes":
    return _bands([result], ax)


def _bands(bands: list[Band], ax: "Axes | None") -> "Axes":
    ax, first, legend = _axes(ax, 4.6, 5.6), bands[0], []
    for band, name, style in zip(bands, _names(bands), _styles()):
        ax.fill_between(band.x, band.low, band.high, color=style["color"], alpha=0.16, linewidth=0)
        ax.plot(
            band.x,
            np.column_stack([band.low, band.high]),
            **style | {"marker": "", "linewidth": 0.5},
        )
        legend.append(
            (
                ax.plot(
                    band.x,
                    band.estimate,
                    **style | ({} if first.kind == "calibration" else {"marker": ""}),
                )[0],
                name,
            )
        )
    # Curves of other groups or horizons have other prevalences, and so other baselines.
    prevalence = first.prevalence if len({band.prevalence for band in bands}) == 1 else None
    if first.kind in ("roc", "calibration"):
        top = 1 if first.kind == "roc" else max(ax.get_xlim()[1], ax.get_ylim()[1])
        legend.append(
            (
                ax.plot([0, min(top, 1)], [0, min(top, 1)], **_REFERENCE)[0],
                "chance" if first.kind == "roc" else "ideal",
            )
        )
    elif first.kind == "precision_recall" and prevalence is not None:
        legend.append((ax.axhline(prevalence, **_REFERENCE), "chance"))
    elif first.kind == "net_benefit":
        top = max(np.nanmax([band.prevalence for band in bands]), 0.01)
        if prevalence is not None:
            legend.append(
                (
                    ax.plot(first.x, (prevalence - first.x) / (1 - first.x), **_REFERENCE)[0],
                    "treat all",
                )
            )
        legend.append((ax.axhline(0, color="0.35", linewidth=0.8), "treat none"))
        ax.set_ylim(-0.25 * top, 1.3 * top)
    return _finish(
        ax,
        f"Pointwise {level(first.confidence_level)} band{'s' * (len(bands) > 1)}",
        *_AXES[first.kind],
        legend,
    )


@draw.register(Report)
def _report(report: Report, ax: "Axes | None") -> "Axes":
    if not 0 < len(report) <= _MOST_ROWS:
        raise ValueError(
            f"a plot holds 1 to {_MOST_ROWS} rows, not {len(report):,}; plot a slice, such as report[:50]"
        )
    rows = list(report)
    if report.kind is Band:
        return _bands(rows, ax)
    horizons = {row.horizon for row in rows}
    if issubclass(report.kind, Estimate) and len(horizons) > 1 and None not in horizons:
        return _over_horizons(rows, ax)
    return _forest(rows, ax)


def _forest(rows: list[Any], ax: "Axes | None") -> "Axes":
    ax, places, names = _axes(ax, 1.4 + 0.3 * len(rows)), np.arange(len(rows)), _names(rows)
    if isinstance(rows[0], PermutationResult):
        middle, sd, points = np.array(
            [(row.null_mean, row.null_sd, row.statistic) for row in rows]
        ).T
        bars = ax.hlines(places, middle - 2 * sd, middle + 2 * sd, color="0.7", linewidth=6)
        names = [f"{name} (p = {p_text(row.p_adjusted)})" for name, row in zip(names, rows)]
        heading = f"Observed against the null's mean ± 2 SD{'; adjusted p' * bool(rows[0].setting.adjust)}"
    else:
        low, high, points = np.array([(row.low, row.high, row.estimate) for row in rows]).T
        bars = ax.hlines(places, low, high, color="black", linewidth=1.5)
        heading = f"Estimates with {level(rows[0].confidence_level)} intervals"
    bars.set_zorder(2)
    ax.plot(points, places, "o", color="black", markersize=5)
    _label_rows(
        ax, [name + " (undefined)" * bool(np.isnan(point)) for name, point in zip(names, points)]
    )
    if getattr(rows[0], "names", None) is not None:
        ax.axvline(0, **_REFERENCE)
    return _finish(ax, heading, _value_label(rows, {metric_title(row) for row in rows}), "")


def _over_horizons(rows: list[Any], ax: "Axes | None") -> "Axes":
    ax, legend = _axes(ax), []
    lines: dict[str, list[Any]] = {}
    for name, row in zip(_names(rows, horizons=False), rows):
        lines.setdefault(name, []).append((row.horizon, row.estimate, row.low, row.high))
    for (name, points), style in zip(lines.items(), _styles()):
        horizon, estimate, low, high = np.array(sorted(points)).T
        ax.fill_between(horizon, low, high, color=style["color"], alpha=0.16, linewidth=0)
        ax.plot(horizon, np.column_stack([low, high]), **style | {"marker": "", "linewidth": 0.5})
        legend.append((ax.plot(horizon, estimate, **style)[0], name))
    if isinstance(rows[0], Comparison):
        ax.axhline(0, **_REFERENCE)
    heading = f"Estimates with pointwise {level(rows[0].confidence_level)} intervals"
    return _finish(ax, heading, "Horizon", _value_label(rows, {row.metric for row in rows}), legend)


def _value_label(rows: list[Any], metrics: set[str]) -> str:
    label = next(iter(metrics)) if len(metrics) == 1 else "score"
    return f"Difference in {label}" if getattr(rows[0], "names", None) is not None else label


def _label_rows(ax: "Axes", names: list[str]) -> None:
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.set_ylim(len(names) - 0.5, -0.5)


def _names(rows: Sequence[Row], horizons: bool = True) -> list[str]:
    """Each row by what tells it from the others; by its model, if nothing does."""
    subjects = [
        " - ".join(sides(row)) if isinstance(row, Comparison) else str(row.model) for row in rows
    ]
    times = [f"at {row.horizon:g}" if horizons and row.horizon is not None else "" for row in rows]
    parts = [[listing(row.group) for row in rows], subjects, [row.metric for row in rows], times]
    varying = [part for part in parts if len(set(part)) > 1] or [subjects]
    return [", ".join(filter(None, pieces)) for pieces in zip(*varying)]
