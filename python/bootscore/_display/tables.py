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
from .._results.report import Report
from .._results.validation import Validation
from .numbers import Scalar, p_text, specs_by_metric
from .titles import metric_title
from .words import VALIDATION, called, contrast_of, heading, sides

_MOST_DIGITS = 15


class _Block(IntEnum):
    """Columns stand in this order. A model may share its name with a column of another block."""

    LABELS, SCORES, CONTRASTS, COUNTS = range(4)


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
    return pd.DataFrame([row[1:] for row in cells], index, names[1:])


def _specs(results: list[Any], digits: int | None) -> _Specs:
    if digits is not None:
        fixed = {one.metric: f"z.{digits}f" for one in results}
        return _Specs(fixed, fixed)
    own = specs_by_metric(results)
    # A ratio is not on the scale of its sides.
    if not isinstance(results[0], Comparison) or not contrast_of(results[0]).is_quotient:
        return _Specs(own, own)
    return _Specs(specs_by_metric([side for one in results for side in (one.a, one.b)]), own)


def _line(members: Sequence[Any], specs: _Specs, is_alone: bool) -> _Line:
    first = members[0]
    line = {(_Block.LABELS, heading(name)): str(key) for name, key in getattr(first, "group", ())}
    line[_Block.LABELS, "Metric"] = metric_title(first)
    spec = specs.of_scores[first.metric]
    for result in members:
        if isinstance(result, Validation):
            line[_Block.SCORES, "On new rows"] = _cell(result, spec)
            for field, words in VALIDATION.items():
                line[_Block.SCORES, words] = format(getattr(result, field), spec)
        elif isinstance(result, Comparison):
            line |= _of_comparison(result, specs, is_alone)
        else:
            is_unnamed = is_alone and called(result.model) != str(result.model)
            line[_Block.SCORES, "Estimate" if is_unnamed else str(result.model)] = _cell(
                result, spec
            )
    return line | _counts(members)


def _of_comparison(result: Comparison, specs: _Specs, is_alone: bool) -> _Line:
    (a, b), spec = sides(result), specs.of_scores[result.metric]
    pair = " ".join([str(result.names[0]), contrast_of(result).sign, str(result.names[1])])
    p_name = ("Adjusted p" if result.provenance.adjust else "p") + f" ({pair})" * (not is_alone)
    return {
        (_Block.SCORES, a): _cell(result.a, spec),
        (_Block.SCORES, b): _cell(result.b, spec),
        (_Block.CONTRASTS, pair): _cell(result, specs.of_contrasts[result.metric]),
        (_Block.CONTRASTS, p_name): ""
        if math.isnan(result.p_adjusted)
        else p_text(result.p_adjusted),
    }


def _counts(members: Sequence[Any]) -> _Line:
    """Models share their rows, but each side of a gap has its own."""
    counted = {"": members[0]}
    if isinstance(members[0], Comparison) and members[0].provenance.between is not None:
        counted = {
            f" ({name})": side for one in members for name, side in zip(one.names, (one.a, one.b))
        }
    return {
        (_Block.COUNTS, noun + suffix): f"{count:,}"
        for suffix, one in counted.items()
        for noun, count in [("Rows", one.n_rows), ("Events", getattr(one, "n_events", None))]
        if count is not None
    }


def _cell(result: Scalar, spec: str) -> str:
    return "undefined" if math.isnan(float(result)) else format(result, spec)
