"""What all plots share. Series differ in line style and marker, so that they read in greyscale."""

import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

REFERENCE: dict[str, Any] = {"color": "0.35", "linestyle": ":", "linewidth": 1.2}


def axes_or_new(ax: "Axes | None", height: float = 4.0, width: float = 6.4) -> "Axes":
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError:
        raise ImportError("plots need matplotlib: install bootscore[plot]") from None
    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def finish(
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


def styles() -> Iterator[dict[str, Any]]:
    colours = ["#1b3a6b", "#c8551b", "#2e8b57", "#7b3f98", "#8a6d00", "#444444", "#b03060"]
    lines = ["-", "--", "-.", (0, (1, 1)), (0, (6, 1, 1, 1, 1, 1))]
    for colour, line, marker in zip(*map(itertools.cycle, (colours, lines, "os^Dv<>P"))):  # type: ignore[arg-type]
        yield {"color": colour, "linestyle": line, "marker": marker}


def label_rows(ax: "Axes", names: list[str]) -> None:
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.set_ylim(len(names) - 0.5, -0.5)
