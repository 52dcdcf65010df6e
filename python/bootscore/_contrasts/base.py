"""What every contrast says about itself, and how it is applied to draws."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .._draw.draws import Draws, variance
from .._draw.one_more import WithOneMore
from .._inputs.options import check_choice
from .._plan.census import Bounds
from .._plan.plan import Pairs
from .._storage import stored_as
from .._types import ROUNDING, Array, Floats
from ..metrics._metric import Metric

#: About what the replicates of a block of pairs take, so that they stay in the cache.
_BLOCK_BYTES = 4 << 20
#: A power of two too small for its square to count.
_STEP = 2.0**-400

_CONTRASTS: dict[str, type[Contrast]] = {}


@dataclass(frozen=True)
class Contrast(ABC):
    """A function of a and b that rises with a, and falls with b."""

    #: Its value of `compare(contrast=)`, and its name in summaries and stored results.
    name: ClassVar[str]
    #: Its value when a equals b, and that in a word.
    null: ClassVar[float]
    null_in_words: ClassVar[str]
    #: What stands between a and b, as a sign and in a word.
    sign: ClassVar[str]
    sign_in_words: ClassVar[str]
    #: What comes before a metric's name on an axis.
    title: ClassVar[str]
    is_quotient: ClassVar[bool] = False
    undefined: ClassVar[str] = "the contrast is undefined"

    def __init_subclass__(cls) -> None:
        _CONTRASTS[cls.name] = stored_as(cls.name)(cls)

    @staticmethod
    def named(name: str) -> Contrast:
        check_choice("contrast", name, tuple(_CONTRASTS))
        return _CONTRASTS[name]()

    @abstractmethod
    def combine(self, a: Any, b: Any) -> Any:
        """In plain arithmetic on arrays, which may be complex."""

    @abstractmethod
    def bounds(self, a: Bounds, b: Bounds) -> Bounds:
        """The values that it can take."""

    def check(self, metric: Metric) -> None:  # noqa: B027 (most suit any metric)
        """Raise a ValueError if it makes no sense for this metric."""

    def as_seen_from(self, estimate: float, difference: float) -> float:
        """A distance from the null, on the scale of the errors of this estimate."""
        return difference

    def slopes(self, a: Floats, b: Floats) -> tuple[Floats, Floats]:
        """Its derivatives by a and by b, exact to rounding through a complex step."""
        return self.combine(a + _STEP * 1j, b).imag / _STEP, self.combine(
            a, b + _STEP * 1j
        ).imag / _STEP


@dataclass(frozen=True, eq=False)
class Contrasts:
    """The draws of each pair's contrast. They are made on demand, since pairs can be many."""

    sides: Draws
    contrast: Contrast
    pairs: Pairs

    @classmethod
    def of(cls, sides: Draws, contrast: Contrast | None, pairs: Pairs | None) -> Contrasts | None:
        return None if contrast is None or pairs is None else cls(sides, contrast, pairs)

    def blocks(self) -> Iterator[slice]:
        step = max(1, _BLOCK_BYTES // max(1, self.sides.replicates[:, 0].nbytes))
        return (slice(start, start + step) for start in range(0, len(self.pairs), step))

    def _spreads(self, a: Array, b: Array) -> Floats:
        of_a, of_b = (variance(self.sides.replicates.take(side, axis=1)) for side in (a, b))
        return np.where((of_a > 0) & (of_b > 0), np.sqrt(of_a / of_b), 1)

    @np.errstate(all="ignore")
    def draws(self, which: slice | Array) -> Draws:
        sides, contrast, a, b = self.sides, self.contrast, self.pairs.a[which], self.pairs.b[which]
        of_a, of_b = sides.estimate[:, a], sides.estimate[:, b]
        by_a, by_b = contrast.slopes(of_a, of_b)
        # The sides' rounding errors show in the contrast in proportion to this.
        magnitude = np.maximum(np.abs(by_a * of_a), np.abs(by_b * of_b))
        rounding = np.where(np.isfinite(magnitude), ROUNDING * magnitude, 0)[..., None]
        lowest, highest = contrast.null - rounding, contrast.null + rounding

        def combine(in_a: Floats, in_b: Floats) -> Floats:
            """Exactly the null where the sides differ only by rounding."""
            result = contrast.combine(in_a, in_b)
            np.putmask(result, (lowest <= result) & (result <= highest), contrast.null)
            return result

        def combined(values: Floats) -> Floats:
            return combine(values.take(a, axis=1), values.take(b, axis=1))

        one_more = sides.one_more and WithOneMore.of_contrast(
            (sides.one_more.columns(a), sides.one_more.columns(b)),
            (of_a, of_b),
            combine,
            share_rows=not sides.layout.part.any(),
        )
        by_formula = None
        if sides.variance is not None and sides.influence is not None:
            own = by_a**2 * sides.variance[:, a] + by_b**2 * sides.variance[:, b]
            by_formula = np.maximum(own + 2 * by_a * by_b * sides.influence.covariance(a, b), 0)
        estimate = combined(sides.estimate[..., None])[..., 0]
        return Draws(
            sides.layout.take(a),
            np.where(np.isinf(estimate), np.nan, estimate),
            sides.disturbed.map(combined),
            contrast.bounds(sides.bounds.columns(a), sides.bounds.columns(b)),
            self.pairs.census.columns(which),
            sides.checks.of_pairs(a, b),
            one_more=one_more,
            jackknife_strata=sides.jackknife_strata,
            variance=by_formula,
            n_exhaustive=None if sides.n_exhaustive is None else sides.n_exhaustive[:, a],
            n_all_groups=sides.n_all_groups,
            quotient_unit=self._spreads(a, b) if contrast.is_quotient else None,
            gaps_of_sides={
                pair: (sides.gaps[first], sides.gaps[second])
                for pair, (first, second) in enumerate(zip(a.tolist(), b.tolist()))
                if first in sides.gaps
            },
            null=contrast.null,
            magnitude=magnitude,
        )
