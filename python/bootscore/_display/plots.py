"""Plots of single results."""

from typing import TYPE_CHECKING

import numpy as np

from .._base.types import Floats
from .._inputs.options import check_choice
from .._results.base import draw
from .._results.estimate import Comparison, Estimate
from .._results.permutation import PermutationResult
from .._results.validation import Validation
from .canvas import (
    REFERENCE,
    axes_or_new,
    draw_intervals,
    finish,
    ink,
    label_rows,
    panels,
    write_beside,
)
from .numbers import level, limits, p_text, spec_for
from .titles import metric_phrase, metric_title
from .words import VALIDATION, contrast_of, sides, title, value_title

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The share of the height that a histogram and its lines take.
_BELOW_LEGEND = 0.76


def _histogram(ax: Axes, values: Floats | None, needs: str) -> None:
    if values is None:
        raise ValueError(f"this plot needs the {needs}: call again with keep_replicates=True")
    values = values[np.isfinite(values)]
    distinct = np.unique(values)
    if len(distinct) > 40:
        # A whole number of a discrete metric's steps to each bar, or the bars would form a comb.
        step = max(np.median(np.diff(distinct)), np.ptp(distinct) / 1e6)
        width = step * max(1, round(np.ptp(distinct) / 40 / step))
        ax.hist(
            values,
            np.arange(distinct[0] - step / 2, distinct[-1] + width, width).tolist(),
            color="0.72",
        )
    elif len(distinct):
        ax.vlines(distinct, 0, np.unique(values, return_counts=True)[1], color="0.7", linewidth=6)
    ax.set_ylim(0, ax.get_ylim()[1] / _BELOW_LEGEND)


@draw.register(Estimate)
def _estimate(result: Estimate, ax: Axes | None) -> Axes:
    ax, spec = axes_or_new(ax), spec_for([result])
    if result.n_resamples:
        _histogram(ax, result.replicates, "replicates")
    else:
        z = np.linspace(-4, 4, 161)
        ax.fill_between(
            result.estimate + z * result.standard_error, np.exp(-z * z / 2), color="0.72"
        )
        ax.set(yticks=[], ylim=(0, 1 / _BELOW_LEGEND))
    edges = [
        ax.axvline(limit, ymax=_BELOW_LEGEND, color=ink(ax), linestyle="--", linewidth=1.2)
        for limit in (result.low, result.high)
    ]
    legend = [
        (
            ax.axvline(result.estimate, ymax=_BELOW_LEGEND, color=ink(ax), linewidth=2),
            f"Estimate {result.estimate:{spec}}",
        ),
        (edges[0], f"{level(result.confidence_level)} interval {limits(result, spec)}"),
    ]
    label = value_title(result, metric_phrase(result))
    if isinstance(result, Comparison):
        contrast = contrast_of(result)
        line = ax.axvline(contrast.null, ymax=_BELOW_LEGEND, **REFERENCE | {"linewidth": 2})
        legend.append((line, f"No difference (p = {p_text(result.p_value)})"))
    return finish(
        ax,
        title(result),
        label,
        "Resamples" if result.n_resamples else "Normal approximation",
        legend,
    )


@draw.register(Comparison)
def _comparison(result: Comparison, ax: Axes | None, kind: str = "difference") -> Axes:
    check_choice("kind", kind, ("difference", "paired"))
    if kind == "difference":
        return _estimate(result, ax)
    if result.a.replicates is None or result.b.replicates is None or not result.n_resamples:
        raise ValueError(
            "this plot needs replicates: use a bootstrap method, with keep_replicates=True"
        )
    ax, (a, b), metric = axes_or_new(ax, 4.2, 5.2), sides(result), metric_title(result)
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
        color=ink(ax),
        markeredgecolor="white",
        markersize=9,
    )
    span = (min(ax.get_xlim()[0], ax.get_ylim()[0]), max(ax.get_xlim()[1], ax.get_ylim()[1]))
    (diagonal,) = ax.plot(span, span, color=ink(ax), linestyle="--", linewidth=1.2)
    ax.set(xlim=span, ylim=span, aspect="equal")
    legend = [(point, "Estimate"), (cloud, "Resamples"), (diagonal, "Equal scores")]
    return finish(
        ax,
        f"Paired resamples (correlation {result.correlation:.2f})",
        f"{metric} of {b}",
        f"{metric} of {a}",
        legend,
    )


@draw.register(PermutationResult)
def _permutation(result: PermutationResult, ax: Axes | None) -> Axes:
    ax = axes_or_new(ax)
    _histogram(ax, result.null_distribution, "null distribution")
    observed = ax.axvline(result.statistic, ymax=_BELOW_LEGEND, color=ink(ax), linewidth=2)
    legend = [
        (
            observed,
            f"Observed {result.statistic:{spec_for([result])}}, p = {p_text(result.p_value)}",
        )
    ]
    label = f"{value_title(result, metric_phrase(result))} under the null"
    return finish(ax, title(result), label, "Arrangements", legend)


@draw.register(Validation)
def _validation(result: Validation, ax: Axes | None) -> Axes:
    ax, spec = panels(ax, [1.3])[0], spec_for([result])
    others = {
        words: getattr(result, field) for field, words in VALIDATION.items() if field != "optimism"
    }
    low, high = np.full((2, 1 + len(others)), np.nan)
    low[0], high[0] = result.low, result.high
    draw_intervals(ax, np.array([result.estimate, *others.values()]), low, high)
    label_rows(ax, ["On new rows", *others])
    cells = [format(one, spec) for one in (result, *others.values())]
    write_beside(ax, {f"Estimate ({level(result.confidence_level)} interval)": cells})
    return finish(ax, f"Bootstrap validation on {result.n_rows:,} rows", metric_title(result), "")
