"""Censored outcomes."""

from datetime import timedelta

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import bootscore as bs
import oracles
from support import censored_sample, quiet, sksurv

pytestmark = quiet

METRICS = [metric for metric, _ in oracles.BINARY]


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.integers(1, 2), st.booleans(), st.booleans())
def test_replicates_equal_a_naive_version_on_their_rows(seed, causes, weighted, stratified):
    n, rng = 160, np.random.default_rng(seed)
    time, status, risk = censored_sample(n, seed, causes)
    weight, stratum = (
        rng.uniform(0.3, 2, n) if weighted else np.ones(n),
        rng.integers(0, 1 + stratified, n),
    )
    outcome = bs.Survival(
        time, status, horizon=6, cause=1, censor_by=stratum if stratified else None
    )
    report = bs.ci(
        outcome,
        risk,
        [*METRICS, "harrell_c", "uno_c"],
        sample_weight=weight if weighted else None,
        cluster=np.arange(n) // 2,
        n_resamples=3,
        seed=seed,
    )
    for b in (None, 2):
        rows = np.repeat(np.arange(n), 1 if b is None else report[0].counts(b))
        t, e, r, w, s = (column[rows] for column in (time, status, risk, weight, stratum))
        y, corrected = oracles.at_horizon(t, e, w, 6, s)
        known = corrected > 0
        expected = [
            oracle(y[known], r[known], sample_weight=corrected[known])
            for _, oracle in oracles.BINARY
        ]
        # The null model ignores the strata.
        marginal = np.average(y, weights=oracles.at_horizon(t, e, w, 6, 0 * s)[1])
        expected[METRICS.index(bs.metrics.brier_skill())] = 1 - corrected @ (y - r) ** 2 / (
            corrected @ (y - marginal) ** 2
        )
        expected += [oracles.concordance(t, e, r, w, 6, s, uno) for uno in (False, True)]
        assert_allclose(
            [row.estimate if b is None else row.replicates[b] for row in report],
            expected,
            rtol=1e-8,
            atol=1e-10,
        )


def test_without_censoring_results_are_the_binary_ones():
    time, _, risk = censored_sample(300)
    censored = bs.ci(
        bs.Survival(time, np.ones(300), horizon=4), risk, METRICS, n_resamples=200, seed=0
    )
    plain = bs.ci(time <= 4, risk, METRICS, n_resamples=200, seed=0)
    numbers = ["estimate", "low", "high", "standard_error"]
    assert_allclose(censored.to_frame()[numbers], plain.to_frame()[numbers], rtol=1e-9)
    for kind in ("roc", "precision_recall", "calibration", "net_benefit"):
        curves = [
            bs.curve(y, risk, kind, n_resamples=99, seed=0)
            for y in (bs.Survival(time, np.ones(300), horizon=4), time <= 4)
        ]
        assert_allclose(*(curve.to_frame() for curve in curves), atol=1e-12)


def test_harrells_c_is_scikit_survivals():
    time, status, risk = censored_sample(2000)
    expected = sksurv("metrics").concordance_index_censored(status == 1, time, risk)[0]
    assert bs.ci(
        bs.Survival(time, status), risk, "harrell_c", n_resamples=9
    ).estimate == pytest.approx(expected, abs=1e-14)


TIED = ([1, 2, 2, 3, 4], [1, 1, 0, 1, 0])


@pytest.mark.parametrize(
    ("data", "horizon", "risk", "metric", "expected"),
    [
        (TIED, 2.5, [0.5] * 5, "brier", 0.25),
        (TIED, 2.5, [0.8, 0.6, 0.5, 0.3, 0.1], "brier", 0.07),
        (TIED, 2.5, [5, 1, 4, 3, 2], "auc", 0.5),
        (TIED, 4, [5, 1, 4, 3, 2], "uno_c", 25 / 37),
        (TIED, None, [5e-12, 4e-12, 3e-12, 2e-12, 1e-12], "harrell_c", 1),
        (([1, 2, 3, 5, 5], [1, 0, 1, 1, 0]), 3.5, [5, 1, 2, 3, 0], "auc", 5 / 7),
        (([1, 2, 3, 4], [1] * 4), 2.25, [0.9, 0.2, 0.1, 0.1], "brier", 0.1675),
    ],
)
def test_known_values(data, horizon, risk, metric, expected):
    assert bs.ci(
        bs.Survival(*data, horizon=horizon), risk, metric, seed=0
    ).estimate == pytest.approx(expected)


