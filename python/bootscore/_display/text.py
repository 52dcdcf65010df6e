"""Summaries as plain text."""

from .._results.base import Result, as_text
from .outline import outline


@as_text.register
def _(result: Result) -> str:
    parts = outline(result)
    widths = [max(map(len, column)) for column in zip(*parts.table)]
    rows = [
        "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip()
        for row in parts.table
    ]
    return "\n".join([parts.headline, *rows, *parts.notes])
