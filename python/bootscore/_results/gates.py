"""Yes-or-no questions about intervals. An undefined interval passes none."""

from collections.abc import Sequence

import numpy as np

from .._inputs.options import check_number
from .._types import Floats
from ..metrics._metric import Scale
from .provenance import Provenance


class Gates:
    """For results that have limits."""

    def _limits(self) -> tuple[Floats, Floats]:
        raise NotImplementedError

    def at_least(self, x: float) -> bool:
        """Whether the whole interval is at or above `x`; of several, whether each is."""
        return bool((self._limits()[0] >= check_number("x", x)).all())

    def at_most(self, x: float) -> bool:
        """Whether the whole interval is at or below `x`; of several, whether each is."""
        return bool((self._limits()[1] <= check_number("x", x)).all())

    def within(self, margin: float) -> bool:
        """For comparisons, whether each whole interval is that near the null, 0 or 1."""
        null = self._null("within", margin)
        return self.at_least(null - margin) and self.at_most(null + margin)

    def _no_worse(self, scales: Sequence[Scale], margin: float) -> bool:
        null, (low, high) = self._null("no_worse", margin), self._limits()
        provenance: Provenance = vars(self)["provenance"]
        if provenance.between is not None and not provenance.has_reference:
            raise ValueError(
                "a gap's sign follows the order of the groups' names, so no_worse needs "
                "compare(reference=...); to bound the gap on both sides, use within(margin)"
            )
        if any(scale.higher_is_better is None for scale in scales):
            raise ValueError(
                "no_worse needs a metric for which higher or lower is better; give a function one "
                "with bootscore.metrics.custom(f, higher_is_better=...)"
            )
        higher = np.array([scale.higher_is_better for scale in scales])
        return bool((np.where(higher, low - null, null - high) >= -margin).all())

    def _null(self, gate: str, margin: float) -> float:
        if (contrast := getattr(vars(self).get("provenance"), "contrast", None)) is None:
            raise TypeError(f"{gate} needs comparisons, from compare(); use at_least or at_most")
        if check_number("margin", margin) < 0:
            raise ValueError(f"margin is a distance, so it cannot be negative, as {margin} is")
        return float(contrast.null)
