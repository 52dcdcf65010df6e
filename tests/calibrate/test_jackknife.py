"""method="jackknife", against leaving out each unit by hand."""

import pickle

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import bootscore as bs
from bootscore import metrics as m
from support import quiet

pytestmark = quiet
JACKKNIFE = {"method": "jackknife"}


def test_a_mean_gets_the_t_interval_and_test():
    a, b = np.random.default_rng(0).normal(size=(2, 150))
    result, test = bs.compare(None, a, b, "mean", **JACKKNIFE), stats.ttest_rel(a, b)
    assert (result.low, result.high) == pytest.approx(tuple(test.confidence_interval()))
    assert result.p_value == pytest.approx(test.pvalue)
    assert result.correlation == pytest.approx(np.corrcoef(a, b)[0, 1])
    assert "The jackknife over 150 rows" in str(pickle.loads(pickle.dumps(result)))


@pytest.mark.parametrize("metric", ["auc", lambda y, p: roc_auc_score(y, p)])
def test_clusters_get_cr3_in_each_group(df, metric):
    df["centre"] = df.patient % 7 * (df.site != "west") + df.patient % 4 * (df.site == "west")
    report = df.resample.compare("y", "a", "b", metric, cluster="centre", by="site", **JACKKNIFE)
    for row, (_, rows) in zip(report, df.groupby("site")):
        left = [rows[rows.centre != one] for one in set(rows.centre)]
        gaps = np.array([roc_auc_score(one.y, one.a) - roc_auc_score(one.y, one.b) for one in left])
        error = np.sqrt((len(left) - 1) * np.mean((gaps - row.estimate) ** 2))
        assert row.high == pytest.approx(row.estimate + stats.t.ppf(0.975, len(left) - 1) * error)


def test_strata_of_rows_and_their_copies():
    values, stratum = np.random.default_rng(0).normal(size=(40,)), np.arange(40) % 3
    copies = np.arange(40) % 4
    result = bs.ci(None, values, "mean", strata=stratum, frequency=copies, **JACKKNIFE)
    each = [values.repeat(copies)[stratum.repeat(copies) == one] for one in range(3)]
    variance = sum(len(one) * one.var(ddof=1) for one in each) / copies.sum() ** 2
    assert result.standard_error == pytest.approx(np.sqrt(variance))


def test_a_mean_over_drawn_groups_is_that_of_their_scores(df):
    scores = ((df.y - df.a) ** 2).groupby(df.patient).mean()
    result = df.resample.ci(
        "y", "a", "brier", average_over="patient", cluster="patient", **JACKKNIFE
    )
    assert result.standard_error == pytest.approx(stats.sem(scores))


def test_a_metric_that_needs_one_unit_has_no_interval():
    with pytest.raises(ValueError, match="undefined without one of the units"):
        bs.ci(np.arange(50) < 5, np.arange(50), cluster=np.arange(50) // 5, **JACKKNIFE)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"metric": "median"}, "needs a smooth metric"),
        ({"y_true": np.arange(60) % 2, "metric": m.sensitivity_at_specificity(0.8)}, "smooth"),
        ({"cluster": bs.Blocks(np.arange(60))}, "cannot allow for time"),
        ({"y_pred": bs.Runs(np.ones((60, 3)))}, "cannot take Runs"),
        ({"frequency": np.full(60, 10**9)}, "past the limit"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        bs.ci(**{"y_pred": np.arange(60.0), "metric": "mean"} | call, **JACKKNIFE)
