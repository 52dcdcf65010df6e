"""No way to write a gate passes a regression."""

import inspect
import json
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import bootscore as bs
from bootscore import metrics as m
from support import quiet

pytestmark = quiet
ci, compare = (partial(verb, seed=0, n_resamples=999) for verb in (bs.ci, bs.compare))
ITEM = np.arange(400)
OLD = ITEM % 4 > 0
BETTER, ALIKE, WORSE = OLD | (ITEM < 200), np.roll(OLD, 1), OLD & (ITEM < 300)
LOSS = np.random.default_rng(0).lognormal(size=500)


@pytest.mark.parametrize("a", [WORSE, {"new": WORSE}])
@pytest.mark.parametrize("name", ["no_worse", "verdict", "within", "at_least", "at_most"])
def test_neither_a_result_nor_an_uncalled_gate_is_true(a, name):
    result = compare(None, a, OLD, "mean_score")
    with pytest.raises(TypeError, match="no_worse"):
        bool(result)
    with pytest.raises(TypeError, match=f"call it, as {name}"):
        bool(getattr(result, name))
    assert "self" not in inspect.signature(getattr(result, name)).parameters


def test_three_verdicts_of_which_one_is_true():
    report = compare(None, {"up": BETTER, "same": ALIKE, "down": WORSE}, OLD, "mean_score")
    verdicts = [row.verdict(0.02) for row in report]
    assert verdicts == ["passed", "inconclusive", "regressed"]
    assert list(map(bool, verdicts)) == [True, False, False]
    assert [report[:end].verdict(0.02) for end in (1, 2, 3)] == verdicts
    assert json.dumps(verdicts) == repr(verdicts).replace("'", '"')
    assert type(pickle.loads(pickle.dumps(verdicts[0]))) is str
    # A sure loss that is within the margin passes.
    assert report.verdict(0.4) == "passed"
    assert [row.favours for row in report] == ["up", None, "b"]


@pytest.mark.parametrize("contrast", ["difference", "ratio"])
def test_scores_and_losses(contrast):
    doubled = partial(compare, None, {"new": 2 * LOSS}, {"old": LOSS}, contrast=contrast)
    assert doubled("mean_loss").verdict(0.1) == "regressed"
    assert doubled("mean_loss")[0].favours == "old"
    assert doubled("mean_score").no_worse()
    assert doubled("mean_score")[0].favours == "new"
    assert ci(None, {"small": LOSS, "large": 2 * LOSS}, "mean_loss").best().model == "small"


def test_sureness_is_by_the_adjusted_test():
    """Of eight equal models, one has p < 0.05 by chance."""
    models = dict(enumerate(np.random.default_rng(1).normal(size=(8, 300))))
    pairs = bs.compare(None, models, metric="mean_score", seed=0)
    luckiest = min(pairs, key=lambda row: row.p_value)
    assert luckiest.p_value < 0.05 < luckiest.p_adjusted
    assert [row.favours for row in pairs] == [None] * 28
    worse, better = (models[name] for name in luckiest.names[:: 1 if luckiest.estimate < 0 else -1])
    assert bs.compare(None, worse, better, "mean_score", seed=0).verdict() == "regressed"
    among_many = dict.fromkeys(range(28), worse)
    assert bs.compare(None, among_many, better, "mean_score", seed=0).verdict() == "inconclusive"


@pytest.mark.parametrize("metric", ["mean", "median", m.quantile(0.95), lambda x: x.mean()])
def test_values_have_no_direction_until_it_is_stated(metric):
    report = compare(None, {"new": 1.0 * WORSE}, 1.0 * OLD, metric, n_resamples=99)
    for ask in (report.no_worse, report[0].verdict, report.ranking, report.best):
        with pytest.raises(ValueError, match=r"'mean_loss'.*higher_is_better"):
            ask()
    assert report[0].favours is None
    assert np.isnan(report[0].win_rate)


