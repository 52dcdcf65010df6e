"""Each result as a headline, a small table and notes, which text and HTML then render."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import Any, NamedTuple

from .._results.band import Band
from .._results.estimate import Comparison, Estimate
from .._results.permutation import PermutationResult
from .._results.validation import Validation
from .counts import is_gap, sizes
from .numbers import aligned, cell, level, limits, p_text, spec_for
from .titles import metric_title
from .words import (
    VALIDATION,
    axis_titles,
    band_kind,
    curve_summary,
    method_notes,
    sides,
    title,
    validation_notes,
    verdict,
)


class Column(NamedTuple):
    name: str
    cells: Sequence[str]
    #: Whether its cells are padded to line up, and stand to the right.
    is_numeric: bool = False


def numeric(name: str, cells: Iterable[str], mark: str = ".") -> Column:
    return Column(name, aligned(list(cells), mark), is_numeric=True)


def interval_columns(
    name: str, results: Sequence[Estimate | Validation], specs: Sequence[str]
) -> list[Column]:
    return [
        numeric(name, (cell(one.estimate, spec) for one, spec in zip(results, specs))),
        numeric(
            f"{level(results[0].confidence_level)} interval",
            map(limits, results, specs),
            " to ",
        ),
    ]


def validation_columns(results: Sequence[Validation], specs: Sequence[str]) -> list[Column]:
    return [
        numeric(words, (f"{getattr(one, field):{spec}}" for one, spec in zip(results, specs)))
        for field, words in VALIDATION.items()
    ]


@dataclass(frozen=True)
class Outline:
    headline: str
    table: list[Column]
    notes: list[str]


@singledispatch
def outline(result: Any) -> Outline:
    raise NotImplementedError(type(result))


def _interval(result: Estimate) -> str:
    spec = spec_for([result])
    interval = f"{level(result.confidence_level)} interval {limits(result, spec)}"
    return f"{title(result)}: {result.estimate:{spec}}, {interval} (SE {result.standard_error:.3g})"


@outline.register
def _(result: Estimate) -> Outline:
    return Outline(_interval(result), [], method_notes(result))


@outline.register
def _(result: Comparison) -> Outline:
    both = (result.a, result.b)
    table = interval_columns(metric_title(result), both, [spec_for(both)] * 2)
    for noun in sizes(result.a) if is_gap(result) else ():
        table.append(numeric(noun, (f"{sizes(side)[noun]:,}" for side in both)))
    notes = [verdict(result)]
    if not math.isnan(result.win_rate):
        notes.append(
            f"{sides(result)[0]} is {'better' if result.scale.ideal is None else 'nearer'} in "
            f"{result.win_rate:.1%} of resamples; the scores' correlation is "
            f"{result.correlation:.2f}."
        )
    adjusted = f" ({p_text(result.p_adjusted)} adjusted)" * (result.p_adjusted > result.p_value)
    return Outline(
        f"{_interval(result)}, p = {p_text(result.p_value)}{adjusted}",
        [Column("", sides(result)), *table],
        [*filter(None, notes), *method_notes(result)],
    )


@outline.register
def _(result: PermutationResult) -> Outline:
    spec, provenance = spec_for([result]), result.provenance
    confined = provenance.strata or provenance.cluster or provenance.censoring
    no_link = "no link with the outcome" + " beyond what the shuffle keeps" * bool(confined)
    null = no_link if result.names is None else "the two predictions are exchangeable"
    spread = f"Under the null ({null}): mean {result.null_mean:{spec}}, SD {result.null_sd:{spec}}."
    headline = f"{title(result)}: {result.statistic:{spec}}, p = {p_text(result.p_value)}"
    return Outline(headline, [], [spread, *method_notes(result)])


@outline.register
def _(result: Band) -> Outline:
    shown = slice(None, None, max(1, len(result.x) // 10))
    columns = (result.x, result.estimate, result.low, result.high)
    table = [
        numeric(name, (f"{value:z.3f}" for value in values[shown]))
        for name, values in zip((*axis_titles(result), "Low", "High"), columns)
    ]
    band = f"a {band_kind(result)} {level(result.confidence_level)} band"
    summary = curve_summary(result)
    notes = [f"{summary[0].upper()}{summary[1:]}."] if summary else []
    return Outline(
        f"{title(result)}: {len(result.x)} points with {band}", table, notes + method_notes(result)
    )


@outline.register
def _(result: Validation) -> Outline:
    spec = spec_for([result])
    if math.isnan(result.estimate):
        headline = f"corrected for optimism: {result.corrected:{spec}}"
    else:
        interval = f"{level(result.confidence_level)} interval {limits(result, spec)}"
        headline = f"on new rows: {result.estimate:{spec}}, {interval}"
    table = validation_columns([result], [spec])
    return Outline(f"{metric_title(result)} {headline}", table, validation_notes(result))
