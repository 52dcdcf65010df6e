"""P-values from null distributions."""

import numpy as np

from .._types import Array, Fields, Floats
from .distribution import ROUNDING, Distribution
from .multiplicity import step_down


def p_values(
    statistic: Floats,
    null: Floats,
    size: Floats,
    exhaustive: Array,
    alternative: Array,
    threads: int,
) -> Fields:
    """`size` is that of the numbers behind each statistic, and `exhaustive` the number of
    arrangements where all were taken."""
    spread = Distribution(null, threads)
    slack = ROUNDING * size + 1e-10 * np.nan_to_num(spread.sd)
    below, above = spread.outside(statistic - slack, statistic + slack)
    added = exhaustive == 0
    greater, less = (
        (spread.count - other + added) / (spread.count + added) for other in (below, above)
    )
    p_value = np.select(
        [alternative == "greater", alternative == "less"],
        [greater, less],
        np.minimum(2 * np.minimum(greater, less), 1),
    )
    n_resamples = np.where(added, null.shape[1], exhaustive).astype(np.int64)
    return {
        "statistic": statistic,
        "p_value": np.where(np.isnan(statistic) | (spread.count == 0), np.nan, p_value),
        "exact": ~added,
        "n_resamples": n_resamples,
        "n_undefined": (n_resamples - spread.count).astype(np.int64),
        "null_mean": spread.mean,
        "null_sd": spread.sd,
    }


def max_t(fields: Fields, null: Floats, alternative: Array) -> Floats:
    """Westfall and Young's step-down, on statistics standardised by their null distributions."""
    both = np.column_stack([fields["statistic"], null])
    # The data count as one of the arrangements, so that they stay exchangeable with the rest.
    spread = Distribution(null if fields["exact"].all() else both)
    z = (both - spread.mean[:, None]) / spread.sd[:, None]
    z = np.where(
        (alternative == "two-sided")[:, None],
        np.abs(z),
        np.where((alternative == "less")[:, None], -z, z),
    )
    return step_down(
        fields["p_value"], z[:, 0], lambda rows: z[rows, 1:], int(not fields["exact"].all())
    )
