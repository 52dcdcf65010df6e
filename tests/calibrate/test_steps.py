"""The steps for what a sample happens not to hold."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats
from sklearn.metrics import roc_auc_score

import bootscore as bs
import scalar
from bootscore import metrics as m
from bootscore._calibrate import steps
from support import binary_sample, quiet

pytestmark = quiet
rng, QUICK = np.random.default_rng, {"seed": 0, "n_resamples": 999}


def test_clusters_that_show_no_clustering_cost_little():
    y = np.arange(1000) % 2
    score = 2.5 * y + rng(0).normal(size=1000)
    alone, in_ten = (
        bs.ci(y, score, cluster=one, **QUICK) for one in (None, np.arange(1000) // 100)
    )
    assert in_ten.low == pytest.approx(alone.low, abs=0.005)


@pytest.mark.parametrize("metric", ["auc", m.recall(threshold=47.5), roc_auc_score])
def test_clusters_of_copies_are_as_sure_as_their_originals(metric):
    y, score = np.arange(60) >= 48, np.arange(60.0)
    copies = bs.ci(y.repeat(5), score.repeat(5), metric, cluster=np.arange(300) // 5, **QUICK)
    assert copies.low == pytest.approx(bs.ci(y, score, metric, **QUICK).low, abs=0.005)


def test_a_perfect_auc_is_surer_if_a_clusters_rows_are_unlike():
    cluster = np.arange(400) // 10
    y, own, shared = cluster < 10, rng(0).random(400), rng(1).random(40)[cluster]
    unlike, alike = (bs.ci(y, 2 * y + one, cluster=cluster, **QUICK).low for one in (own, shared))
    assert alike == pytest.approx(1 - np.log(20) / 12, abs=0.005)
    assert unlike > 0.95


def test_the_summary_says_where_an_allowance_sets_a_limit():
    y, a, _ = binary_sample(500)
    perfect, usual = bs.ci(y, {"perfect": y + a, "usual": a}, **QUICK)
    assert (perfect.diagnostics.low_allowance, perfect.diagnostics.high_allowance) == (1, 0)
    assert "The lower limit is set by an allowance" in str(perfect)
    assert max(usual.diagnostics.low_allowance, usual.diagnostics.high_allowance) < 0.1
    assert "allowance" not in str(usual)
    assert "In 1 of these rows a limit is set" in str(bs.ci(y, {"p": y + a, "u": a}, **QUICK))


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


def test_the_steps_for_tails_and_their_caps():
    skewness, kurtosis = np.array([[[0.1, -0.1, 0.5]], [[0.02, 0, 0.5]]])
    found = steps.Tails(skewness, kurtosis, True, False).steps()[:, 0]
    assert_allclose(found, [[0.06, 0.16, 0.4], [0.22, 0, 1.15]])


@pytest.mark.parametrize(("share", "is_heavy"), [(0.12, False), (0.14, True)])
def test_tails_are_heavy_from_a_share_of_fourth_powers(share, is_heavy):
    def values(far):
        return np.append(np.arange(200) % 2 - 0.5, far)

    far = optimize.brentq(lambda x: (stats.zscore(values(x)) ** 4).mean() / 201 - share, 1, 99)
    assert ("extreme units" in bs.ci(None, values(far), "mean", **QUICK).warning) == is_heavy


def test_a_sparse_correlation_steps_up_to_half_of_fishers_variance():
    a, b = np.zeros((2, 500))
    a[:20], b[20:40] = 1 + rng(0).random((2, 20))
    result = bs.ci(a, b, "pearson", n_resamples=1999, seed=0)
    sd, fisher = result.standard_error, (1 - result.estimate**2) ** 2 / 500
    factor, step = scalar.stretch(np.sqrt(500 / 499), 499, 0.05), np.sqrt(fisher / 2 - sd**2)
    expected = scalar.expanded(result.estimate, result.replicates, factor, [step] * 2, 0.05)
    assert [result.low, result.high] == pytest.approx(expected, abs=sd / 50)
