"""Limits and p-values beyond the 95% level."""

import numpy as np
import pytest
from scipy import optimize, stats

import bootscore as bs
import scalar
from support import quiet

pytestmark = quiet
rng, QUICK = np.random.default_rng, {"seed": 0, "n_resamples": 999}


def on_five_tasks(n_models):
    """Equally good models, and their means by task."""
    task, rng = np.arange(100) // 20, np.random.default_rng(0)
    scores = rng.normal(size=(n_models, 5))[:, task] + rng.normal(size=(n_models, 100))
    options = {"metric": "mean", "cluster": task, "seed": 0}
    return dict(enumerate(scores)), scores.reshape(n_models, 5, 20).mean(axis=2), options


def test_far_limits_of_few_clusters_reach_as_far_as_students():
    models, means, options = on_five_tasks(2)
    gaps, level = means[0] - means[1], 0.999
    result = bs.compare(None, models[0], models[1], confidence_level=level, **options)
    assert result.high - result.low > 0.9 * 2 * stats.t.isf(0.0005, 4) * stats.sem(gaps)
    for limit in (result.low, result.high):
        at_the_limit = bs.compare(None, models[0] - limit, models[1], **options)
        assert at_the_limit.p_value == pytest.approx(1 - level, rel=0.05)


def test_far_p_values_hold_on_skewed_values():
    """Student's tail gives several times as many here."""
    values = rng(0).exponential(size=(4000, 30)) - 1
    group = np.arange(values.size) // 30
    report = bs.compare(None, values.ravel(), np.zeros(values.size), "mean", by=group, **QUICK)
    found = np.count_nonzero(report.to_frame().p_value < 0.001)
    assert found <= 10 < np.count_nonzero(stats.ttest_1samp(values, 0, axis=1).pvalue < 0.001)


def test_far_limits_are_wilsons_for_a_variance_that_grows():
    near, far = (
        bs.ci(None, np.zeros(50), "mean", confidence_level=level, seed=0).high
        for level in (0.95, 0.999)
    )

    def reach(level):
        """With no spread but the step's, the variance doubles in one standard error."""
        student = stats.t.ppf((1 + level) / 2, 49)
        return optimize.brentq(lambda x: x / np.sqrt(1 + x) - student, 0, 99)

    assert far / near == pytest.approx(reach(0.999) / reach(0.95))


def test_the_variance_of_numbers_grows_twice_as_fast_as_their_sample_shows():
    values = np.random.default_rng(0).lognormal(size=40)
    near, far = (bs.ci(None, values, "mean", confidence_level=one, seed=0) for one in (0.95, 0.999))
    step = scalar.steps_for_tails((values.sum() - values) / 39, 1)[1]
    growth = 2 * (near.diagnostics.skewness + step / np.hypot(1, step))
    near_reach, far_reach = (
        optimize.brentq(lambda x, t=t: x / np.sqrt(1 + growth * x) - t, 0, 99)
        for t in stats.t.ppf([0.975, 0.9995], 39)
    )
    ratio = (far.high - far.estimate) / (near.high - near.estimate)
    assert ratio == pytest.approx(far_reach / near_reach)
