"""The whole-array inference against `scalar.py`, row by row of reports with several groups."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

import bootscore as bs
import oracles
import scalar
from support import binary_sample, censored_sample, quiet

pytestmark = quiet

ALPHA = 0.1
OPTIONS = {"by": "site", "confidence_level": 1 - ALPHA, "n_resamples": 499, "seed": 0}
#: Smooth, discrete, and often undefined.
ORACLES = {
    bs.metrics.brier(): lambda y, p: np.mean((y - p) ** 2),
    bs.metrics.accuracy(threshold=0.5): lambda y, p: np.mean(y == (p >= 0.5)),
    bs.metrics.precision(threshold=0.7): lambda y, p: y[p >= 0.7].mean(),
}


@pytest.fixture(scope="module")
def data():
    y, a, b = binary_sample(90, seed=4)
    rows = np.arange(90)
    return pd.DataFrame({"y": y, "a": a, "b": b, "site": rows % 2, "ward": rows % 9 < 2})


def defined(result):
    return result.replicates[~np.isnan(result.replicates)]


def of_site(data, result):
    return data[data.site == result.group[0][1]]


def jackknife(statistic, rows):
    return [[statistic(rows.drop(row)) for row in one.index] for _, one in rows.groupby("ward")]


@pytest.mark.parametrize("method", scalar.METHODS)
@pytest.mark.parametrize(("metric", "oracle"), ORACLES.items(), ids=["brier", "accuracy", "ppv"])
def test_limits_and_p_values(data, method, metric, oracle):
    def score(model, rows):
        return oracle(rows.y, rows[model])

    report = data.resample.compare("y", "a", "b", metric, method=method, strata="ward", **OPTIONS)
    for gap in report:
        rows = of_site(data, gap)
        for result, statistic, bounds in [
            (gap.a, partial(score, "a"), (0, 1)),
            (gap, lambda rows: score("a", rows) - score("b", rows), (-1, 1)),
        ]:
            left_out = jackknife(statistic, rows) if method == "bca" else None
            terms = statistic(rows), defined(result), left_out
            limits, p_value = scalar.METHODS[method](*terms, ALPHA)
            assert_allclose([result.low, result.high], np.clip(limits, *bounds), atol=1e-12)
            variance = defined(result).var(ddof=1) * scalar.N_UNITS / scalar.FREEDOM
            assert result.standard_error == pytest.approx(np.sqrt(variance))
            assert result.n_undefined == np.isnan(result.replicates).sum()
            if method == "bca":
                found = result.diagnostics.bias_correction, result.diagnostics.acceleration
                assert found == pytest.approx(scalar.bca_terms(*terms))
        assert gap.p_value == pytest.approx(p_value)


@pytest.mark.parametrize("metric", [*ORACLES, bs.metrics.recall(threshold=0.25), "log_loss"])
def test_diagnostics(data, metric):
    data = data.assign(a=data.a.where(data.index != 0, 1e-9 if data.y[0] else 1 - 1e-9))
    for result in data.resample.ci("y", ["a", "b"], metric, method="percentile", **OPTIONS):
        bounds = result.scale.low, result.scale.high
        shares = ALPHA / 2, 1 - ALPHA / 2
        expected = scalar.diagnostics(result.estimate, defined(result), shares, bounds)
        assert {name: getattr(result.diagnostics, name) for name in expected} == pytest.approx(
            expected
        )


@pytest.mark.parametrize("sign", [1, -1])
def test_far_out_replicates_are_counted_on_either_side(sign):
    values = sign * np.random.default_rng(0).lognormal(0, 2, 15)
    result = bs.ci(None, values, "median", method="percentile", seed=0)
    expected = scalar.diagnostics(result.estimate, result.replicates, (0.5, 0.5), ())
    assert result.diagnostics.n_extreme == expected["n_extreme"] > 0


def test_replicates_at_either_end_of_the_range_are_counted():
    result = bs.ci(None, [0, 1, 1], "mean", method="percentile", seed=0)
    assert result.diagnostics.boundary_share == pytest.approx(1 / 27 + 8 / 27, abs=0.01)


@pytest.mark.parametrize(
    ("metric", "merit"),
    [
        ("auc", lambda value: value),
        ("brier", lambda value: -value),
        ("calibration_slope", lambda value: -abs(value - 1)),
        ("calibration_intercept", lambda value: -abs(value)),
    ],
)
def test_win_rate_and_correlation(data, metric, merit):
    data = data.assign(c=expit(3 * logit(data.a)))
    for gap in data.resample.compare("y", ["a", "b", "c"], metric=metric, **OPTIONS):
        a, b = (side.replicates[~np.isnan(gap.replicates)] for side in (gap.a, gap.b))
        assert gap.win_rate == pytest.approx(np.mean(merit(a) > merit(b)))
        finite = np.isfinite(a - b)
        assert gap.correlation == pytest.approx(np.corrcoef(a[finite], b[finite])[0, 1])


def test_without_a_direction_there_is_no_win_rate(data):
    gap = data.resample.compare("y", "a", "b", lambda y, p: p.mean(), n_resamples=64, seed=0)
    assert np.isnan(gap.win_rate)


def test_delong(data):
    data = data.round(1)
    for gap in data.resample.compare("y", "a", "b", method="delong", **OPTIONS):
        rows = of_site(data, gap)
        (aa, ab), (_, bb) = scalar.delong_covariance(rows.y.to_numpy(), rows[["a", "b"]].T.values)
        error = np.sqrt(aa + bb - 2 * ab)
        assert [gap.a.standard_error, gap.b.standard_error] == pytest.approx(np.sqrt([aa, bb]))
        assert_allclose([gap.low, gap.high], stats.norm.interval(1 - ALPHA, gap.estimate, error))
        assert gap.p_value == pytest.approx(2 * stats.norm.sf(abs(gap.estimate) / error))
        assert gap.correlation == pytest.approx(ab / np.sqrt(aa * bb))
    (gap,) = data.resample.compare("y", "a", between="site", method="delong")
    assert gap.standard_error == pytest.approx(np.hypot(gap.a.standard_error, gap.b.standard_error))


@pytest.mark.parametrize(
    ("metric", "trials", "successes"),
    [
        ("accuracy", "y >= 0", "y == call"),
        ("recall", "y == 1", "call == 1"),
        ("specificity", "y == 0", "call == 0"),
        ("precision", "call == 1", "y == 1"),
        ("npv", "call == 0", "y == 0"),
    ],
)
@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.8])
def test_wilson(data, metric, trials, successes, threshold):
    data = data.assign(call=(data.a >= threshold).astype(int))
    for result in data.resample.ci("y", "call", metric, method="wilson", **OPTIONS):
        hits = of_site(data, result).query(trials).eval(successes)
        expected = proportion_confint(hits.sum(), len(hits), ALPHA, "wilson")
        assert_allclose([result.low, result.high], expected, atol=1e-12)
        assert result.standard_error == pytest.approx(hits.std(ddof=0) / np.sqrt(len(hits)))


def test_weights_diagnostics(data):
    data = data.assign(w=np.random.default_rng(0).lognormal(size=90))
    (gap,) = data.resample.compare("y", "a", between="site", sample_weight="w", seed=0)
    weights = [rows.w for _, rows in data.groupby("site")]
    sizes = [w.sum() ** 2 / (w**2).sum() for w in weights]
    shares = [w.max() / w.sum() for w in weights]
    found = [one.diagnostics for one in (gap.a, gap.b, gap)]
    assert [one.effective_n for one in found] == pytest.approx([*sizes, min(sizes)])
    assert [one.largest_weight_share for one in found] == pytest.approx([*shares, max(shares)])


def test_censoring_diagnostics():
    time, status, risk = censored_sample(60, seed=3, causes=2)
    site, horizon = np.arange(60) % 2, 16
    status[status == 1] = 0
    time[:7], status[:7] = [1, 2, 3, 4, 5, 17, 18], 1
    outcome = bs.Survival(time, status, horizon=horizon, cause=1)
    (gap,) = bs.compare(outcome, risk, metric="brier", between=site, n_resamples=200, seed=0)
    expected = []
    for number, side in enumerate([gap.a, gap.b]):
        counts = [gap.counts(b) * (site == number) for b in range(200)]
        survival = np.array(
            [oracles.censoring_survival(time, status, one, horizon, True) for one in counts]
        )
        eventless = np.array([not one[(status == 1) & (time <= horizon)].any() for one in counts])
        ended = np.bincount(status[(time <= horizon) & (site == number)], minlength=3)
        expected.append([survival.min(), eventless.sum(), (survival < 0.05).sum(), *ended])
        assert (side.diagnostics.flagged == eventless | (survival < 0.05)).all()
    first, second = np.array(expected)
    both = [*np.minimum(first, second)[:1], *np.maximum(first, second)[1:3], *(first + second)[3:]]
    names = "min_censoring_survival n_without_events n_extreme_weights n_censored n_events"
    for result, values in zip([gap.a, gap.b, gap], [first, second, both]):
        found = [getattr(result.diagnostics, name) for name in [*names.split(), "n_competing"]]
        assert found == pytest.approx(values)
    assert 0 < min(both[1:3]) <= max(both[1:3]) < 200
    assert (gap.diagnostics.flagged == gap.a.diagnostics.flagged | gap.b.diagnostics.flagged).all()


def models(data):
    rng = np.random.default_rng(0)
    return {k: data.b + k * data.y / 900 + rng.normal(size=90) / 10 for k in range(70)}


def test_max_t_of_comparisons(data):
    report = bs.compare(data.y, models(data), data.b, adjust="max_t", n_resamples=499, seed=0)
    frame = report.to_frame()
    null = np.abs(stats.zscore([gap.replicates for gap in report], axis=1, ddof=1))
    observed = stats.norm.isf(frame.p_value / 2)
    assert_allclose(frame.p_adjusted, scalar.step_down(frame.p_value, observed, null, 1))


@pytest.mark.parametrize("alternative", ["greater", "less", "two-sided"])
@pytest.mark.parametrize("n_rows", [10, 90])
def test_permutation_tests(data, alternative, n_rows):
    predictions = {name: one[:n_rows] for name, one in models(data).items()}
    report = bs.permutation_test(
        data.y[:n_rows], predictions, alternative=alternative, adjust="max_t", seed=0
    )
    frame, added = report.to_frame(), int(n_rows > 10)
    assert (frame.exact != added).all()
    null = np.array([test.null_distribution for test in report])
    observed = frame.statistic.to_numpy()[:, None]
    greater, less = (
        (extreme.sum(axis=1) + added) / (null.shape[1] + added)
        for extreme in (null >= observed - 1e-12, null <= observed + 1e-12)
    )
    either = np.minimum(1, 2 * np.minimum(greater, less))
    assert_allclose(frame.p_value, {"greater": greater, "less": less}.get(alternative, either))
    assert_allclose(frame[["null_mean", "null_sd"]].T, [null.mean(1), null.std(1, ddof=1)])
    pooled = np.hstack([null, observed]) if added else null
    z = np.hstack([observed, null]) - pooled.mean(1, keepdims=True)
    z = {"greater": z, "less": -z}.get(alternative, abs(z)) / pooled.std(1, ddof=1, keepdims=True)
    assert_allclose(frame.p_adjusted, scalar.step_down(frame.p_value, z[:, 0], z[:, 1:], added))


def test_a_difference_of_close_scores_is_not_lost_to_rounding(data):
    gap = bs.compare(data.y, data.a, data.a + 1e-9, "brier", seed=0)
    expected = sk.brier_score_loss(data.y, data.a) - sk.brier_score_loss(data.y, data.a + 1e-9)
    assert gap.estimate == pytest.approx(expected, rel=1e-4, abs=0)
