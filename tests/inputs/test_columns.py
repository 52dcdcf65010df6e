"""Columns matched to classes and horizons, and narrow floats at thresholds."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import metrics as sk

import bootscore as bs
from bootscore import metrics as m
from support import binary_sample, censored_sample, quiet

pytestmark = quiet

FEW = {"n_resamples": 20, "seed": 0}


def sure(labels, names, repeats=10):
    """An outcome, and a column for each label that gives it 0.8."""
    codes = np.tile(np.arange(len(labels)), repeats)
    risks = np.where(np.eye(len(labels))[codes], 0.8, 0.2 / (len(labels) - 1))
    return [labels[code] for code in codes], pd.DataFrame(risks, columns=names)


MATCH = ["win", "draw", "loss"]


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (MATCH, ["prob_win", "prob_draw", "prob_loss"]),
        (MATCH, ["P(Win)", "P(Draw)", "P(Loss)"]),
        (MATCH, ["winProb", "drawProb", "lossProb"]),
        (MATCH, ["win_prob", "p_draw", "LOSS"]),
        (MATCH, pd.MultiIndex.from_product([["model"], MATCH])),
        (["p", "q", "a"], ["p_p", "p_q", "p_a"]),
        (["spam", "not spam", "other"], ["p_spam", "p_not_spam", "p_other"]),
        (["B-", "A+", "A-"], ["type B-", "type A+", "type A-"]),
        ([">50K", "<=50K", "none"], [".pred_>50K", ".pred_<=50K", ".pred_none"]),
        (["süß", "Öl", "猫"], ["p_süß", "p_öl", "p_猫"]),
        ([10, 2, 1], ["model1_class10", "model1_class2", "model1_class1"]),
        ([1, 0, -1], ["p_1", "p_0", "p_-1"]),
        ([2.0, 1.0, 0.5], ["p2", "p1.0", "p0.5"]),
        (["10", "2", "1"], ["p10", "p2", "p1"]),
        ([True, False], ["prob_True", "prob_False"]),
    ],
)
def test_names_that_hold_the_labels_decide(labels, names):
    y, risks = sure(labels, names)
    result = bs.ci(y, risks, "log_loss", **FEW)
    assert result.estimate == pytest.approx(-np.log(0.8))
    assert "by position" not in str(result)


def test_names_decide_in_every_way_in():
    y, risks = sure(MATCH, ["p_win", "p_draw", "p_loss"])
    for metric in ["accuracy", m.auc(average="macro"), partial(sk.top_k_accuracy_score, k=1)]:
        assert bs.ci(y, risks, metric, **FEW).estimate == 1
    assert (
        bs.ci("y", {"m": list(risks)}, "accuracy", data=risks.assign(y=y), **FEW)[0].estimate == 1
    )
    assert bs.ci(y[:2], risks[:2], "log_loss", **FEW).estimate == pytest.approx(-np.log(0.8))
    swap = bs.permutation_test(y, risks, risks[sorted(risks)], "brier", **FEW)
    assert (swap.null_distribution == 0).all()


def test_labels_choose_the_classes_to_score_among_the_columns():
    y, risks = sure(MATCH, MATCH)
    risks.loc[2] = [0.8, 0.1, 0.1]
    expected = sk.f1_score(y, risks.idxmax(axis=1), labels=["loss", "draw"], average="macro")
    for columns in (risks, risks[sorted(risks)].to_numpy()):
        metric = m.f1(average="macro", labels=["loss", "draw"])
        assert bs.ci(y, columns, metric, **FEW).estimate == pytest.approx(expected)


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (MATCH, ["p_win", "p_tie", "p_defeat"]),
        ([1, 2, 3], ["p2", "p1", "p0"]),
        (list("abc"), ["p0", "p10", "p2"]),
    ],
)
def test_names_that_contradict_the_positions_are_refused(labels, names):
    y, risks = sure(labels, names)
    with pytest.raises(ValueError, match=r"names say otherwise.*labels="):
        bs.ci(y, risks, "log_loss")
    assert bs.ci(y, risks, m.log_loss(labels=labels), **FEW).estimate == pytest.approx(-np.log(0.8))


@pytest.mark.parametrize("names", [range(3), ["p0", "p1", "p2"]])
def test_default_numbers_are_positions(names):
    y, risks = sure([1, 2, 3], names)
    result = bs.ci(y, risks, "accuracy", **FEW)
    assert result.estimate == 1
    assert f"by position: {names[0]} = 1, {names[1]} = 2, {names[2]} = 3." in str(result)
    with pytest.raises(ValueError, match="3 columns but y_true has 2 labels"):
        bs.ci(y[:2], risks[:2], "accuracy")


def test_a_lone_column_named_after_the_negative_class():
    y, risks = sure(["yes", "no"], ["prob_yes", "prob_no"])
    with pytest.raises(ValueError, match="named after 'no'"):
        bs.ci(y, risks.prob_no, "brier", pos_label="yes")
    assert bs.ci(y, risks.prob_no, "brier", pos_label="no", **FEW).estimate == pytest.approx(0.04)


def test_one_hot_outcomes():
    y, risks = sure(MATCH, ["p_win", "p_draw", "p_loss"])
    named = pd.get_dummies(pd.Series(y), prefix="result")
    for outcome, columns in [(named, risks), (np.tile(np.eye(3), (10, 1)), risks.to_numpy())]:
        loss, accuracy, called = bs.ci(
            outcome, columns, ["log_loss", "accuracy", sk.log_loss], **FEW
        )
        assert [loss.estimate, called.estimate] == pytest.approx([-np.log(0.8)] * 2)
        assert accuracy.estimate == 1
    assert bs.ci(np.tile(np.eye(3), (10, 1)), risks, "accuracy", **FEW).estimate == 1
    with pytest.raises(ValueError, match="multilabel"):
        bs.ci(np.ones((30, 3)), risks, "log_loss")


def test_the_outputs_of_a_regression_are_matched_by_name():
    y = pd.DataFrame({"height": [1.0, 2, 3], "weight": [50.0, 60, 70]})
    prediction = y[["weight", "height"]].add_prefix("predicted_")
    assert bs.ci(y, prediction, sk.mean_squared_error, **FEW).estimate == 0
    unnamed = prediction.to_numpy()
    assert bs.ci(unnamed, prediction, sk.mean_squared_error, **FEW).estimate == 0


def test_rows_must_sum_to_one_among_many_classes():
    with pytest.raises(ValueError, match="sums to 2"):
        bs.ci(np.arange(240) % 120, np.full((240, 120), 2 / 120), "log_loss")


TIME, BY_1, BY_3 = [0.5, 2, 4] * 20, [1.0, 0, 0] * 20, [1.0, 1, 0] * 20


@pytest.mark.parametrize(
    "risks",
    [
        {3: BY_3, 1: BY_1},
        {"risk_3y": BY_3, "risk_1y": BY_1},
        {"t=3.0": BY_3, "t=2.0": BY_3, "t=1.0": BY_1},
        {"months_36": BY_3, "months_12": BY_1},
        {"risk_36m": BY_3, "risk_3m": BY_3, "risk_12m": BY_1},
        {"t12": BY_1, "t36": BY_3},
        {"early": BY_1, "late": BY_3},
        {0: BY_1, 1: BY_3},
    ],
)
def test_columns_and_horizons(risks):
    report = bs.ci(bs.Survival(TIME, [1] * 60, horizon=[1, 3]), pd.DataFrame(risks), "brier", **FEW)
    assert [row.estimate for row in report] == [0, 0]
    assert ("horizons by position" in str(report)) == (next(iter(risks.values())) is BY_1)


@pytest.mark.parametrize(
    "names", [["t36", "t12"], ["risk_3", "risk_5"], ["risk_2", "risk_5"], ["late", "early"]]
)
def test_names_that_contradict_the_horizons(names):
    risks = pd.DataFrame(np.c_[BY_3, BY_1], columns=names)
    with pytest.raises(ValueError, match="names say otherwise"):
        bs.ci(bs.Survival(TIME, [1] * 60, horizon=[1, 3]), risks, "brier")


NARROW = {
    "float32": np.float32,
    "float16": np.float16,
    "nullable": lambda v: pd.array(v, "Float32"),
    "categorical": lambda v: pd.Categorical(np.float32(v)),
    "polars": lambda v: pl.Series(v, dtype=pl.Float32),
    "arrow": lambda v: pa.array(v, pa.float32()),
    "float64": np.float64,
}


@pytest.mark.parametrize("narrow", NARROW.values(), ids=list(NARROW))
@pytest.mark.parametrize("mark", [0.1, 0.3, 0.7])
def test_a_value_at_a_mark_is_at_it_in_any_precision(narrow, mark):
    y, values = [1, 1, 0, 1] * 10, narrow([mark, mark, 0.05, 0.9] * 10)
    assert bs.ci(y, values, m.recall(threshold=mark), **FEW).estimate == 1
    assert bs.ci(y, values, m.net_benefit(mark), **FEW).estimate == 0.75
    for points in (None, 100):
        band = bs.curve(y, values, "net_benefit", points=points, **FEW)
        assert band.estimate[round(100 * mark)] == 0.75
    at_horizon = bs.Survival(values, [1] * 40, horizon=mark)
    assert bs.ci(at_horizon, [1, 1, 1, 0] * 10, "brier", **FEW).estimate == 0
    from_landmark = bs.Survival(values, [1] * 40, horizon=round(0.9 - mark, 1), landmark=mark)
    result = bs.ci(from_landmark, np.ones(40), "brier", **FEW)
    assert (result.estimate, result.n_rows) == (0, 10)


@pytest.mark.parametrize("precision", [np.float16, np.float32, np.float64])
def test_log_loss_clips_in_the_columns_precision(precision):
    y, risks = np.arange(30) % 3, np.eye(3, dtype=precision)[np.arange(30) // 10]
    for outcome, columns in [(y, risks), (y == 0, risks[:, 0])]:
        expected = sk.log_loss(outcome, columns)
        assert bs.ci(outcome, columns, "log_loss", **FEW).estimate == pytest.approx(expected, 1e-3)


def test_a_function_gets_the_columns_own_precision():
    assert bs.ci(None, np.float16([0.1] * 4), lambda x: (x >= 0.1).mean(), **FEW).estimate == 1


def test_a_small_top_level_keeps_a_calibration_bin():
    levels = [0.005, 0.013, 0.022, 0.04, 0.1]
    risk = np.repeat(levels, [1650, 750, 360, 166, 74])
    y = np.random.default_rng(0).random(3000) < risk
    assert bs.curve(y, risk, "calibration", **FEW).x == pytest.approx(levels)
    risk[1650:] = np.linspace(0.01, 0.5, 1350)
    assert len(bs.curve(y, risk, "calibration", **FEW).x) == 10


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["H", "D", "A"], ["p_home", "p_draw", "p_away"]),
        (["positive", "negative", "neutral"], ["pos", "neg", "neu"]),
        (["M", "B"], ["malignant", "benign"]),
        (MATCH, ["pwin", "pdraw", "ploss"]),
        (["Iris-virginica", "Iris-setosa", "Iris-x"], ["p_virginica", "p_setosa", "p_x"]),
        ([1, 0], ["positive", "negative"]),
        ([True, False], ["prob_yes", "prob_no"]),
        ([2, 0, 1], ["fox", "cat", "dog"]),
    ],
)
def test_names_that_sort_unlike_the_labels_are_refused(labels, names):
    y, risks = sure(labels, names)
    with pytest.raises(ValueError, match="names say otherwise"):
        bs.ci(y, risks, "log_loss")
    for columns, metric in [(risks[sorted(names)], "log_loss"), (risks, m.log_loss(labels=labels))]:
        assert bs.ci(y, columns, metric, **FEW).estimate == pytest.approx(-np.log(0.8))


def test_columns_counted_from_one_need_labels_if_the_last_is_absent():
    _, risks = sure([0, 1, 2], ["V1", "V2", "V3"])
    with pytest.raises(ValueError, match="labels="):
        bs.ci([1, 2], risks[1:3], "accuracy")


@pytest.mark.parametrize(
    ("labels", "name", "is_refused"),
    [
        *((["yes", "no"], name, True) for name in ("No", "xgb_prob_no", "no_prob", ".pred_no")),
        *((["yes", "no"], name, False) for name in ("no_leak_model", "no_score", "leak_no")),
        *(([1, 0], name, False) for name in ("neg_score", "false_alarm_score", "negative")),
        ([True, False], "proba_False", True),
        (["case", "control"], "P(control)", True),
        (["case", "control"], "model_control", False),
        (["M", "B"], "prob_B", True),
        (["M", "B"], "b", False),
        (["spam", "not spam"], "p_not_spam", True),
        (["not spam", "spam"], "p_not_spam", False),
        (["yes", "no"], "no_show_risk", False),
        (["M", "B"], "model_b", False),
        ([1, 0], "p0", False),
    ],
)
def test_other_names_of_a_lone_column(labels, name, is_refused):
    y, risks = sure(labels, [name, "other"])
    call = partial(bs.ci, y, risks[name], "brier", pos_label=labels[0], **FEW)
    if is_refused:
        with pytest.raises(ValueError, match="named after"):
            call()
    else:
        assert call().estimate == pytest.approx(0.04)


def test_indicators_with_several_ones_are_not_one_label():
    with pytest.raises(ValueError, match="not one 1 in each row"):
        bs.ci([0, 1, 2], [[1, 1, 0], [0, 1, 0], [0, 0, 0]], "accuracy")
    multilabel = bs.ci(np.eye(3), [[1, 1, 0], [0, 1, 0], [0, 0, 0]], "accuracy")
    assert multilabel.estimate == pytest.approx(1 / 3)


def test_scikit_learns_functions_on_two_classes():
    y, a, _ = binary_sample(80)
    result = bs.ci(y, np.c_[1 - a, a], sk.average_precision_score, **FEW)
    assert result.estimate == pytest.approx(sk.average_precision_score(y, a))
    called = np.digitize(a, [0.5, 0.8])
    result = bs.ci(y, called, sk.accuracy_score, **FEW)
    assert result.estimate == pytest.approx(sk.accuracy_score(y, called))


def test_horizons_named_in_another_unit():
    time, status, risk = censored_sample(80)

    def briers(risks):
        outcome = bs.Survival(time, status, horizon=[6, 12])
        return [one.estimate for one in bs.ci(outcome, risks, "brier", **FEW)]

    expected = briers(np.c_[risk / 2, risk])
    for late, early in [("risk_1y", "risk_6m"), ("52 weeks", "26 weeks"), ("p1yr", "p180d")]:
        assert briers(pd.DataFrame({late: risk, early: risk / 2})) == expected
    for early, late in [("risk_3y", "risk_5y"), ("risk_1y", "risk_2y")]:
        with pytest.raises(ValueError, match="in any unit"):
            briers(pd.DataFrame({early: risk / 2, late: risk}))


def in_days(*horizons):
    time = pd.to_timedelta(np.multiply(TIME, 30), "D")
    return bs.Survival(time, [1] * 60, horizon=[pd.Timedelta(days=days) for days in horizons])


@pytest.mark.parametrize(
    "names",
    [
        ["risk_3m", "risk_1m"],
        ["risk90d", "risk720h"],
        ["day_90", "day_30"],
        ["cnn3d_90d", "cnn3d_30d"],
        [90, 30],
        pd.to_timedelta([90, 30], "D"),
    ],
)
def test_names_of_durations(names):
    risks = pd.DataFrame(np.c_[BY_3, BY_1], columns=names)
    assert [row.estimate for row in bs.ci(in_days(30, 90), risks, "brier", **FEW)] == [0, 0]


@pytest.mark.parametrize(
    "names",
    [
        ["risk_1y", "risk_3y"],
        ["risk_30y", "risk_90y"],
        ["year_1", "year_2"],
        ["risk_30d", "risk_lifetime"],
        ["risk_28d", "risk_84d"],
        pd.to_timedelta([1, 3], "D"),
    ],
)
def test_columns_for_other_durations(names):
    risks = pd.DataFrame(np.c_[BY_1, BY_3], columns=names)
    with pytest.raises(ValueError, match=r"horizons 30, 90 in days.*pass an array"):
        bs.ci(in_days(30, 90), risks, "brier")
    assert [row.estimate for row in bs.ci(in_days(30, 90), risks.values, "brier", **FEW)] == [0, 0]


@pytest.mark.parametrize("outcome", [in_days(30), bs.Survival(TIME, [1] * 60, horizon=[1])])
def test_a_lone_risk_is_for_its_horizon_but_a_marker_is_for_any(outcome):
    other = pd.Series(BY_1, name="risk_5y")
    with pytest.raises(ValueError, match="names say otherwise"):
        bs.ci(outcome, other, "brier")
    assert bs.ci(outcome, other, "auc", **FEW)[0].estimate == 1
    for name in ("risk_1m", "risk_30d", "model_5", "risk_year_2020", None):
        assert bs.ci(outcome, other.rename(name), "brier", **FEW)[0].estimate == 0
