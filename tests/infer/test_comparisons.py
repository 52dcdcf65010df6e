"""P-values, win rates and correlations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import bootscore as bs
from support import binary_sample, quiet

pytestmark = quiet
METHODS = ["expanded", "percentile", "basic", "normal", "bca"]


@pytest.mark.parametrize("unit", [1e-15, 1e15])
def test_p_values_ignore_the_unit_of_the_values(unit):
    a, b = np.random.default_rng(0).integers(4, size=(2, 30)) / 10
    for verb, options in [(bs.permutation_test, {}), (bs.compare, {"method": "basic"})]:
        plain, scaled = (verb(None, k * a, k * b, "mean", seed=0, **options) for k in (1, unit))
        assert scaled.p_value == plain.p_value < 1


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