def test_a_gate_needs_a_baseline():
    table = pd.DataFrame({"item": ITEM, "new": WORSE, "old": OLD}).melt("item", var_name="model")
    scores = bs.Long("value", model="model", item="item")
    for rows in (table, table[::-1]):
        pairs = compare(a=scores, metric="mean_score", data=rows)
        for gate in (pairs.no_worse, pairs.verdict, pairs[0].no_worse):
            with pytest.raises(ValueError, match=r"baseline.*b="):
                gate(0.01)
        assert compare(a=scores, b="old", metric="mean_score", data=rows).verdict() == "regressed"


def test_a_gate_that_nothing_could_fail(df):
    worse = partial(df.resample.compare, "y", "b", "a", seed=0)
    for gate, value in [
        (worse().no_worse, 1),
        (worse(["auc", "log_loss"]).verdict, 2),
        (worse("log_loss").no_worse, np.inf),
        (worse(contrast="ratio").no_worse, 2),
        (bs.bootstrap_validate(GaussianNB(), df[["a"]], df.y, "brier", n_resamples=5).at_most, 20),
        (worse(contrast="ratio").within, 5),
        (worse().within, 2),
        (worse().at_least, -2),
        (df.resample.ci("y", "a", "brier").at_most, 20),
        (df.resample.curve("y", "a", b="b").within, 5),
    ]:
        with pytest.raises(ValueError, match=r"could not fail.*0\.02"):
            gate(value)
    assert worse("log_loss").no_worse(2)


def test_a_metric_with_an_ideal_has_no_better_side(df):
    with pytest.raises(ValueError, match=r"best at 1.*at_least"):
        df.resample.compare("y", "a", "b", "calibration_slope").no_worse(0.1)


@pytest.mark.parametrize("metric", ["auc", "average_precision", "brier", "log_loss"])
def test_the_ratio_of_equal_predictions_holds_one(metric):
    risk = np.random.default_rng(0).random(400)
    result = compare(ITEM % 2, risk, risk, metric, contrast="ratio")
    assert result.low <= 1 <= result.high


def test_each_side_of_a_gap_has_its_own_counts():
    y, group = np.arange(1014) % 14 == 0, np.repeat(["large", "small"], [1000, 14])
    report = compare(y, y + np.random.default_rng(0).normal(size=1014), between=group)
    pd.testing.assert_frame_equal(report.to_frame(), report[0].to_frame())
    counts = report.to_frame().loc[0, ["a_n_rows", "b_n_rows", "a_n_events", "b_n_events"]]
    assert counts.tolist() == [1000, 14, 72, 1]


@pytest.mark.parametrize("metric", ["auc", "brier", "log_loss", "average_precision"])
def test_two_reversed_scores_pass_no_gate(df, metric):
    with pytest.raises(ValueError, match="pos_label"):
        compare(df.y, 1 - df.b, 1 - df.a, metric).no_worse()
    assert compare(df.y, df.a, 1 - df.b, metric).no_worse()
    assert compare(df.y, 1 - df.b, df.a, metric).verdict() == "regressed"


def test_two_reversed_curves_pass_no_gate(df):
    with pytest.raises(ValueError, match="pos_label"):
        df.resample.curve("y", "b", b="a", pos_label=0, points=[0.3], seed=0).at_least(-0.05)


def test_a_ratios_limit_is_no_margin(df):
    ratio = df.resample.compare("y", "b", "a", "brier", contrast="ratio", seed=0)
    with pytest.raises(ValueError, match="at_most"):
        ratio.verdict(1.05)
    assert not ratio.at_most(1.05)


def test_alpha_in_place_of_the_level_passes_no_gate():
    with pytest.raises(ValueError, match="confidence_level"):
        compare(None, ALIKE, OLD, "mean_score", confidence_level=0.05).no_worse(0.02)


def test_values_of_0_and_1_have_that_range():
    with pytest.raises(ValueError, match=r"0\.02"):
        compare(None, WORSE, OLD, "mean_score").no_worse(2)
    assert compare(None, 100 * BETTER, 100 * OLD, "mean_score").no_worse(2)
