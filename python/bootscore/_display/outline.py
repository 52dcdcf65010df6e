"""Each result as a headline, a small table and notes, which text and HTML then render."""

from dataclasses import dataclass
from functools import singledispatch
from typing import Any

import pandas as pd

from .._results.band import Band
from .._results.estimate import Comparison, Estimate
from .._results.permutation import PermutationResult
from .._results.report import Report
from .._results.validation import Validation
from .words import (
    band_kind,
    contrast_of,
    level,
    limits,
    listing,
    method_notes,
    metric_title,
    n_shared,
    number,
    p_text,
    sides,
    title,
    verdict,
)

_MOST_ROWS = 20


@dataclass(frozen=True)
class Outline:
    headline: str
    #: The header, then the rows; or nothing.
    table: list[list[str]]
    notes: list[str]


@singledispatch
def outline(result: Any) -> Outline:
    raise NotImplementedError(type(result))


def _interval(result: Estimate) -> str:
    error = result.standard_error
    interval = f"{level(result.confidence_level)} interval {limits(result)}"
    return f"{title(result)}: {number(result.estimate, error)}, {interval} (SE {error:.3g})"


@outline.register
def _(result: Estimate) -> Outline:
    return Outline(_interval(result), [], method_notes(result))


@outline.register
def _(result: Comparison) -> Outline:
    table = [["", metric_title(result), f"{level(result.confidence_level)} interval"]]
    table += [
        [name, number(side.estimate, side.standard_error), limits(side)]
        for name, side in zip(sides(result), (result.a, result.b))
    ]
    notes = [verdict(result)]
    if result.win_rate == result.win_rate:
        notes.append(
            f"{sides(result)[0]} is {'better' if result.scale.ideal is None else 'nearer'} in "
            f"{result.win_rate:.1%} of resamples; the scores' correlation is "
            f"{result.correlation:.2f}."
        )
    adjusted = f" ({p_text(result.p_adjusted)} adjusted)" * (result.p_adjusted > result.p_value)
    return Outline(
        f"{_interval(result)}, p = {p_text(result.p_value)}{adjusted}",
        table,
        [*filter(None, notes), *method_notes(result)],
    )


@outline.register
def _(result: PermutationResult) -> Outline:
    statistic, mean, sd = (
        number(value, result.null_sd)
        for value in (result.statistic, result.null_mean, result.null_sd)
    )
    confined = result.provenance.strata or result.provenance.cluster or result.provenance.censoring
    no_link = "no link with the outcome" + " beyond what the shuffle keeps" * bool(confined)
    null = no_link if result.names is None else "the two predictions are exchangeable"
    headline = f"{title(result)}: {statistic}, p = {p_text(result.p_value)}"
    return Outline(
        headline, [], [f"Under the null ({null}): mean {mean}, SD {sd}.", *method_notes(result)]
    )


