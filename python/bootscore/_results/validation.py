"""The result of bootstrap validation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..metrics._metric import Scale
from .base import Result
from .gates import Evidence, Gates


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Validation(Result, Gates):
    """Estimates of how an estimator fitted on all rows will score on new ones.

    Attributes:
        estimate: `point632plus`, moved to `out_of_bag` as far as the estimator memorises its rows.
            It and its limits are NaN in results that 0.1.0 stored.
        low: Its lower limit.
        high: Its upper limit.
        apparent: The full fit's score on its own training rows.
        optimism: The mean of a refit's score on its resample, minus its score on all rows.
        corrected: `apparent` − `optimism`.
        out_of_bag: The mean of a refit's score on the rows that its resample missed.
        point632plus: Efron and Tibshirani's blend of `apparent` and `out_of_bag`.
        no_information: The score expected with no link between outcome and prediction.
        n_failed: The refits that failed, and are left out.
        n_undefined: The refits with an undefined score, which is left out.
    """

    metric: str
    horizon: float | None = None
    label: Any = None
    estimate: float
    low: float
    high: float
    confidence_level: float
    apparent: float
    optimism: float
    corrected: float
    out_of_bag: float
    point632plus: float
    no_information: float
    n_resamples: int
    n_failed: int
    n_undefined: int
    n_rows: int
    seed: int
    _scale: Scale | None = None

    def __float__(self) -> float:
        return float(self.estimate)

    def _entries(self) -> dict[str, Any]:
        return {name: one for name, one in vars(self).items() if name != "_scale"}

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            [{name: one for name, one in self._entries().items() if one is not None}]
        )

    def _evidence(self) -> Evidence:
        return Evidence(np.array([self.low]), np.array([self.high]), [self._scale or Scale()])
