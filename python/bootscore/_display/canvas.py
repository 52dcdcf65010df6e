"""What all plots share. Series differ in line style and marker, so that they read in greyscale."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.types import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

REFERENCE: dict[str, Any] = {"color": "0.45", "linestyle": ":", "linewidth": 1.3}
#: A handle, and what it stands for.
Legend = list[tuple[Any, str]]
#: A legend with more entries, or longer ones, would hide the data, so it goes below the axes.
_MOST_INSIDE, _LONGEST_INSIDE = 6, 58
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777"]
_LINES = ["-", "--", "-.", (0, (3, 1)), (0, (6, 1, 1, 1, 1, 1))]
_MARKERS = "os^Dv<>P"


def panels(
    ax: Axes | None, heights: Sequence[float], width: float = 6.4, needs_room: bool = True
) -> list[Axes]:
    """One above the other, in a new figure or in the place of `ax`. Sizes are in inches. Text
    beside the axes `needs_room`, which only a layout engine makes."""
    if ax is None:
        try:
            from matplotlib import pyplot
        except ImportError:
            raise ImportError("plots need matplotlib: install bootscore[plot]") from None
        figure = pyplot.figure(
            figsize=(width, sum(heights) + 0.9 * len(heights)), layout="constrained"
        )
        grid = figure.add_gridspec(
            len(heights), height_ratios=heights, hspace=0.25 / np.mean(heights) / len(heights)
        )
        return [figure.add_subplot(place) for place in grid]  # type: ignore[attr-defined]
    root = ax.figure.figure
    if root.get_layout_engine() is None and needs_room:
        root.set_layout_engine("constrained")
    if len(heights) == 1:
        return [ax]
    if (whole := ax.get_subplotspec()) is None:
        raise ValueError("this plot has several panels, so ax must be a subplot; or leave it out")
    parts = whole.subgridspec(len(heights), 1, height_ratios=heights)
    ax.set_subplotspec(parts[0])
    return [ax, *(ax.figure.add_subplot(parts[at]) for at in range(1, len(heights)))]


def axes_or_new(ax: Axes | None, height: float = 3.2, width: float = 6.4) -> Axes:
    return panels(ax, [height], width, needs_room=False)[0]


def ink(ax: Axes) -> Any:
    """Black, or white under a dark style."""
    return ax.xaxis.label.get_color()


def finish(
    ax: Axes, heading: str, x: str, y: str, legend: Legend | None = None, corner: str = "best"
) -> Axes:
    """Label the axes. Users' names stay text: no maths, and no hiding for a leading underscore."""
    texts = [
        ax.set_title(textwrap.fill(heading, 64), fontsize="medium", pad=16 if ax.texts else 6),
        ax.set_xlabel(x),
        ax.set_ylabel(y),
    ]
    if legend:
        place: dict[str, Any] = {"loc": corner}
        if lines_below(legend):
            place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 4.5}
        handles = [handle for handle, _ in legend]
        entries = ax.legend(
            handles, ["-"] * len(legend), fontsize="small", edgecolor="none", **place
        ).get_texts()
        for entry, (_, label) in zip(entries, legend):
            entry.set_text(textwrap.fill(label, 80))
        texts += entries
    for text in texts:
        text.set_parse_math(False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def lines_below(legend: Legend) -> int:
    """The lines of text that it takes below the axes; 0 if it fits inside."""
    if len(legend) <= _MOST_INSIDE and all(len(text) <= _LONGEST_INSIDE for _, text in legend):
        return 0
    return sum(len(textwrap.wrap(text, 80)) for _, text in legend)


def make_room(ax: Axes, legend: Legend) -> None:
    """Lengthen a figure of ours by what the legend takes."""
    figure = ax.figure.figure
    figure.set_figheight(figure.get_figheight() + 0.19 * lines_below(legend))


def style(colour: int, line: int) -> dict[str, Any]:
    return {
        "color": _COLOURS[colour % len(_COLOURS)],
        "linestyle": _LINES[line % len(_LINES)],
        "marker": _MARKERS[line % len(_MARKERS)],
        "markersize": 4.5,
    }


def line_with_band(
    ax: Axes, x: Floats, y: Floats, low: Floats, high: Floats, style: dict[str, Any]
) -> Any:
    ax.fill_between(x, low, high, color=style["color"], alpha=0.15, linewidth=0)
    return ax.plot(x, y, **style)[0]


def label_rows(ax: Axes, names: Sequence[str]) -> None:
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.tick_params(axis="y", length=0)
    ax.locator_params(axis="x", nbins=5)
    ax.set_ylim(len(names) - 0.4, -0.6)


def write_beside(ax: Axes, columns: dict[str, list[str]]) -> None:
    """Columns of text to the right of the rows, each under its heading."""
    offset = 0.0
    for name, cells in columns.items():
        offset += 12 + 4.7 * max(map(len, [name, *cells]))
        shared: dict[str, Any] = {"textcoords": "offset points", "ha": "right", "fontsize": 8.5}
        ax.annotate(
            name, (1, 1), (offset, 2), "axes fraction", va="bottom", style="italic", **shared
        )
        for place, cell in enumerate(cells):
            ax.annotate(
                cell, (1, place), (offset, 0), ("axes fraction", "data"), va="center", **shared
            )


def draw_intervals(ax: Axes, points: Floats, low: Floats, high: Floats) -> None:
    """One for each row. An infinite limit is an arrow beyond all the others."""
    finite = [value for value in (*low, *high, *points) if np.isfinite(value)] or [0.0]
    margin, places = (np.ptp(finite) or 1) / 10, np.arange(len(low))
    ends = min(finite) - margin, max(finite) + margin
    for limits, end, arrow in zip((low, high), ends, "<>"):
        if len(open_places := places[np.isinf(limits)]):
            ax.plot(np.full(len(open_places), end), open_places, arrow, color=ink(ax))
    ax.hlines(places, low.clip(*ends), high.clip(*ends), color=ink(ax), linewidth=1.4)
    ax.plot(points, places, "s", color=ink(ax), markersize=4.5)