@outline.register
def _(result: Band) -> Outline:
    frame = result.to_frame()
    shown = frame.iloc[:: max(1, len(frame) // 10)]
    table = [[str(name) for name in frame]]
    table += [[number(value, 0.01) for value in row] for row in shown.to_numpy()]
    band = f"a {band_kind(result)} {level(result.confidence_level)} band"
    headline = f"{title(result)}: a curve of {len(frame)} points with {band}"
    return Outline(headline, table, method_notes(result))


@outline.register
def _(result: Validation) -> Outline:
    names = ("apparent", "optimism", "corrected", "out_of_bag", "point632plus")
    table = [
        list(names),
        [number(getattr(result, name), abs(result.apparent) / 50) for name in names],
    ]
    notes = [
        f"The estimator was refitted on {result.n_resamples:,} resamples of {result.n_rows:,} "
        f"rows, seed {result.seed}."
    ]
    notes += [f"{result.n_failed:,} fits failed."] * bool(result.n_failed)
    notes += [f"{result.n_undefined:,} resamples have an undefined score."] * bool(
        result.n_undefined
    )
    if pd.isna(result.estimate):
        return Outline(f"{result.metric} corrected for optimism: {table[1][2]}", table, notes)
    estimate, low, high = (
        number(value, (result.high - result.low) / 4)
        for value in (result.estimate, result.low, result.high)
    )
    interval = f"{level(result.confidence_level)} interval {low} to {high}"
    return Outline(f"{result.metric} on new rows: {estimate}, {interval}", table, notes)


@outline.register(Report)
def _(report: Report[Any]) -> Outline:
    if not len(report):
        return Outline("An empty report", [], [])
    if report.kind is Validation:
        return _of_validations(list(report))
    rows = [_cells(result) for result in report[:_MOST_ROWS]]
    names = [name for name in rows[0] if any(row[name] for row in rows)]
    first, notes = report[0], []
    if len(report) > _MOST_ROWS:
        notes.append(f"The first {_MOST_ROWS} rows are shown; to_frame() has all {len(report):,}.")
    if isinstance(first, Comparison):
        contrast = contrast_of(first)
        notes.append(
            f"Estimates are a {contrast.sign} b. Where an interval includes "
            f"{contrast.null_in_words}, the data leave the sign open."
        )
    if report.provenance.adjust:
        are_pointwise = isinstance(first, Comparison) and not report.provenance.simultaneous
        notes.append(
            "P-values are adjusted over all rows by "
            f"{report.provenance.adjust}{'; limits are not' * are_pointwise}."
        )
    nouns = {
        Estimate: "estimate",
        Comparison: "comparison",
        PermutationResult: "permutation test",
        Band: "curve",
    }
    headline = f"A report of {len(report):,} {nouns[type(first)]}{'s' * (len(report) != 1)}"
    return Outline(
        headline,
        [names, *([row[name] for name in names] for row in rows)],
        notes + method_notes(first, in_report=True),
    )


def _of_validations(results: list[Validation]) -> Outline:
    parts = [outline(result) for result in results]
    table = [
        ["metric", "estimate", f"{level(results[0].confidence_level)} interval", *parts[0].table[0]]
    ]
    for result, own in zip(results, parts):
        estimate, low, high = (
            number(one, (result.high - result.low) / 4)
            for one in (result.estimate, result.low, result.high)
        )
        table.append([metric_title(result), estimate, f"{low} to {high}", *own.table[1]])
    notes = list(dict.fromkeys(note for own in parts for note in own.notes))
    return Outline(f"A report of {len(results)} validations", table, notes)


def _cells(result: Any) -> dict[str, str]:
    cells = {"group": listing(result.group)}
    if getattr(result, "names", None) is None or result.provenance.between is not None:
        cells["model"] = str(result.model)
    if getattr(result, "names", None) is not None:
        cells |= {"a": str(result.names[0]), "b": str(result.names[1])}
    cells["metric"] = metric_title(result)
    if isinstance(result, Estimate):
        cells |= {
            "estimate": number(result.estimate, result.standard_error),
            f"{level(result.confidence_level)} interval": limits(result),
        }
    if isinstance(result, PermutationResult):
        cells["statistic"] = number(result.statistic, result.null_sd)
    if isinstance(result, Comparison | PermutationResult):
        cells |= {
            "p": p_text(result.p_value),
            "p adjusted": p_text(result.p_adjusted) * bool(result.provenance.adjust),
        }
    if isinstance(result, Comparison):
        # The p-value is not about which side is nearer an ideal value.
        excess = result.estimate - contrast_of(result).null
        lead = result.scale.merit(excess) if result.scale.ideal is None else 0
        cells["favours"] = "" if pd.isna(lead) or not lead else str(result.names[int(lead < 0)])
        if result.provenance.between is not None and result.provenance.paired:
            cells["shared clusters"] = f"{n_shared(result):,} of {result.n_units:,}"
    return cells | {
        "rows": f"{result.n_rows:,}",
        "skipped groups": f"{result.n_skipped_groups:,}" if result.n_skipped_groups else "",
        "undefined": f"{result.n_undefined:,}" * bool(result.n_undefined),
        "warning": result.warning,
    }
