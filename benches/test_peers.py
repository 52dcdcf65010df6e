"""Against other libraries and hand-written loops: one thread each, and default options."""

from functools import partial

import numpy as np
import pytest
import rapidstats
from scipy import stats
from sklearn import metrics, model_selection
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv import metrics as survival_metrics
from sksurv.util import Surv

import bootscore as bs
from timing import B, agrees, best, expert_loop, extrapolated, table

SIZES = [10**4, 10**5, 10**6]


def arrays(n, *names):
    return (table(n)[name].to_numpy() for name in names)


def with_limits(replicates):
    """A loop's whole job ends with its interval."""
    np.quantile(replicates, [0.025, 0.975])
    return replicates


def check(ours, replicates):
    assert agrees(ours, np.mean(replicates), np.std(replicates, ddof=1), len(replicates))


def rank_auc(y, s, axis):
    positives = y.sum(axis)
    return ((stats.rankdata(s, axis=axis) * y).sum(axis) / positives - (positives + 1) / 2) / (
        y.shape[axis] - positives
    )


def by_scipy(data, statistic, count):
    batch = max(1, 10**6 // len(data[0]))
    return stats.bootstrap(
        data, statistic, paired=True, n_resamples=count, batch=batch, method="percentile", rng=0
    ).bootstrap_distribution


def by_loop(data, function, count):
    rng, n = np.random.default_rng(0), len(data[0])
    return [
        function(*(column[rows] for column in data))
        for rows in (rng.integers(0, n, n) for _ in range(count))
    ]


def by_rapidstats(method, data, field, count):
    """Its mean and SD, from the normal interval that it gives."""
    bootstrap = rapidstats.Bootstrap(
        count, method="standard", sampling_method="multinomial", seed=0, n_jobs=1
    )
    result = getattr(bootstrap, method)(*data)
    low, _, high = getattr(result, field) if field else result
    return (low + high) / 2, (high - low) / 3.92


@pytest.mark.parametrize(("n", "target"), [(133, 1.5), (10**4, 4), (10**5, 4), (10**6, 4)])
def test_auc_loop(timed, record, n, target):
    """AUC against the hand-tuned numba loop"""
    y, a = arrays(n, "y", "a")
    ours, result = timed(lambda: bs.auc_ci(y, a, seed=0))
    theirs, replicates = best(lambda: with_limits(expert_loop().auc_replicates(y, a, B, 0)))
    check(result.replicates, replicates)
    record(f"{n:,} rows", theirs / ours, at_least=target, note=f"{ours * 1e3:,.1f} ms")


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("metric", ["brier", "mean"])
def test_mean_loop(timed, record, metric, n):
    """Means against the hand-tuned numba loop"""
    y, a = arrays(n, "y", "a")
    ours, result = timed(lambda: bs.ci(y if metric == "brier" else None, a, metric, seed=0))
    theirs, replicates = best(
        lambda: with_limits(
            expert_loop().mean_replicates((y - a) ** 2 if metric == "brier" else a, B, 0)
        )
    )
    check(result.replicates, replicates)
    record(f"{metric}, {n:,} rows", theirs / ours, at_least=1.5, note=f"{ours * 1e3:,.1f} ms")


def test_groups_loop(timed, record):
    """Many groups against the hand-tuned numba loop"""
    data = table(500_000).assign(group=np.arange(500_000) % 1000)
    ours, report = timed(lambda: data.resample.auc_ci("y", "a", by="group", seed=0))
    theirs, replicates = best(
        lambda: [
            with_limits(expert_loop().auc_replicates(rows.y, rows.a, B, 0))
            for _, rows in data[["y", "a"]].groupby(data.group)
        ]
    )
    check(report[-1].replicates, replicates[-1])
    record("1,000 groups of 500 rows", theirs / ours, at_least=2.5, note=f"{ours * 1e3:,.0f} ms")


@pytest.mark.parametrize("n", SIZES)
def test_auc_libraries(timed, record, n):
    """AUC against libraries"""
    data = tuple(arrays(n, "y", "a"))
    ours, result = timed(lambda: bs.auc_ci(*data, seed=0))
    theirs, summary, count = extrapolated(partial(by_rapidstats, "roc_auc", data, None))
    assert agrees(result.replicates, *summary, count)
    record(f"rapidstats, {n:,} rows", theirs / ours, at_least=100)
    for name, peer in [
        ("SciPy, vectorised ranks", partial(by_scipy, data, rank_auc)),
        ("scikit-learn loop", partial(by_loop, data, metrics.roc_auc_score)),
    ]:
        theirs, replicates, _ = extrapolated(peer)
        check(result.replicates, replicates)
        record(f"{name}, {n:,} rows", theirs / ours, at_least=100)


def f1(y, called, axis):
    return 2 * (y & called).sum(axis) / (y + called).sum(axis)


#: For each metric: its columns, rapidstats' method and field, and a vectorised statistic for SciPy.
OTHERS = {
    "average_precision": (("y", "a"), ("average_precision", None), None),
    "brier": (("y", "a"), ("brier_loss", None), lambda y, a, axis: ((y - a) ** 2).mean(axis)),
    "mse": (
        ("target", "a"),
        ("mean_squared_error", None),
        lambda y, a, axis: ((y - a) ** 2).mean(axis),
    ),
    "rmse": (("target", "a"), ("root_mean_squared_error", None), None),
    "r2": (
        ("target", "a"),
        ("r2", None),
        lambda y, a, axis: 1 - ((y - a) ** 2).mean(axis) / y.var(axis),
    ),
    "mean": (("a",), ("mean", None), np.mean),
    "f1": (("y", "called"), ("confusion_matrix", "fbeta"), f1),
    "accuracy": (
        ("y", "called"),
        ("confusion_matrix", "acc"),
        lambda y, called, axis: (y == called).mean(axis),
    ),
    "mcc": (("y", "called"), ("confusion_matrix", "mcc"), None),
    "median": (("a",), None, np.median),
    "pearson": (
        ("target", "a"),
        None,
        lambda y, a, axis: stats.pearsonr(y, a, axis=axis).statistic,
    ),
    "spearman": (
        ("target", "a"),
        None,
        lambda y, a, axis: (
            stats.pearsonr(
                stats.rankdata(y, axis=axis), stats.rankdata(a, axis=axis), axis=axis
            ).statistic
        ),
    ),
}


@pytest.mark.parametrize("n", [10**4, 10**5])
@pytest.mark.parametrize("metric", OTHERS)
def test_other_metrics(timed, record, metric, n):
    """Other metrics against the faster of rapidstats and vectorised SciPy"""
    names, rapid, statistic = OTHERS[metric]
    data, peers = tuple(arrays(n, *names)), {}
    ours, result = timed(lambda: bs.ci(*(None, *data)[-2:], metric, seed=0))
    if rapid:
        peers["rapidstats"], summary, count = extrapolated(
            partial(by_rapidstats, rapid[0], data, rapid[1]), 0.5
        )
        assert agrees(result.replicates, *summary, count)
    if statistic:
        peers["SciPy"], replicates, _ = extrapolated(partial(by_scipy, data, statistic), 0.5)
        check(result.replicates, replicates)
    fastest = min(peers, key=peers.get)
    record(f"{metric}, {n:,} rows", peers[fastest] / ours, at_least=10, note=fastest)


@pytest.mark.parametrize("n", [2000, 20_000])
@pytest.mark.parametrize("metric", ["brier", "auc", "harrell_c"])
def test_survival(timed, record, metric, n):
    """Censored outcomes against a scikit-survival loop"""
    time, status, risk = arrays(n, "time", "status", "a")
    function = {
        "brier": lambda y, risk: survival_metrics.brier_score(y, y, 1 - risk, [1.0])[1][0],
        "auc": lambda y, risk: survival_metrics.cumulative_dynamic_auc(y, y, risk, [1.0])[0][0],
        "harrell_c": lambda y, risk: survival_metrics.concordance_index_censored(
            y["event"], y["time"], risk
        )[0],
    }[metric]
    # scikit-survival refuses a censoring curve that reaches 0, even past the horizon.
    time, status = np.where(time >= 4, 4, time), np.where(time >= 4, 1, status)
    outcome = bs.Survival(time, status, horizon=None if metric == "harrell_c" else 1.0)
    ours, result = timed(lambda: bs.ci(outcome, risk, metric, seed=0))
    theirs, replicates, _ = extrapolated(
        partial(by_loop, (Surv.from_arrays(status, time), risk), function)
    )
    check(result.replicates, replicates)
    record(f"{metric}, {n:,} subjects", theirs / ours, at_least=500, note=f"{ours * 1e3:,.1f} ms")


@pytest.mark.parametrize("test", ["swap of AUC", "shuffle of AUC", "shuffle of MSE"])
def test_permutations(timed, record, test):
    """Permutation tests of 10,000 rows against vectorised scipy.stats.permutation_test"""
    y, a, b, target = arrays(10**4, "y", "a", "b", "target")

    def auc(s, axis):
        return rank_auc(np.broadcast_to(y, s.shape), s, axis)

    arguments, data, statistic, kind, goal = {
        "swap of AUC": (
            (y, a, b),
            (stats.rankdata(a), stats.rankdata(b)),
            lambda a, b, axis: auc(a, axis) - auc(b, axis),
            "samples",
            300,
        ),
        "shuffle of AUC": ((y, a), (a,), auc, "pairings", 1),
        "shuffle of MSE": (
            (target, a, None, "mse"),
            (target,),
            lambda y, axis: ((y - a) ** 2).mean(axis),
            "pairings",
            1,
        ),
    }[test]
    ours, result = timed(lambda: bs.permutation_test(*arguments, seed=0))
    theirs, null, _ = extrapolated(
        lambda count: (
            stats.permutation_test(
                data, statistic, permutation_type=kind, n_resamples=count, batch=100, rng=0
            ).null_distribution
        )
    )
    check(result.null_distribution, null)
    record(test, theirs / ours, at_least=goal, note=f"{ours * 1e3:,.1f} ms")


@pytest.mark.parametrize("n", [133, 10**4])
def test_bootstrap(timed, record, n):
    """bootstrap((y, s), roc_auc_score, paired=True) against SciPy's, not counting its jackknife"""
    data = tuple(arrays(n, "y", "a"))
    ours, result = timed(lambda: bs.bootstrap(data, metrics.roc_auc_score, paired=True, rng=0))
    theirs, replicates, _ = extrapolated(partial(by_scipy, data, metrics.roc_auc_score))
    check(result.bootstrap_distribution, replicates)
    record(f"{n:,} rows", theirs / ours, at_least=300)


@pytest.mark.parametrize("as_frame", [True, False])
def test_permutation_test_score(timed, record, as_frame):
    """permutation_test_score on the diabetes study against scikit-learn's"""
    X, target = load_diabetes(return_X_y=True, as_frame=as_frame, scaled=False)
    arguments = (
        make_pipeline(StandardScaler(), LogisticRegression()),
        X,
        target > np.median(target),
    )
    options = {
        "cv": model_selection.StratifiedKFold(5, shuffle=True, random_state=0),
        "scoring": "roc_auc",
    }
    ours, result = timed(lambda: bs.permutation_test_score(*arguments, **options))
    theirs, expected = best(lambda: model_selection.permutation_test_score(*arguments, **options))
    np.testing.assert_allclose(result[1], expected[1])
    record(
        "frames" if as_frame else "arrays",
        theirs / ours,
        at_least=2 if as_frame else None,
        note=f"{ours * 1e3:,.0f} ms",
    )
