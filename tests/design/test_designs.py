"""Clusters, strata, groups, gaps and averages, natively and through Python functions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import brier_score_loss, roc_auc_score

import bootscore as bs
from support import quiet

pytestmark = quiet
FEW = {"n_resamples": 70, "seed": 0}


def brier(y, p, sample_weight=None):
    return np.average((y - p) ** 2, weights=sample_weight)


def test_clusters_are_drawn_whole_within_strata(df):
    result = df.resample.auc_ci("y", "a", cluster="patient", strata="site", **FEW)
    patients = df.assign(count=result.counts(3)).groupby(["site", "patient"])["count"]
    assert (patients.nunique() == 1).all()
    assert_allclose(patients.first().groupby("site").sum(), 50)
    assert_allclose(drawn := patients.first() * 49 / 50, drawn.round())
    assert (result.n_rows, result.n_units) == (600, 150)


def test_a_cluster_cannot_span_strata(df):
    with pytest.raises(ValueError, match=r"'patient'.*spans several strata"):
        df.resample.auc_ci("y", "a", cluster="patient", strata="y")


def test_whole_weights_are_repeated_rows_in_a_cluster(df):
    weight = np.arange(600) % 3 + 1
    rows = np.repeat(np.arange(600), weight)
    metrics = ["auc", "average_precision", "log_loss", "spearman"]
    weighted, repeated = (
        df.resample.ci("y", "a", metrics, sample_weight=weight, **FEW),
        df.iloc[rows].resample.ci("y", "a", metrics, cluster=rows, **FEW),
    )
    assert_allclose([row.replicates for row in weighted], [row.replicates for row in repeated])


@pytest.mark.parametrize("method", ["expanded", "bca"])
def test_a_groups_seed_reproduces_it_alone(df, method):
    options = {"cluster": "patient", "sample_weight": "w", "n_resamples": 200, "method": method}
    report = df.resample.compare("y", "a", "b", by=["site", "fold"], seed=0, **options)
    assert len({row.seed for row in report}) == 9
    for row, (key, rows) in zip(report, df.groupby(["site", "fold"])):
        alone = rows.resample.compare("y", "a", "b", seed=row.seed, **options)
        assert row.group == tuple(zip(["site", "fold"], key))
        assert (alone.low, alone.high, alone.p_value) == (row.low, row.high, row.p_value)
        assert_array_equal(alone.counts(5), row.counts(5))


def test_a_group_does_not_depend_on_the_others_or_on_its_keys_type(df):
    whole = df.resample.auc_ci("y", "a", by="fold", **FEW)
    some = df[df.fold > 0].astype({"fold": float}).resample.auc_ci("y", "a", by="fold", **FEW)
    as_text = df.astype({"fold": str}).resample.auc_ci("y", "a", by="fold", **FEW)
    assert whole[2].low == some[1].low == as_text[2].low


def test_missing_keys_and_undefined_groups_keep_their_rows(df):
    df.loc[df.site == "west", "site"] = None
    df.loc[df.site == "east", "y"] = 1
    df.loc[df.patient == 0, ["site", "a"]] = ["blank", np.nan]
    with pytest.warns(bs.UndefinedWarning, match="2 of 4"):
        frame = df.resample.auc_ci("y", "a", by="site", nan_policy="omit", seed=0).to_frame()
    assert frame.site.fillna("?").tolist() == ["blank", "east", "north", "?"]
    assert frame.estimate.isna().tolist() == [True, True, False, False]
    assert "no rows" in frame.warning[0]
    assert "one class" in frame.warning[1]
    assert frame.n_omitted.tolist() == [4, 0, 0, 0]


def test_batches_of_groups_change_nothing():
    rng = np.random.default_rng(0)
    x, group = rng.normal(size=3000), rng.integers(0, 300, 3000)
    report = bs.ci(None, x, "mean", by=group, seed=0)
    lean = bs.ci(None, x, "mean", by=group, seed=0, keep_replicates=False, n_jobs=1)
    assert report == lean
    assert lean[-1].replicates is None
    assert_array_equal(
        report[-1].replicates, bs.ci(None, x[group == 299], "mean", seed=report[-1].seed).replicates
    )


def test_between(df):
    report = df.resample.compare("y", "a", between="site", **FEW)
    assert [row.names for row in report] == [("east", "north"), ("east", "west"), ("north", "west")]
    counts = report[1].counts(9)
    east, west = (
        roc_auc_score(df.y, df.a, sample_weight=counts * (df.site == site))
        for site in ("east", "west")
    )
    assert report[1].replicates[9] == pytest.approx(east - west)
    assert (report[1].n_rows, report[1].a.n_rows) == (400, 200)
    assert "unpaired" in str(report[0])
    paired = df.resample.compare("y", "a", between="fold", cluster="patient", **FEW)[0]
    assert "unpaired" not in str(paired)
    assert paired.n_units == df[df.fold < 2].patient.nunique()


def test_delong_between_groups_adds_variances(df):
    gap = df.resample.compare("y", "a", between="site", method="delong")[0]
    east, north, _ = df.resample.auc_ci("y", "a", by="site", method="delong")
    assert gap.standard_error == pytest.approx(np.hypot(east.standard_error, north.standard_error))
    assert east.low == df[df.site == "east"].resample.auc_ci("y", "a", method="delong").low


def test_average_over(df):
    result = df.resample.auc_ci("y", "a", average_over="fold", **FEW)
    for value, weight in [(result.estimate, 1), (result.replicates[4], result.counts(4))]:
        assert value == pytest.approx(
            np.mean(
                [roc_auc_score(df.y, df.a, sample_weight=weight * (df.fold == k)) for k in range(3)]
            )
        )


def test_a_query_drawn_twice_counts_twice(df):
    df = df.iloc[:400]
    result = df.resample.ci("y", "a", "brier", average_over="patient", cluster="patient", **FEW)
    queries = (
        df.assign(loss=(df.y - df.a) ** 2, count=result.counts(1))
        .groupby("patient")[["loss", "count"]]
        .mean()
    )
    assert result.replicates[1] == pytest.approx(np.average(queries.loss, weights=queries["count"]))
    with pytest.raises(ValueError, match="cluster="):
        df.resample.ci("y", "a", "brier", average_over="patient", **FEW)
    with pytest.raises(ValueError, match="some group of column 'patient'"):
        df.resample.auc_ci("y", "a", average_over="patient", cluster="patient")


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"cluster": "patient", "strata": "site", "sample_weight": "w", "method": "bca"},
        {"by": "site", "average_over": "fold"},
        {"average_over": "patient", "cluster": "patient"},
        {"between": "site", "by": "fold", "b": None},
    ],
)
def test_functions_and_totals_get_the_same_resamples(df, design):
    report = df.resample.compare("y", "a", **{"b": "b", "metric": ["brier", brier]} | design, **FEW)
    for native, called in zip(report[::2], report[1::2]):
        assert_allclose(
            [native.low, native.high, *native.replicates],
            [called.low, called.high, *called.replicates],
            atol=1e-12,
        )
    if "between" not in design:
        ratio = bs.metrics.from_totals(lambda totals: totals[:, 0] / totals[:, 1])
        totals = df.resample.ci(
            None, np.column_stack([(df.y - df.a) ** 2, np.ones(600)]), ratio, **design, **FEW
        )
        assert_allclose(
            (totals[0] if "by" in design else totals).replicates, report[0].a.replicates
        )


def test_functions_run_across_processes(df):
    def loss(y, p):
        return brier_score_loss(y, p)

    here, there = (df.resample.ci("y", "a", loss, n_jobs=n_jobs, **FEW) for n_jobs in (1, 2))
    assert_array_equal(here.replicates, there.replicates)


def test_a_function_that_fails_on_a_resample_is_undefined_there():
    def picky(x):
        return float(x.sum()) / float(x.sum())

    with pytest.warns(bs.UndefinedWarning):
        result = bs.ci(None, [0, 0, 0, 1], picky, **FEW)
    assert_array_equal(np.isnan(result.replicates), [result.counts(b)[3] == 0 for b in range(70)])
    with pytest.raises(ZeroDivisionError):
        bs.ci(None, [0, 0], picky)
    with pytest.raises(TypeError, match="one number"):
        bs.ci(None, [0, 1], lambda x: x)


def test_runs_are_resampled_as_well_as_rows():
    rng = np.random.default_rng(0)
    level = rng.normal(size=10)
    runs = pd.DataFrame(level + rng.normal(size=(2000, 10)) / 100)
    result = bs.ci(None, bs.Runs(runs), "mean", seed=0)
    assert result.estimate == pytest.approx(runs.mean().mean())
    assert result.standard_error == pytest.approx(level.std(ddof=1) / np.sqrt(10), rel=0.03)
    assert result.diagnostics.effective_units == pytest.approx(10, abs=0.01)
    same = runs.resample.compare(
        a=bs.Runs(list(runs)), b=bs.Runs([runs[k] for k in runs]), metric="mean", seed=0
    )
    assert (same.low, same.high, same.p_value) == (0, 0, 1)


def test_units_behind_an_average_and_a_gap():
    rng = np.random.default_rng(0)
    query = np.repeat(np.arange(20), [2000] + [10] * 19)
    drawn = bs.ci(
        None, rng.normal(size=20)[query], "mean", cluster=query, average_over=query, **FEW
    )
    assert drawn.diagnostics.effective_units == 20
    fold = np.repeat([0, 1, 2], [500, 500, 6])
    held = bs.ci(None, rng.normal(size=1006), "mean", strata=fold, average_over=fold, **FEW)
    assert 6 <= held.diagnostics.effective_units < 7
    # Pairs show half the variance, whichever side they are on.
    (gap,) = bs.compare(
        None,
        rng.normal(size=240),
        metric="mean",
        between=np.arange(240) // 120,
        strata=np.arange(240) // 2,
        seed=0,
    )
    assert gap.standard_error == pytest.approx(np.sqrt(2) * gap.replicates.std(ddof=1))
    assert gap.high - gap.low == pytest.approx(2 * 1.98 * gap.standard_error, rel=0.06)


def test_a_group_is_scored_on_the_classes_that_it_holds():
    y, predicted = np.random.default_rng(0).integers(0, 2, (2, 200)) + np.arange(200) // 100
    for metric in ("balanced_accuracy", bs.metrics.f1(average="macro")):
        row = bs.ci(y, predicted, metric, by=np.arange(200) // 100, **FEW)[1]
        alone = bs.ci(y[100:], predicted[100:], metric, n_resamples=70, seed=row.seed)
        assert (row.estimate, row.low) == (alone.estimate, alone.low)


def test_ordered_keys_keep_their_order(df):
    for keys in (
        pd.cut(df.patient, [-1, 5, 10, 200]),
        pd.Categorical(df.site, ["west", "east", "north"], True),
    ):
        first, second, _ = pd.Series(keys).cat.categories
        assert df.resample.compare(None, "a", metric="mean", between=keys, **FEW)[0].names == (
            first,
            second,
        )


def test_keys_as_groupby_takes_them(df):
    expected = df.assign(late=df.fold > 1).resample.auc_ci(
        "y", ["a", "b"], by=["site", "late"], **FEW
    )
    assert (
        df.resample.auc_ci(
            "y", df.columns[1:3], by=["site", (df.fold > 1).rename("late")], strata=[], **FEW
        )
        == expected
    )


def test_a_functions_own_error_shows_if_every_group_fails(df):
    with pytest.raises(ValueError, match="could not convert"):
        df.resample.ci("y", "site", lambda y, p: float(p[0]), by="fold", **FEW)


def test_two_keys_that_leave_one_row_in_each_cluster():
    series, date = np.indices((20, 30)).reshape(2, -1)
    table = {"series": series, "date": date, "x": np.random.default_rng(0).normal(size=600)}
    with pytest.warns(bs.DesignWarning, match="Crossed"):
        bs.ci(None, "x", "mean", data=table, cluster=["series", "date"])


def test_a_column_named_rows_is_not_guessed():
    table = {"user": np.arange(60) // 3, "x": np.arange(60), "rows": np.arange(60) + 1}
    with pytest.raises(ValueError, match="rename"):
        bs.ci(None, "x", "mean", data=table, average_over=bs.Groups("user", weight="rows"))


def test_a_functions_first_error_is_the_reason_for_its_group():
    def fussy(values):
        if values.min() < 0:
            raise ValueError("no negatives")
        return values.mean()

    report = bs.ci(None, np.arange(-20.0, 20), fussy, by=np.arange(40) // 20, n_resamples=50)
    assert ["no negatives" in row.warning for row in report] == [True, False]
