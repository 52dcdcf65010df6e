"""Ratios, combined metrics, references, joint limits, gates, winners and sample sizes."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import metrics as sk

import bootscore as bs
from bootscore import metrics as m
from support import censored_sample, quiet

pytestmark = quiet
FEW = {"n_resamples": 70, "seed": 0, "n_jobs": 1}


def test_a_ratio_is_that_of_the_sides(df):
    result = df.resample.compare("y", "a", "b", "brier", contrast="ratio", seed=0)
    assert_allclose(result.replicates, result.a.replicates / result.b.replicates)
    assert result.no_worse()
    assert result.within(1 - result.low + 1e-9)
    assert not result.within(1 - result.low - 1e-9)
    worse = df.resample.compare("y", "b", "a", "brier", contrast="ratio", seed=0)
    assert (worse.low, worse.high) == pytest.approx((1 / result.high, 1 / result.low))
    assert worse.no_worse(worse.high - 1 + 1e-9)
    assert not worse.no_worse(worse.high - 1 - 1e-9)
    assert pickle.loads(pickle.dumps(result)) == result


def test_a_ratio_needs_b_above_zero():
    values = np.random.default_rng(0).normal(size=50)
    values -= values.mean()
    with pytest.raises(ValueError, match="b is not above zero"):
        bs.compare(None, values - 1, values - 2, "mean", contrast="ratio")
    near_zero = bs.compare(None, values + 3, values + 0.1, "mean", contrast="ratio", seed=0)
    assert near_zero.low > 1
    assert near_zero.high == np.inf


def blend(auc, recall):
    return auc * np.sqrt(recall)


def blend_of_rows(y, risk, sample_weight=None):
    weight = np.ones(len(y)) if sample_weight is None else sample_weight
    recall = np.average(risk[y == 1] >= 0.4, weights=weight[y == 1])
    return blend(sk.roc_auc_score(y, risk, sample_weight=weight), recall)


BLEND = m.combine(blend, ["auc", m.recall(threshold=0.4)], range=(0, 1), higher_is_better=True)


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"sample_weight": "w", "cluster": "patient"},
        {"average_over": "fold"},
        {"average_over": "site", "cluster": "site"},
    ],
)
def test_a_combined_metric_is_its_function(df, design):
    called = m.custom(blend_of_rows, range=(0, 1))
    ours, theirs = df.resample.ci("y", "a", [BLEND, called], **design, **FEW)
    assert_allclose(ours.replicates, theirs.replicates)
    assert (ours.low, ours.high) == pytest.approx((theirs.low, theirs.high))


def test_combined_metrics_nest_and_serve_every_outcome_and_verb(df):
    twice = m.combine(lambda one, brier: 2 * one + 0 * brier, [BLEND, "brier"])
    time, status, risk = censored_sample(200)
    report = bs.ci(bs.Survival(time, status, horizon=5), risk, [BLEND, twice], **FEW)
    assert_allclose(2 * report[0].replicates, report[1].replicates)
    for b in (None, "b"):
        tests = df.resample.permutation_test(
            "y", "a", b, [BLEND, m.custom(blend_of_rows, True)], **FEW
        )
        assert_allclose(tests[0].null_distribution, tests[1].null_distribution, atol=1e-12)


def test_a_combined_metrics_errors_reach_the_user(df):
    with pytest.raises(ValueError, match="truth value"):
        df.resample.ci("y", "a", m.combine(max, ["auc", "brier"]))
    with pytest.raises(ValueError, match="one of the same length"):
        df.resample.ci("y", "a", m.combine(np.min, ["auc"]))
    with pytest.raises(ValueError, match="takes built-in metrics"):
        m.combine(np.add, ["auc", blend_of_rows])


def test_gaps_against_a_reference_ignore_the_groups_names(df):
    gaps = df.resample.compare("y", "a", between="site", reference="north", **FEW)
    assert [gap.names for gap in gaps] == [("east", "north"), ("west", "north")]
    renamed = df.replace({"site": {"north": "a"}})
    others = renamed.resample.compare("y", "a", between="site", reference="a", **FEW)
    assert [gap.low for gap in others] == [gap.low for gap in gaps]
    worst = min(gap.low for gap in gaps)
    assert gaps.no_worse(1e-9 - worst)
    assert not gaps.no_worse(-1e-9 - worst)
    with pytest.raises(ValueError, match=r"reference=.*within"):
        df.resample.compare("y", "a", between="site", **FEW).no_worse(0.1)
    with pytest.raises(ValueError, match="reference='south' is not among"):
        df.resample.compare("y", "a", between="site", reference="south")


def test_gates(df):
    report = df.resample.auc_ci("y", ["a", "b"], **FEW)
    good, poor = report
    assert good.at_least(good.low)
    assert not good.at_least(good.low + 1e-9)
    assert report.at_most(good.high)
    assert not report.at_most(poor.high)
    for result in (good, report):
        with pytest.raises(TypeError, match="at_least"):
            bool(result)
    with pytest.raises(TypeError, match="within needs comparisons"):
        good.within(0.1)
    assert not df.resample.auc_ci("y", "a", by=df.y * (df.fold == 0), **FEW).at_least(0)


@pytest.mark.parametrize("how", ["models", "groups", "formula"])
def test_simultaneous_limits_of_independent_scores_are_sidaks(how):
    values = np.random.default_rng(0).random((6, 2000)) < 0.5
    options = {
        "method": "wilson" if how == "formula" else "normal",
        "simultaneous": True,
        "seed": 0,
    }
    if how == "groups":
        report = bs.ci(None, values.ravel(), "mean", by=np.arange(6).repeat(2000), **options)
    else:
        report = bs.ci(None, dict(enumerate(values)), "mean", **options)
    z = stats.norm.isf((1 - 0.95 ** (1 / 6)) / 2)
    for row in report:
        assert (row.high - row.low) / 2 / row.standard_error == pytest.approx(z, rel=0.025)


def test_copies_of_a_model_cost_no_width(df):
    alone = df.resample.auc_ci("y", "a", seed=0)
    joint = bs.auc_ci(df.y, dict.fromkeys("pqr", df.a), simultaneous=True, seed=0)[0]
    assert (joint.low, joint.high) == pytest.approx((alone.low, alone.high), abs=2e-4)


def test_a_simultaneous_band_holds_its_share_of_whole_replicates(df):
    band = df.resample.curve("y", "a", b="b", simultaneous=True, method="percentile", seed=0)
    a, b = (df.resample.curve("y", name, seed=0) for name in "ab")
    assert_allclose(band.replicates, a.replicates - b.replicates, atol=1e-12)
    is_inside = (band.low[:, None] <= band.replicates) & (band.replicates <= band.high[:, None])
    assert is_inside.all(axis=0).mean() == pytest.approx(0.95, abs=0.01)
    assert "a - b" in repr(band)
    assert "simultaneous" in band.plot().get_title()


@pytest.mark.parametrize("sign", [1, -1])
def test_the_best_of_equals_is_marked_down(sign):
    values = np.random.default_rng(0).normal(size=(40, 1000))
    report = bs.ci(None, dict(enumerate(sign * values)), m.mean(higher_is_better=sign > 0), seed=0)
    best, naive = report.best(), report[int(values.mean(axis=1).argmax())]
    assert best.model == naive.model
    assert 0.8 < sign * (naive.estimate - best.estimate) / naive.standard_error < 2.2
    reach = naive.estimate - (best.low if sign > 0 else best.high)
    assert sign * reach / naive.standard_error == pytest.approx(3.1, abs=0.3)
    assert "best of 40" in repr(best)


def test_a_clear_winner_keeps_its_interval(df):
    report = df.resample.auc_ci("y", ["w", "a"], seed=0)
    best = report.best()
    assert (best.estimate, best.low, best.high) == pytest.approx(
        (report[1].estimate, report[1].low, report[1].high)
    )
    with pytest.raises(ValueError, match="on one metric"):
        df.resample.ci("y", ["a", "b"], ["auc", "brier"], **FEW).best()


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


def on_five_tasks(n_models):
    """Equally good models, and their means by task."""
    task, rng = np.arange(100) // 20, np.random.default_rng(0)
    scores = rng.normal(size=(n_models, 5))[:, task] + rng.normal(size=(n_models, 100))
    options = {"metric": "mean", "cluster": task, "seed": 0}
    return dict(enumerate(scores)), scores.reshape(n_models, 5, 20).mean(axis=2), options


def test_with_few_clusters_many_pairs_get_bonferronis_level():
    models, _, options = on_five_tasks(6)
    joint = bs.compare(None, models, simultaneous=True, **options).to_frame()
    each = bs.compare(None, models, confidence_level=1 - 0.05 / 15, **options).to_frame()
    assert_allclose(joint[["low", "high"]], each[["low", "high"]])
    by_max_t = bs.compare(None, models, adjust="max_t", **options).to_frame()
    assert (by_max_t.p_adjusted >= each.p_adjusted - 1e-12).all()


def test_far_limits_of_few_clusters_reach_as_far_as_students():
    models, means, options = on_five_tasks(2)
    gaps, level = means[0] - means[1], 0.999
    result = bs.compare(None, models[0], models[1], confidence_level=level, **options)
    assert result.high - result.low > 0.9 * 2 * stats.t.isf(0.0005, 4) * stats.sem(gaps)
    for limit in (result.low, result.high):
        at_the_limit = bs.compare(None, models[0] - limit, models[1], **options)
        assert at_the_limit.p_value == pytest.approx(1 - level, rel=0.05)


@pytest.mark.parametrize("observed", [1 / 3, 1, 3])
@pytest.mark.parametrize("difference", [0.1, -0.2])
def test_a_ratios_sample_size_follows_the_relative_noise(observed, difference):
    a, b = np.random.default_rng(0).exponential(size=(2, 5000))
    pilot = bs.compare(None, observed * a, b, "mean", contrast="ratio", seed=0)
    expected = (2.8016 * (a / a.mean() - b / b.mean()).std() / np.log1p(difference)) ** 2
    assert pilot.sample_size(difference=difference) == pytest.approx(expected, rel=0.1)
