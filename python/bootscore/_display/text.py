"""Summaries as plain text."""

from .._results.base import Result, as_text
from .outline import Column, outline


@as_text.register
def _(result: Result) -> str:
    parts = outline(result)
    rows = [f"  {'  '.join(row)}".rstrip() for row in zip(*map(_padded, parts.table))]
    return "\n".join([parts.headline, *rows, *parts.notes])


def _padded(column: Column) -> list[str]:
    cells = [column.name, *column.cells]
    width, pad = max(map(len, cells)), str.rjust if column.is_numeric else str.ljust
    return [pad(cell, width) for cell in cells]
