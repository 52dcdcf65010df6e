"""What each design and question costs, over the plain call on the same rows."""

import numpy as np
import pytest

import bootscore as bs
from timing import best, table


def calls(n):
    df = table(n).assign(row=np.arange(n), day=np.arange(n) // 20, user=np.arange(n) // 10)
    df = df.assign(reader=df.row % 10, drift=df.a + np.sin(df.row / 7))
    df = df.assign(psu=df.user % 40, stratum=df.user % 20, drift_size=1 + df.drift.abs())
    models = {k: df.a + np.random.default_rng(k).normal(size=n) for k in range(10)}
    long = df.melt(["y", "row"], ["a", "b"], "model")
    users = bs.Groups("user", weight="rows", skip_undefined=True)
    blend = bs.metrics.combine(np.multiply, ["auc", "brier"])
    auc_ci, ci, compare, curve = (
        getattr(df.resample, verb) for verb in ("auc_ci", "ci", "compare", "curve")
    )

    def plain(**options):
        return auc_ci("y", "a", **options)

    return {
        "Long": (
            lambda: bs.auc_ci("y", bs.Long("value", model="model", item="row"), data=long),
            lambda: auc_ci("y", ["a", "b"]),
        ),
        "Blocks of rows": (
            lambda: ci(None, "drift", "mean", cluster=bs.Blocks("row")),
            lambda: ci(None, "drift", "mean"),
        ),
        "Blocks of 2": (lambda: plain(cluster=bs.Blocks("row", 2)), plain),
        "Blocks of days": (lambda: plain(cluster=bs.Blocks("day")), plain),
        "Crossed": (lambda: plain(cluster=bs.Crossed("reader", "user")), plain),
        "Crossed, by reader": (
            lambda: plain(cluster=bs.Crossed("reader", "user"), average_over="reader"),
            plain,
        ),
        "panel": (lambda: plain(cluster=bs.Crossed("reader", bs.Blocks("day"))), plain),
        "survey": (
            lambda: plain(cluster="psu", strata="stratum", sample_weight="drift_size"),
            plain,
        ),
        "users in strata": (lambda: plain(cluster="user", strata="stratum"), plain),
        "two phases": (lambda: plain(strata=bs.TwoPhase("y"), sample_weight=5 - 4 * df.y), plain),
        "jackknife of clusters": (lambda: plain(cluster="psu", method="jackknife"), plain),
        "10 imputations": (lambda: auc_ci("y", bs.Imputations(np.c_[*models.values()])), plain),
        "Groups": (lambda: plain(average_over=users, cluster="user"), plain),
        "best": (lambda: auc_ci("y", models).best(), lambda: auc_ci("y", models)),
        "ratio": (lambda: compare("y", "a", "b", contrast="ratio"), lambda: compare("y", "a", "b")),
        "combine": (lambda: ci("y", "a", blend), lambda: ci("y", "a", ["auc", "brier"])),
        "simultaneous band": (lambda: curve("y", "a", simultaneous=True), lambda: curve("y", "a")),
        "two curves": (lambda: curve("y", "a", b="b"), lambda: curve("y", ["a", "b"])),
    }


@pytest.mark.parametrize("n", [1000, 100_000])
def test_designs(record, n):
    """Designs and questions, over the plain call"""
    for name, (ours, plain) in calls(n).items():
        seconds = best(ours)[0]
        record(
            f"{name}, {n:,} rows",
            seconds / best(plain)[0],
            at_most=3,
            note=f"{seconds * 1e3:,.1f} ms",
        )
