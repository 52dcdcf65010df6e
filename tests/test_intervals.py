"""Interval methods, p-values and their adjustment."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.multitest import multipletests

import bootscore as bs
from support import binary_sample, quiet

pytestmark = quiet

METHODS = ["expanded", "percentile", "basic", "normal", "bca"]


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


@pytest.mark.parametrize("method", [*METHODS, "delong"])
@pytest.mark.parametrize(("n", "seed"), [(60, 1), (90, 2), (130, 3)])
def test_the_p_value_is_the_level_at_which_the_interval_reaches_zero(method, n, seed):
    y, a, _ = binary_sample(n, seed)
    b = a + np.random.default_rng(seed + 10).normal(size=n) / 10
    for first, second in [(a, b), (b, a)]:
        p = bs.compare(y, first, second, method=method, n_resamples=50_000, seed=0).p_value
        assert 0.005 < p < 0.9
        for alpha, reaches in [(0.9 * p, True), (1.1 * p, False)]:
            result = bs.compare(
                y,
                first,
                second,
                method=method,
                n_resamples=50_000,
                confidence_level=1 - alpha,
                seed=0,
            )
            assert (result.low <= 0 <= result.high) == reaches


def test_a_comparisons_fields(df):
    result = df.iloc[:80].resample.compare("y", "a", "b", "brier", method="percentile", seed=0)
    a, b = result.a.replicates, result.b.replicates
    assert_allclose(result.replicates, a - b)
    assert result.p_value == 2 * (min((a <= b).sum(), (a >= b).sum()) + 1) / 10_000
    assert result.correlation == pytest.approx(np.corrcoef(a, b)[0, 1])
    assert result.win_rate == (a < b).mean()
    assert df.resample.compare("y", "a", 1 - df.a, seed=0).p_value < 1e-20


def test_correlation_and_win_rate_skip_undefined_resamples():
    y, a, b = binary_sample(30)
    y[[a.argmax(), b.argmax()]] = 0
    result = bs.compare(y, a >= np.sort(a)[-9], b >= np.sort(b)[-4], "precision", seed=0)
    both = ~np.isnan(result.replicates)
    a, b = result.a.replicates[both], result.b.replicates[both]
    assert result.a.n_undefined != result.b.n_undefined
    assert (result.correlation, result.win_rate) == pytest.approx(
        (np.corrcoef(a, b)[0, 1], (a > b).mean())
    )


@pytest.mark.parametrize("method", [*METHODS, "delong"])
def test_identical_models(df, method):
    result = df.resample.compare("y", "a", df.a.copy(), method=method, seed=0)
    assert (result.estimate, result.low, result.high, result.p_value) == (0, 0, 0, 1)


def test_few_disagreements_are_not_significant():
    y = np.ones(200, int)
    result = bs.compare(y, y, np.arange(200) >= 4, "accuracy", seed=0)
    assert result.low <= 0
    assert result.p_value > 0.05
    unanimous = bs.compare(y[:3], y[:3], 1 - y[:3], "accuracy", seed=0)
    assert unanimous.low <= 0
    assert unanimous.p_value > 0.05


def several(df, **options):
    rng = np.random.default_rng(0)
    models = {k: df.b + k * df.y / 60 + rng.normal(size=600) / 10 for k in range(6)}
    return df.resample.compare("y", models, "b", seed=0, **options).to_frame()


@pytest.mark.parametrize("adjust", ["holm", "fdr_bh"])
def test_adjustment_is_statsmodels(df, adjust):
    frame = several(df, adjust=adjust, by="site")
    assert_allclose(frame.p_adjusted, multipletests(frame.p_value, method=adjust)[1])


def test_max_t_lies_between_none_and_holm_and_sees_duplicates(df):
    max_t, holm, unadjusted = (several(df, adjust=adjust) for adjust in ("max_t", "holm", None))
    assert (unadjusted.p_adjusted == unadjusted.p_value).all()
    assert (max_t.p_value <= max_t.p_adjusted).all()
    assert (max_t.p_adjusted <= holm.p_adjusted + 0.01).all()
    twins = df.iloc[:60].resample.compare(
        "y", dict.fromkeys("pqrst", "a"), "b", adjust="max_t", seed=0
    )
    assert twins[0].p_adjusted == pytest.approx(twins[0].p_value, abs=0.015)
