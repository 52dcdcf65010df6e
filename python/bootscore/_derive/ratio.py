"""a / b, for scores above zero."""

import math
from typing import Any

import numpy as np

from .._plan.census import Bounds
from ..metrics._metric import Metric
from .contrast import Contrast


class Ratio(Contrast):
    name = "ratio"
    null, null_in_words = 1.0, "one"
    sign, sign_in_words = "/", "over"
    title = "Ratio of"
    is_quotient = True
    undefined = "the ratio is undefined, since b is not above zero; use the difference"

    def apply(self, *inputs: Any) -> Any:
        a, b = inputs
        # As b falls to zero the ratio passes all bounds, and must not come back from the other
        # side.
        return a / np.where(b.real <= 0, 0, b)

    def check(self, metric: Metric) -> None:
        if metric.deviations is not None:
            raise ValueError(
                f"noise raises {metric.label} too much for a ratio; use the difference"
            )

    def as_seen_from(self, estimate: float, difference: float) -> float:
        # Its errors are in proportion to it.
        return estimate * math.log1p(difference) if estimate > 0 and difference > -1 else difference

    def bounds(self, *inputs: Bounds) -> Bounds:
        a, _ = inputs
        return Bounds(np.where(a.low >= 0, 0.0, -np.inf), np.full(a.high.shape, np.inf))
