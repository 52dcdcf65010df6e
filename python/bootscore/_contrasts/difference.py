"""a − b."""

from typing import Any

from .._plan.census import Bounds
from .base import Contrast


class Difference(Contrast):
    name = "difference"
    null, null_in_words = 0.0, "zero"
    sign, sign_in_words = "-", "minus"
    title = "Difference in"

    def combine(self, a: Any, b: Any) -> Any:
        return a - b

    def bounds(self, a: Bounds, b: Bounds) -> Bounds:
        return Bounds(a.low - b.high, a.high - b.low)
