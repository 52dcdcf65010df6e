"""From rows of replicates to the fields of estimates and comparisons."""

import numpy as np

from .._types import Fields, Floats
from .distribution import ROUNDING, Distribution
from .intervals import METHODS, Bca, Evidence, join, special, wilson_limits

#: Tukey's "far out", in interquartile ranges beyond a quartile.
_EXTREME = 3.0
_QUARTILES = np.array([[0.25], [0.75]])
_SIGNS = np.array([[[-1.0]], [[1.0]]])


def summarise(
    estimate: Floats,
    replicates: Floats,
    basis: Fields,
    method: str,
    alpha: float,
    threads: int,
    acceleration: Floats | None,
    is_difference: bool = False,
) -> Fields:
    """`basis` holds each row's m, r, n_units, n_strata, lowest, highest and is_share."""
    spread = Distribution(replicates, threads)
    recipe = METHODS[method](
        Evidence(estimate, spread, basis["m"], basis["n_units"], basis["n_strata"], acceleration)
    )
    shares = recipe.shares(alpha)
    limits = recipe.limits(alpha, shares)
    lowest, highest = basis["lowest"], basis["highest"]
    if method == "expanded" and basis["is_share"].any():
        share = (estimate - lowest) / (highest - lowest)
        near_edge = basis["is_share"] & (basis["r"] * np.minimum(share, 1 - share) < 2)
        if near_edge.any():
            limits = np.where(
                near_edge,
                join(limits, lowest + (highest - lowest) * wilson_limits(share, basis["r"], alpha)),
                limits,
            )
    fields = {
        "estimate": estimate,
        "standard_error": spread.sd,
        "n_undefined": (replicates.shape[1] - spread.count).astype(np.int64),
    }
    if isinstance(recipe, Bca):
        fields |= {"bias_correction": recipe.z0, "acceleration": recipe.a}
    if is_difference:
        p_value = np.minimum(np.maximum(recipe.p_value(), 2 / (spread.count + 1)), 1)
        if method == "expanded":
            # Units that all differ alike show no spread; a sign test says how far that goes.
            p_value = np.where(
                spread.sd == 0, np.maximum(p_value, np.minimum(2 ** (1 - basis["m"]), 1)), p_value
            )
            limits = np.where(
                (spread.sd == 0) & (p_value > alpha), join(limits, 0 * limits), limits
            )
        below, above = spread.beside(np.zeros(len(estimate)))
        fields |= {
            "p_value": np.where(spread.count > 0, p_value, np.nan),
            "share_below": below / spread.count,
            "share_above": above / spread.count,
        }
    fields["low"], fields["high"] = np.minimum(np.maximum(limits, lowest), highest)
    return fields | _diagnose(estimate, spread, shares, lowest, highest)


def _diagnose(
    estimate: Floats, spread: Distribution, shares: Floats, lowest: Floats, highest: Floats
) -> Fields:
    # A quantile's error is half the gap between its neighbours at one binomial SD on each side.
    jitter = np.sqrt(shares * (1 - shares) / spread.count)
    under, over = spread.quantile(shares + _SIGNS * jitter)
    quartiles = spread.quantile(_QUARTILES)
    fence = _EXTREME * (quartiles[1] - quartiles[0])
    under_top, over_bottom = spread.outside(highest, lowest)
    z = special().ndtri(np.maximum(shares[0], 1e-9))
    return {
        "low_error": (over[0] - under[0]) / 2,
        "high_error": (over[1] - under[1]) / 2,
        # The same error for normal replicates, as a share of the width: steady on discrete metrics.
        "relative_error": jitter[0]
        * np.sqrt(2 * np.pi)
        * np.exp(z * z / 2)
        / np.maximum(-2 * z, 2),
        "bias": spread.mean - estimate,
        "skewness": spread.skewness,
        "boundary_share": 2 - (under_top + over_bottom) / spread.count,
        "n_extreme": np.add(*spread.outside(quartiles[0] - fence, quartiles[1] + fence)).astype(
            np.int64
        ),
    }


def difference(a: Floats, b: Floats, scale: Floats) -> Floats:
    """a − b, and exactly 0 where they differ only by the rounding of numbers of size `scale`."""
    gap = a - b
    gap *= np.abs(gap) > ROUNDING * scale
    gap += 0.0  # turns -0 into 0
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
