"""A report as a table for people."""

import pandas as pd

from .base import as_table


class Exports:
    def table(self, digits: int | None = None) -> pd.DataFrame:
        """A frame of text for a paper, with a column for each model, a row for each group and
        metric, and the counts of rows and events. By default each metric has the decimals that its
        precision needs."""
        return as_table(self, digits)
