"""Summaries as plain text."""

import re

from .._results.base import Result, as_text
from .outline import Column, outline

#: Controls, line breaks, overrides of the direction of writing, and what no encoding can hold.
_UNPRINTABLE = re.compile(r"[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def legible(text: str, keep: str = "") -> str:
    """With unprintable characters as Python writes them."""
    return _UNPRINTABLE.sub(lambda one: one[0] if one[0] in keep else repr(one[0])[1:-1], text)


@as_text.register
def _(result: Result) -> str:
    parts = outline(result)
    rows = [f"  {'  '.join(row)}".rstrip() for row in zip(*map(_padded, parts.table))]
    return "\n".join(map(legible, [parts.headline, *rows, *parts.notes]))


def _padded(column: Column) -> list[str]:
    cells = list(map(legible, [column.name, *column.cells]))
    width, pad = max(map(len, cells)), str.rjust if column.is_numeric else str.ljust
    return [pad(cell, width) for cell in cells]
