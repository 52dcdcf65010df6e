"""Imputed data sets, against Rubin's rules."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn import metrics as sk

import bootscore as bs
from bootscore._sources.base import Spread
from bootscore._sources.imputations import Imputations
from support import quiet

pytestmark = quiet


def test_the_default_interval_of_few_imputations_has_rubins_width():
    values = np.random.default_rng(0).uniform(-1, 1, size=(400, 1)) + np.array([-0.02, 0, 0.02])
    default, rubin = (
        bs.ci(None, bs.Imputations(values), "mean", method=method, seed=0)
        for method in ("expanded", "normal")
    )
    assert default.high - default.low == pytest.approx(rubin.high - rubin.low, rel=0.04)


def test_rubins_variance_and_freedom():
    within, scatter = 0.5, 0.4
    drawn = np.array(within / 1.21 + scatter)
    draws = SimpleNamespace(beside={"imputed": np.sqrt(scatter) * np.array([-1, 0, 1])})
    found = Imputations(np.array(3.0)).calibrate(Spread(1.21 * drawn, 20.0, drawn, drawn), draws)
    between = (1 + 1 / 3) * scatter * 3 / 2
    total = within + between
    assert found.variance == pytest.approx(total)
    assert found.freedom == pytest.approx(total**2 / (within**2 / 20 + between**2 / 2))


@pytest.mark.parametrize("n_resamples", [2000, 20_000])
def test_imputations_follow_rubins_rules(n_resamples):
    rng, m = np.random.default_rng(0), 8
    values = rng.normal(size=(300, 1)) + rng.normal(size=(300, m)) + rng.normal(size=m) / 10
    within, between = values.var(axis=0, ddof=1).mean() / 300, values.mean(axis=0).var(ddof=1)
    total = within + (1 + 1 / m) * between
    t = stats.t.ppf(0.975, (m - 1) * (total / (total - within)) ** 2)
    options = {"method": "normal", "n_resamples": n_resamples, "seed": 0}
    result = bs.ci(None, bs.Imputations(values), "mean", **options)
    assert result.estimate == pytest.approx(values.mean())
    assert result.high - result.estimate == pytest.approx(t * np.sqrt(total), rel=0.04)
    assert np.isclose(result.counts(700) @ values / 300, result.replicates[700]).sum() == 1


def test_two_models_imputations_are_paired():
    rng = np.random.default_rng(0)
    a = rng.normal(size=(200, 1)) + rng.normal(size=5)
    b = a + rng.normal(size=(200, 1))
    result = bs.compare(None, bs.Imputations(a), bs.Imputations(b), "mean", seed=0)
    assert result.standard_error == pytest.approx(stats.sem(a[:, 0] - b[:, 0]), rel=0.03)


M = 4
YS, PS = ([f"{letter}{k}" for k in range(M)] for letter in "yp")
Y, P = bs.Imputations(YS), bs.Imputations(PS)


def imputed_frame(n=240):
    """The first third of the outcomes are imputed."""
    rng = np.random.default_rng(0)
    risk, chance = rng.uniform(0.05, 0.95, n), rng.random((M, n))
    chance[:, n // 3 :] = chance[0, n // 3 :]
    risks = (risk + rng.normal(0, 0.05, (M, n))).clip(0.01, 0.99)
    return pd.DataFrame(
        dict(zip(YS, 1 * (chance < risk)))
        | dict(zip(PS, risks))
        | {"risk": risk, "w": rng.uniform(0.5, 2, n), "site": np.arange(n) % 2},
    ).assign(patient=np.arange(n) // 4)


def check_against(result, score, outcomes, predictions, weights=1.0):
    """The estimate, and a replicate of each imputation. With few replicates they alternate."""
    ones = np.ones(len(outcomes[0]))
    each = [score(y, p, sample_weight=weights * ones) for y, p in zip(outcomes, predictions)]
    assert result.estimate == pytest.approx(np.mean(each))
    for b, (y, p) in enumerate(zip(outcomes, predictions, strict=True)):
        own = score(y, p, sample_weight=weights * result.counts(b))
        assert result.replicates[b] == pytest.approx(own)


def brier(y, p, sample_weight=None):
    return np.average((y - p) ** 2, weights=sample_weight)


@pytest.mark.parametrize("is_fixed", [False, True])
@pytest.mark.parametrize("design", [{}, {"cluster": "patient", "sample_weight": "w"}])
@pytest.mark.parametrize(
    ("metric", "score"),
    [
        ("auc", sk.roc_auc_score),
        ("mae", sk.mean_absolute_error),
        (sk.average_precision_score, sk.average_precision_score),
        (brier, brier),
    ],
)
def test_an_imputed_outcome_is_paired_in_order(metric, score, design, is_fixed):
    df = imputed_frame()
    result = bs.ci(Y, "risk" if is_fixed else P, metric, data=df, n_resamples=99, seed=0, **design)
    predictions = df[["risk"] * M if is_fixed else PS].to_numpy().T
    check_against(result, score, df[YS].to_numpy().T, predictions, df.w if design else 1.0)


@pytest.mark.parametrize("question", ["score", "models", "between"])
def test_an_imputed_outcome_follows_rubins_rules(question):
    df, options = imputed_frame(600), {"method": "normal", "n_resamples": 20_000, "seed": 0}
    y = df[YS].to_numpy()
    losses = (y - df[PS].to_numpy()) ** 2
    if question == "score":
        result, sides = bs.ci(Y, P, "brier", data=df, **options), [losses]
    elif question == "models":
        result = bs.compare(Y, P, "risk", "brier", data=df, **options)
        sides = [losses - (y - df[["risk"]].to_numpy()) ** 2]
    else:
        (result,) = bs.compare(
            Y, P, metric="brier", between="site", reference=0, data=df, **options
        )
        sides = [losses[df.site == 1], -losses[df.site == 0]]
    each = sum(one.mean(axis=0) for one in sides)
    within = sum(stats.sem(one) ** 2 for one in sides).mean()
    total = within + (1 + 1 / M) * each.var(ddof=1)
    t = stats.t.ppf(0.975, (M - 1) * (total / (total - within)) ** 2)
    assert result.estimate == pytest.approx(each.mean())
    assert result.high - result.estimate == pytest.approx(t * np.sqrt(total), rel=0.03)


def test_imputed_texts_by_group_in_a_lazy_table_with_gaps():
    df = imputed_frame()
    texts = df.assign(**{name: df[name].map({0: "well", 1: "ill"}) for name in YS})
    texts.loc[0, "y2"] = None
    table = pl.LazyFrame({name: texts[name].replace({np.nan: None}).tolist() for name in texts})
    options = {"data": table, "by": "site", "pos_label": "ill", "n_resamples": 99, "seed": 0}
    with pytest.raises(ValueError, match=r"'y2' \(y_true\) has 1 missing"):
        bs.auc_ci(Y, P, **options)
    report = bs.auc_ci(Y, P, nan_policy="omit", **options)
    for result, (_, own) in zip(report, df[1:].groupby("site"), strict=True):
        check_against(result, sk.roc_auc_score, own[YS].to_numpy().T, own[PS].to_numpy().T)


def test_a_missing_prediction_is_the_worst_for_each_imputed_outcome():
    df = imputed_frame()
    y, risk = df[YS].to_numpy().T, df.risk.where(df.index >= 20).to_numpy()
    result = bs.ci(bs.Imputations(y.T), risk, "brier", nan_policy="worst", n_resamples=99, seed=0)
    check_against(result, brier, y, np.where(np.isnan(risk), 1 - y, risk))


def test_a_class_that_an_imputation_lacks_keeps_its_column():
    rng, labels = np.random.default_rng(0), np.array(["a", "b", "c"])
    y, risks = rng.choice(labels, (M, 90)), rng.dirichlet(np.ones(3), 90)
    y[0, y[0] == "a"] = "c"
    outcome, calls = bs.Imputations(list(y)), labels[risks.argmax(axis=1)]
    result = bs.ci(outcome, risks, "log_loss", n_resamples=99, seed=0)
    check_against(result, partial(sk.log_loss, labels=labels), y, [risks] * M)
    result = bs.ci(outcome, calls, bs.metrics.f1(average="macro"), n_resamples=99, seed=0)
    check_against(result, partial(sk.f1_score, average="macro"), y, [calls] * M)
    each = bs.ci(outcome, calls, bs.metrics.precision(average="each"), n_resamples=99, seed=0)
    expected = np.mean([sk.precision_score(one, calls, average=None) for one in y], axis=0)
    assert [one.estimate for one in each] == pytest.approx(expected)


def test_imputed_numbers():
    rng = np.random.default_rng(0)
    prediction = rng.normal(size=80)
    y = prediction + rng.normal(size=(M, 80))
    result = bs.ci(bs.Imputations(y.T), prediction, "r2", n_resamples=99, seed=0)
    check_against(result, sk.r2_score, y, [prediction] * M)


def test_merged_rows_keep_their_imputed_outcomes_apart():
    df = imputed_frame(12_000).round(1)
    merged, plain = (
        bs.auc_ci(Y, "risk", data=df, draw=draw, n_resamples=99, seed=0)
        for draw in ("auto", "units")
    )
    assert not np.array_equal(merged.counts(0), plain.counts(0))
    check_against(merged, sk.roc_auc_score, df[YS].to_numpy().T, [df.risk] * M)


@pytest.mark.parametrize("kind", ["roc", "calibration", "net_benefit"])
def test_a_curve_is_the_mean_over_imputed_outcomes(kind):
    df, options = imputed_frame(), {"n_resamples": 99, "seed": 0}
    band = bs.curve(Y, "risk", kind, data=df, **options)
    each = [bs.curve(name, "risk", kind, data=df, **options).estimate for name in YS]
    assert band.estimate == pytest.approx(np.mean(each, axis=0))
    assert band.prevalence == pytest.approx(df[YS].to_numpy().mean())


def test_models_are_ranked_on_an_imputed_outcome():
    df = imputed_frame()
    report = bs.auc_ci(Y, {"noise": "w", "imputed": P}, data=df, seed=0)
    assert report.ranking().set_index("model")["rank"].to_dict() == {
        "imputed": 1,
        "noise": 2,
    }


@pytest.mark.parametrize(
    ("metric", "n_classes"),
    [
        ("auc", 2),
        ("sensitivity", 2),
        ("mae", 2),
        ("accuracy", 3),
        (lambda y, p: np.mean(y == p), 3),
    ],
)
def test_a_perfect_score_has_the_limits_of_the_plain_call(metric, n_classes):
    y = np.arange(60) % n_classes
    plain = bs.ci(y, y, metric, seed=0)
    assert plain.low < plain.high
    same = bs.ci(bs.Imputations([y] * M), y, metric, seed=0)
    assert (same.low, same.high) == pytest.approx((plain.low, plain.high))
    # The first rows, which one more unit would take after, differ between imputations.
    each = bs.Imputations([np.r_[np.roll(y[:6], k), y[6:]] for k in range(M)])
    disputed = bs.ci(each, each, metric, seed=0)
    assert (disputed.low, disputed.high) == pytest.approx((plain.low, plain.high))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(bs.ci, Y, bs.Imputations(PS[:3])), "y_true has 4 imputations but y_pred has 3"),
        (partial(bs.ci, bs.Imputations(YS[:1]), "risk"), "y_true: Imputations needs"),
        (partial(bs.compare, Y, P, bs.Runs(PS)), "b holds runs"),
        (partial(bs.ci, Y, bs.Long("risk", item="patient")), "y_pred cannot be a Long"),
        (partial(bs.ci, bs.Imputations([YS[:2], YS[2:]]), "risk"), "y_true: each of the Imp"),
        (partial(bs.ci, bs.Imputations([bs.Survival("w", "y0")] * 2), "risk"), "both censored"),
        (partial(bs.ci, bs.Survival("w", Y, horizon=1), "risk"), "both censored"),
        (partial(bs.ci, Y, "risk", "ndcg", average_over="patient"), "cannot take Imputations"),
        (partial(bs.ci, Y, "risk", "bleu"), "cannot take Imputations"),
        (partial(bs.ci, Y, "risk", method="delong"), "cannot take Runs, Imputations"),
        (partial(bs.ci, Y, "site", "accuracy", method="wilson"), "cannot take Runs, Imputations"),
        (partial(bs.permutation_test, Y, "risk"), "cannot take Imputations"),
        (partial(bs.permutation_test, Y, "risk", "w"), "cannot take Runs, Imputations"),
    ],
)
def test_what_an_imputed_outcome_cannot_take(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(data=imputed_frame())


def test_one_more_unit_is_wrong_in_every_imputation_even_if_no_row_is_agreed_on():
    y = (np.arange(80)[:, None] + np.arange(4)) % 2
    imputed = bs.ci(bs.Imputations(y), bs.Imputations(y), "accuracy", seed=0)
    assert imputed.low == pytest.approx(bs.ci(y[:, 0], y[:, 0], "accuracy", seed=0).low)
