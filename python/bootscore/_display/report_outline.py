"""The outline of a report."""

from collections.abc import Iterator, Sequence
from typing import Any

from .._results.band import Band
from .._results.estimate import Comparison, Estimate
from .._results.permutation import PermutationResult
from .._results.report import Report
from .._results.validation import Validation
from .counts import counts_of, is_gap
from .naming import named
from .numbers import cell, p_text, specs_by_metric, specs_of_sides
from .outline import Column, Outline, interval_columns, numeric, outline, validation_columns
from .titles import metric_title
from .words import (
    ADJUSTMENTS,
    allowance_notes,
    contrast_of,
    curve_summary,
    heading,
    method_notes,
    n_shared,
    validation_notes,
)

_MOST_ROWS = 20
_NOUNS: dict[type, str] = {
    Estimate: "estimate",
    Comparison: "comparison",
    PermutationResult: "permutation test",
    Band: "curve",
    Validation: "validation",
}


@outline.register(Report)
def _(report: Report[Any]) -> Outline:
    if not len(report):
        return Outline("An empty report", [], [])
    rows, notes = named(list(report[:_MOST_ROWS])), []
    if len(report) > _MOST_ROWS:
        notes.append(f"The first {_MOST_ROWS} rows are shown; to_frame() has all {len(report):,}.")
    columns = [Column("Metric", list(map(metric_title, rows))), *_figures(rows)]
    if report.kind is Validation:
        notes += dict.fromkeys(note for row in rows for note in validation_notes(row))
    else:
        columns = [*_subjects(rows), *columns, *_counts(rows)]
        notes += [*_of_tests(rows[0]), *method_notes(rows[0], in_report=True)]
        notes += allowance_notes(rows) if issubclass(report.kind, Estimate) else []
    return Outline(
        f"A report of {len(report):,} {_NOUNS[report.kind]}{'s' * (len(report) != 1)}",
        [column for column in columns if any(map(str.strip, column.cells))],
        notes,
    )


def _subjects(rows: Sequence[Any]) -> Iterator[Column]:
    first = rows[0]
    for at, (name, _) in enumerate(first.group):
        yield Column(heading(name), [row.group[at][1] for row in rows])
    is_pair = getattr(first, "names", None) is not None
    if not is_pair or first.provenance.between is not None:
        yield Column("Model", [row.model for row in rows])
    for at, name in enumerate("AB" * is_pair):
        yield Column(name, [row.names[at] for row in rows])


def _figures(rows: Sequence[Any]) -> Iterator[Column]:
    first = rows[0]
    if isinstance(first, Band):
        yield Column("Summary", list(map(curve_summary, rows)))
        return
    by_metric = specs_by_metric(rows)
    specs = [by_metric[row.metric] for row in rows]
    if isinstance(first, Comparison):
        of_sides = specs_of_sides(rows)
        yield numeric("Score of A", (cell(row.a.estimate, of_sides[row.metric]) for row in rows))
        yield numeric("Score of B", (cell(row.b.estimate, of_sides[row.metric]) for row in rows))
        yield from interval_columns(contrast_of(first).name.capitalize(), rows, specs)
    elif isinstance(first, PermutationResult):
        yield numeric("Statistic", (cell(row.statistic, spec) for row, spec in zip(rows, specs)))
    else:
        yield from interval_columns("Estimate", rows, specs)
    if isinstance(first, Validation):
        yield from validation_columns(rows, specs)
    if isinstance(first, Comparison | PermutationResult):
        yield numeric("p", (p_text(row.p_value) for row in rows))
        if first.provenance.adjust:
            yield numeric("Adjusted p", (p_text(row.p_adjusted) for row in rows))
    if isinstance(first, Comparison):
        yield Column("Favours", [row.favours or "" for row in rows])


def _counts(rows: Sequence[Any]) -> Iterator[Column]:
    if is_gap(rows[0]) and rows[0].provenance.paired:
        shared = (f"{n_shared(row):,} of {row.n_units:,}" for row in rows)
        yield numeric("Shared clusters", shared, " of ")
    by_row = list(map(counts_of, rows))
    for name in by_row[0]:
        yield numeric(name, (own[name] for own in by_row))
    for name, field in [("Skipped groups", "n_skipped_groups"), ("Undefined", "n_undefined")]:
        counts = [getattr(row, field) for row in rows]
        yield numeric(name, (f"{count:,}" if count else "" for count in counts))
    yield Column("Warning", [row.warning for row in rows])


def _of_tests(first: Any) -> Iterator[str]:
    provenance = first.provenance
    if isinstance(first, Comparison):
        contrast = contrast_of(first)
        yield (
            f"Each {contrast.name} is A {contrast.sign} B. Where an interval includes "
            f"{contrast.null_in_words}, the data leave the sign open."
        )
    if provenance.adjust:
        are_pointwise = isinstance(first, Comparison) and not provenance.simultaneous
        yield (
            f"P-values are adjusted over all rows by {ADJUSTMENTS[provenance.adjust]}"
            f"{'; limits are not' * are_pointwise}."
        )
        if isinstance(first, Comparison) and provenance.simultaneous:
            yield "They go in steps, so they may find a lead that the limits leave open."