def test_groups_that_differ_only_in_censoring_have_no_gap():
    rng = np.random.default_rng(0)
    event, group = rng.exponential(1, 40_000), np.arange(40_000) % 2
    censoring = rng.exponential(np.where(group, 0.8, 20))
    outcome = bs.Survival(np.minimum(event, censoring), event <= censoring, horizon=1)
    (gap,) = bs.compare(
        outcome, np.full(40_000, 0.2), metric="brier", between=group, n_resamples=999, seed=0
    )
    assert abs(gap.estimate) < 2.5 * gap.standard_error < 0.015


def test_horizons_take_a_column_each_and_integrate():
    time, status, risk = censored_sample(300)
    risks, horizons = np.column_stack([risk, risk**2, risk**0.5]), [5, 2, 9]
    *each, integrated = bs.ci(
        bs.Survival(time, status, horizon=horizons),
        risks,
        ["brier", "integrated_brier"],
        n_resamples=99,
        seed=0,
    )
    for row, horizon, column in zip(each, horizons, risks.T):
        alone = bs.ci(
            bs.Survival(time, status, horizon=horizon), column, "brier", n_resamples=99, seed=0
        )
        assert row.horizon == horizon
        assert_allclose(row.replicates, alone.replicates)
    at_5, at_2, at_9 = (row.replicates for row in each)
    assert_allclose(integrated.replicates, (3 * (at_2 + at_5) + 4 * (at_5 + at_9)) / 14)


def test_landmarks():
    time, status, risk = censored_sample(300)
    later = time > 2
    options = {"metric": "auc", "n_resamples": 99, "seed": 0}
    one = bs.ci(
        bs.Survival(time, status, horizon=4, landmark=2), np.where(later, risk, np.nan), **options
    )
    assert_array_equal(
        one.replicates,
        bs.ci(
            bs.Survival(time[later], status[later], horizon=6), risk[later], **options
        ).replicates,
    )
    assert f"{(~later).sum()} rows end by their landmark" in str(one)

    t, e, r, subject = (np.tile(column, 2) for column in (time, status, risk, np.arange(300)))
    landmark = np.repeat([0, 2], 300)
    stacked, kept = (
        bs.ci(bs.Survival(t, e, horizon=4, landmark=landmark), r, cluster=subject, **options),
        t > landmark,
    )
    by_hand = bs.Survival((t - landmark)[kept], e[kept], horizon=4, censor_by=landmark[kept])
    assert_array_equal(
        stacked.replicates, bs.ci(by_hand, r[kept], cluster=subject[kept], **options).replicates
    )


def test_a_censoring_model_is_refitted_on_each_resample():
    time, status, risk = censored_sample(120)

    def score(rows, n_resamples):
        outcome = bs.Survival(
            time[rows],
            status[rows],
            horizon=5,
            censor_by=risk[rows],
            censoring_model=sksurv("linear_model").CoxPHSurvivalAnalysis(),
        )
        return bs.ci(outcome, risk[rows], "brier", n_resamples=n_resamples, seed=0)

    result = score(np.arange(120), 66)
    for b in (0, 65):
        assert result.replicates[b] == pytest.approx(
            score(np.repeat(np.arange(120), result.counts(b)), 1).estimate
        )


def test_diagnostics_flag_replicates_without_events_or_follow_up():
    time, status = np.arange(1, 31), np.isin(np.arange(30), [3, 29]).astype(int)
    with pytest.warns(bs.DominantWeightsWarning), pytest.warns(bs.UndefinedWarning):
        result = bs.ci(
            bs.Survival(time, status, horizon=28),
            np.linspace(0.9, 0.1, 30),
            "brier",
            n_resamples=500,
            seed=0,
        )
    counts, diagnostics = np.array([result.counts(b) for b in range(500)]), result.diagnostics
    assert (diagnostics.n_events, diagnostics.n_censored, diagnostics.min_censoring_survival) == (
        1,
        27,
        0,
    )
    assert diagnostics.n_without_events == (counts[:, 3] == 0).sum()
    assert_array_equal(np.isnan(result.replicates), counts[:, 28:].sum(axis=1) == 0)
    assert diagnostics.flagged[(counts[:, 3] == 0) | np.isnan(result.replicates)].all()
    weight = oracles.at_horizon(time, status, np.ones(30), 28, np.zeros(30))[1]
    assert diagnostics.effective_n == pytest.approx(weight.sum() ** 2 / (weight**2).sum())
    assert diagnostics.largest_weight_share == pytest.approx(weight.max() / 30)


