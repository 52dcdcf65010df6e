"""The simulated populations of the coverage study.

A population draws many data sets at once, as one frame with a `set` column. A setting's true value
is its metric on several million further rows, pooled.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri, softmax

import bootscore as bs
from bootscore import metrics as m

RARER = (10, 30, 100, 1000)


@dataclass(frozen=True)
class Setting:
    family: str
    name: str
    #: Takes a generator and a number of data sets.
    draw: Callable
    #: The arguments of `ci`, or of `compare` if they hold `a`.
    call: dict = field(hash=False)
    #: The least acceptable coverage at the 95% level.
    target: float = 0.92
    #: At least 100 in the rarer class, and away from a boundary.
    is_large: bool = False
    #: Gives all of its rows, if the population is a table.
    population: Callable | None = None


def frame(sets, n, **columns):
    return pd.DataFrame({"set": np.repeat(np.arange(sets), n), **columns})


def scores(rng, sets, n, auc, shape="normal", prevalence=0.2):
    """Scores with about that AUC; `t` is as good a score, and `u` a worse one."""
    y = rng.random(sets * n) < prevalence
    shared, *own = rng.normal(size=(3, sets * n))
    noise, other = (0.8 * shared + 0.6 * one for one in own)
    shift = np.sqrt(2) * ndtri(auc)
    s = shift * y + noise
    if shape == "skewed":
        s = rng.exponential(size=sets * n) * np.where(y, auc / (1 - auc), 1)
    elif shape == "missed":
        # Some positives look like negatives, and the rest stand clear.
        s = noise + 10 * y * (rng.random(sets * n) < 2 * auc - 1)
    elif shape == "tied":
        s = np.clip(np.round(s - shift / 2), -2, 2)
    return frame(
        sets,
        n,
        y=y,
        s=s,
        t=shift * y + other,
        u=0.7 * shift * y + other,
        w=rng.lognormal(0, 0.7, sets * n),
        side=rng.random(sets * n) < 0.5,
    )


def decisions(rng, sets, n, right):
    """Labels that are right with that chance, in either class."""
    y = rng.random(sets * n) < 0.2
    luck = rng.normal(size=(3, sets * n))
    s, t, u = (
        y ^ (0.8 * luck[0] + 0.6 * one > ndtri(share))
        for one, share in zip(luck[[1, 2, 2]], (right, right, right**1.5))
    )
    return frame(
        sets,
        n,
        y=y,
        s=s,
        t=t,
        u=u,
        w=rng.lognormal(0, 0.7, sets * n),
        side=rng.random(sets * n) < 0.5,
    )


def risks(rng, sets, n, spread):
    """Calibrated risks, at a prevalence near 20%."""
    odds = rng.normal(-1.39 * np.sqrt(1 + spread**2 / 2.9), spread, sets * n)
    t, u = expit(odds + rng.normal(size=(2, sets * n)) * 0.7)
    return frame(
        sets,
        n,
        y=rng.random(sets * n) < expit(odds),
        s=expit(odds),
        t=t,
        u=u,
        w=rng.lognormal(0, 0.7, sets * n),
    )


def errors(rng, sets, n, shape):
    noise = {
        "normal": lambda: rng.normal(size=sets * n),
        "skewed": lambda: (rng.gamma(4, size=sets * n) - 4) / 2,
        "exponential": lambda: rng.exponential(size=sets * n) - 1,
        "lognormal": lambda: (rng.lognormal(size=sets * n) - 1.65) / 2.16,
    }[shape]
    s, error = rng.normal(0, 1.5, sets * n), noise()
    return frame(sets, n, y=s + error, s=s, t=s + noise() / 2, u=s + noise() / 2, error=error)


def classes(rng, sets, n):
    y = rng.choice(4, sets * n, p=[0.4, 0.3, 0.2, 0.1])
    p = softmax(
        1.5 * np.eye(4)[y] + rng.normal(size=(sets * n, 4)) + np.log([4, 3, 2, 1]) / 2, axis=1
    )
    return frame(sets, n, y=y, **{f"p{k}": p[:, k] for k in range(4)})


def clusters(rng, sets, n, auc):
    """`n` clusters of about ten rows and unequal size, which differ in prevalence and in skill."""
    cluster = np.repeat(np.arange(sets * n), np.ceil(rng.lognormal(2, 0.7, sets * n)).astype(int))
    effect, size = rng.normal(size=(4, sets * n))[:, cluster], len(cluster)
    y = rng.random(size) < expit(effect[0] - 0.8)
    s, t = (
        np.sqrt(2) * ndtri(auc) * (y - 0.5)
        + 0.6 * np.where(y, effect[1], effect[k])
        + 0.8 * rng.normal(size=size)
        for k in (2, 3)
    )
    return pd.DataFrame(
        {
            "set": cluster // n,
            "cluster": cluster,
            "y": y,
            "s": s,
            "t": t,
            "p": expit(s),
            "side": rng.random(size) < 0.5,
        }
    )


def strata(rng, sets, n, size):
    """`n` strata with effects of their own, each a case and its matched controls."""
    stratum = np.tile(np.repeat(np.arange(n), size), sets)
    y = np.arange(sets * n * size) % size == 0
    return frame(
        sets,
        n * size,
        stratum=stratum,
        y=y,
        s=y + np.linspace(-1, 1, n)[stratum] + rng.normal(size=len(y)),
    )


def follow_up(rng, sets, n, censoring):
    """About 30% have the event by time 1. `censoring` is the hazard of being lost."""
    x = rng.normal(size=sets * n)
    event, lost = rng.exponential(3.3 * np.exp(-0.9 * x)), rng.exponential(1 / censoring, sets * n)
    s, t, u = (
        1 - np.exp(-np.exp(0.9 * (x + rng.normal(size=sets * n) * blur)) / 3.3)
        for blur in (0, 0.5, 0.5)
    )
    return frame(sets, n, time=np.minimum(event, lost), status=event <= lost, s=s, t=t, u=u)


def runs(rng, sets, n, n_runs):
    """Whether each run is right. Rows differ in difficulty, and runs in skill."""
    skill = rng.normal(1, 0.25, (sets, 1, n_runs)) + rng.normal(size=(sets, n, 1))
    right = (skill + rng.normal(size=(sets, n, n_runs)) / 2 > 0).reshape(-1, n_runs)
    return frame(sets, n, **{f"run{k}": right[:, k] for k in range(n_runs)})


def settings():
    one = {"y_true": "y", "y_pred": "s"}

    def named(metric):
        return getattr(metric, "label", metric)

    for k, shape, auc in product(RARER, ("normal", "skewed", "tied", "missed"), (0.7, 0.9, 0.98)):
        draw = partial(scores, n=5 * k, auc=auc, shape=shape)
        yield Setting(
            "AUC",
            f"{k} positives, {shape}, {auc}",
            draw,
            one,
            0.93,
            k >= 100 and k * (1 - auc) > 9.9,
        )
    for k, auc in product(RARER[:2], (0.5, 0.8, 0.95)):
        yield Setting(
            "AUC",
            f"{k} in each class, {auc}",
            partial(scores, n=2 * k, auc=auc, prevalence=0.5),
            one,
            0.93,
        )
    for metric, k, auc in product(
        ("average_precision", m.partial_auc(0.2), m.sensitivity_at_specificity(0.9)),
        RARER,
        (0.75, 0.95),
    ):
        call = one | {"metric": metric}
        yield Setting(
            "other ranking",
            f"{named(metric)}, {k} positives, AUC {auc}",
            partial(scores, n=5 * k, auc=auc),
            call,
            is_large=k >= 100 and auc < 0.9,
        )
    for metric, k, right in product(
        ("accuracy", "recall", "precision", "f1", "balanced_accuracy", "mcc", "kappa"),
        RARER,
        (0.7, 0.9, 0.98),
    ):
        family, target = (
            ("proportions", 0.93)
            if metric in ("accuracy", "recall", "precision")
            else ("other decisions", 0.92)
        )
        yield Setting(
            family,
            f"{metric}, {k} positives, {right} right",
            partial(decisions, n=5 * k, right=right),
            one | {"metric": metric},
            target,
            k >= 100 and right < 0.95,
        )
    probability = (
        "brier",
        "brier_skill",
        "log_loss",
        "calibration_slope",
        "calibration_intercept",
        "observed_expected",
        m.net_benefit(0.2),
    )
    for metric, k, spread in product(probability, RARER, (1, 3)):
        if k < 1000 or "calibration" not in named(metric):
            yield Setting(
                "probability",
                f"{named(metric)}, {k} positives, log odds SD {spread}",
                partial(risks, n=5 * k, spread=spread),
                one | {"metric": metric},
                is_large=k >= 100,
            )
    for metric, n, shape in product(
        ("mse", "rmse", "mae", "r2", "pearson", "spearman"),
        (20, 50, 200, 2000),
        ("normal", "skewed"),
    ):
        yield Setting(
            "regression",
            f"{metric}, {n} rows, {shape} errors",
            partial(errors, n=n, shape=shape),
            one | {"metric": metric},
            is_large=n >= 200,
        )
    for metric, n, shape in product(
        ("mean", "median", m.quantile(0.9)), (20, 50, 200, 2000), ("normal", "exponential")
    ):
        large = n >= (2000 if "quantile" in named(metric) else 200)
        yield Setting(
            "per-row scores",
            f"{named(metric)}, {n} rows, {shape}",
            partial(errors, n=n, shape=shape),
            {"y_pred": "error", "metric": metric},
            is_large=large,
        )
    for n in (20, 200, 2000):
        yield Setting(
            "heavy tails",
            f"mean, {n} rows, lognormal",
            partial(errors, n=n, shape="lognormal"),
            {"y_pred": "error", "metric": "mean"},
        )
        yield Setting(
            "heavy tails",
            f"mse, {n} rows, exponential errors",
            partial(errors, n=n, shape="exponential"),
            one | {"metric": "mse"},
        )
        yield Setting(
            "heavy tails",
            f"mse, {n} rows, lognormal errors",
            partial(errors, n=n, shape="lognormal"),
            one | {"metric": "mse"},
        )
    for metric, k in product(
        (m.f1(average="macro"), m.auc(average="macro"), "balanced_accuracy", "log_loss"), RARER[:3]
    ):
        call = {"y_true": "y", "y_pred": {"s": ["p0", "p1", "p2", "p3"]}, "metric": metric}
        yield Setting(
            "multiclass",
            f"{named(metric)}, {k} in the rarest class",
            partial(classes, n=10 * k),
            call,
            is_large=k >= 100,
        )

    for metric, n, auc in product(
        ("auc", m.accuracy(threshold=0.5), m.recall(threshold=0.5), "brier", "average_precision"),
        (10, 30, 100),
        (0.75, 0.99),
    ):
        call = {"y_true": "y", "y_pred": "p", "metric": metric, "cluster": "cluster"}
        yield Setting(
            "clusters",
            f"{named(metric)}, {n} clusters, AUC {auc}",
            partial(clusters, n=n, auc=auc),
            call,
            0.92 if metric in ("brier", "average_precision") else 0.93,
        )
    for (n, size), metric in product([(10, 3), (100, 2), (100, 3), (20, 5)], ("auc", "mean")):
        call = {
            "y_true": "y" if metric == "auc" else None,
            "y_pred": "s",
            "metric": metric,
            "strata": "stratum",
        }
        yield Setting(
            "small strata",
            f"{metric}, {n} strata of {size}",
            partial(strata, n=n, size=size),
            call,
            0.93 if metric == "auc" else 0.92,
        )
    weighted = [
        ("auc", partial(scores, auc=0.8)),
        ("auc", partial(scores, auc=0.97)),
        ("recall", partial(decisions, right=0.9)),
        ("brier", partial(risks, spread=2)),
    ]
    for (metric, draw), k in product(weighted, RARER):
        name = f"{metric} {next(iter(draw.keywords.values()))}, {k} positives"
        yield Setting(
            "weights",
            name,
            partial(draw, n=5 * k),
            one | {"metric": metric, "sample_weight": "w"},
            0.92 if metric == "brier" else 0.93,
            k >= 1000,
        )
    outcome = bs.Survival("time", "status", horizon=1)
    for metric, n, (kind, hazard) in product(
        ("auc", "brier", "brier_skill", "harrell_c", "uno_c"),
        (50, 150, 600),
        [("light", 0.15), ("heavy", 1.2)],
    ):
        call = {"y_true": outcome, "y_pred": "s", "metric": metric}
        yield Setting(
            "censored",
            f"{metric}, {n} subjects, {kind} censoring",
            partial(follow_up, n=n, censoring=hazard),
            call,
            0.93 if metric == "auc" else 0.92,
            n >= 600,
        )
    for n_runs, n in product((3, 5, 20), (100, 1000)):
        call = {"y_pred": bs.Runs([f"run{k}" for k in range(n_runs)]), "metric": "mean"}
        yield Setting("runs", f"{n_runs} runs, {n} rows", partial(runs, n=n, n_runs=n_runs), call)

    pairs = [
        ("auc", partial(scores, auc=0.8), "su"),
        ("auc", partial(scores, auc=0.97), "su"),
        ("average_precision", partial(scores, auc=0.8), "su"),
        ("accuracy", partial(decisions, right=0.9), "su"),
        ("f1", partial(decisions, right=0.9), "su"),
        ("brier", partial(risks, spread=2), "st"),
        ("log_loss", partial(risks, spread=2), "st"),
        ("mse", partial(errors, shape="skewed"), "st"),
    ]
    for (metric, draw, (a, b)), k in product(pairs, RARER):
        name, call = (
            f"{metric} {next(iter(draw.keywords.values()))}, {5 * k} rows",
            {"y_true": "y", "a": a, "metric": metric},
        )
        target = 0.93 if metric in ("auc", "accuracy") else 0.92
        yield Setting(
            "paired differences", name, partial(draw, n=5 * k), call | {"b": b}, target, k >= 1000
        )
        if a + b == "su":
            yield Setting(
                "gaps",
                name + " a side",
                partial(draw, n=10 * k),
                call | {"between": "side"},
                target,
                k >= 1000,
            )
    for n in (10, 30, 100):
        call = {"y_true": "y", "a": "s", "cluster": "cluster"}
        yield Setting(
            "paired differences",
            f"auc, {n} clusters",
            partial(clusters, n=n, auc=0.75),
            call | {"b": "t"},
            0.93,
        )
        yield Setting(
            "gaps",
            f"auc, within {n} clusters",
            partial(clusters, n=n, auc=0.75),
            call | {"between": "side"},
            0.93,
        )
    for metric, n in product(("auc", "brier"), (50, 600)):
        call = {"y_true": outcome, "a": "s", "b": "t", "metric": metric}
        yield Setting(
            "paired differences",
            f"censored {metric}, {n} subjects",
            partial(follow_up, n=n, censoring=0.6),
            call,
            0.93 if metric == "auc" else 0.92,
        )


def rivals(rng, sets, n):
    """Five equally good and correlated models, and an outcome that none is linked to."""
    y, shared = rng.random(sets * n) < 0.3, rng.normal(size=sets * n)
    models = {name: expit(y - 1 + 0.7 * (shared + rng.normal(size=sets * n))) for name in "pqrst"}
    unlinked = rng.random(sets * n) < 0.3
    return frame(
        sets,
        n,
        y=y,
        unlinked=unlinked,
        balance=np.where(unlinked, 7, 3),
        side=rng.integers(0, 3, sets * n),
        **models,
    )


def unlinked(draw, rng, sets):
    """`noise` is a score without skill. It shares a cluster's or stratum's effect, as `y` does."""
    data = draw(rng, sets)
    noise = rng.normal(size=len(data))
    if "cluster" in data:
        noise += rng.normal(size=data.cluster.max() + 1)[data.cluster]
    if "stratum" in data:
        noise += data.stratum / 10
    return data.assign(noise=expit(noise))


def nulls():
    """Settings in which the null hypothesis is true."""
    outcome = bs.Survival("time", "status", horizon=1)
    exchangeable = [
        *(
            (f"{metric} {auc}", partial(scores, auc=auc), {"metric": metric})
            for metric in ("auc", "average_precision")
            for auc in (0.7, 0.97)
        ),
        *(
            (f"{metric} {right}", partial(decisions, right=right), {"metric": metric})
            for metric in ("accuracy", "recall", "f1", "mcc")
            for right in (0.7, 0.95)
        ),
        *(
            (metric, partial(risks, spread=2), {"metric": metric, "a": "u"})
            for metric in ("brier", "log_loss")
        ),
        *(
            (metric, partial(errors, shape="skewed"), {"metric": metric, "a": "u"})
            for metric in ("mse", "r2", "spearman")
        ),
        ("weighted auc", partial(scores, auc=0.8), {"sample_weight": "w"}),
        *(
            (
                f"censored {metric}",
                partial(follow_up, censoring=0.6),
                {"metric": metric, "y_true": outcome, "a": "u"},
            )
            for metric in ("auc", "brier", "harrell_c")
        ),
    ]
    for (name, draw, own), n in product(exchangeable, (50, 150, 500)):
        call, draw = {"y_true": "y", "a": "s", "b": "t"} | own, partial(draw, n=n)
        for family in ("compare", "swap"):
            yield Setting(family, f"{name}, {n} rows", draw, call)
        if draw.func in (scores, decisions):
            yield Setting(
                "between",
                f"{name}, {n} rows a side",
                partial(draw, n=2 * n),
                call | {"b": None, "between": "side"},
            )
        if draw.func is not decisions and n == 50:
            yield Setting(
                "shuffle",
                f"{name}, {n} rows",
                partial(unlinked, draw),
                call | {"a": "noise", "b": None},
            )
    for n in (10, 30, 100):
        draw, call = (
            partial(clusters, n=n, auc=0.75),
            {"y_true": "y", "a": "s", "cluster": "cluster"},
        )
        yield from (
            Setting(family, f"auc, {n} clusters", draw, call | {"b": "t"})
            for family in ("compare", "swap")
        )
        yield Setting("between", f"auc, within {n} clusters", draw, call | {"between": "side"})
        if n < 100:
            yield Setting(
                "shuffle",
                f"average_precision, {n} clusters",
                partial(unlinked, draw),
                call | {"a": "noise", "metric": "average_precision"},
            )
    yield Setting(
        "shuffle",
        "auc, 30 strata of 3",
        partial(unlinked, partial(strata, n=30, size=3)),
        {"y_true": "y", "a": "noise", "strata": "stratum"},
    )
    call = {
        "y_true": "unlinked",
        "a": "p",
        "metric": "average_precision",
        "sample_weight": "balance",
        "weights_follow": "outcome",
    }
    yield Setting("shuffle", "class-balancing weights", partial(rivals, n=100), call)
    for n_runs in (3, 10):
        a, b = (bs.Runs([f"run{k}" for k in range(start, start + n_runs)]) for start in (0, n_runs))
        yield Setting(
            "compare",
            f"{n_runs} runs each",
            partial(runs, n=200, n_runs=2 * n_runs),
            {"a": a, "b": b, "metric": "mean"},
        )
    for adjust, n in product(("holm", "max_t", "fdr_bh"), (50, 300)):
        draw, call, name = (
            partial(rivals, n=n),
            {"y_true": "y", "adjust": adjust},
            f"{adjust}, {n} rows",
        )
        yield Setting(
            "compare, family-wise", f"all pairs, {name}", draw, call | {"a": list("pqrst")}
        )
        yield Setting(
            "between, family-wise",
            f"{name} a side",
            partial(rivals, n=3 * n),
            call | {"a": "p", "between": "side"},
        )
        yield Setting(
            "swap, family-wise", name, draw, call | {"a": list("pqrs"), "b": "t", "metric": "brier"}
        )
        yield Setting(
            "shuffle, family-wise", name, draw, call | {"y_true": "unlinked", "a": list("pqrst")}
        )


def analyse(setting, data, **options):
    verb = bs.compare if "a" in setting.call else bs.ci
    return verb(**setting.call | options, data=data, seed=0)


def true_value(setting, rows=3_000_000):
    rng = np.random.default_rng(1)
    sets = max(10_000 * (setting.family == "runs"), rows // len(setting.draw(rng, 1)))
    pooled = analyse(
        setting,
        setting.draw(rng, sets) if setting.population is None else setting.population(),
        n_resamples=1,
        method="percentile",
        cluster=None,
        strata=None,
    )
    return pooled.to_frame().estimate[0]
