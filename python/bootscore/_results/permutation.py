"""The result of a permutation test."""

from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from .._base.types import Floats
from .base import Row
from .estimate import row_frame


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PermutationResult(Row):
    """A score, or a difference a − b, against its distribution under the null.

    Attributes:
        statistic: The value on the data.
        p_value: The share of arrangements at least as extreme, the data's own included.
        p_adjusted: That p-value adjusted over all rows of the report.
        null_distribution: The value in each arrangement; None with `keep_replicates=False`.
        alternative: As asked for: "two-sided", "greater", "less" or "better".
        exact: Whether every distinct arrangement was taken.
        n_resamples: How many arrangements were taken.
    """

    COLUMNS: ClassVar[tuple[str, ...]] = (
        "model", "metric", "horizon", "statistic", "p_value", "p_adjusted", "null_mean", "null_sd",
        "alternative", "exact", "n_resamples", "n_undefined", "n_rows", "n_units", "n_omitted",
        "seed", "warning",
    )  # fmt: skip

    statistic: float
    p_value: float
    p_adjusted: float
    null_distribution: Floats | None
    null_mean: float
    null_sd: float
    alternative: str
    exact: bool
    #: The two models of a swap test; None for a shuffle.
    names: tuple[Any, Any] | None

    def __float__(self) -> float:
        return float(self.statistic)

    def _entries(self) -> dict[str, Any]:
        return dict(zip("ab", self.names or ())) | super()._entries()

    def to_frame(self) -> pd.DataFrame:
        if self.names is None:
            return row_frame(self, self.COLUMNS)
        return row_frame(self, ("a", "b", *self.COLUMNS), a=self.names[0], b=self.names[1])