@pytest.mark.parametrize(
    ("outcome", "metric", "message"),
    [
        (bs.Survival([-1, 2, 2, 3, 4], TIED[1], horizon=2), "auc", "negative time"),
        (bs.Survival(TIED[0], [1, -1, 0, 1, 0], horizon=2), "auc", "unknown event code -1"),
        (bs.Survival(TIED[0], [1, "dead", 0, 1, 0], horizon=2), "auc", "unknown event code 'dead'"),
        (bs.Survival(TIED[0], [1, 2, 0, 1, 0], horizon=2), "auc", "cause="),
        (bs.Survival(*TIED, horizon=2, cause=3), "auc", "cause=3"),
        (bs.Survival(*TIED, horizon=5), "brier", "largest usable observed time is 3"),
        (bs.Survival(*TIED, horizon=4), bs.metrics.net_benefit(0.9), "cannot support"),
        (bs.Survival(*TIED, horizon=0.5), "auc", "one class"),
        (bs.Survival(*TIED, horizon=-1), "auc", "positive time"),
        (bs.Survival(*TIED), "brier", "needs a horizon"),
        (bs.Survival(*TIED, horizon=[1, 2]), "brier", "2 columns"),
        (bs.Survival(*TIED, horizon=2), "integrated_brier", "two or more"),
        (bs.Survival(*TIED, horizon=2), "mse", "cannot score"),
        (TIED[1], "harrell_c", "Survival"),
    ],
)
def test_bad_input(outcome, metric, message):
    with pytest.raises(ValueError, match=message):
        bs.ci(outcome, [0.8, 0.6, 0.5, 0.3, 0.1], metric)


def test_an_absent_competing_event_needs_no_weight():
    outcome = bs.Survival([1, 2, 3, 4, 5, 6], [1, 1, 0, 2, 1, 1], cause=1)
    result = bs.ci(outcome, [0.9, 0.3, 0.5, 0.2, 0.6, 0.1], "uno_c", resamples=[[0, 0, 1, 1, 2, 2]])
    assert result.replicates[0] == pytest.approx(2 / 3)


TIME, DEAD = np.tile([1, 2, 3, 4, 5, 6], 10), np.tile([1, 0, 1, 0, 0, 1], 10)
RISK, DAYS = np.tile([0.8, 0.5, 0.6, 0.5, 0.3, 0.2], 10), pd.to_timedelta(TIME, "D")
RECORDS = np.rec.fromarrays([DEAD == 1, TIME * 1.0], names="death,days")


@pytest.mark.parametrize(
    "outcome",
    [
        bs.Survival(TIME, DEAD + 1, horizon=4.5, censored=1),
        bs.Survival(TIME, DEAD - 1, horizon=4.5, censored=-1),
        bs.Survival(TIME, DEAD == 0, horizon=4.5, censored=True),
        bs.Survival(TIME, np.where(DEAD, "Dead", "Alive"), horizon=4.5, censored="alive"),
        bs.Survival(TIME, np.tile(list("dadlad"), 10), horizon=4.5, censored=["a", "l"], cause="d"),
        bs.Survival(DAYS, DEAD, horizon=pd.Timedelta(days=4.5)),
        bs.Survival(DAYS.to_numpy("m8[h]"), DEAD, horizon=np.timedelta64(108, "h")),
        bs.Survival(pl.Series(DAYS + DAYS[0]), DEAD, horizon=timedelta(4.5), landmark=timedelta(1)),
        bs.Survival(DAYS, DEAD, horizon=timedelta(4.5), landmark=DAYS * 0),
        bs.Survival(RECORDS, horizon=4.5),
        bs.Survival(RECORDS[["days", "death"]], horizon=4.5),
    ],
)
def test_outcomes_as_people_hold_them(outcome):
    result = bs.ci(outcome, RISK, "brier", seed=0)
    assert result.low == bs.ci(bs.Survival(TIME, DEAD, horizon=4.5), RISK, "brier", seed=0).low
    assert "30 events, 0 competing events and 30 censored" in str(result)
    assert "By 4.5: 20 events, 0 competing events and 20 censored" in str(result)


