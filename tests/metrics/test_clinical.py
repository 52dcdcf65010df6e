"""Thresholds, likelihood ratios, smooth calibration, and functions of a censored outcome."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit, logit
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

import bootscore as bs
from bootscore import metrics as m
from support import binary_sample, censored_sample, quiet, reference

pytestmark = quiet
FEW = {"n_resamples": 70, "seed": 0, "n_jobs": 1}


def test_a_table_of_thresholds(df):
    levels = np.array([0.2, 0.5])
    report = df.resample.ci(
        "y", "a", [m.sensitivity(threshold=levels), m.net_benefit(levels)], **FEW
    )
    assert report.to_frame().threshold.tolist() == [0.2, 0.5, 0.2, 0.5]
    alone = df.resample.ci("y", "a", m.sensitivity(threshold=0.5), **FEW)
    assert (report[1].metric, report[1].low) == (alone.metric, alone.low)
    assert len(df.resample.ci("y", "a", m.f1(threshold=[0.3]), **FEW)) == 1


def test_likelihood_ratios(df):
    metrics = ["positive_likelihood_ratio", "negative_likelihood_ratio"]
    report = df.resample.ci("y", df.a > 0.5, metrics, sample_weight="w", **FEW)
    expected = sk.class_likelihood_ratios(
        df.y, df.a > 0.5, sample_weight=df.w * report[0].counts(2)
    )
    assert_allclose([row.replicates[2] for row in report], expected)


def test_one_false_positive_cannot_bound_the_ratio():
    y = np.arange(200) < 50
    result = bs.ci(y, np.arange(200) < 51, "positive_likelihood_ratio", seed=0)
    assert (result.estimate, result.high) == (150, np.inf)
    assert 20 < result.low < 40


def test_youdens_threshold_is_chosen_again(df):
    scores = df.a.round(2).to_numpy()
    result = df.resample.ci("y", scores, "youden_threshold", **FEW)
    for b in range(70):
        rows = np.arange(600).repeat(result.counts(b))
        fpr, tpr, cuts = sk.roc_curve(df.y.iloc[rows], scores[rows], drop_intermediate=False)
        best = np.argmax((tpr - fpr).round(12))
        assert result.replicates[b] == pytest.approx(cuts[best : best + 2].mean())


def test_youdens_threshold_is_procs():
    data, _ = reference("asah")
    result = data.resample.ci("outcome", "s100b", "youden_threshold", pos_label="Poor", **FEW)
    assert result.estimate == pytest.approx(0.205)


def spline_fit(y, risk, weight):
    knots = np.quantile(logit(risk), [0.05, 0.35, 0.65, 0.95])

    def terms(risks):
        x = logit(risks)
        cubes = np.maximum(x[:, None] - knots, 0) ** 3
        natural = (cubes[:, :3] - cubes[:, 3:]) / (knots[3] - knots[:3])
        return np.column_stack([np.ones(len(x)), x, natural[:, :2] - natural[:, 2:]])

    fit = sm.GLM(y, terms(risk), sm.families.Binomial(), var_weights=weight).fit(tol=1e-12)
    return lambda risks: fit.predict(terms(risks))


@pytest.mark.parametrize("n", [200, 5000])
def test_the_smooth_curve_and_its_index(n):
    y, risk, _ = binary_sample(n)
    index, band = bs.ci(y, risk, "ici", **FEW), bs.curve(y, risk, "calibration", smooth=True, **FEW)
    assert_allclose(band.x[[0, -1]], expit(np.quantile(logit(risk), [0.01, 0.99])))
    for counts, of_index, of_band in [
        (np.ones(n), index.estimate, band.estimate),
        (index.counts(66), index.replicates[66], band.replicates[:, 66]),
    ]:
        fitted = spline_fit(y, risk, counts)
        assert_allclose(of_band, fitted(band.x), atol=1e-7)
        assert of_index == pytest.approx(np.average(np.abs(fitted(risk) - risk), weights=counts))


def test_ece_is_that_of_the_usual_bins(df):
    observed, expected = calibration_curve(df.y, df.a, n_bins=15)
    sizes = np.histogram(df.a, 15, (0, 1))[0]
    result = df.resample.ci("y", "a", "ece", **FEW)
    assert result.estimate == pytest.approx(
        np.average(np.abs(observed - expected), weights=sizes[sizes > 0])
    )
    rng = np.random.default_rng(0)
    risks, y = rng.dirichlet([1] * 4, 300), rng.integers(4, size=300)
    top = bs.ci(risks.argmax(axis=1) == y, risks.max(axis=1), "ece", **FEW)
    assert_allclose(bs.ci(y, risks, "ece", **FEW).replicates, top.replicates)


@pytest.mark.parametrize("metric", ["ece", "ici"])
def test_a_calibration_error_can_be_zero(metric):
    rng = np.random.default_rng(0)
    risk, group = rng.beta(2, 3, 16_000), np.arange(16_000) // 400
    options = {"by": group, "n_resamples": 400, "seed": 0}
    calibrated = bs.ci(rng.random(16_000) < risk, risk, metric, **options).to_frame()
    assert (calibrated.low == 0).mean() >= 0.9
    assert (
        bs.ci(rng.random(16_000) < risk / 2, risk, metric, **options).to_frame().low > 0.1
    ).all()


@pytest.mark.parametrize(
    ("outcome", "design"),
    [
        ({}, {}),
        ({"censor_by": np.arange(200) % 2}, {"sample_weight": 1 + np.arange(200) % 3}),
        ({"censor_by": np.sin(np.arange(200)), "censoring_model": "cox"}, {}),
        ({}, {"average_over": np.arange(200) % 2, "frequency": 1 + np.arange(200) % 3}),
    ],
)
def test_a_function_gets_the_censoring_weights(outcome, design):
    time, status, risk = censored_sample(200, causes=2)
    y = bs.Survival(time, status, cause=1, horizon=[4, 6], **outcome)
    called = m.custom(
        lambda *rows, sample_weight: sk.roc_auc_score(*rows, sample_weight=sample_weight),
        range=(0, 1),
    )
    report = bs.ci(y, risk, ["auc", called], **design, **FEW)
    for ours, theirs in zip(report[:2], report[2:]):
        assert_allclose(ours.replicates, theirs.replicates, atol=1e-6)
        assert (ours.low, ours.high) == pytest.approx((theirs.low, theirs.high), abs=1e-5)


def test_a_function_without_weights_is_refused():
    time, status, risk = censored_sample(50)
    with pytest.raises(TypeError, match="with Survival, a function gets"):
        bs.ci(bs.Survival(time, status, horizon=4), risk, lambda y, risk: 0)


@pytest.mark.parametrize("metric", ["ece", "ici", "youden"])
def test_a_small_group_is_not_blamed_for_its_noise(metric):
    rng, row = np.random.default_rng(0), np.arange(44_000)
    risk = rng.beta(2, 3, len(row))
    y = rng.random(len(row)) < (0.4 if metric == "youden" else risk)
    design = {"by": row // 1100, "between": row % 11 == 0, "n_resamples": 400, "seed": 0}
    assert (bs.compare(y, risk, metric=metric, **design).to_frame().p_value < 0.05).mean() <= 0.075
