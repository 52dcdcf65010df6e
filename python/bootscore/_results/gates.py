"""Yes-or-no questions about intervals. They fail closed: an undefined interval passes none, and a
question that could mislead is refused."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._base.types import Floats
from .._derive.contrast import Contrast
from .._inputs.options import check_number
from .._plan.census import Bounds
from ..metrics._metric import Scale

#: Limits of non-inferiority are often written so.
_LIKE_A_RATIO = (0.8, 1.25)


class _Unasked(functools.partial[Any]):
    """A gate that is yet to be called. As a method it would be true, and pass an `assert`."""

    def __bool__(self) -> bool:
        raise TypeError(f"{self.func.__name__} is a method; call it, as {self.func.__name__}(...)")


if TYPE_CHECKING:

    def gate[Method: Callable[..., Any]](method: Method) -> Method: ...

else:

    class gate:
        def __init__(self, method: Callable[..., Any]) -> None:
            self._method = method

        def __get__(self, result: object, owner: type | None = None) -> Callable[..., Any]:
            if result is None:
                return self._method
            bound = _Unasked(self._method, result)
            bound.__doc__ = self._method.__doc__
            return bound


class Evidence(NamedTuple):
    """What a gate reads, by row of a report or point of a curve."""

    low: Floats
    high: Floats
    #: One for each row, or one for all. For a contrast, that of its sides.
    scales: Sequence[Scale]
    contrast: Contrast | None = None
    #: Why these limits must pass no gate.
    objection: str | None = None

    def bounds(self) -> Bounds:
        """The values that each could take."""
        own = Bounds(*np.array([(one.low, one.high) for one in self.scales], float).T)
        return own if self.contrast is None else self.contrast.bounds(own, own)

    def null(self, gate: str, margin: float) -> float:
        if self.contrast is None:
            raise TypeError(f"{gate} needs comparisons, from compare(); use at_least or at_most")
        if check_number("margin", margin) < 0:
            raise ValueError(f"margin is a distance, so it cannot be negative, as {margin} is")
        if self.contrast.is_quotient and _LIKE_A_RATIO[0] <= margin <= _LIKE_A_RATIO[1]:
            raise ValueError(
                f"margin is a distance from 1, such as 0.02 for 2%, but {margin} reads as a limit "
                "of the ratio itself; for that, use at_least or at_most"
            )
        return float(self.contrast.null)

    def check(self, gate: str, value: float, is_vacuous: Any) -> None:
        """Refuse a gate that must not pass, or that could not fail."""
        if np.any(is_vacuous):
            raise ValueError(
                f"{gate}({value:g}) could not fail, whatever the scores; give it in the metric's "
                "own unit, such as 0.02 for 2%"
            )
        if self.objection:
            raise ValueError(f"{gate} cannot judge this result: {self.objection}")


class Gates:
    """For results that have limits."""

    def _evidence(self) -> Evidence:
        raise NotImplementedError

    @gate
    def at_least(self, x: float) -> bool:
        """Whether the whole interval is at or above `x`; of several, whether each is."""
        evidence = self._evidence()
        if passes := bool((evidence.low >= check_number("x", x)).all()):
            evidence.check("at_least", x, x <= evidence.bounds().low)
        return passes

    @gate
    def at_most(self, x: float) -> bool:
        """Whether the whole interval is at or below `x`; of several, whether each is."""
        evidence = self._evidence()
        if passes := bool((evidence.high <= check_number("x", x)).all()):
            evidence.check("at_most", x, x >= evidence.bounds().high)
        return passes

    @gate
    def within(self, margin: float) -> bool:
        """For comparisons, whether each whole interval is that near the null, 0 or 1."""
        evidence = self._evidence()
        null, bounds = evidence.null("within", margin), evidence.bounds()
        low, high = null - margin, null + margin
        if passes := bool(((low <= evidence.low) & (evidence.high <= high)).all()):
            evidence.check("within", margin, (low <= bounds.low) | (bounds.high <= high))
        return passes
