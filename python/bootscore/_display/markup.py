"""A table in Markdown, LaTeX and Excel, in which every cell stays the text that it is."""

import os
import re
import unicodedata
from typing import IO

import pandas as pd

from .._results.base import as_latex, as_markdown, write_excel
from .text import legible

#: GitHub finds mentions, references, addresses and emoji after it has undone any escapes, but
#: leaves code alone.
_LINKED = re.compile(
    r"((?:(?<![^\W_])@\w[\w/-]*|[\w.+-]+@[\w-]+(?:\.[\w-]+)+|#\d+|:[a-z][\w+-]*:)+)", re.ASCII
)
#: An underscore within a word means nothing. The last two would start a link.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~$&]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau"
_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&_{}"}
    # After the end of a line, these two would be its arguments.
    | {"[": "{[}", "*": "{*}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "²": r"\textsuperscript{2}",
        "−": "$-$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "≠": r"$\neq$",
        "≈": r"$\approx$",
        "∞": r"$\infty$",
    }
    | {
        unicodedata.lookup(f"greek small letter {name.replace('mb', 'm')}"): f"$\\{name}$"
        for name in f"{_GREEK} upsilon phi chi psi omega".split()
    }
    | {
        unicodedata.lookup(f"greek capital letter {name.replace('mb', 'm')}"): f"$\\{name}$"
        for name in (
            "Gamma",
            "Delta",
            "Theta",
            "Lambda",
            "Xi",
            "Pi",
            "Sigma",
            "Phi",
            "Psi",
            "Omega",
        )
    }
)
_LONGEST_SHEET_NAME, _WIDEST_COLUMN = 31, 60


def _rows(table: pd.DataFrame) -> list[list[str]]:
    """The headings first."""
    body = [list(row) for row in table.itertuples(name=None)]
    return [[table.index.name, *table.columns], *body] if body else []


def _padded(rows: list[list[str]]) -> list[list[str]]:
    widths = [max(3, *map(len, column)) for column in zip(*rows)]
    return [list(map(str.ljust, row, widths)) for row in rows]


def _markdown(text: str) -> str:
    parts = _LINKED.split(legible(text, keep="\n"))
    parts[::2] = (_MARKDOWN.sub(r"\\\g<0>", part) for part in parts[::2])
    parts[1::2] = (f"`{part}`" for part in parts[1::2])
    return re.sub(r"^\s|\s\Z|\n", lambda space: f"&#{ord(space[0])};", "".join(parts))


@as_markdown.register
def _(table: pd.DataFrame) -> str:
    if not (rows := _padded([list(map(_markdown, row)) for row in _rows(table)])):
        return ""
    rows.insert(1, ["-" * len(cell) for cell in rows[0]])
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([*lines, "", table.columns.name, ""])


def _latex(text: str) -> str:
    escaped = legible(text.replace("\n", " ")).translate(_LATEX)
    # TeX would join two of these into one sign.
    return re.sub(r"([-', ])(?=\1)", r"\1{}", escaped)


@as_latex.register
def _(table: pd.DataFrame) -> str:
    if not (rows := _padded([list(map(_latex, row)) for row in _rows(table)])):
        return ""
    (head, *body), width = (" & ".join(row) + r" \\" for row in rows), len(rows[0])
    lines = [
        rf"\begin{{tabular}}{{{'l' * width}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        rf"\multicolumn{{{width}}}{{l}}{{{_latex(table.columns.name)}}} \\",
        r"\end{tabular}",
    ]
    return "\n".join([*lines, ""])


@write_excel.register
def _(table: pd.DataFrame, path: str | os.PathLike[str] | IO[bytes]) -> None:
    try:
        from openpyxl import Workbook
        from openpyxl.comments import Comment
        from openpyxl.styles import Font
    except ImportError:
        raise ImportError("to_excel needs openpyxl: install bootscore[excel]") from None
    book, caption = Workbook(), table.columns.name or "Empty"
    sheet = book.active
    sheet.title, sheet.freeze_panes = caption.partition(",")[0][:_LONGEST_SHEET_NAME], "A2"
    for column, texts in enumerate(zip(*_rows(table)), 1):
        for row, text in enumerate(texts, 1):
            # Excel reads _x0041_ as a character's code.
            value = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", legible(text, keep="\n\t"))
            cell = sheet.cell(row, column, value)
            # No formula or number, even once the cell has been edited.
            cell.data_type, cell.quotePrefix = "s", True
        (heading := sheet.cell(1, column)).font = Font(bold=True)
        width = min(2 + max(map(len, texts)), _WIDEST_COLUMN)
        sheet.column_dimensions[heading.column_letter].width = width
    if sheet.title != caption:
        sheet["A1"].comment = Comment(caption, "bootscore")
    book.save(os.path.expanduser(path) if isinstance(path, str | os.PathLike) else path)
