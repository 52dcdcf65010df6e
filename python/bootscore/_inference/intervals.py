"""From draws to intervals."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from .._draw.checks import Checks
from .._draw.draws import Draws
from .._inputs.options import Options
from .._records import Arrays
from .._types import Array, Floats
from .diagnostics import BcaTerms, Shape
from .methods import METHODS
from .methods.base import Alpha, IntervalMethod
from .simultaneous import pointwise_alpha


@dataclass(frozen=True, eq=False)
class Intervals(Arrays):
    estimate: Floats
    low: Floats
    high: Floats
    standard_error: Floats
    n_undefined: Array
    replicates: Floats | None


@dataclass(frozen=True, eq=False)
class Estimates(Arrays):
    """Intervals, and what is known of how far to trust them."""

    intervals: Intervals
    effective_units: Floats
    has_heavy_tails: Array
    shape: Shape | None
    bca: BcaTerms | None
    checks: Checks


@dataclass(frozen=True)
class Inference:
    """The options that inference reads."""

    method: type[IntervalMethod]
    alpha: float
    keep_replicates: bool
    simultaneous: bool = False

    @classmethod
    def of(cls, options: Options) -> Inference:
        alpha = 1 - float(options.confidence_level)
        return cls(METHODS[options.method], alpha, options.keep_replicates, options.simultaneous)

    def apply(self, draws: Draws, threads: int, alpha: Alpha | None = None) -> IntervalMethod:
        return self.method.on(draws, self.alpha if alpha is None else alpha, threads)

    def alpha_of_each(self, blocks: Iterable[Draws], threads: int) -> Alpha:
        """The blocks hold the columns of the report."""
        return pointwise_alpha(blocks, self.alpha, threads) if self.simultaneous else self.alpha

    def estimates(self, applied: IntervalMethod) -> Estimates:
        draws, checks = applied.draws, applied.draws.checks
        limits = np.minimum(np.maximum(applied.limits(), draws.bounds.low), draws.bounds.high)
        if np.count_nonzero(applied.n_undefined):
            limits[:, is_mostly_undefined(applied.n_undefined, draws.replicates.shape[-1])] = np.nan
        replicates = draws.replicates if self.keep_replicates else None
        if checks.censoring is not None and not self.keep_replicates:
            checks = replace(checks, censoring=replace(checks.censoring, flagged=None))
        intervals = Intervals(
            draws.estimate,
            limits[0],
            limits[1],
            applied.standard_error,
            applied.n_undefined,
            replicates,
        )
        return Estimates(
            intervals,
            applied.effective_units(),
            applied.has_heavy_tails(),
            applied.shape(),
            applied.bca_terms(),
            checks,
        )


def is_mostly_undefined(n_undefined: Array, n_resamples: int) -> Array:
    """The rest would then say little of the data, so there is no interval."""
    return 2 * n_undefined > n_resamples
