"""The size of a study, from a pilot."""

import numpy as np
import pytest
from scipy import optimize, stats

import bootscore as bs
from support import binary_sample, quiet

pytestmark = quiet
Z = stats.norm.ppf(0.975)


@pytest.mark.parametrize("power", [0.5, 0.9])
def test_a_sample_size_shrinks_the_allowance_faster_than_the_error(power):
    y, a, b = binary_sample(40)
    pilot = bs.compare(y, a, b, seed=0)
    allowance = (pilot.high - pilot.low) / 2 - Z * pilot.standard_error
    assert allowance > pilot.standard_error / 10

    def excess(n):
        error = (Z + stats.norm.ppf(power)) * pilot.standard_error * np.sqrt(40 / n)
        return error + allowance * 40 / n - 0.1

    assert pilot.sample_size(power, 0.1) == np.ceil(optimize.brentq(excess, 2, 1e6))


def test_sample_sizes_are_the_textbooks():
    a, b = np.random.default_rng(0).normal(size=(2, 2000))
    result, sd = bs.compare(None, a, b, "mean", seed=0), (a - b).std()
    assert result.sample_size(0.9, 0.02) == pytest.approx((3.2415 * sd / 0.02) ** 2, rel=0.04)
    assert result.a.sample_size(width=0.01) == pytest.approx((3.92 * a.std() / 0.01) ** 2, rel=0.04)
    assert result.a.sample_size(width=result.a.high - result.a.low) == 2000
    assert bs.ci(None, np.ones(100), "mean").sample_size(width=0.003) == pytest.approx(
        1000, rel=0.05
    )
    with pytest.raises(ValueError, match="second factor"):
        bs.ci(None, bs.Runs(np.c_[a, b]), "mean").sample_size(width=0.1)


@pytest.mark.parametrize("observed", [1 / 3, 1, 3])
@pytest.mark.parametrize("difference", [0.1, -0.2])
def test_a_ratios_sample_size_follows_the_relative_noise(observed, difference):
    a, b = np.random.default_rng(0).exponential(size=(2, 5000))
    pilot = bs.compare(None, observed * a, b, "mean", contrast="ratio", seed=0)
    expected = (2.8016 * (a / a.mean() - b / b.mean()).std() / np.log1p(difference)) ** 2
    assert pilot.sample_size(difference=difference) == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("n_clusters", [6, 20])
def test_a_clustered_pilot_gives_the_power_on_average_over_its_error(n_clusters):
    cluster = np.arange(n_clusters * 10) // 10
    a = np.random.default_rng(0).normal(size=n_clusters)[cluster]
    pilot = bs.compare(None, a, 0 * a, "mean", cluster=cluster, seed=0)
    n, law = pilot.sample_size(0.8, 0.01), stats.chi2(n_clusters - 1)
    variances = a[::10].var(ddof=1) * (n_clusters - 1) / law.ppf(np.arange(0.5, 1000) / 1000)
    assert stats.norm.cdf(0.01 * np.sqrt(n / variances) - Z).mean() == pytest.approx(0.8, abs=0.01)
