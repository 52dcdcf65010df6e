"""Against the shortcut that a good engineer would write for one kind of job, and foostrap."""

import numpy as np
import polars as pl
import pytest
from foostrap import foostrap
from scipy.special import softmax
from scipy.stats import rankdata

import bootscore as bs
from bootscore import metrics as m
from timing import B, best, table

FEW = {"n_resamples": 499}
JOBS = {}


def job(allowed):
    """A job gives our call and the shortcut's. Ours may take `allowed` times as long."""

    def register(make):
        JOBS[make.__name__.replace("_", " ")] = make, allowed
        return make

    return register


def columns(n, *names):
    return (table(n)[name].to_numpy() for name in names)


def limits(replicates):
    return np.quantile(replicates, [0.025, 0.975], axis=0)


def auc_of_cells(rng, y, level):
    cells = np.bincount(2 * level + y, minlength=2 * level.max() + 2)
    negative, positive = (
        rng.multinomial(len(y), cells / len(y), B).T.reshape(-1, 2, B).swapaxes(0, 1)
    )
    pairs = (positive * (negative.cumsum(axis=0) - negative / 2)).sum(axis=0)
    return limits(pairs / positive.sum(axis=0) / negative.sum(axis=0))


def class_risks(rng, n, n_classes):
    label = rng.integers(n_classes, size=n)
    logits = rng.standard_normal((n, n_classes), np.float32)
    logits[np.arange(n), label] += 3
    return label, softmax(logits, axis=1)


@job(8)
def f1_of_four_cells(rng):
    y, called = columns(10**6, "y", "called")

    def shortcut():
        _, fp, fn, tp = rng.multinomial(len(y), np.bincount(2 * y + called) / len(y), B).T
        return limits(2 * tp / (2 * tp + fp + fn))

    return lambda: bs.ci(y, called, "f1"), shortcut


@job(4)
def quantile_by_a_beta_draw(rng):
    (a,), n = columns(10**6, "a"), 10**6
    return (
        lambda: bs.ci(None, a, m.quantile(0.9)),
        lambda: limits(np.sort(a)[(rng.beta(0.9 * n, 0.1 * n, B) * n).astype(int)]),
    )


@job(0.12)
def auc_of_rounded_scores(rng):
    y, a = columns(10**6, "y", "a")
    level = (1000 * a).astype(int)
    return lambda: bs.auc_ci(y, level), lambda: auc_of_cells(rng, y, level)


@job(0.12)
def auc_of_a_rare_class(rng):
    y, a = columns(10**6, "y", "a")
    y = y * (rng.random(len(y)) < 0.002)
    return (
        lambda: bs.auc_ci(y, a),
        lambda: auc_of_cells(rng, y, np.searchsorted(np.sort(a[y == 1]), a)),
    )


def by_cluster_totals(rng, losses, cluster):
    drawn = rng.integers(cluster.max() + 1, size=(B, cluster.max() + 1))
    return limits(np.bincount(cluster, losses)[drawn].sum(1) / np.bincount(cluster)[drawn].sum(1))


def squared_errors_in_sites(rng, outcome, metric):
    (y, a), site = columns(10**6, outcome, "a"), rng.integers(300, size=10**6)
    return (
        lambda: bs.ci(y, a, metric, cluster=site),
        lambda: by_cluster_totals(rng, (y - a) ** 2, site),
    )


@job(3)
def mse_by_cluster_totals(rng):
    return squared_errors_in_sites(rng, "target", "mse")


@job(3)
def brier_by_cluster_totals(rng):
    return squared_errors_in_sites(rng, "y", "brier")


@job(1.4)
def text_ids_against_integers(rng):
    data = pl.from_pandas(table(10**6)).with_columns(text="s" + pl.col("subject").cast(pl.String))
    return [
        lambda key=key: bs.auc_ci("y", "a", data=data, cluster=key, **FEW)
        for key in ("text", "subject")
    ]


@job(0.5)
def delong_by_three_sorts(rng):
    y, a = columns(10**6, "y", "a")

    def shortcut():
        ranks = rankdata(a)
        return [np.var(ranks[side] - rankdata(a[side])) for side in (y == 0, y == 1)]

    return lambda: bs.auc_ci(y, a, method="delong"), shortcut


@job(2)
def queries_scored_once(rng):
    (a,), query = columns(10**5, "a"), np.arange(10**5) // 25
    y = np.arange(10**5) % 25 < 4

    def shortcut():
        ranks = a.reshape(-1, 25).argsort(axis=1).argsort(axis=1)
        return bs.ci(None, (ranks[:, :4].sum(axis=1) - 6) / (4 * 21), "mean")

    return lambda: bs.auc_ci(y, a, average_over=query, cluster=query), shortcut


