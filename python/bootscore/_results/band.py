"""A curve with its pointwise band."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._types import Floats
from .base import Row, to_frame
from .gates import Gates


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Band(Row, Gates):
    """A curve and an interval at each point. Only with `simultaneous=True` do all hold at once.

    Attributes:
        x: The false positive rate, recall, mean predicted risk or threshold.
        estimate: The sensitivity, precision, observed risk or net benefit there.
        low: The lower limits.
        high: The upper limits.
        metric: The kind of curve.
        replicates: By point and resample; None with `keep_replicates=False`.
        n_undefined: The most replicates that are undefined at any one point.
    """

    x: Floats
    estimate: Floats
    low: Floats
    high: Floats
    replicates: Floats | None
    method: str
    confidence_level: float
    #: The share of positives, which sets the reference lines.
    prevalence: float

    @property
    def kind(self) -> str:
        return self.metric

    def _limits(self) -> tuple[Floats, Floats]:
        undefined = [] if len(self.x) else [np.nan]
        return np.append(self.low, undefined), np.append(self.high, undefined)

    def to_frame(self) -> pd.DataFrame:
        return to_frame(
            {}, {name: np.array(getattr(self, name)) for name in ("x", "estimate", "low", "high")}
        )
