"""a − b."""

from typing import Any

from .._plan.census import Bounds
from .contrast import Contrast


class Difference(Contrast):
    name = "difference"
    null, null_in_words = 0.0, "zero"
    sign, sign_in_words = "-", "minus"
    title = "Difference in"

    def apply(self, *inputs: Any) -> Any:
        a, b = inputs
        return a - b

    def bounds(self, *inputs: Bounds) -> Bounds:
        a, b = inputs
        return Bounds(a.low - b.high, a.high - b.low)
