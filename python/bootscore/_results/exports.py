"""A report as a table for people."""

import os
from typing import IO

import pandas as pd

from .base import as_latex, as_markdown, as_table, write_excel


class Exports:
    def table(self, digits: int | None = None) -> pd.DataFrame:
        """A frame of text for a paper, with a column for each model, a row for each group and
        metric, and the counts of rows and events. More than five models, or three pairs, get a row
        each instead. By default each metric has the decimals that its precision needs."""
        return as_table(self, digits)

    def to_markdown(self, digits: int | None = None) -> str:
        """`table()` in GitHub's Markdown. Names stay text."""
        return as_markdown(self.table(digits))

    def to_latex(self, digits: int | None = None) -> str:
        """`table()` as a LaTeX tabular, which needs the package booktabs. Names stay text."""
        return as_latex(self.table(digits))

    def to_excel(self, path: str | os.PathLike[str] | IO[bytes], digits: int | None = None) -> None:
        """Write `table()` as an .xlsx workbook in which every cell is text. It needs
        `bootscore[excel]`."""
        write_excel(self.table(digits), path)
