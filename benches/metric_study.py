"""Settings for the metrics that the populations lack, in the form of `design_study.py`."""

from functools import cache
from types import SimpleNamespace

import numpy as np
from scipy import stats
from scipy.special import expit, logit, ndtr

import bootscore as bs
from bootscore import metrics as m
from design_study import each_setting


def calibration_error(rng, options, metric, n, spread, slope):
    """Risks whose true log odds are `slope` times their own."""

    def sample(rng, size):
        odds = rng.normal(-1, spread, size)
        return expit(odds), expit(slope * odds)

    risk, chance = sample(rng, n)
    result = bs.ci(rng.random(n) < chance, risk, metric, **options)
    risk = expit(stats.norm.ppf(np.linspace(0, 1, 4001)[1::2], -1, spread))
    gaps = expit(slope * logit(risk)) - risk
    if metric == "ece":
        gaps = np.bincount((15 * risk).astype(int), gaps)
    return result, np.abs(gaps).sum() / len(risk), None


def calibration_gap(rng, options, metric, n, shift):
    """Between two groups of unequal size, or with a `shift` between two models."""
    risk = expit(rng.normal(-1, 1, n))
    y = rng.random(n) < risk
    if not shift:
        return (
            bs.compare(y, risk, metric=metric, between=np.arange(n) < n / 10, **options)[0],
            0,
            None,
        )
    odds = stats.norm.ppf(np.linspace(0, 1, 4001)[1::2], -1)
    truth = np.mean(expit(odds + shift) - expit(odds))
    return bs.compare(y, expit(logit(risk) + shift), risk, metric, **options), truth, None


def best_threshold(rng, options, metric, n, shift):
    y = rng.random(n) < 0.3
    truth = 2 * ndtr(shift / 2) - 1 if metric == "youden" else shift / 2
    return bs.ci(y, shift * y + rng.normal(size=n), metric, **options), truth, None


def diagnostic(rng, options, name, n, right):
    y, odds = rng.random(n) < 0.3, right / (1 - right)
    metric, truth = {
        "LR+": ("positive_likelihood_ratio", odds),
        "LR-": ("negative_likelihood_ratio", 1 / odds),
        "PPV": (m.ppv(prevalence=0.02), odds / (odds + 49)),
        "NPV": (m.npv(prevalence=0.02), 49 * odds / (49 * odds + 1)),
    }[name]
    return bs.ci(y, y ^ (rng.random(n) > right), metric, **options), truth, None


def youden_of_noise(rng, options, n_clusters):
    cluster = np.arange(n_clusters).repeat(10)
    y, score = rng.random(len(cluster)) < 0.4, rng.normal(size=len(cluster))
    return bs.ci(y, score, "youden", cluster=cluster, **options), 0, None


def sparse_correlation(rng, options, n, filled):
    a, b = (rng.random((2, n)) < filled) * rng.lognormal(size=(2, n))
    return bs.ci(a, b, "pearson", **options), 0, None


def far_quantile(rng, options, n, share):
    truth = stats.lognorm.ppf(share, 1)
    return bs.ci(None, rng.lognormal(size=n), m.quantile(share), **options), truth, None


def fixed_centres(rng, options, metric, n_centres):
    """Each centre's score of 20 rows is biased, and their mean is sure enough to show it."""
    centre = np.arange(n_centres).repeat(20)
    x, noise = rng.normal(size=(2, len(centre)))
    design = {"average_over": centre, "strata": centre}
    truth = {"r2": 0.5, "rmse": 1}[metric]
    return bs.ci(x + noise, x, metric, **design, **options), truth, None


def strong_test(rng, options, n, false_alarms):
    """A likelihood ratio, as the chance of a case at even odds, so that its width is finite."""
    y = np.arange(n) % 2 == 0
    called = rng.random(n) < np.where(y, 0.9, false_alarms)
    result = bs.ci(y, called, "positive_likelihood_ratio", **options)
    low, high, truth = 1 - 1 / (1 + np.array([result.low, result.high, 0.9 / false_alarms]))
    return SimpleNamespace(low=low, high=high), truth, None


def smooth_curve(rng, options, n, at):
    odds = rng.normal(-1, 1.2, n)
    y = rng.random(n) < expit(0.7 * odds)
    band = bs.curve(y, expit(odds), "calibration", smooth=True, points=[at], **options)
    return band.low[0] <= expit(0.7 * logit(at)) <= band.high[0], None, None


