"""A model that fails on a row does not gain by it."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics as sk

import bootscore as bs
from bootscore import metrics as m
from support import binary_sample, censored_sample, quiet

pytestmark = quiet
ci, compare = (partial(verb, seed=0, n_resamples=199) for verb in (bs.ci, bs.compare))
worst = partial(ci, nan_policy="worst")
ITEM = np.arange(400)
FAILS = ITEM % 7 == 0
#: `new` gives no answer to the hard items, which `prod` gets wrong half the time.
CRASHING = {"new": np.where(ITEM < 100, np.nan, 1.0), "prod": 1.0 * ((ITEM >= 100) | (ITEM % 2))}


def gappy(values):
    return np.where(FAILS.reshape(-1, *[1] * (values.ndim - 1)), np.nan, values)


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame])
def test_the_advice_gives_the_right_result(table):
    call = partial(compare, None, "new", "prod", "mean_score", data=table(CRASHING))
    with pytest.raises(ValueError, match=r"'new'.* 100 missing values.*'worst'.*'omit'"):
        call()
    result = call(nan_policy="worst")
    assert (result.estimate, result.n_rows, result.verdict(0.05)) == (-0.125, 400, "regressed")
    assert "missing predictions of new in 100 rows count as the worst" in str(result)


@pytest.mark.parametrize(
    ("metric", "low", "high"),
    [
        *((one, -np.inf, np.inf) for one in ("auc", "youden")),
        *((one, 0, 1) for one in ("brier", "brier_skill", m.net_benefit(0.3))),
        *((one(threshold=0.4), 0, 1) for one in (m.f1, m.precision, m.specificity, m.mcc)),
    ],
)
@pytest.mark.parametrize("positive", ["a", "b"])
def test_two_classes(metric, low, high, positive):
    y, risk, _ = binary_sample(400)
    labels = np.where(y == 1, positive, "ab".replace(positive, ""))
    found = worst(labels, gappy(risk), metric, pos_label=positive, by=ITEM % 2)
    expected = ci(y, np.where(FAILS, np.where(y, low, high), risk), metric, by=ITEM % 2)
    assert [row.replicates for row in found] == [pytest.approx(row.replicates) for row in expected]


@pytest.mark.parametrize("n_classes", [3, 20])
def test_several_classes(n_classes):
    y, rng = ITEM % n_classes, np.random.default_rng(0)
    risks = rng.dirichlet(np.ones(n_classes), 400)
    is_own = np.eye(n_classes, dtype=bool)[y]
    by_row = {
        "brier": np.where(FAILS, 2, ((risks - is_own) ** 2).sum(axis=1)),
        "accuracy": ~FAILS & (risks.argmax(axis=1) == y),
        "accuracy@2": ~FAILS & ((risks > risks[is_own][:, None]).sum(axis=1) < 2),
    }
    for metric, values in by_row.items():
        assert worst(y, gappy(risks), metric).estimate == pytest.approx(values.mean())
    filled = np.where(FAILS[:, None], np.where(is_own, -1, 2), risks)
    assert worst(y, gappy(risks), m.auc(average="macro")).estimate == pytest.approx(
        sk.roc_auc_score(is_own, filled)
    )


def test_labels():
    assert worst(["a", "b", "c"] * 20, ["a", "b", None] * 20, "accuracy").estimate == 2 / 3
    assert worst(["a"] * 60, ["a", "a", ""] * 20, "accuracy").estimate == 2 / 3
    for y in (["a", "b", "c"] * 20, [1, 2, 3] * 20, [0, 1] * 30):
        assert worst(y, [None] * 60, "accuracy").estimate == 0
    grade = ITEM % 5
    furthest = np.where(FAILS, np.where(grade < 2, 4, 0), grade)
    assert worst(grade, gappy(grade), m.kappa(weights="linear")).estimate == pytest.approx(
        sk.cohen_kappa_score(grade, furthest, weights="linear")
    )


def test_multilabel():
    rng = np.random.default_rng(0)
    y, scores = rng.random((400, 3)) < 0.4, rng.random((400, 3))
    filled = np.where(FAILS[:, None], np.where(y, -1, 2), scores)
    assert worst(y, gappy(scores), m.auc(average="micro")).estimate == pytest.approx(
        sk.roc_auc_score(y, filled, average="micro")
    )
    assert worst(y, gappy(scores > 0.5), m.f1(average="macro")).estimate == pytest.approx(
        sk.f1_score(y, filled > 0.5, average="macro")
    )


def test_texts_values_runs_and_horizons():
    said, heard = ["a b c d", "e f g h", "i j k l"] * 20, ["a b c d", "e f g x", None] * 20
    assert worst(said, heard, "wer").estimate == pytest.approx(5 / 12)
    seconds = np.random.default_rng(0).random(400)
    for metric in (
        m.mean_loss(range=(0, 30)),
        m.quantile(0.8, higher_is_better=False, range=(0, 30)),
    ):
        assert worst(None, gappy(seconds), metric) == ci(None, np.where(FAILS, 30, seconds), metric)
    runs = bs.Runs([gappy(np.ones(400)), np.ones(400)])
    assert worst(None, runs, "mean_score").estimate == pytest.approx(1 - FAILS.mean() / 2)
    time, status, risk = censored_sample(400)
    outcome, is_case = bs.Survival(time, status, horizon=5), (time <= 5) & (status == 1)
    assert worst(outcome, gappy(risk), "brier") == ci(
        outcome, np.where(FAILS, ~is_case, risk), "brier"
    )


@pytest.mark.parametrize(
    "metric",
    [
        "log_loss",
        "ece",
        "observed_expected",
        "calibration_slope",
        "youden_threshold",
        "mse",
        np.dot,
    ],
)
def test_a_metric_with_no_worst_refuses(metric):
    y, risk, _ = binary_sample(400)
    with pytest.raises(ValueError, match="no worst prediction"):
        worst(y, gappy(risk), metric)
    assert worst(y, risk, metric) == ci(y, risk, metric)


def test_values_need_a_direction_and_a_range():
    with pytest.raises(ValueError, match="mean_loss"):
        worst(None, CRASHING["new"], "mean")
    with pytest.raises(ValueError, match="range="):
        worst(None, {"new": CRASHING["new"], "old": ITEM % 3}, "mean_loss")


def test_a_missing_outcome_or_key_is_still_an_error():
    y, risk, _ = binary_sample(400)
    for arguments in ({"y_true": gappy(y)}, {"y_true": y, "cluster": gappy(ITEM // 4)}):
        with pytest.raises(ValueError, match="drop those rows before the call"):
            worst(y_pred=risk, **arguments)


@pytest.mark.parametrize("verb", [bs.compare, bs.permutation_test])
def test_omit_names_the_models_that_lack_rows(verb):
    with pytest.warns(bs.MissingPredictionsWarning, match="missing for 'new':"):
        result = verb(None, "new", "prod", "mean_score", data=CRASHING, nan_policy="omit")
    assert "'new'" in result.warning


def test_no_gate_passes_on_omitted_failures():
    omit = {"metric": "mean_score", "data": CRASHING, "nan_policy": "omit"}
    result, report = compare(None, "new", "prod", **omit), compare(None, ["new"], "prod", **omit)
    y, risk, other = binary_sample(400)
    for gate, value in [
        (result.no_worse, 0.05),
        (report.verdict, 0.05),
        (result.within, 0.05),
        (result.at_least, -0.05),
        (result.a.at_least, 0.9),
        (result.b.at_least, 0.9),
        (compare(None, ["prod", "new"], **omit).within, 0.05),
        (ci(None, "new", **omit).at_least, 0.9),
        (compare(None, "new", between=ITEM % 2, reference=0, **omit).no_worse, 0.05),
        (bs.curve(y, gappy(risk), b=other, nan_policy="omit", seed=0).at_least, -0.5),
    ]:
        with pytest.raises(ValueError, match="nan_policy='worst'"):
            gate(value)


def test_rows_that_the_baseline_or_the_outcome_lacks_spoil_no_gate():
    y, risk, other = binary_sample(400)
    assert compare(y, risk, gappy(other), nan_policy="omit").no_worse()
    with warnings.catch_warnings(action="error", category=bs.MissingPredictionsWarning):
        assert compare(y, gappy(risk), gappy(other), nan_policy="omit").no_worse()
        assert compare(gappy(y), risk, other, nan_policy="omit").no_worse()


@pytest.mark.parametrize("option", ["by", "between"])
def test_a_group_that_omit_empties_keeps_its_row(option):
    score = np.where(ITEM % 3 == 2, np.nan, np.random.default_rng(0).normal(size=400))
    verb = ci if option == "by" else compare
    report = verb(None, score, metric="mean_score", nan_policy="omit", **{option: ITEM % 3})
    assert report.to_frame().estimate.isna().sum() == (1 if option == "by" else 2)
    assert (len(report), report.at_least(-9), report[0].at_least(-9)) == (3, False, True)


@pytest.mark.parametrize(
    "metric", [m.precision(average="macro"), m.f1(average="macro"), m.f1(average="weighted"), "mcc"]
)
@pytest.mark.parametrize("seed", range(3))
def test_no_failure_improves_a_score_of_several_classes(metric, seed):
    rng = np.random.default_rng(seed)
    y = rng.choice(6, 600, p=rng.dirichlet([3] * 6))
    calls = np.where(rng.random(600) < 0.75, y, rng.integers(6, size=600))
    intact = ci(y, calls, metric).estimate
    for fails in (calls != y, (calls != y) | (rng.random(600) < 0.1)):
        assert worst(y, np.where(fails, np.nan, calls), metric).estimate <= intact + 0.005


def test_failing_on_more_rows_never_raises_the_average_precision():
    y, risk, _ = binary_sample(400)
    models = {n: np.where(np.less(ITEM, n), np.nan, risk) for n in (0, 100, 200, 399, 400)}
    scores = [row.estimate for row in worst(y, models, "average_precision")]
    assert scores == sorted(scores, reverse=True)
    assert scores[-1] == pytest.approx(sk.average_precision_score(y, np.where(y, -ITEM - 1, 1)))


def test_a_baseline_that_was_not_run_gets_its_own_advice():
    with pytest.raises(ValueError, match=r"'new' \(b\).*flatter the candidate.*'omit'"):
        compare(None, gappy(CRASHING["prod"]), "new", "mean_score", data=CRASHING)


def test_failures_that_took_their_outcomes_with_them_pass_no_gate():
    y, risk, other = binary_sample(400)
    result = compare(gappy(y), gappy(risk), other, nan_policy="omit")
    assert result.favours is None
    with pytest.raises(ValueError, match="worst"):
        result.no_worse()


def test_failed_samples_that_left_no_row_pass_no_gate():
    table = pd.DataFrame({"model": np.repeat(["new", "old"], 400), "item": ITEM.tolist() * 2})
    table = table.assign(
        item=table["item"] // 4, right=np.arange(800) % 4 <= table["item"] // 4 % 4
    )
    scores = bs.Long("right", model="model", item="item", samples=True)
    call = partial(compare, None, scores, "old", "mean_score")
    with pytest.warns(bs.MissingPredictionsWarning, match="'new'"):
        report = call(data=table[table.right | (table.model == "old")])
    with pytest.raises(ValueError, match="Give each failure a row"):
        report.no_worse()
    # Fewer samples of every item are a matter of budget.
    assert call(data=table[(table.index % 4 == 0) | (table.model == "old")]).no_worse()
