"""Results, reports, summaries and warnings."""

import dataclasses
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import bootscore as bs
from support import binary_sample, censored_sample


def every_result(df):
    return [
        df.resample.auc_ci("y", "a"),
        df.resample.auc_ci("y", "a", method="delong"),
        df.resample.ci("y", "a", bs.metrics.custom(lambda y, p: p.mean(), True), n_resamples=999),
        df.resample.compare("y", "a", "b", cluster="patient", method="bca"),
        df.resample.compare(
            "y",
            ["a", "b"],
            metric=["auc", "brier", "calibration_slope"],
            by="site",
            sample_weight="w",
            n_resamples=999,
        ),
        df.resample.permutation_test("y", "a"),
        df.resample.permutation_test("y", ["a"], "b"),
        df.resample.curve("y", "a"),
        df.resample.curve("y", ["a", "b"], "calibration"),
        df.resample.ci(
            bs.Survival(*censored_sample(600)[:2], horizon=[5]),
            censored_sample(600)[2],
            ["auc", "uno_c"],
        ),
    ]


def test_ordinary_data_gets_no_warning_and_results_travel(df):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        results = every_result(df)
    for result in results:
        copy = pickle.loads(pickle.dumps(result))
        assert (copy, str(copy)) == (result, str(result))
        assert "Held fixed" in str(result)
        assert str(result).isascii()
        assert all(kind.kind in "biufO" for kind in result.to_frame().dtypes)
        with pytest.raises(dataclasses.FrozenInstanceError):
            copy.seed = 1
    for estimate in (results[0], pickle.loads(pickle.dumps(results[0])), results[4][0].a):
        with pytest.raises(ValueError, match="read-only"):
            estimate.replicates[0] = 1


def test_a_report_is_a_sequence_whose_frame_has_its_rows(df):
    report = df.resample.compare(
        "y", {"a": "a", "b": "b", "w": "w"}, metric=["auc", "average_precision"], by="site", seed=0
    )
    frame = report.to_frame()
    assert list(frame)[:6] == ["site", "a", "b", "model", "metric", "horizon"]
    assert (frame.a + frame.b).tolist() == ["ab", "ab", "aw", "aw", "bw", "bw"] * 3
    pd.testing.assert_frame_equal(
        pd.concat([row.to_frame() for row in report], ignore_index=True), frame
    )
    assert report[2:4][1] == report[3] == report[-15]
    with pytest.raises(IndexError):
        report[18]
    assert isinstance(df.resample.auc_ci("y", ["a"]), bs.Report)


def test_a_summary_says_whom_the_sign_favours(df):
    assert "favours a (lower is better)" in str(df.resample.compare("y", "b", "a", "brier"))
    open_question = str(
        df.resample.compare(
            "y", "a", df.a + np.random.default_rng(3).normal(size=600) / 1000, seed=0
        )
    )
    assert "includes zero, so the data leave the sign open" in open_question
    assert "clusters of patient (600 rows) within site" in str(
        df.resample.auc_ci("y", "a", cluster="patient", strata="site")
    )


def test_the_monte_carlo_error_is_that_between_seeds():
    y, a, _ = binary_sample(300)
    results = [bs.auc_ci(y, a, n_resamples=2000, seed=seed) for seed in range(100)]
    assert np.mean([one.diagnostics.low_error for one in results]) == pytest.approx(
        np.std([one.low for one in results]), rel=0.25
    )


Y, A, B = binary_sample(300)
TEN = {k: A + k * B for k in range(10)}


@pytest.mark.parametrize(
    ("call", "category"),
    [
        (lambda: bs.ci(Y, A, bs.metrics.precision(threshold=np.sort(A)[-3])), bs.UndefinedWarning),
        (lambda: bs.auc_ci(Y, A, by=np.arange(300) % 8), bs.SmallSampleWarning),
        (lambda: bs.auc_ci(Y, A, strata=np.arange(300) == 0), bs.SmallSampleWarning),
        (lambda: bs.permutation_test(Y, A, strata=Y), bs.SmallSampleWarning),
        (lambda: bs.compare(Y, A, A), bs.ZeroWidthWarning),
        (lambda: bs.auc_ci(Y, A, n_resamples=100), bs.TooFewResamplesWarning),
        (
            lambda: bs.compare(Y, TEN, n_resamples=999, method="percentile"),
            bs.TooFewResamplesWarning,
        ),
        (lambda: bs.permutation_test(Y, A, n_resamples=9), bs.TooFewResamplesWarning),
        (
            lambda: bs.auc_ci(Y, A, sample_weight=1 + 100 * (np.arange(300) == 0)),
            bs.DominantWeightsWarning,
        ),
        (lambda: bs.auc_ci(Y, -A), bs.ReversedScoreWarning),
    ],
)
def test_warnings_come_once_at_the_callers_line(call, category):
    with pytest.warns(bs.ResamplingWarning) as caught:
        result = call()
    (warning,) = [one for one in caught if one.category is category]
    assert (warning.filename, warning.lineno) == (__file__, call.__code__.co_firstlineno)
    assert result.to_frame().warning.str.len().max() > 0


def test_a_p_value_says_nothing_of_which_slope_is_nearer_to_one(df):
    sharp, blunt = (expit(factor * logit(df.a)) for factor in (1.8, 1.2))
    single = bs.compare(df.y, sharp, blunt, "calibration_slope", seed=0)
    assert "not for which is nearer" in str(single)
    assert "favours" not in str(single) + str(bs.compare(df.y, sharp, blunt, ["calibration_slope"]))


def test_a_gap_says_how_many_clusters_its_sides_share():
    model, item = np.repeat(["full", "lazy"], [100, 90]), np.r_[:100, :90]
    report = bs.compare(None, item, metric="mean", between=model, cluster=item, seed=0)
    assert "90 of 100" in str(report)
    assert "share 90 of 100 clusters; 10 are only in group = full" in str(report[0])


def test_a_gap_between_means_over_different_tasks_is_undefined():
    model, task = np.repeat(["a", "b", "c"], [80, 40, 80]), np.repeat([0, 1, 0, 0, 1], 40)
    options = {"a": np.arange(200) % 2, "metric": "mean", "between": model, "seed": 0}
    with pytest.warns(bs.UndefinedWarning, match="only some groups of average_over"):
        frame = bs.compare(average_over=task, **options).to_frame()
    assert frame.estimate.isna().tolist() == [True, False, True]
    assert bs.compare(average_over=[model, task], **options).to_frame().estimate.notna().all()
