"""The steps for what a sample happens not to hold."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import bootscore as bs
import scalar
from bootscore._calibrate import steps
from bootscore._plan.census import Bounds
from support import binary_sample, quiet

pytestmark = quiet
rng, QUICK = np.random.default_rng, {"seed": 0, "n_resamples": 999}


@pytest.mark.parametrize("estimate", [0.05, 0.5, 0.95])
def test_a_clusters_step_stays_under_its_share_of_the_way_to_a_bound(estimate):
    effect, clustered, unclustered = 0.001, 0.003, 0.0001
    draws = SimpleNamespace(
        sources={"units": SimpleNamespace(share_of_a_row=1 / 100, effective_size=8)},
        beside={"unclustered": np.sqrt(unclustered) * np.array([-1, 0, 1])},
        bounds=Bounds(0, 1),
        estimate=estimate,
    )
    scaled = effect * (clustered + 100 * effect**2) / (unclustered + effect**2)
    found = steps._of_a_unit(draws, np.full(2, effect), np.sqrt(clustered))
    assert_allclose(found, [min(scaled, room / 10) for room in (estimate, 1 - estimate)])


@pytest.mark.parametrize(("n", "least"), [(20, 1), (400, 0.25)])
def test_youdens_threshold_takes_a_step_of_its_own(n, least):
    result = bs.ci(*binary_sample(n)[:2], "youden_threshold", n_resamples=1999, seed=0)
    replicates = result.replicates[np.isfinite(result.replicates)]
    sd, factor = replicates.std(ddof=1), scalar.stretch(np.sqrt(n / (n - 1)), n - 1, 0.05)
    expected = scalar.expanded(result.estimate, replicates, factor, [least * sd] * 2, 0.05)
    assert [result.low, result.high] == pytest.approx(expected, abs=sd / 100)


def test_the_correlation_of_sparse_columns_is_covered():
    a, b = (rng(3).random((2, 200_000)) < 0.02) * rng(4).lognormal(size=(2, 200_000))
    report = bs.ci(a, b, "pearson", by=np.arange(200_000) // 2000, **QUICK)
    assert np.mean([row.low <= 0 <= row.high for row in report]) >= 0.9


def test_the_order_of_rows_hardly_moves_the_step_of_a_long_tail():
    values = rng(1).exponential(size=300)
    highs = [bs.ci(None, rng(seed).permutation(values), "mean", seed=0).high for seed in range(12)]
    assert np.ptp(highs) < 0.2 * stats.sem(values)
