"""Notebook views. Every text is escaped, and kept from MathJax, which would read $…$ as maths."""

import re
from html import escape

from .._results.base import Result, as_html
from .outline import Column, outline

#: As wide as a digit, so that padded numbers line up in any font.
_FIGURE_SPACE = "\u2007"


def _text(text: str) -> str:
    # Some notebooks ignore the classes below, but none finds maths across elements.
    return escape(text).replace("$", "<span>$</span>")


def _cells(column: Column) -> list[str]:
    side = "right;white-space:nowrap" if column.is_numeric else "left"
    style = f'style="text-align:{side};padding:2px 8px"'
    cells = [
        re.sub("^ +| +$", lambda pad: _FIGURE_SPACE * len(pad[0]), one) for one in column.cells
    ]
    return [
        f"<th {style}>{_text(column.name)}</th>",
        *(f"<td {style}>{_text(one)}</td>" for one in cells),
    ]


@as_html.register
def _(result: Result) -> str:
    parts = outline(result)
    rows = "".join(f"<tr>{''.join(row)}</tr>" for row in zip(*map(_cells, parts.table)))
    table = (
        f'<table style="margin:6px 0;font-variant-numeric:tabular-nums">{rows}</table>'
        if rows
        else ""
    )
    notes = "".join(f"<div>{_text(note)}</div>" for note in parts.notes)
    return (
        f'<div class="bootscore tex2jax_ignore mathjax_ignore">'
        f"<strong>{_text(parts.headline)}</strong>"
        f'{table}<div style="opacity:0.75;font-size:90%">{notes}</div></div>'
    )
