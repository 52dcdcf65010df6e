"""Plots of curves."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._results.band import Band
from .._results.base import draw
from .canvas import REFERENCE, Legend, axes_or_new, finish, line_with_band, make_room
from .naming import named
from .numbers import level
from .series import names_and_common, styles
from .titles import capitalised, metric_name
from .words import axis_titles, band_kind, curve_summary, listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: A curve with no more points than this has each marked.
_MOST_MARKED = 25
#: A decision curve ends at the threshold whose odds are this many times those of the prevalence.
_ODDS_SHOWN = 8


@draw.register(Band)
def _band(result: Band, ax: Axes | None) -> Axes:
    return draw_bands(named([result]), ax)


def draw_bands(bands: Sequence[Band], ax: Axes | None) -> Axes:
    first, (names, common) = bands[0], names_and_common(bands)
    is_ours, ax = ax is None, axes_or_new(ax, 4.6, 5.8)
    legend: Legend = []
    for band, name, style in zip(bands, names, styles(bands)):
        if len(band.x) > _MOST_MARKED:
            style["marker"] = ""
        line = line_with_band(ax, band.x, band.estimate, band.low, band.high, style)
        summary = "undefined" if np.isnan(band.estimate).all() else curve_summary(band)
        legend.append((line, f"{name}: {summary}" if summary else name))
    if first.provenance.contrast is not None:
        legend.append((ax.axhline(0, **REFERENCE), "No difference"))
        corner = "best"
    else:
        references, corner = _KINDS[first.kind]
        legend += references(ax, bands)
    if first.kind == "net_benefit":
        _keep_to_useful_thresholds(ax, bands)
    kind = "Decision curve" if first.kind == "net_benefit" else metric_name(first.kind)
    plural = "s" * (len(bands) > 1)
    heading = (
        f"{capitalised(kind, first.kind)}{plural}{f' ({common})' * bool(common)} with "
        f"{band_kind(first)} {level(first.confidence_level)} band{plural}"
    )
    if is_ours:
        make_room(ax, legend)
    return finish(ax, heading, *axis_titles(first), legend, corner)


def _roc(ax: Axes, bands: Sequence[Band]) -> Legend:
    ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    return [(ax.plot([0, 1], [0, 1], **REFERENCE)[0], "Chance")]


def _precision_recall(ax: Axes, bands: Sequence[Band]) -> Legend:
    ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    return _baselines(bands, "Chance", lambda band, style: ax.axhline(band.prevalence, **style))


def _net_benefit(ax: Axes, bands: Sequence[Band]) -> Legend:
    def treat_all(band: Band, style: dict[str, Any]) -> Any:
        return ax.plot(band.x, (band.prevalence - band.x) / (1 - band.x), **style)[0]

    top = float(np.fmax.reduce([0.0, *(band.prevalence for band in bands)])) or 0.01
    ax.set_ylim(-0.2 * top, 1.2 * top)
    treat_none = ax.axhline(0, color=REFERENCE["color"], linewidth=0.9)
    return [*_baselines(bands, "Treat all", treat_all), (treat_none, "Treat none")]


def _baselines(
    bands: Sequence[Band], name: str, line: Callable[[Band, dict[str, Any]], Any]
) -> Legend:
    """One for each group and horizon, since each has its own prevalence; in its curve's colour."""
    firsts: dict[str, tuple[Band, dict[str, Any]]] = {}
    for band, style in zip(bands, styles(bands)):
        firsts.setdefault(f"{listing(band.group)} {band.horizon}", (band, style))
    if len(firsts) == 1:
        return [(line(bands[0], REFERENCE), name)]
    names, _ = names_and_common([band for band, _ in firsts.values()])
    return [
        (line(band, REFERENCE | {"color": style["color"]}), f"{name}, {own}")
        for (band, style), own in zip(firsts.values(), names)
    ]


def _keep_to_useful_thresholds(ax: Axes, bands: Sequence[Band]) -> None:
    """Unless the user chose a narrower range."""
    x, share = bands[0].x, np.fmax.reduce([0.0, *(band.prevalence for band in bands)])
    if len(x) > 5 and x[-1] >= 0.99:
        last = max(_ODDS_SHOWN * share / (1 - share + _ODDS_SHOWN * share), x[5])
        ax.set_xlim(x[0], last)
        if bands[0].provenance.contrast is not None:
            shown = np.array([(band.low, band.high) for band in bands])[..., x <= last]
            reach = 1.1 * np.abs(shown[np.isfinite(shown)]).max(initial=0) or 0.01
            ax.set_ylim(-reach, reach)


def _calibration(ax: Axes, bands: Sequence[Band]) -> Legend:
    """The risks' histograms stand in a strip below zero."""
    largest = float(np.fmax.reduce([0.0, *(end for band in bands for end in _extent(band))]))
    top = min(1, 1.1 * largest) or 1
    legend = [(ax.plot([0, top], [0, top], **REFERENCE)[0], "Ideal")]
    floor, strip = 0.0, []
    for band, style in zip(bands, styles(bands)):
        if band.risk_counts is not None and band.risk_counts.any():
            floor, edges = (
                -0.14 * top,
                np.linspace(0, band.largest_risk or 1, len(band.risk_counts) + 1),
            )
            heights = floor * (1 - 0.88 * band.risk_counts / band.risk_counts.max())
            strip.append(
                ax.stairs(
                    heights, edges, baseline=floor, fill=True, color=style["color"], alpha=0.4
                )
            )
    ax.set(xlim=(0, top), ylim=(floor, top))
    ax.set_yticks([tick for tick in ax.get_yticks().round(12) if 0 <= tick <= top])
    ax.spines["left"].set_bounds(0, top)
    return legend + [(one, "Spread of the risks") for one in strip[:1]]


def _extent(band: Band) -> list[float]:
    """Its points and limits, and the risk below which 99% of the rows lie."""
    if band.risk_counts is None:
        return [*band.x, *band.high]
    rows_below = band.risk_counts.cumsum()
    share = (np.searchsorted(rows_below, 0.99 * rows_below[-1]) + 1) / len(rows_below)
    return [*band.x, *band.high, float(share * (band.largest_risk or 0))]


#: By kind: what draws its reference lines, and the corner that its curves leave free.
_KINDS = {
    "roc": (_roc, "lower right"),
    "precision_recall": (_precision_recall, "best"),
    "calibration": (_calibration, "upper left"),
    "net_benefit": (_net_benefit, "upper right"),
}