def test_a_record_array_is_an_outcome():
    expected = bs.ci(bs.Survival(TIME, DEAD), RISK, "harrell_c", seed=0)
    assert bs.ci(RECORDS, RISK, "harrell_c", seed=0) == expected


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        (bs.Survival(TIME, DEAD + 1, horizon=4.5, cause=2), "censored=1"),
        (bs.Survival(TIME, np.where(DEAD, "dead", "alive"), horizon=4.5), "censored="),
        (
            bs.Survival(TIME, np.where(DEAD, "dead", "alive"), horizon=4.5, censored="lost"),
            "not among",
        ),
        (bs.Survival(DAYS, DEAD, horizon=4.5), "must be a duration"),
        (bs.Survival(DAYS, DEAD, horizon=timedelta(2), landmark=TIME), "must be a duration"),
        (bs.Survival(pd.Timestamp("2020") + DAYS, DEAD, horizon=4.5), "holds dates"),
        (bs.Survival(TIME, horizon=4.5), "time and event"),
    ],
)
def test_outcomes_that_could_be_read_in_two_ways(outcome, message):
    with pytest.raises((TypeError, ValueError), match=message):
        bs.ci(outcome, RISK, "brier")


def test_competing_events_are_counted():
    outcome = bs.Survival(TIME, DEAD + 1, horizon=4.5, censored=0, cause=2)
    diagnostics = bs.ci(outcome, RISK, "brier", seed=0).diagnostics
    assert (diagnostics.n_events, diagnostics.n_competing, diagnostics.n_censored) == (20, 20, 0)


def test_one_marker_serves_several_horizons():
    assert [row.estimate for row in bs.ci(bs.Survival(TIME, DEAD, horizon=[2.5, 4.5]), RISK)] == [
        1,
        1,
    ]


@pytest.mark.parametrize("horizon", [60, None])
def test_censoring_after_the_last_case_does_not_alarm_a_concordance(horizon):
    time = np.minimum(np.arange(1, 101), 60)
    result = bs.ci(bs.Survival(time, time < 60, horizon=horizon), 20 * (time % 3) - time, "uno_c")
    assert (result.warning, result.diagnostics.min_censoring_survival) == ("", 1)


def test_the_seed_reaches_a_censoring_model():
    model = sksurv("ensemble").GradientBoostingSurvivalAnalysis(n_estimators=5, subsample=0.5)
    outcome = bs.Survival(TIME, DEAD, horizon=4.5, censor_by=np.arange(60), censoring_model=model)
    first, again = (bs.ci(outcome, RISK, "brier", n_resamples=3, seed=0) for _ in range(2))
    assert first == again


def test_codes_without_a_zero_and_lists_of_codes():
    time, status, risk = censored_sample(90, causes=3)

    def brier(event, **codes):
        return bs.ci(bs.Survival(time, event, horizon=6, **codes), risk, "brier", seed=0).estimate

    with pytest.raises(ValueError, match="and no 0"):
        brier(status + 1, cause=2)
    merged = brier(np.array([0, 1, 2, 1])[status], cause=1)
    assert brier(status + 1, censored=np.array([1, 9]), cause=[2, 4]) == merged
    words = np.array(["alive", "died", "withdrawn", "other"])[status]
    with pytest.raises(ValueError, match="withdrwan"):
        brier(words, censored=["alive", "withdrwan"], cause="died")


def test_sql_intervals_are_durations():
    time, status, risk = censored_sample(90)
    rows = duckdb.from_df(pd.DataFrame({"days": time, "status": status, "risk": risk}))
    outcome = bs.Survival("time", "status", horizon=pd.Timedelta(days=6))
    found = bs.auc_ci(outcome, "risk", data=rows.select("*, to_days(days::int) as time"), seed=0)
    assert found.estimate == bs.auc_ci(bs.Survival(time, status, horizon=6), risk).estimate


def test_an_estimator_of_times_is_scored_by_risk():
    time, status, risk = censored_sample(90)
    y, X = sksurv("util").Surv.from_arrays(status, time), risk[:, None]
    model = sksurv("svm").FastSurvivalSVM(rank_ratio=0, fit_intercept=True)
    refits = bs.refit(model, X, y, X, n_refits=2, seed=0)
    assert bs.ci(y, refits, "harrell_c").estimate == pytest.approx(model.fit(X, y).score(X, y))
