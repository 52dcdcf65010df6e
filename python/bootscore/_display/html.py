"""Notebook views. Every text is escaped, and kept from MathJax, which would read $…$ as maths."""

from html import escape

from .._results.base import Result, as_html
from .outline import outline

_CELL = 'style="text-align:left;padding:2px 14px 2px 0"'


def _text(text: str) -> str:
    # Some notebooks ignore the classes below, but none finds maths across elements.
    return escape(text).replace("$", "<span>$</span>")


@as_html.register
def _(result: Result) -> str:
    parts = outline(result)
    rows = "".join(
        "<tr>" + "".join(f"<{tag} {_CELL}>{_text(cell)}</{tag}>" for cell in row) + "</tr>"
        for tag, row in zip(["th", *["td"] * len(parts.table)], parts.table)
    )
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
