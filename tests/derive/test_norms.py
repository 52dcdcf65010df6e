"""Scores to which noise alone gives a size."""

import numpy as np
import pytest
from scipy import optimize

import bootscore as bs
from bootscore._derive import norms
from bootscore._draw.draws import Deviations
from support import quiet

pytestmark = quiet
rng, QUICK = np.random.default_rng, {"seed": 0, "n_resamples": 999}


def test_a_difference_of_calibration_errors_allows_for_the_noise_in_either():
    rng = np.random.default_rng(0)
    risk = rng.random(300)
    y, flat = rng.random(300) < risk, np.full(300, 0.5)
    # Both are calibrated, but noise gives a larger error to the one with more bins in use.
    gap, mirrored = (bs.compare(y, *pair, "ece", seed=0) for pair in ((risk, flat), (flat, risk)))
    assert gap.low < 0 < gap.estimate
    assert (gap.low, gap.high) == pytest.approx((-mirrored.high, -mirrored.low))


def test_noise_seldom_sets_two_calibrated_models_apart():
    risk = np.random.default_rng(0).random(30_000)
    y, flat = np.random.default_rng(1).random(30_000) < risk, np.full(30_000, 0.5)
    gaps = bs.compare(y, risk, flat, "ece", by=np.arange(30_000) // 300, n_resamples=499, seed=0)
    assert np.mean([gap.low > 0 for gap in gaps]) <= 0.05


@pytest.mark.parametrize("noise", [0.02, 0.1, 1])
def test_the_true_size_of_noisy_gaps(noise):
    gaps = np.array([0.3, -0.2, 0.0, 0.1])[:, None]
    errors = np.random.default_rng(0).normal(0, noise, (4, 500))

    def size(stretch, share):
        def excess(shrunk):
            sizes = np.abs(shrunk * gaps + stretch * errors).sum(axis=0)
            return np.quantile(sizes, 1 - share) - 0.6

        return 0 if excess(0) >= 0 else 0.6 * optimize.brentq(excess, 0, 1)

    signed = Deviations(gaps[None], errors[None], False)
    found = norms.true_size(signed, np.array([1.2]), np.array([0.025]))
    assert found == pytest.approx(size(1.2, 0.025), abs=0.005)
    usual = norms.true_size(signed, np.ones(1), np.array([norms.NOISE_SHARE]))
    assert usual == pytest.approx(size(1, 0.25), abs=0.005)


def test_youdens_index_of_noise_in_clusters_holds_zero():
    row = np.arange(30_000)
    y, score = rng(0).random(30_000) < 0.4, rng(1).normal(size=30_000)
    report = bs.ci(y, score, "youden", by=row // 300, cluster=row // 10, **QUICK)
    assert np.mean([one.low > 0 for one in report]) <= 0.07
