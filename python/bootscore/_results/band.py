"""A curve with its pointwise band."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._base.types import Floats
from ..metrics._metric import Scale
from .base import Row, to_frame
from .gates import Evidence, Gates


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
        area: The AUC of a ROC curve, or the average precision of a precision-recall curve.
        area_low: Its lower limit, as `ci` gives it.
        area_high: Its upper limit.
        slope: A calibration curve's slope, as `metrics.calibration_slope` defines it. It is NaN if
            a risk is 0 or 1.
        intercept: Its intercept, likewise.
        risk_counts: For a calibration curve, the rows in equal bins from 0 to `largest_risk`.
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
    area: float | None = None
    area_low: float | None = None
    area_high: float | None = None
    slope: float | None = None
    intercept: float | None = None
    risk_counts: Floats | None = None
    largest_risk: float | None = None
    _objection: str | None = None

    @property
    def kind(self) -> str:
        return self.metric

    def _evidence(self) -> Evidence:
        low, high = (self.low, self.high) if len(self.x) else np.full((2, 1), np.nan)
        scale = Scale(-np.inf if self.kind == "net_benefit" else 0, 1)
        return Evidence(low, high, [scale], self.provenance.contrast, self._objection)

    def _entries(self) -> dict[str, Any]:
        left_out = (
            "replicates",
            "risk_counts",
            "largest_risk",
            "group",
            "provenance",
            "_objection",
        )
        return super()._entries() | {
            name: one for name, one in vars(self).items() if name not in left_out
        }

    def to_frame(self) -> pd.DataFrame:
        return to_frame(
            {}, {name: np.array(getattr(self, name)) for name in ("x", "estimate", "low", "high")}
        )
