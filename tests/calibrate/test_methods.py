"""Interval methods, p-values and their adjustment."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import bootscore as bs
import scalar
from support import quiet

pytestmark = quiet
METHODS = ["expanded", "percentile", "basic", "normal", "bca"]
Z = stats.norm.ppf(0.975)


@given(st.integers(2, 500), st.floats(0.5, 0.999), st.integers(0, 99))
def test_percentile_basic_and_normal(n_resamples, level, seed):
    x = np.random.default_rng(seed).lognormal(size=30)
    percentile, basic, normal = (
        bs.ci(
            None,
            x,
            "mean",
            method=method,
            n_resamples=n_resamples,
            confidence_level=level,
            seed=seed,
        )
        for method in METHODS[1:4]
    )
    replicates, alpha = percentile.replicates, 1 - level
    quantiles = np.quantile(replicates, [alpha / 2, 1 - alpha / 2])
    assert [percentile.low, percentile.high] == quantiles.tolist()
    assert percentile.standard_error == pytest.approx(replicates.std(ddof=1), rel=1e-12)
    assert percentile.diagnostics.skewness == pytest.approx(stats.skew(replicates), abs=1e-9)
    assert_allclose([basic.high, basic.low], 2 * x.mean() - quantiles)
    assert_allclose(
        [normal.low, normal.high], stats.norm.interval(level, x.mean(), replicates.std(ddof=1))
    )


def test_bca_is_scipys_on_the_same_replicates():
    x = np.random.default_rng(0).lognormal(size=80)
    ours = bs.ci(None, x, "mean", method="bca", seed=0)
    earlier = type("Earlier", (), {"bootstrap_distribution": ours.replicates})
    theirs = stats.bootstrap((x,), np.mean, n_resamples=0, bootstrap_result=earlier)
    assert_allclose([ours.low, ours.high], theirs.confidence_interval)


def test_bca_counts_ties_as_half():
    result = bs.ci([1] * 10, [1] * 9 + [0], "accuracy", method="bca", n_resamples=200_000, seed=0)
    assert result.diagnostics.bias_correction == pytest.approx(-0.1065, abs=0.01)


def test_a_grouped_jackknife_estimates_the_acceleration():
    x = np.random.default_rng(0).exponential(size=20_000)
    for strata in (None, np.arange(20_000) % 3, np.arange(20_000) // 2):
        result = bs.ci(None, x, "mean", method="bca", strata=strata, n_resamples=99, seed=0)
        assert result.diagnostics.acceleration == pytest.approx(
            stats.skew(x) / 6 / np.sqrt(20_000), abs=0.0015
        )


def test_a_flat_jackknife_has_no_acceleration():
    result = bs.ci(None, [1, 2, 2, 2, 2, 2, 3], "median", method="bca", seed=0)
    assert result.diagnostics.acceleration == 0
    assert result.low <= 2 <= result.high


@pytest.mark.parametrize("n", [5, 12, 30, 300])
def test_a_perfect_score_gets_the_mid_p_limit(n):
    y, mid_p = np.arange(n) % 2, 0.05 ** (1 / n)
    auc = bs.auc_ci(np.arange(9 * n) >= 8 * n, np.arange(9 * n), seed=0)
    for result in (bs.ci(y, y, "accuracy", seed=0), bs.ci(None, np.ones(n), "mean", seed=0), auc):
        assert (result.estimate, result.high) == (1, 1)
        assert 1 - result.low == pytest.approx(1 - mid_p, rel=0.07)


@pytest.mark.parametrize("method", [*METHODS, "delong"])
def test_limits_stay_in_range(method):
    score = np.arange(20.0)
    score[9] = 10.5
    result = bs.auc_ci(np.arange(20) >= 10, score, method=method, seed=0)
    assert 0 <= result.low < result.estimate <= result.high <= 1


def test_one_class_resamples_are_counted_and_reported():
    with pytest.warns(bs.UndefinedWarning):
        result = bs.auc_ci(
            [0, 0, 0, 0, 1, 1], [0.1, 0.2, 0.3, 0.7, 0.6, 0.9], n_resamples=100_000, seed=0
        )
    assert result.estimate == 7 / 8
    assert (
        result.n_undefined
        == np.isnan(result.replicates).sum()
        == pytest.approx(100_000 * 65 / 729, rel=0.04)
    )
    assert f"{result.n_undefined:,}" in str(result)


def test_the_default_meets_the_percentile_interval_on_a_rare_outcome():
    rng = np.random.default_rng(0)
    p = rng.beta(1, 999, 100_000)
    y = rng.random(100_000) < p
    default, percentile = (bs.ci(y, p, "brier", method=method, seed=0) for method in METHODS[:2])
    assert_allclose(
        [default.low, default.high],
        [percentile.low, percentile.high],
        atol=0.05 * (percentile.high - percentile.low),
    )


def test_matched_sets_keep_auc_narrow():
    y, matched = np.arange(200) % 2, np.arange(200) // 2
    s = y + np.random.default_rng(0).normal(size=200)
    result, plain = bs.auc_ci(y, s, strata=matched, seed=0), bs.auc_ci(y, s, seed=0)
    assert result.high - result.low < 2 * (plain.high - plain.low)
    with pytest.raises(ValueError, match="more units than strata"):
        bs.auc_ci(y, s, strata=np.arange(200))


@pytest.mark.parametrize("method", ["percentile", "basic", "bca"])
def test_a_textbook_methods_smallest_p_value_follows_from_the_resamples(method):
    a, b = np.random.default_rng(0).normal([[9], [0]], size=(2, 200))
    p_value = bs.compare(None, a, b, "mean", method=method, n_resamples=99, seed=0).p_value
    # BCa moves its limits, and with them this floor.
    assert p_value == 2 / 100 if method in ("percentile", "basic") else 2 / 100 < p_value < 3 / 100


@pytest.mark.parametrize("n_resamples", [38, 39])
def test_standard_errors_take_over_from_too_few_replicates(n_resamples):
    result = bs.ci(None, [2, 3], "mean", n_resamples=n_resamples, seed=0)
    # Of two units the replicates end at 1.4 standard errors, which is short of 1.96.
    reach = Z * result.standard_error if n_resamples < 39 else 0.5
    assert result.high - result.low == pytest.approx(
        2 * reach * scalar.stretch(np.sqrt(2), 1, 0.05), rel=0.02
    )


def test_the_normal_p_value_of_few_runs_is_students():
    runs = np.random.default_rng(0).normal([0.1, 0.5, 0.9], size=(80, 3))
    options = {"metric": "mean", "method": "normal", "seed": 0}
    result = bs.compare(None, bs.Runs(runs), np.zeros(80), **options)
    assert result.high - result.estimate > 1.5 * Z * result.standard_error
    at_the_limit = bs.compare(None, bs.Runs(runs), np.full(80, result.high), **options)
    assert at_the_limit.p_value == pytest.approx(0.05)
    sure, tied = (bs.compare(None, np.ones(80), np.full(80, b), **options) for b in (0.5, 1))
    assert (sure.p_value, tied.p_value) == (2 * 0.5**80, 1)
