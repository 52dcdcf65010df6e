"""From a calibrated distribution to intervals."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from .._base.records import Arrays
from .._base.types import Array, Floats
from .._calibrate.diagnostics import Allowance, BcaTerms, Shape
from .._calibrate.methods import METHODS
from .._calibrate.sampling import Alpha, Sampling
from .._draw.checks import Checks
from .._draw.draws import Draws
from .._inputs.options import Options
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
    freedom: Floats
    has_heavy_tails: Array
    misses_the_design: Array
    allowance: Allowance | None
    shape: Shape | None
    bca: BcaTerms | None
    checks: Checks
    #: Why a source of variation allows no interval; or "".
    obstacle: Array
    #: Those of scores that may be ranked.
    draws: Draws | None


@dataclass(frozen=True)
class Inference:
    """The options that inference reads."""

    method: type[Sampling]
    alpha: float
    keep_replicates: bool
    simultaneous: bool = False

    @classmethod
    def of(cls, options: Options) -> Inference:
        alpha = 1 - float(options.confidence_level)
        return cls(METHODS[options.method], alpha, options.keep_replicates, options.simultaneous)

    def alpha_of_each(self, blocks: Iterable[Sampling], n_groups: int) -> Alpha:
        """The blocks hold the columns of the report, which has so many groups in all."""
        if not self.simultaneous:
            return self.alpha
        # Groups are independent, so they share it by Šidák's rule.
        return pointwise_alpha(blocks, 1 - (1 - self.alpha) ** (1 / n_groups))

    def estimates(self, sampling: Sampling, alpha: Alpha, has_rivals: bool = False) -> Estimates:
        draws, (low, high) = sampling.draws, sampling.limits(alpha)
        replicates, checks = draws.replicates if self.keep_replicates else None, draws.checks
        assert checks is not None
        if checks.censoring is not None and not self.keep_replicates:
            checks = replace(checks, censoring=replace(checks.censoring, flagged=None))
        obstacle = np.full(low.shape, "", object)
        for source in sampling.sources:
            for text, where in source.obstacles().items():
                obstacle[where] = text
        may_be_ranked = has_rivals and replicates is not None and replicates.size
        return Estimates(
            Intervals(
                draws.estimate, low, high, sampling.standard_error, sampling.n_undefined, replicates
            ),
            sampling.effective_units(),
            sampling.freedom,
            sampling.has_heavy_tails(),
            sampling.misses_the_design(),
            sampling.allowance(alpha),
            sampling.shape(alpha),
            sampling.bca_terms(),
            checks,
            obstacle,
            draws.to_keep() if may_be_ranked else None,
        )
