"""A report as a table for a paper."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import pandas as pd

from .._inputs.options import is_integer
from .._results.band import Band
from .._results.base import as_table
from .._results.estimate import Comparison
from .._results.permutation import PermutationResult
from .._results.report import Report
from .._results.validation import Validation
from .numbers import cell, level, p_text, specs_by_metric, specs_of_sides
from .titles import metric_title
from .words import VALIDATION, contrast_of, heading, key_text, model_name, sides

_MOST_DIGITS = 15


class _Block(IntEnum):
    """Columns stand in this order. A model may share its name with a column of another block."""

    LABELS, SCORES, CONTRASTS, COUNTS, NOTES = range(5)


_Line = dict[tuple[_Block, str], str]


class _Specs(NamedTuple):
    """Formats by metric."""

    of_scores: dict[str, str]
    of_contrasts: dict[str, str]


@as_table.register(Report)
def _(report: Report[Any], digits: int | None) -> pd.DataFrame:
    if report.kind is Band:
        raise TypeError("a curve has no one value for a cell of table(); use to_frame()")
    if digits is not None and not (is_integer(digits) and 0 <= digits <= _MOST_DIGITS):
        raise ValueError(f"digits must be a whole number from 0 to {_MOST_DIGITS}, not {digits!r}")
    if not (results := list(report)):
        return pd.DataFrame()
    by_line: dict[tuple[Any, ...], list[Any]] = {}
    for result in results:
        key = (repr(getattr(result, "group", ())), result.metric, result.label, result.horizon)
        by_line.setdefault(key, []).append(result)
    specs = _specs(results, digits)
    is_alone = all(len(members) == 1 for members in by_line.values())
    lines = [_line(members, specs, is_alone) for members in by_line.values()]
    columns = sorted(dict.fromkeys(key for line in lines for key in line), key=lambda key: key[0])
    names, cells = (
        [name for _, name in columns],
        [[line.get(key, "") for key in columns] for line in lines],
    )
    # One flat index prints well in Markdown, LaTeX and Excel alike.
    index = pd.Index([row[0] for row in cells], name=names[0])
    return pd.DataFrame(
        [row[1:] for row in cells], index, pd.Index(names[1:], name=_caption(results[0]))
    )


def _specs(results: list[Any], digits: int | None) -> _Specs:
    if digits is not None:
        fixed = {one.metric: f"z.{digits}f" for one in results}
        return _Specs(fixed, fixed)
    return _Specs(specs_of_sides(results), specs_by_metric(results))


def _caption(result: Any) -> str:
    if isinstance(result, PermutationResult):
        return "Adjusted p-values" if result.provenance.adjust else "P-values"
    is_joint = not isinstance(result, Validation) and result.provenance.simultaneous
    if is_joint and isinstance(result, Comparison):
        joint = f"simultaneous for the {contrast_of(result).name}s"
        return f"{level(result.confidence_level)} intervals, {joint}"
    return f"{level(result.confidence_level)}{' simultaneous' * is_joint} intervals"


def _line(members: Sequence[Any], specs: _Specs, is_alone: bool) -> _Line:
    first, spec = members[0], specs.of_scores[members[0].metric]
    if isinstance(first, Validation):
        scores = {words: format(getattr(first, name), spec) for name, words in VALIDATION.items()}
        scores = {"On new rows": cell(first, spec)} | scores
    elif isinstance(first, Comparison):
        # So that a baseline comes last.
        named = [(sides(one)[at], (one.a, one.b)[at]) for at in (0, 1) for one in members]
        scores = {name: cell(side, spec) for name, side in named}
    elif is_alone and model_name(first.model) != str(first.model):
        scores = {"Estimate": cell(first, spec)}
    else:
        scores = {str(one.model): cell(one, spec) for one in members}
    line = {
        (_Block.LABELS, heading(name)): key_text(key) for name, key in getattr(first, "group", ())
    }
    line[_Block.LABELS, "Metric"] = metric_title(first)
    line |= {(_Block.SCORES, name): text for name, text in scores.items()}
    for result in members if isinstance(first, Comparison) else ():
        line |= _contrast(result, specs.of_contrasts[first.metric], is_alone)
    warnings = dict.fromkeys(filter(None, (getattr(one, "warning", "") for one in members)))
    return (
        line
        | _counts(members)
        | ({(_Block.NOTES, "Warning"): "; ".join(warnings)} if warnings else {})
    )


def _contrast(result: Comparison, spec: str, is_alone: bool) -> _Line:
    pair = f" {contrast_of(result).sign} ".join(map(key_text, result.names))
    p_name = ("Adjusted p" if result.provenance.adjust else "p") + f" ({pair})" * (not is_alone)
    return {
        (_Block.CONTRASTS, pair): cell(result, spec),
        (_Block.CONTRASTS, p_name): p_text(result.p_adjusted),
    }


def _counts(members: Sequence[Any]) -> _Line:
    """Models share their rows, but each side of a gap has its own."""
    counted = {"": members[0]}
    if isinstance(members[0], Comparison) and members[0].provenance.between is not None:
        named = [(one.names[at], (one.a, one.b)[at]) for at in (0, 1) for one in members]
        counted = {f" ({key_text(name)})": side for name, side in named}
    return {
        (_Block.COUNTS, noun + suffix): f"{count:,}"
        for suffix, one in counted.items()
        for noun, count in _sizes(one).items()
        if count is not None
    }


def _sizes(result: Any) -> dict[str, int | None]:
    has_clusters = not isinstance(result, Validation) and result.provenance.cluster is not None
    return {
        "Clusters": result.n_units if has_clusters else None,
        "Rows": result.n_rows,
        "Events": getattr(result, "n_events", None),
    }