@job(0.5)
def shuffle_of_clusters(rng):
    y, a = columns(10**5, "y", "a")

    def shortcut():
        ranks, outcomes = rankdata(a), y.reshape(-1, 10) * 1.0
        return [ranks @ rng.permutation(outcomes).ravel() for _ in range(499)]

    return lambda: bs.permutation_test(y, a, cluster=np.arange(10**5) // 10, **FEW), shortcut


@job(0.5)
def shuffle_of_classes(rng):
    label, risks = class_risks(rng, 20_000, 12)

    def shortcut():
        losses, start = -np.log(risks).ravel(), 12 * np.arange(len(label))
        return [losses[start + rng.permutation(label)].mean() for _ in range(499)]

    return lambda: bs.permutation_test(label, risks, metric="log_loss", **FEW), shortcut


@job(0.5)
def shuffle_of_numbers(rng):
    y, a = columns(30_000, "target", "a")
    return (
        lambda: bs.permutation_test(y, a, metric="mae", **FEW),
        lambda: [np.abs(a - rng.permutation(y)).mean() for _ in range(499)],
    )


@job(1.1)
def function_in_a_loop(rng):
    y, a = columns(30_000, "target", "a")

    def worst(y, a):
        return np.abs(y - a).max()

    return (
        lambda: bs.ci(y, a, worst, **FEW),
        lambda: [
            worst(y[i], a[i]) for i in (rng.integers(len(y), size=len(y)) for _ in range(499))
        ],
    )


@job(2)
def log_loss_of_500_classes(rng):
    label, risks = class_risks(rng, 20_000, 500)
    return (
        lambda: bs.ci(label, risks, "log_loss"),
        lambda: bs.ci(None, -np.log(risks[np.arange(len(label)), label]), "mean"),
    )


@job(1)
def means_of_100_models_by_a_product(rng):
    scores, n = rng.random((100, 5000)), 5000

    def shortcut():
        counts = [np.bincount(rng.integers(n, size=n), minlength=n) for _ in range(B)]
        return limits(np.array(counts, float) @ scores.T / n)

    return lambda: bs.ci(None, dict(enumerate(scores)), "mean"), shortcut


@job(1)
def all_pairs_of_60_models(rng):
    models = dict(enumerate(rng.random((60, 3000))))

    def shortcut():
        replicates = np.array([row.replicates for row in bs.ci(None, models, "mean")])
        gaps = (replicates[a] - replicates[a + 1 :] for a in range(59))
        return [(np.sort(some), some.std(axis=1)) for some in gaps]

    return lambda: bs.compare(a=models, metric="mean", keep_replicates=False), shortcut


@pytest.mark.parametrize("name", JOBS)
def test_shortcuts(timed, record, name):
    """Our time over the shortcut's"""
    make, allowed = JOBS[name]
    ours, shortcut = make(np.random.default_rng(0))
    seconds = timed(ours)[0]
    record(name, seconds / best(shortcut)[0], at_most=allowed, note=f"{seconds * 1e3:,.1f} ms")


@pytest.mark.parametrize("n", [1000, 10**4, 10**6])
@pytest.mark.parametrize("column", ["a", "called"])
def test_foostrap(timed, record, column, n):
    """Means against foostrap"""
    values = table(n)[column].to_numpy(float)
    ours, result = timed(lambda: bs.ci(None, values, "mean", seed=0))
    options = {"boot_samples": B, "ci_method": "percentile", "parallel": False, "random_state": 0}
    theirs, peer = best(lambda: foostrap(values, **options))
    assert peer.ci == pytest.approx((result.low, result.high), abs=result.standard_error / 3)
    record(
        f"{'0/1' if column == 'called' else 'continuous'}, {n:,} rows", theirs / ours, at_least=1
    )


def test_counts_and_cox(timed, record):
    """A Cox model of censoring on 700 subjects, and a billion rows as counts"""
    outcome = bs.Survival(
        "time", "status", horizon=1.0, censor_by=["b", "weight", "site"], censoring_model="cox"
    )
    seconds, _ = timed(lambda: bs.ci(outcome, "a", "brier", data=table(700)))
    record("Cox", 1e3 * seconds, "ms", at_most=500)
    counts = np.array([70, 10, 5, 15]) * 10**7
    seconds, _ = best(lambda: bs.ci([0, 0, 1, 1], [0, 1, 0, 1], "f1", frequency=counts))
    record("counts", 1e3 * seconds, "ms", at_most=50)
