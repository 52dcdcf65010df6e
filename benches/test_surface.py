"""Every verb, metric, design and method, and inputs that nothing was tuned on."""

from functools import cache

import numpy as np
import polars as pl
import pytest

import bootscore as bs
from bootscore import metrics as m
from timing import B, best, table

AT_ONE = bs.Survival("time", "status", horizon=1.0)
SETTINGS = {
    "partial_auc": 0.2,
    "sensitivity_at_specificity": 0.9,
    "specificity_at_sensitivity": 0.9,
    "net_benefit": 0.2,
    "fbeta": 2,
    "quantile": 0.9,
}
DECISIONS = (
    "accuracy",
    "balanced_accuracy",
    "precision",
    "recall",
    "specificity",
    "npv",
    "f1",
    "fbeta",
    "mcc",
    "kappa",
)
GRADED = (
    "auc",
    "average_precision",
    *list(SETTINGS)[:4],
    "brier",
    "brier_skill",
    "log_loss",
    "calibration_slope",
    "calibration_intercept",
    "observed_expected",
)


def metric_job(name, *columns):
    return "ci", (*columns, getattr(m, name)(SETTINGS[name]) if name in SETTINGS else name), {}


JOBS = {
    **{name: metric_job(name, "y", "a") for name in GRADED},
    **{name: metric_job(name, "y", "called") for name in DECISIONS},
    **{
        name: metric_job(name, "target", "a")
        for name in ("mse", "rmse", "mae", "r2", "pearson", "spearman")
    },
    **{name: metric_job(name, None, "a") for name in ("mean", "median", "quantile")},
    "from_totals": (
        "ci",
        (None, {"both": ["a", "b"]}, m.from_totals(lambda t: t[:, 0] / t[:, 1])),
        {},
    ),
    "macro f1, 5 classes": ("ci", ("site", "guess", m.f1(average="macro")), {}),
    "macro auc, 5 classes": (
        "ci",
        ("site", {"all": ["a", "b", "target", "time", "weight"]}, m.auc(average="macro")),
        {},
    ),
    **{f"censored {name}": metric_job(name, AT_ONE, "a") for name in ("brier", "auc", "uno_c")},
    "harrell_c": metric_job("harrell_c", bs.Survival("time", "status"), "a"),
    "integrated_brier": metric_job(
        "integrated_brier", bs.Survival("time", "status", horizon=[0.5, 1]), {"both": ["a", "b"]}
    ),
    **{
        method: ("auc_ci", ("y", "a"), {"method": method})
        for method in ("percentile", "basic", "normal", "bca", "delong")
    },
    "wilson": ("ci", ("y", "called", "accuracy"), {"method": "wilson"}),
    **{
        option: ("auc_ci", ("y", "a"), {option: column})
        for option, column in [
            ("cluster", "subject"),
            ("strata", "site"),
            ("sample_weight", "weight"),
            ("by", "site"),
            ("average_over", "site"),
        ]
    },
    "runs": ("auc_ci", ("y", bs.Runs(["a", "b"])), {}),
    "paired": ("compare", ("y", "a", "b"), {}),
    "between": ("compare", ("y", "a"), {"between": "site"}),
    "shuffle": ("permutation_test", ("y", "a"), {}),
    "shuffle of a continuous outcome": ("permutation_test", ("target", "a", None, "mse"), {}),
    "swap": ("permutation_test", ("y", "a", "b"), {}),
    **{
        f"{kind} curve": ("curve", ("y", "a", kind), {})
        for kind in ("roc", "precision_recall", "calibration", "net_benefit")
    },
}
BUDGETS = {
    "f1": 1.1,
    "bca": 1.3,
    "cluster": 1.5,
    "strata": 1.5,
    "paired": 1.6,
    "shuffle": 2,
    "sample_weight": 2.5,
    "average_precision": 2.5,
    "swap": 3,
    "censored brier": 5,
    "censored auc": 8,
    "harrell_c": 15,
}


@cache
def data(n):
    return table(n).assign(guess=lambda df: np.where(df.weight > 1, df.site, 0))


def resamples(n):
    return B if n < 10**6 else 640


@cache
def plain(n):
    return best(lambda: bs.auc_ci("y", "a", data=data(n), n_resamples=resamples(n), seed=0))[0]


def call(job, frame, **options):
    verb, arguments, own = JOBS[job]
    return lambda: getattr(bs, verb)(
        *arguments, data=frame, n_resamples=resamples(len(frame)), seed=0, **own, **options
    )


@pytest.mark.parametrize("job", BUDGETS)
def test_budgets(timed, record, job):
    """Cost in plain auc_ci calls, at 30,000 rows"""
    record(job, timed(call(job, data(30_000)))[0] / plain(30_000), at_most=BUDGETS[job])


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("n", [100, 10**4, 10**6])
def test_everything(timed, record, job, n):
    """Cost in plain auc_ci calls of the same size (640 resamples at a million rows)"""
    seconds, _ = timed(call(job, data(n)))
    record(f"{job}, {n:,} rows", seconds / plain(n), note=f"{seconds * 1e3:,.1f} ms")


@pytest.mark.parametrize("job", ["auc", "paired", "swap", "roc curve"])
@pytest.mark.parametrize("n", [100, 10**4, 10**6])
def test_interfaces(timed, record, job, n):
    """Other ways in, against the function on a pandas frame"""
    (verb, arguments, _), frame = JOBS[job], data(n)
    options = {"n_resamples": resamples(n), "seed": 0}
    seconds, expected = timed(call(job, frame))
    columns = [frame[name].to_numpy() if name in frame else name for name in arguments]
    for way, other in [
        ("accessor", lambda: getattr(frame.resample, verb)(*arguments, **options)),
        ("Polars", call(job, pl.from_pandas(frame))),
        ("arrays", lambda: getattr(bs, verb)(*columns, **options)),
    ]:
        taken, result = best(other)
        assert (
            result.to_frame()
            .select_dtypes("number")
            .equals(expected.to_frame().select_dtypes("number"))
        )
        record(f"{job}, {way}, {n:,} rows", taken / seconds)


def sizes_as_in_zipf(df):
    return np.random.default_rng(0).zipf(1.5, len(df)) % 500


AWKWARD = {
    "heavy ties": (lambda df: df.assign(a=df.a.round(1)), {}),
    "light ties": (lambda df: df.assign(a=df.a.rank() // 6), {}),
    "1% positives": (lambda df: df.assign(y=df.y * (df.weight < 0.55)), {}),
    "sorted rows": (lambda df: df.sort_values("a"), {}),
    "labels as text": (lambda df: df.assign(y=df.y.map({0: "no", 1: "yes"})), {"pos_label": "yes"}),
    "one huge cluster": (
        lambda df: df.assign(subject=df.subject * (df.site > 1)),
        {"cluster": "subject"},
    ),
    "clusters keyed by text": (
        lambda df: df.assign(subject="id" + df.subject.astype(str)),
        {"cluster": "subject"},
    ),
    "500 groups of very unequal size": (
        lambda df: df.assign(site=sizes_as_in_zipf),
        {"by": "site"},
    ),
    **{
        f"strata of {size}": (
            lambda df, size=size: df.assign(site=np.arange(len(df)) // size),
            {"strata": "site"},
        )
        for size in (3, 40, 400)
    },
}


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("n", [10**4, 10**6])
def test_awkward_inputs(timed, record, case, n):
    """AUC on awkward inputs, in plain auc_ci calls of the same size"""
    change, options = AWKWARD[case]
    record(f"{case}, {n:,} rows", timed(call("auc", change(data(n)), **options))[0] / plain(n))
