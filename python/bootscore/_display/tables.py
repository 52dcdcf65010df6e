"""A report as a table for a paper."""

import math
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
from .._results.texts import pair_texts
from .._results.validation import Validation
from .counts import counts_of, is_gap, sizes
from .naming import named
from .numbers import cell, level, p_text, specs_by_metric, specs_of_sides
from .titles import metric_title
from .words import THE_MODEL, VALIDATION, contrast_of, heading, sides

_MOST_DIGITS = 15
#: More would not fit across a page, so each gets a row.
_MOST_MODELS, _MOST_PAIRS = 5, 3


class _Block(IntEnum):
    """Columns stand in this order. A user's name may be that of a column of another block."""

    GROUPS, SUBJECTS, METRIC, MODELS, SCORES, CONTRASTS, COUNTS, NOTES = range(8)


_Key = tuple[_Block, Any]
_Line = dict[_Key, str]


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
    if not len(report):
        return pd.DataFrame()
    results = named(list(report))
    specs = _specs(results, digits)
    lines = [_tall(one, specs) for one in results] if _are_many(results) else _wide(results, specs)
    columns = sorted(dict.fromkeys(key for line in lines for key in line), key=lambda key: key[0])
    names, cells = _headings(columns), [[line.get(key, "") for key in columns] for line in lines]
    # One flat index prints well in Markdown, LaTeX and Excel alike.
    index = pd.Index([row[0] for row in cells], name=names[0])
    return pd.DataFrame(
        [row[1:] for row in cells], index, pd.Index(names[1:], name=_caption(results[0]))
    )


def _are_many(results: list[Any]) -> bool:
    if isinstance(results[0], Comparison):
        return len({one.names for one in results}) > _MOST_PAIRS
    return len({getattr(one, "model", None) for one in results}) > _MOST_MODELS


def _headings(columns: list[_Key]) -> list[str]:
    """A user's name that is taken gets quotes."""
    theirs, texts = (_Block.GROUPS, _Block.MODELS), dict[_Key, str]()
    for key in sorted(columns, key=lambda key: key[0] in theirs):
        text = heading(key[1]) if key[0] is _Block.GROUPS else key[1]
        while text in texts.values():
            text = repr(text)
        texts[key] = text
    return [texts[key] for key in columns]


def _specs(results: list[Any], digits: int | None) -> _Specs:
    if digits is not None:
        fixed = {one.metric: f"z.{digits}f" for one in results}
        return _Specs(fixed, fixed)
    return _Specs(specs_of_sides(results), specs_by_metric(results))


def _caption(result: Any) -> str:
    if isinstance(result, PermutationResult):
        return "P-values"
    is_joint = not isinstance(result, Validation) and result.provenance.simultaneous
    if is_joint and isinstance(result, Comparison):
        joint = f"simultaneous for the {contrast_of(result).name}s"
        return f"{level(result.confidence_level)} intervals, {joint}"
    return f"{level(result.confidence_level)}{' simultaneous' * is_joint} intervals"


def _tall(result: Any, specs: _Specs) -> _Line:
    """The line of one result."""
    spec, subjects = specs.of_scores[result.metric], {"Model": result.model}
    if isinstance(result, Comparison):
        subjects = dict(zip("AB", sides(result)))
        figures = {
            "Score of A": cell(result.a, spec),
            "Score of B": cell(result.b, spec),
            contrast_of(result).name.capitalize(): cell(result, specs.of_contrasts[result.metric]),
        } | _p_values(result)
    elif isinstance(result, PermutationResult):
        figures = {"Statistic": cell(result.statistic, spec)} | _p_values(result)
    else:
        figures = {"Estimate": cell(result, spec)}
    return (
        _labels([result])
        | _in(_Block.SUBJECTS, subjects)
        | _in(_Block.SCORES, figures)
        | _in(_Block.COUNTS, counts_of(result))
    )


def _wide(results: list[Any], specs: _Specs) -> list[_Line]:
    """A line for each group and metric."""
    by_line: dict[tuple[Any, ...], list[Any]] = {}
    for result in results:
        key = (getattr(result, "group", ()), result.metric, result.label, result.horizon)
        by_line.setdefault(key, []).append(result)
    lines = [
        _labels(members) | _scores(members, specs.of_scores[members[0].metric]) | _counts(members)
        for members in by_line.values()
    ]
    if isinstance(first := results[0], Comparison):
        names = list(dict.fromkeys(one.names for one in results))
        pairs = dict(zip(names, pair_texts(names, contrast_of(first).sign)))
        is_alone = len(by_line) == len(results)
        for line, members in zip(lines, by_line.values()):
            for one in members:
                pair = pairs[one.names]
                line[_Block.CONTRASTS, pair] = cell(one, specs.of_contrasts[one.metric])
                line |= _in(_Block.CONTRASTS, _p_values(one, f" ({pair})" * (not is_alone)))
    return lines


def _in(block: _Block, cells: dict[Any, str]) -> _Line:
    return {(block, name): text for name, text in cells.items()}


def _labels(members: Sequence[Any]) -> _Line:
    """With any warnings."""
    warnings = dict.fromkeys(filter(None, (getattr(one, "warning", "") for one in members)))
    return (
        _in(_Block.GROUPS, dict(getattr(members[0], "group", ())))
        | {(_Block.METRIC, "Metric"): metric_title(members[0])}
        | ({(_Block.NOTES, "Warning"): "; ".join(warnings)} if warnings else {})
    )


def _scores(members: Sequence[Any], spec: str) -> _Line:
    if isinstance(first := members[0], Validation):
        scores = {words: format(getattr(first, name), spec) for name, words in VALIDATION.items()}
        return _in(_Block.SCORES, {"On new rows": cell(first, spec)} | scores)
    if isinstance(first, Comparison):
        # So that a baseline comes last.
        own = [(sides(one)[at], (one.a, one.b)[at]) for at in (0, 1) for one in members]
        return _in(_Block.MODELS, {name: cell(side, spec) for name, side in own})
    if len(members) == 1 and first.model == THE_MODEL:
        return {(_Block.SCORES, "Estimate"): _score(first, spec)}
    return _in(_Block.MODELS, {one.model: _score(one, spec) for one in members})


def _score(result: Any, spec: str) -> str:
    if isinstance(result, PermutationResult) and result.provenance.adjust:
        tests = f" (p = {p_text(result.p_value)}, adjusted {p_text(result.p_adjusted)})"
        return cell(result.statistic, spec) + tests * (not math.isnan(result.p_value))
    return cell(result, spec)


def _p_values(result: Comparison | PermutationResult, suffix: str = "") -> dict[str, str]:
    adjusted = {"Adjusted p": result.p_adjusted} if result.provenance.adjust else {}
    return {name + suffix: p_text(p) for name, p in ({"p": result.p_value} | adjusted).items()}


def _counts(members: Sequence[Any]) -> _Line:
    """Models mostly share their rows, but each side of a gap has its own."""
    counted = {"": members[0]}
    if is_gap(members[0]):
        counted = {f" ({one.names[at]})": (one.a, one.b)[at] for at in (0, 1) for one in members}
    elif any(sizes(one) != sizes(members[0]) for one in members):
        counted = {f" ({one.model})": one for one in members}
    return {
        (_Block.COUNTS, noun + suffix): f"{count:,}"
        for suffix, one in counted.items()
        for noun, count in sizes(one).items()
    }
