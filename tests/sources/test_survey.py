"""Surveys, their domains and two-phase samples, against R's `survey` and the textbook."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.naive_bayes import GaussianNB

import bootscore as bs
import oracles
from support import binary_sample, censored_sample, quiet, reference

pytestmark = quiet
rng, QUICK = np.random.default_rng, {"seed": 0, "n_resamples": 999}
SURVEY = {"strata": "stratum", "cluster": ["stratum", "psu"], "sample_weight": "w"}
TWO_PHASE = {"strata": bs.TwoPhase("y"), "sample_weight": "inverse"}


@pytest.fixture
def sample():
    """Strata of two to four clusters, and domains that lack many of those."""
    y, a, b = binary_sample(900)
    unit, sizes = rng(0).integers(30, size=900), np.tile([2, 3, 4, 2, 4], 2)
    stratum = np.arange(10).repeat(sizes)
    columns = {
        "stratum": stratum[unit],
        "psu": (np.arange(30) - (sizes.cumsum() - sizes)[stratum])[unit],
    }
    columns |= {"x": rng(1).normal(size=30)[unit] + stratum[unit] + a, "domain": unit % 3}
    weights = {"w": (1 + stratum[unit]) * rng(2).uniform(1, 2, 900), "inverse": 8 - 7 * y}
    return pd.DataFrame({"y": y, "a": a, "b": b, **columns, **weights})


def linearised(rows, is_in):
    weight = rows.w * is_in
    terms = weight * (rows.x - np.average(rows.x, weights=weight)) / weight.sum()
    by_stratum = terms.groupby([rows.stratum, rows.psu]).sum().groupby("stratum")
    return np.sqrt((by_stratum.var() * by_stratum.size()).sum())


def test_a_domain_keeps_the_clusters_that_it_lacks(sample):
    whole = sample.resample.ci(None, "x", "mean", seed=0, **SURVEY)
    assert whole.standard_error == pytest.approx(linearised(sample, True), rel=0.03)
    sample["domain"] = sample.a > 0.4 + 0.5 * (sample.psu == 0)
    domains = sample.resample.ci(None, "x", "mean", by="domain", seed=0, **SURVEY)
    (gap,) = sample.resample.compare(None, "x", metric="mean", between="domain", seed=0, **SURVEY)
    for is_in, *results in zip([~sample.domain, sample.domain], domains, [gap.a, gap.b]):
        errors = [one.standard_error for one in results]
        assert errors == pytest.approx([linearised(sample, is_in)] * 2, rel=0.12)
        assert errors[0] == pytest.approx(errors[1], rel=0.03)


def test_a_domain_with_one_cluster_in_each_stratum_has_an_interval(sample):
    first = sample.resample.ci("y", "a", by=sample.psu > 0, **SURVEY, **QUICK)[0]
    assert first.low < first.estimate < first.high
    assert "one unit" not in first.warning


@pytest.mark.parametrize("design", [SURVEY, TWO_PHASE, TWO_PHASE | {"by": "domain"}])
@pytest.mark.parametrize(
    ("metric", "oracle"), oracles.BINARY[:8], ids=lambda one: getattr(one, "label", "")
)
def test_counts_are_the_replicates_weights(sample, design, metric, oracle):
    (result, *_) = sample.resample.ci("y", ["a"], metric, **design, seed=0, n_resamples=70)
    rows = sample[sample.domain == 0] if "by" in design else sample
    weights = pickle.loads(pickle.dumps(result)).counts(65) * rows[design["sample_weight"]]
    assert oracle(rows.y.values, rows.a.values, sample_weight=weights.values) == pytest.approx(
        result.replicates[65]
    )


@pytest.mark.parametrize("method", ["expanded", "jackknife"])
def test_a_function_gets_the_weights(sample, method):
    def brier(y, p, sample_weight=None):
        return np.average((y - p) ** 2, weights=sample_weight)

    call = SURVEY | {"by": "domain", "frequency": 1 + sample.y, "method": method, "seed": 0}
    metrics = ["brier", bs.metrics.custom(brier, range=(0, 1))]
    frame = sample.resample.ci("y", "a", metrics, n_resamples=70, **call).to_frame()
    assert_allclose(frame[["low", "high"]][::2], frame[["low", "high"]][1::2])
    with pytest.raises(TypeError, match="sample_weight="):
        sample.resample.ci("y", "a", lambda y, p: 0, **SURVEY | {"sample_weight": None})


def test_a_censored_survey_is_weighted_alike(sample):
    time, status, risk = censored_sample(900)
    outcome, design = bs.Survival(time, status, horizon=6), SURVEY | {"data": sample}
    for row, metric in zip(
        bs.ci(outcome, risk, ["auc", "uno_c"], **design, **QUICK), ["auc", "uno_c"]
    ):
        again = bs.ci(outcome, risk, metric, sample_weight=row.counts(1) * sample.w, n_resamples=9)
        assert again.estimate == pytest.approx(row.replicates[1])


def test_merged_rows_keep_their_weights():
    unit = np.arange(30_000) // 1000
    right = rng(0).random(30_000) < rng(1).uniform(0.6, 0.9, 30)[unit]
    result = bs.ci(None, right, "mean", cluster=unit, strata=unit // 3, **QUICK)
    assert set(result.counts(5).round(9)) == {0, 1.5, 3}
    assert np.average(right, weights=result.counts(5)) == pytest.approx(result.replicates[5])


def test_equal_clusters_have_the_usual_degrees_of_freedom():
    unit, values = np.arange(120) // 5, rng(0).normal(size=120)
    result = bs.ci(None, values, "mean", cluster=unit, strata=unit // 2, method="normal", seed=0)
    reach = stats.t.ppf(0.975, 12) * result.replicates.std(ddof=1)
    assert result.high - result.estimate == pytest.approx(reach)


def test_a_lone_cluster_stays_and_warns(sample):
    sample.loc[sample.stratum == 0, "psu"] = 0
    result = sample.resample.auc_ci("y", "a", **SURVEY, **QUICK)
    assert "some strata hold one unit" in result.warning
    assert set(result.counts(0)[sample.stratum == 0]) == {1}


def test_clusters_numbered_within_strata_are_led_to_the_call(sample):
    with pytest.raises(ValueError, match=r"pass cluster=\['stratum', 'psu'\]"):
        sample.resample.auc_ci("y", "a", strata="stratum", cluster="psu")


def test_nhanes_has_the_errors_of_r():
    table, right = reference("nhanes")
    call, right = SURVEY | {"data": table, "sample_weight": "weight"}, right["values"]
    for row in bs.ci("y", "full", "auc", by="group", method="jackknife", **call):
        assert row.standard_error == pytest.approx(right[f"{row.group[0][1]}.auc_full"]["se_mse"])
    gap = bs.compare("y", "full", "small", method="jackknife", **call)
    assert gap.standard_error == pytest.approx(right["all.auc_difference"]["se_mse"])
    assert gap.high - gap.estimate == pytest.approx(stats.t.ppf(0.975, 17) * gap.standard_error)
    drawn = bs.ci("y", "full", "brier", seed=0, **call)
    assert drawn.standard_error == pytest.approx(right["all.brier_full"]["se"], rel=0.03)


@pytest.mark.parametrize("as_counts", [False, True])
def test_two_phases_have_cochrans_variance(as_counts):
    y = np.arange(500) < 200
    x, weight = (3 * y + rng(0).normal(size=500)).round(), np.where(y, 1, 6)
    table = pd.DataFrame({"x": x, "y": y, "w": weight})
    table = table.value_counts().reset_index() if as_counts else table.assign(count=1)
    design = {"strata": bs.TwoPhase("y"), "sample_weight": "w", "frequency": "count"}
    result = table.resample.ci(None, "x", "mean", seed=0, **design)
    within = 0.1**2 * x[y].var(ddof=1) / 200 + 0.9**2 * x[~y].var(ddof=1) / 300
    between = 0.1 * 0.9 * (x[y].mean() - x[~y].mean()) ** 2 / 2000
    assert result.standard_error == pytest.approx(np.sqrt(within + between), rel=0.02)
    assert "cohort of 2,000" in str(result)


def test_the_prevalence_of_two_phases_is_as_sure_as_the_cohorts():
    y = np.arange(400) < 100
    result = bs.ci(None, y, "mean", strata=bs.TwoPhase(y), sample_weight=10 - 9 * y, seed=0)
    cohort = bs.ci(None, np.arange(3100) < 100, "mean", seed=0)
    assert result.standard_error == pytest.approx(cohort.standard_error, rel=0.03)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sample_weight": None}, "needs sample_weight"),
        ({"sample_weight": np.full(900, 1 / 900)}, "must sum to the cohort's counts"),
        ({"cluster": bs.Blocks("psu")}, "cannot take Blocks"),
        ({"method": "jackknife"}, "cannot allow for TwoPhase"),
        ({"strata": [bs.TwoPhase("y"), "psu"]}, "the whole of strata="),
    ],
)
def test_two_phase_refusals(sample, change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sample.resample.auc_ci("y", "a", **TWO_PHASE | change)


@pytest.mark.parametrize("design", [SURVEY, SURVEY | {"method": "jackknife"}, TWO_PHASE])
def test_the_rows_that_omit_leaves_are_a_domain(sample, design):
    is_out = sample.psu > 0
    call = {"data": sample, "metric": "mean", "seed": 0, **design}
    left = bs.ci(None, sample.x.mask(is_out), nan_policy="omit", **call)
    domain = bs.ci(None, "x", by=is_out, **call)[0]
    assert left.standard_error == pytest.approx(domain.standard_error, rel=0.04)
    assert left.diagnostics.degrees_of_freedom == domain.diagnostics.degrees_of_freedom > 4


def test_a_cross_fit_brings_the_weights_of_two_phases(sample):
    X, y = sample[["a", "b"]], sample.y
    fit = bs.cross_fit(GaussianNB(), X, y, sample_weight=sample.inverse, seed=0, n_jobs=1)
    assert "cohort of" in str(bs.ci(y, fit, "brier", strata=bs.TwoPhase(y), **QUICK))
    with pytest.raises(ValueError, match="cannot allow for TwoPhase"):
        bs.cross_fit(GaussianNB(), X, y, strata=bs.TwoPhase(y), sample_weight=sample.inverse)
    with pytest.raises(ValueError, match="a shuffle cannot take TwoPhase"):
        sample.resample.permutation_test("y", "a", weights_follow="outcome", **TWO_PHASE)


def test_a_weighted_mean_over_groups_takes_the_replicates_weights(sample):
    groups = bs.Groups("domain", weight="rows")
    result = sample.resample.ci("y", "a", "brier", average_over=groups, **SURVEY, **QUICK)
    rows = sample.assign(factor=result.counts(3), loss=(sample.y - sample.a) ** 2).groupby("domain")
    scores = [np.average(own.loss, weights=own.factor * own.w) for _, own in rows]
    assert np.average(scores, weights=rows.factor.sum()) == pytest.approx(result.replicates[3])