def _call(rng, name, n):
    """The arguments of `ci` for a metric whose truth is its value on very many rows."""
    if name.startswith(("ndcg", "mrr", "precision@", "recall@")):
        relevance = rng.choice(3, (n, 20), p=[0.85, 0.1, 0.05])
        relevance[:, 0] = 1
        scores = 2 * relevance + rng.normal(size=(n, 20))
        return (relevance.ravel(), scores.ravel(), name), {"average_over": np.arange(n).repeat(20)}
    if name.startswith(("multilabel", "rare")):
        shares = np.full(20, 0.03) if name.startswith("rare") else np.geomspace(0.03, 0.4, 8)
        y = rng.random((n, len(shares))) < shares
        factory, average = name.split()[1:]
        options = {"threshold": 1.2} if factory == "f1" else {}
        metric = getattr(m, factory)(average=average, **options)
        return (y, 2 * y + rng.normal(size=y.shape), metric), {}
    if name == "pass@3":
        samples = rng.random((n, 8)) < rng.beta(2, 1, (n, 1))
        item = np.arange(n).repeat(8)
        return (None, bs.Long(samples.ravel(), model=0 * item, item=item), name), {}
    grade = rng.choice(5, n, p=[0.4, 0.25, 0.2, 0.1, 0.05])
    scores = -np.abs(np.arange(5) - grade[:, None]) + rng.normal(size=(n, 5)) / 1.5
    size = rng.gamma(8, size=n)
    if name == "wer":
        words = rng.integers(3, 20, n)
        rate = m.from_totals(lambda totals: totals[:, 0] / totals[:, 1], range=(0, None))
        return (None, np.c_[rng.binomial(words, rng.beta(1, 9, n)), words], rate), {}
    return {
        "each f1": (grade, scores.argmax(axis=1), m.f1(average="each", labels=range(5))),
        "each precision": (
            grade,
            scores.argmax(axis=1),
            m.precision(average="each", labels=range(5)),
        ),
        "each auc": (grade, scores, m.auc(average="each", labels=range(5))),
        "kappa": (grade, scores.argmax(axis=1), m.kappa(weights="quadratic", labels=range(5))),
        "top 2": (grade, scores, m.top_k_accuracy(2, labels=range(5))),
        "mape": (size, size + rng.normal(size=n), "mape"),
        "pinball": (size, size + rng.normal(size=n) + 1.28, m.pinball(0.9)),
    }[name], {}


def _last(result):
    return result[-1] if isinstance(result, bs.Report) else result


@cache
def _truth(name):
    arguments, design = _call(np.random.default_rng(0), name, 200_000)
    return _last(bs.ci(*arguments, **design, n_resamples=2, method="percentile")).estimate


def of_many_rows(rng, options, name, n):
    arguments, design = _call(rng, name, n)
    result = _last(bs.ci(*arguments, **design, **options))
    if np.isnan(result.low):
        raise ValueError("the class's score is undefined")
    return result, _truth(name), None


def settings():
    multilabel = [
        f"multilabel {one}"
        for one in ("f1 macro", "f1 micro", "f1 samples", "auc macro", "average_precision macro")
    ]
    grid = {
        ("calibration errors", calibration_error): [
            ("ece", "ici"),
            (100, 1000),
            (1, 3),
            (1, 0.8, 0.4),
        ],
        ("differences of those", calibration_gap): [("ece", "ici"), (500, 5000), (0, 0.3)],
        ("smooth calibration", smooth_curve): [(100, 1000), (0.05, 0.3, 0.7)],
        ("Youden", best_threshold): [
            ("youden", "youden_threshold"),
            (50, 200, 2000),
            (0.05, 0.5, 1.5, 3),
        ],
        ("Youden", youden_of_noise): [(10, 30)],
        ("sparse correlations", sparse_correlation): [(500, 2000), (0.02, 0.1)],
        ("strong tests", strong_test): [(100, 400), (0.01, 0.05)],
        ("far quantiles", far_quantile): [(50, 200), (0.95, 0.99)],
        ("fixed centres", fixed_centres): [("r2", "rmse"), (5, 30)],
        ("diagnostic", diagnostic): [("LR+", "LR-", "PPV", "NPV"), (60, 600), (0.8, 0.97)],
        ("queries", of_many_rows): [
            ("ndcg@10", "mrr", "precision@5", "recall@10", "pass@3"),
            (20, 200),
        ],
        ("multilabel", of_many_rows): [multilabel, (100, 1000)],
        ("rare labels", of_many_rows): [
            ("rare average_precision macro", "rare f1 macro"),
            (200, 500, 2000),
        ],
        ("classes", of_many_rows): [
            ("each f1", "each precision", "each auc", "kappa", "top 2"),
            (100, 1000),
        ],
        ("losses", of_many_rows): [("mape", "pinball", "wer"), (30, 300)],
    }
    return each_setting(grid)
