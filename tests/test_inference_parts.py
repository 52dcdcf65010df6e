"""Parts of inference that whole calls show only faintly, each against a plain version."""

import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.tree import DecisionTreeClassifier

import bootscore as bs
from bootscore._base import distribution
from support import quiet

pytestmark = quiet


def test_threads_describe_every_row(monkeypatch):
    monkeypatch.setattr(distribution, "_WORTH_THREADS", 400)
    replicates = np.random.default_rng(0).normal(size=(9, 50))
    found = distribution.Distribution(replicates, threads=2)
    assert_allclose(found.sd, replicates.std(axis=1, ddof=1))
    assert_array_equal(found.quantile(np.full(9, 0.3)), np.quantile(replicates, 0.3, axis=1))


@pytest.mark.parametrize("method", ["percentile", "basic", "bca"])
def test_a_textbook_methods_smallest_p_value_follows_from_the_resamples(method):
    a, b = np.random.default_rng(0).normal([[9], [0]], size=(2, 200))
    p_value = bs.compare(None, a, b, "mean", method=method, n_resamples=99, seed=0).p_value
    # BCa moves its limits, and with them this floor.
    assert p_value == 2 / 100 if method in ("percentile", "basic") else 2 / 100 < p_value < 3 / 100


def test_the_default_interval_of_few_imputations_has_rubins_width():
    values = np.random.default_rng(0).uniform(-1, 1, size=(400, 1)) + np.array([-0.02, 0, 0.02])
    default, rubin = (
        bs.ci(None, bs.Imputations(values), "mean", method=method, seed=0)
        for method in ("expanded", "normal")
    )
    assert default.high - default.low == pytest.approx(rubin.high - rubin.low, rel=0.04)


def test_a_bias_that_replicates_show_in_part_is_scaled_up():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 20
    scores, metric = np.eye(20)[y] + rng.normal(size=(200, 20)), bs.metrics.average_precision
    half, whole = (
        bs.ci(y, scores, dataclasses.replace(metric(average="macro"), bias_shown=share), seed=0)
        for share in (0.5, 1.0)
    )
    bias = min(whole.replicates.mean(), np.median(whole.replicates)) - whole.estimate
    assert whole.low - half.low == pytest.approx(bias, rel=0.02)
    assert bias > 0.005


def test_a_functions_first_error_is_the_reason_for_its_group():
    def fussy(values):
        if values.min() < 0:
            raise ValueError("no negatives")
        return values.mean()

    report = bs.ci(None, np.arange(-20.0, 20), fussy, by=np.arange(40) // 20, n_resamples=50)
    assert ["no negatives" in row.warning for row in report] == [True, False]


def test_a_difference_of_calibration_errors_allows_for_the_noise_in_either():
    rng = np.random.default_rng(0)
    risk = rng.random(300)
    y, flat = rng.random(300) < risk, np.full(300, 0.5)
    # Both are calibrated, but noise gives a larger error to the one with more bins in use.
    gap, mirrored = (bs.compare(y, *pair, "ece", seed=0) for pair in ((risk, flat), (flat, risk)))
    assert gap.low < 0 < gap.estimate
    assert (gap.low, gap.high) == pytest.approx((-mirrored.high, -mirrored.low))


def test_a_ratios_limits_follow_the_unit_of_its_numerator():
    a, b = np.random.default_rng(0).uniform([[1], [1]], [[9], [3]], size=(2, 60))
    plain, scaled = (bs.compare(None, k * a, b, "mean", contrast="ratio", seed=0) for k in (1, 8))
    assert plain.low < plain.estimate < plain.high
    assert (scaled.low, scaled.high) == pytest.approx((8 * plain.low, 8 * plain.high))


def test_training_adds_at_most_the_variance_of_one_repeat():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(150, 4)), np.arange(150) % 2
    fit = bs.cross_fit(DecisionTreeClassifier(), X, y, seed=0, n_jobs=1)
    each = np.array(
        [row.replicates for row in bs.ci(y, dict(enumerate(fit.scores)), "brier", seed=0)]
    )
    expected = each.mean(axis=0).var() + each.var(axis=1).mean()
    assert bs.ci(y, fit, "brier", seed=0).standard_error == pytest.approx(
        np.sqrt(expected), rel=0.02
    )
