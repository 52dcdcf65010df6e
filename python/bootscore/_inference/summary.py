"""From rows of replicates to the fields of estimates and comparisons."""

import numpy as np

from .._types import Fields, Floats
from .distribution import ROUNDING, Distribution
from .expanded import Expanded
from .intervals import SIDES, Basic, Bca, Evidence, Normal, Percentile

_METHODS = {
    "expanded": Expanded,
    "percentile": Percentile,
    "basic": Basic,
    "normal": Normal,
    "bca": Bca,
}
#: Tukey's "far out", in interquartile ranges beyond a quartile.
_EXTREME = 3.0
_QUARTILES = np.array([[0.25], [0.75]])


def summarise(
    estimate: Floats, replicates: Floats, basis: Fields, method: str, alpha: float, threads: int = 1
) -> Fields:
    """`basis` is as in `basis.py`, with the `acceleration` for BCa. A `least_error` in it marks
    differences, which get p-values; `gaps_follow` asks for the sides' share of that."""
    spread = Distribution(replicates, threads)
    interval = _METHODS[method](Evidence(estimate, spread, basis), alpha)
    low, high = np.minimum(np.maximum(interval.limits(), basis["lowest"]), basis["highest"])
    n_undefined = (replicates.shape[1] - spread.count).astype(np.int64)
    fields = {
        "estimate": estimate,
        "low": low,
        "high": high,
        "standard_error": spread.sd,
        "n_undefined": n_undefined,
    }
    if isinstance(interval, Bca):
        fields |= {"bias_correction": interval.z0, "acceleration": interval.a}
    if isinstance(interval, Expanded) and "gaps_follow" in basis:
        fields["edge_error"] = interval.edge_error()
    if "least_error" in basis:
        p_value = np.minimum(np.maximum(interval.p_value(), 2 / (spread.count + 1)), 1)
        fields["p_value"] = np.where(spread.count > 0, p_value, np.nan)
        fields["share_below"], fields["share_above"] = (
            spread.beside(np.zeros(len(estimate))) / spread.count
        )
    return fields | _diagnose(estimate, spread, interval.shares, basis)


def _diagnose(estimate: Floats, spread: Distribution, shares: Floats, basis: Fields) -> Fields:
    # A quantile's error is half the gap between its neighbours at one binomial SD on each side.
    jitter = np.sqrt(shares * (1 - shares) / spread.count)
    errors = (spread.quantile(shares + jitter) - spread.quantile(shares - jitter)) / 2
    quartiles = spread.quantile(_QUARTILES.repeat(len(estimate), axis=1))
    fences = quartiles + SIDES * _EXTREME * (quartiles[1] - quartiles[0])
    # Everything but the top boundary, plus everything but the bottom one.
    inside = spread.outside(basis["highest"], basis["lowest"])
    return {
        "low_error": errors[0],
        "high_error": errors[1],
        "bias": spread.mean - estimate,
        "skewness": spread.skewness,
        "boundary_share": 2 - (inside[0] + inside[1]) / spread.count,
        "n_extreme": np.add(*spread.outside(*fences)).astype(np.int64),
    }


def difference(a: Floats, b: Floats, scale: Floats) -> Floats:
    """a − b, and exactly 0 where they differ only by the rounding of numbers of size `scale`."""
    gap = a - b
    np.putmask(gap, np.abs(gap) <= ROUNDING * scale, 0.0)
    return gap


def correlation(sd_a: Floats, sd_b: Floats, sd_gap: Floats) -> Floats:
    """That of a and b, from their SDs and their difference's."""
    return np.clip((sd_a / sd_b + sd_b / sd_a - (sd_gap / sd_a) * (sd_gap / sd_b)) / 2, -1, 1)


def sd_where_both(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The SDs of a and of b over the replicates in which both are defined."""
    either = np.isnan(a) | np.isnan(b)
    sd_a, sd_b = (
        Distribution(np.where(either, np.nan, one).reshape(-1, a.shape[-1])).sd for one in (a, b)
    )
    return sd_a.reshape(a.shape[:-1]), sd_b.reshape(a.shape[:-1])
