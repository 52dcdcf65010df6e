"""P-values from null distributions."""

from dataclasses import dataclass, replace

import numpy as np

from .._base.distribution import Distribution
from .._base.records import Arrays
from .._base.types import ROUNDING, Array, Floats
from .._draw.draws import Draws
from .multiplicity import step_down


@dataclass(frozen=True, eq=False)
class Tests(Arrays):
    statistic: Floats
    p_value: Floats
    #: As `p_value`, until it has been adjusted.
    p_adjusted: Floats
    exact: Array
    n_resamples: Array
    n_undefined: Array
    null_mean: Floats
    null_sd: Floats
    replicates: Floats | None


def infer_tests(draws: Draws, side: Array, threads: int) -> Tests:
    """`side` is by column: 1 to test for a greater statistic, −1 for a smaller, 0 for either."""
    assert draws.n_exhaustive is not None
    statistic, null = draws.estimate, Distribution(draws.replicates, threads)
    magnitude = np.abs(statistic) if draws.magnitude is None else draws.magnitude
    slack = ROUNDING * magnitude + 1e-10 * np.nan_to_num(null.sd)
    # Random arrangements may miss the data's own, so it is added.
    exact = draws.n_exhaustive > 0
    total = null.count + ~exact
    at_least, at_most = (total - null.outside(statistic - slack, statistic + slack)) / total
    either = np.minimum(2 * np.minimum(at_least, at_most), 1)
    p_value = np.where(side > 0, at_least, np.where(side < 0, at_most, either))
    p_value[np.isnan(statistic) | (null.count == 0)] = np.nan
    n_resamples = np.where(exact, draws.n_exhaustive, draws.replicates.shape[-1])
    n_undefined = (n_resamples - null.count).astype(np.int64)
    return Tests(
        statistic,
        p_value,
        p_value,
        exact,
        n_resamples,
        n_undefined,
        null.mean,
        null.sd,
        draws.replicates,
    )


def adjust_by_max_t(tests: Tests, side: Array) -> Tests:
    """Westfall and Young's step-down for one group, on standardised statistics."""
    assert tests.replicates is not None
    with_data, is_exact = (
        np.column_stack([tests.statistic[0], tests.replicates[0]]),
        tests.exact.all(),
    )
    # The data count as one of the arrangements, so that they stay exchangeable with the rest.
    null = Distribution(tests.replicates[0] if is_exact else with_data)
    z = (with_data - null.mean[:, None]) / null.sd[:, None]
    z = np.where(side[:, None] == 0, np.abs(z), side[:, None] * z)
    adjusted = step_down(
        tests.p_value[0], z[:, 0], lambda rows: z[rows, 1:], added=int(not is_exact)
    )
    return replace(tests, p_adjusted=adjusted[None])
