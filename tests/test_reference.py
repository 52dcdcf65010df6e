"""Agreement with R's pROC, boot, survival and riskRegression."""

import pytest
from pytest import approx  # noqa: PT013

import bootscore as bs
from r_scores import matched, scored
from support import quiet, reference, sksurv

pytestmark = quiet


def binary(name):
    data, values = reference(name)
    return data, data[values["outcome"]] == values["positive"], values


@pytest.mark.parametrize("name", ["asah", "diabetes"])
def test_areas_and_delong(name):
    data, y, values = binary(name)
    for model, expected in values["models"].items():
        result = bs.auc_ci(y, data[model], method="delong")
        assert result.estimate == approx(expected["auc"]["value"], abs=1e-12)
        assert result.standard_error**2 == approx(expected["delong_variance"]["value"], abs=1e-12)
        assert [result.low, result.high] == approx(
            [expected["delong_ci"][end] for end in ("lower", "upper")], abs=1e-12
        )
        metrics = {
            bs.metrics.sensitivity_at_specificity(0.9): expected["sensitivity_at_specificity_0.9"][
                "interpolated"
            ]
        }
        for rate, areas in expected["partial_auc"].items():
            metrics |= {
                bs.metrics.partial_auc(float(rate), kind == "mcclish"): area
                for kind, area in areas.items()
            }
        report = bs.ci(y, data[model], list(metrics), n_resamples=9)
        assert [row.estimate for row in report] == approx(
            [one["value"] for one in metrics.values()], abs=1e-12
        )
    for pair, expected in values["pairs"].items():
        result = data.resample.compare(y, *pair.split(" - "), method="delong")
        ours = [result.estimate, result.standard_error, result.p_value, result.low, result.high]
        assert ours == approx(
            [expected["delong_test"][key] for key in ("difference", "se", "p", "lower", "upper")],
            abs=1e-12,
        )
        assert result.correlation * result.a.standard_error * result.b.standard_error == approx(
            expected["delong_covariance"]["value"]
        )


@pytest.mark.parametrize("name", ["asah", "diabetes"])
@pytest.mark.parametrize("scheme", ["stratified", "unstratified"])
@pytest.mark.parametrize("method", ["percentile", "basic", "bca"])
def test_bootstrap_intervals(name, scheme, method):
    data, y, values = binary(name)
    options = {
        "strata": y if scheme == "stratified" else None,
        "method": method,
        "n_resamples": 100_000,
        "seed": 0,
    }
    results = [
        (data.resample.auc_ci(y, model, **options), one["boot_auc"][scheme])
        for model, one in values["models"].items()
    ]
    results += [
        (data.resample.compare(y, *pair.split(" - "), **options), one["boot_difference"][scheme])
        for pair, one in values["pairs"].items()
    ]
    for result, expected in results:
        limits = expected["bca_jackknife" if method == "bca" else method]
        assert result.standard_error == approx(expected["se"], rel=0.02)
        # About four of R's Monte Carlo errors.
        assert [result.low, result.high] == approx(
            [limits["lower"], limits["upper"]], abs=0.12 * expected["se"]
        )
        # Within strata R leaves out the strata's sizes, which Efron and SciPy divide by.
        if method == "bca" and scheme == "unstratified":
            assert result.diagnostics.acceleration == approx(
                expected["acceleration_jackknife"], abs=1e-3
            )


def test_clusters():
    data, y, values = binary("bacteria")
    result = data.resample.compare(
        y, "small", "full", cluster="child", method="percentile", n_resamples=100_000, seed=0
    )
    assert result.n_units == values["n_clusters"]
    for ours, theirs in zip(
        [result.a, result.b, result], [*values["models"].values(), *values["pairs"].values()]
    ):
        expected = theirs["cluster_bootstrap"]
        assert ours.estimate == approx(
            (theirs.get("auc") or theirs["difference"])["value"], abs=1e-12
        )
        assert ours.standard_error == approx(expected["se"], rel=0.02)
        assert [ours.low, ours.high] == approx(
            [expected["lower"], expected["upper"]], abs=0.1 * expected["se"]
        )


@pytest.mark.parametrize("name", ["gbsg", "mgus2"])
def test_censored_scores_and_errors(name):
    values = reference(name)[1]
    rows = scored(name, 4000)
    for ours, theirs in matched(rows, values["score"]["km"]):
        assert ours.estimate == approx(theirs["estimate"], abs=1e-9)
        if ours.metric != "ipa":
            assert ours.standard_error == approx(theirs["se"], rel=0.1)
    for counts in values["counts"]:
        diagnostics = rows["auc", "full", counts["horizon"]].diagnostics
        assert (diagnostics.n_events, diagnostics.n_censored) == (
            counts["cases"],
            counts["censored"],
        )


@pytest.mark.parametrize("name", ["gbsg", "mgus2"])
def test_censoring_by_covariates(name):
    scores = reference(name)[1]["score"]
    for ours, theirs in matched(
        scored(name, 9, censor_by=scores["strata_km"]["column"]), scores["strata_km"]
    ):
        assert ours.estimate == approx(theirs["estimate"], abs=1e-9)
    cox = scored(
        name,
        2,
        censor_by=scores["cox"]["columns"],
        censoring_model=sksurv("linear_model").CoxPHSurvivalAnalysis(ties="efron"),
    )
    for ours, theirs in matched(cox, scores["cox"]):
        assert ours.estimate == approx(theirs["estimate"], abs=1e-3)


@pytest.mark.parametrize("kind", ["harrell", "uno"])
def test_concordance(kind):
    data, values = reference("gbsg")
    for tau, expected in values["concordance"][kind].items():
        outcome = bs.Survival("time", "status", horizon=None if tau == "none" else float(tau))
        result = data.resample.compare(outcome, "full_1094", "small_1094", f"{kind}_c", seed=0)
        for ours, theirs in [
            (result.a, expected["models"]["full"]),
            (result.b, expected["models"]["small"]),
            (result, expected["contrast"]),
        ]:
            assert ours.estimate == approx(theirs["estimate"], abs=1e-9)
            assert ours.standard_error == approx(theirs["se"], rel=0.1)
