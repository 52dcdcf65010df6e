"""The gates that judge a candidate against a baseline."""

from enum import StrEnum
from typing import Any

import numpy as np

from .._base.types import Array, Floats
from ..metrics._values import no_direction
from .gates import Evidence, Gates, gate
from .provenance import Provenance


class Verdict(StrEnum):
    """Text that is true only if it is "passed", so that `assert result.verdict(...)` is a gate."""

    PASSED = "passed"
    INCONCLUSIVE = "inconclusive"
    REGRESSED = "regressed"

    __repr__ = str.__repr__

    def __bool__(self) -> bool:
        return self is Verdict.PASSED

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return str, (self.value,)


class BaselineGates(Gates):
    """For comparisons, and reports of them."""

    provenance: Provenance

    def _leads(self) -> Floats:
        """By row, a's distance from the null where the adjusted test shows one, and else 0."""
        raise NotImplementedError

    @gate
    def no_worse(self, margin: float = 0.0) -> bool:
        """Whether the interval rules out that a is worse than the baseline by more than `margin`;
        of several, whether each does. The baseline is `compare`'s `b` or `reference`."""
        return bool(self._passes("no_worse", margin).all())

    @gate
    def verdict(self, margin: float = 0.0) -> str:
        """It is "passed" if `no_worse(margin)`; else "regressed" if the adjusted p-value shows that
        a is worse; else "inconclusive". Of several, the worst. Only "passed" is true."""
        fails = ~self._passes("verdict", margin)
        if (fails & (_signs(self._evidence(), "verdict") * self._leads() < 0)).any():
            return Verdict.REGRESSED
        return Verdict.INCONCLUSIVE if fails.any() else Verdict.PASSED

    def _passes(self, gate: str, margin: float) -> Array:
        evidence = self._evidence()
        null, bounds = evidence.null(gate, margin), evidence.bounds()
        if not self.provenance.has_baseline:
            argument = "b=" if self.provenance.between is None else "reference="
            raise ValueError(
                f"{gate} needs a baseline, since without one the order of the sides decides; name "
                f"it with compare({argument}...), or bound both signs with within(margin)"
            )
        is_higher = _signs(evidence, gate) > 0

        def largest_loss(low: Floats, high: Floats) -> Floats:
            return np.where(is_higher, null - low, high - null)

        loss = largest_loss(evidence.low, evidence.high)
        is_vacuous = (margin >= largest_loss(bounds.low, bounds.high)) & ~np.isnan(loss)
        evidence.check(gate, margin, is_vacuous)
        return loss <= margin


def _signs(evidence: Evidence, gate: str) -> Floats:
    for scale in set(evidence.scales):
        if scale.ideal is not None:
            raise ValueError(
                f"{gate} needs a metric for which higher or lower is better, but this one is best "
                f"at {scale.ideal:g}; bound a's own score with at_least and at_most"
            )
        if scale.higher_is_better is None:
            raise no_direction(gate)
    return np.array([1.0 if scale.higher_is_better else -1.0 for scale in evidence.scales])


def sure_leads(distance: Any, p_adjusted: Any, confidence_level: Any) -> Floats:
    return np.atleast_1d(np.where(p_adjusted < 1 - confidence_level, distance, 0.0))
