"""The native Cox model of censoring, against R and a naive fit."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx  # noqa: PT013
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import bootscore as bs
from r_scores import matched, scored
from support import quiet, reference

pytestmark = quiet

HORIZON = 6


@pytest.fixture
def patients():
    """Tied times, two causes, and censoring that follows the covariates."""
    n, rng = 120, np.random.default_rng(0)
    x, age, ward = rng.normal(size=n), rng.normal(60, 10, n).round(), rng.integers(0, 3, n)
    event = rng.exponential(8 * np.exp(-0.8 * x))
    censoring = rng.exponential(12 * np.exp(-0.4 * x - (age - 60) / 40 + 0.4 * (ward == 1)))
    columns = {
        "time": np.ceil(np.minimum(event, censoring)),
        "status": (event <= censoring) * rng.choice([1, 1, 2], n),
        "risk": expit(x + rng.normal(size=n) / 2),
        "x": x,
        "age": age,
        "ward": ward,
        "site": np.arange(n) % 2,
        "family": np.arange(n) // 3,
        "w": rng.uniform(0.5, 2, n),
        "f": rng.integers(0, 4, n),
    }
    return pd.DataFrame(columns)


def cox(censor_by=("x", "age"), horizon=HORIZON, **more):
    options = {"censor_by": list(censor_by), "censoring_model": "cox", **more}
    return bs.Survival("time", "status", horizon=horizon, cause=1, **options)


def efron(time, is_censored, x, weight, beta):
    """The score, the information and the baseline hazard's rise at each time, as in R's coxph."""
    risk, score, information, rises = weight * np.exp(x @ beta), 0, 0, {}
    for u in np.unique(time[is_censored]):
        tied = is_censored & (time == u)
        score, rises[u] = score + weight[tied] @ x[tied], 0
        for gone in np.arange(tied.sum()) / tied.sum():
            left, step = risk * ((time >= u) - gone * tied), weight[tied].mean()
            mean = left @ x / left.sum()
            score = score - step * mean
            information += step * ((x - mean).T * left) @ (x - mean) / left.sum()
            rises[u] += step / left.sum()
    return score, information, rises


def naive(rows, terms=("x", "age"), is_weighted=False, horizon=HORIZON):
    """AUC and the Brier score."""
    time, status, risk = (rows[name].to_numpy() for name in ("time", "status", "risk"))
    x, weight = rows[list(terms)].to_numpy(float), rows.w.to_numpy() ** is_weighted
    x, beta = x - x.mean(axis=0), np.zeros(len(terms))
    for _ in range(12):
        score, information, rises = efron(time, status == 0, x, weight, beta)
        beta = beta + np.linalg.solve(information, score)
    hazard = sum(rise * ((u < time) & (u <= horizon)) for u, rise in rises.items())
    corrected = weight * np.exp(hazard * np.exp(x @ beta)) * ((time > horizon) | (status > 0))
    y = (time <= horizon) & (status == 1)
    return [
        roc_auc_score(y, risk, sample_weight=corrected),
        corrected @ (y - risk) ** 2 / weight.sum(),
    ]


def scores(rows, outcome=None, **options):
    options = {"n_resamples": 70, "seed": 0, **options}
    return rows.resample.ci(outcome or cox(), "risk", ["auc", "brier"], **options)


@pytest.mark.parametrize("name", ["gbsg", "mgus2"])
def test_scores_and_errors_are_rs(name):
    expected = reference(name)[1]["score"]["cox"]
    rows = scored(name, 2000, censor_by=expected["columns"], censoring_model="cox")
    for ours, theirs in matched(rows, expected):
        # R stops its fit at 1e-6.
        assert ours.estimate == approx(theirs["estimate"], abs=1e-6), theirs
        if ours.metric != "ipa":
            assert ours.standard_error == approx(theirs["se"], rel=0.1), theirs


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"strata": "site"},
        {"cluster": "family"},
        {"by": "site"},
        {"frequency": "f"},
        {"frequency": "f", "cluster": "family"},
        {"sample_weight": "w"},
        {"sample_weight": "w", "frequency": "f"},
    ],
    ids=str,
)
def test_the_model_is_fitted_again_in_each_replicate(patients, design):
    results, is_weighted = list(scores(patients, **design))[-2:], "sample_weight" in design
    rows = patients[patients.site == 1] if "by" in design else patients
    data = rows.loc[rows.index.repeat(rows.f if "frequency" in design else 1)]
    assert [one.estimate for one in results] == approx(naive(data, is_weighted=is_weighted))
    for b in (0, 69):
        drawn = rows.loc[rows.index.repeat(results[0].counts(b))]
        assert [one.replicates[b] for one in results] == approx(
            naive(drawn, is_weighted=is_weighted)
        )


def test_parts_folds_and_horizons_have_their_own_weights(patients):
    sides = np.array([naive(rows) for _, rows in patients.groupby("site")])
    assert [one.estimate for one in scores(patients, average_over="site")] == approx(sides.mean(0))
    gaps = patients.resample.compare(
        cox(), "risk", None, ["auc", "brier"], between="site", n_resamples=9, seed=0
    )
    assert [one.estimate for one in gaps] == approx(sides[0] - sides[1])
    report = patients.resample.ci(
        cox(horizon=[6, 2.5]), {"model": ["risk", "risk"]}, "brier", n_resamples=9, seed=0
    )
    for result in report:
        assert result.estimate == approx(naive(patients, horizon=result.horizon)[1])


def test_a_landmark_starts_the_clock(patients):
    later = patients[patients.time > 1].assign(time=lambda rows: rows.time - 1)
    assert [one.estimate for one in scores(patients, cox(landmark=1))] == approx(naive(later))


@pytest.mark.parametrize("kind", ["text", "category", "bool"])
def test_labels_are_factors(patients, kind):
    rows = patients.assign(one=patients.ward == 1, two=patients.ward == 2)
    ward = {
        "text": np.array(["north", "east", "west"])[rows.ward],
        "category": rows.ward.astype("category"),
        "bool": rows.one,
    }[kind]
    report = scores(rows.assign(ward=ward), cox(["x", "ward"]))
    terms = ["x", "one"] + ["two"] * (kind != "bool")
    assert [one.estimate for one in report] == approx(naive(rows, terms))
    drawn = rows.loc[rows.index.repeat(report[0].counts(1))]
    assert [one.replicates[1] for one in report] == approx(naive(drawn, terms))


@pytest.mark.parametrize(("shift", "scale"), [(1e9, 1), (0, 1e-9), (-2000, -1e12), (0, 1e90)])
def test_the_origin_and_unit_of_a_covariate_do_not_matter(patients, shift, scale):
    moved = patients.assign(age=scale * (patients.age + shift))
    for ours, theirs in zip(scores(moved), scores(patients)):
        assert_allclose(ours.replicates, theirs.replicates, atol=1e-8)


def test_constant_and_repeated_covariates_add_nothing(patients):
    rows = patients.assign(same=3.3, twice=2 * patients.age + patients.x)
    for ours, theirs in zip(scores(rows, cox(["x", "same", "age", "twice"])), scores(rows)):
        assert_allclose(ours.replicates, theirs.replicates, atol=1e-8)


def test_without_censoring_all_weights_are_one(patients):
    rows = patients[patients.status > 0]
    plain = bs.ci((rows.time <= HORIZON) & (rows.status == 1), rows.risk, ["auc", "brier"], seed=0)
    for ours, theirs in zip(scores(rows, cox(censored=0)), plain):
        assert_allclose(ours.replicates, theirs.replicates[:70])


def test_a_level_without_censoring_has_weights_of_one(patients):
    rows = patients.assign(spared=(patients.status > 0) & (patients.ward == 0))
    result, others = scores(rows, cox(["x", "spared"]))[1], rows[~rows.spared]
    errors = (((rows.time <= HORIZON) & (rows.status == 1)) - rows.risk) ** 2
    total = naive(others, ["x"])[1] * len(others) + errors[rows.spared].sum()
    assert result.estimate == approx(total / len(rows))
    assert result.n_undefined == 0


def separated(patients):
    """Each censored row has the highest `order` of those at risk, so no fit is the best."""
    time = patients.time + np.linspace(0, 0.5, len(patients))
    return patients.assign(time=time, order=-time)


def test_a_failed_fit_of_the_data_is_not_a_score(patients):
    with pytest.raises(ValueError, match=r"(?i)cox|censoring"):
        scores(separated(patients), cox(["order"]))


def test_failed_fits_are_counted_as_undefined(patients):
    rows = separated(patients)
    # Only these two rows stand in the way of a perfect fit.
    exceptions = rows[rows.status == 0].time.nsmallest(2).index
    rows.loc[exceptions, "order"] = rows.order.min()
    for result in scores(rows, cox(["order"]), n_resamples=128):
        fails = np.array([not result.counts(b)[exceptions].any() for b in range(128)])
        assert_array_equal(np.isnan(result.replicates), fails)
        assert result.n_undefined == fails.sum() > 0


def test_huge_frequencies(patients):
    few, many = (
        scores(patients.assign(f=patients.f * scale), frequency="f", n_resamples=640)
        for scale in (10**5, 10**9)
    )
    for ours, theirs in zip(many, few):
        assert ours.n_undefined == 0
        assert ours.estimate == approx(theirs.estimate, abs=1e-5)
        assert 100 * ours.standard_error == approx(theirs.standard_error, rel=0.15)


def test_many_ties_stay_efrons(patients):
    rows = patients.assign(time=np.ceil(patients.time / 6) * 3, f=patients.f * 15)
    assert [one.estimate for one in scores(rows, frequency="f")] == approx(
        naive(rows.loc[rows.index.repeat(rows.f)]), abs=1e-5
    )


def test_merged_rows_keep_their_covariates(patients):
    rows = patients.assign(risk=0.5, time=patients.time.clip(0, 7))
    long = rows.loc[rows.index.repeat(100)]
    ours, theirs = (scores(long, n_resamples=2, draw=draw)[1] for draw in ("auto", "units"))
    assert ours.estimate == approx(theirs.estimate, abs=1e-10)


def test_the_jackknife_swaps_and_shuffles(patients):
    result = scores(patients, method="bca", n_resamples=200)[1]
    assert result.low < result.estimate < result.high
    test = patients.assign(other=0.4).resample.permutation_test(
        cox(), "risk", "other", "brier", n_resamples=99, seed=0
    )
    assert test.statistic == approx(naive(patients)[1] - naive(patients.assign(risk=0.4))[1])
    test = patients.resample.permutation_test(cox(["ward"]), "risk", n_resamples=99, seed=0)
    assert test.statistic == approx(naive(patients, ["ward"])[0])
    assert test.p_value == 0.01


@pytest.mark.parametrize("isa", ["best", "narrow", "baseline", "portable"])
def test_any_instruction_set_and_thread_count_gives_the_same_bits(patients, isa, monkeypatch):
    expected = scores(patients, n_resamples=200, n_jobs=1)[0].replicates
    monkeypatch.setenv("BOOTSCORE_SIMD", isa)
    assert_array_equal(scores(patients, n_resamples=130, n_jobs=2)[0].replicates, expected[:130])


def test_bad_covariates_are_refused(patients):
    with pytest.raises(ValueError, match="censor_by"):
        scores(patients, bs.Survival("time", "status", horizon=6, cause=1, censoring_model="cox"))
    for wrong in (np.nan, np.inf):
        with pytest.raises(ValueError, match="age"):
            scores(patients.assign(age=patients.age.where(patients.index > 0, wrong)))
    with pytest.raises(ValueError, match="terms"):
        scores(patients.assign(age=[f"id{row}" for row in patients.index]))
