"""The further metrics, against a loop over the library that each equals."""

from functools import partial

import jiwer
import numpy as np
import pytest
import sacrebleu
import statsmodels.api as sm
from scipy.special import logit
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

import bootscore as bs
from bootscore import metrics as m
from timing import extrapolated, table


def classes(n, n_classes):
    rng = np.random.default_rng(0)
    y, scores = rng.integers(n_classes, size=n), rng.standard_normal((n, n_classes), np.float32)
    scores[np.arange(n), y] += 2.5
    return y, scores


def calls(n, n_classes):
    y, scores = classes(n, n_classes)
    return y, scores.argmax(axis=1)


def tags(n, n_labels, threshold=None):
    rng = np.random.default_rng(0)
    y = rng.random((n, n_labels)) < 0.05
    scores = 2 * y + rng.normal(size=y.shape)
    return y, scores if threshold is None else scores > threshold


def texts(n):
    rng = np.random.default_rng(0)
    words = rng.integers(3000, size=(n, 15))
    heard = np.where(rng.random(words.shape) < 0.1, 0, words)
    return [np.array([" ".join(map("w{}".format, row)) for row in one]) for one in (words, heard)]


def columns(*names):
    return [table(10_000)[name].to_numpy() for name in names]


def spline_error(y, risk):
    x = logit(risk)
    knots = np.quantile(x, [0.05, 0.35, 0.65, 0.95])
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    natural = (cubes[:, :3] - cubes[:, 3:]) / (knots[3] - knots[:3])
    terms = np.column_stack([np.ones(len(x)), x, natural[:, :2] - natural[:, 2:]])
    return np.abs(sm.Logit(y, terms).fit(disp=False).predict() - risk).mean()


#: The data, the reference, and our metric if that is not the reference itself.
JOBS = {
    "top 5 of 20,000 x 1,000": (
        partial(classes, 20_000, 1000),
        partial(sk.top_k_accuracy_score, k=5, labels=np.arange(1000)),
        m.top_k_accuracy(5),
    ),
    "F1 of each of 100 classes": (
        partial(calls, 20_000, 100),
        partial(sk.f1_score, average=None),
        None,
    ),
    "weighted kappa": (
        partial(calls, 10_000, 5),
        partial(sk.cohen_kappa_score, weights="linear"),
        None,
    ),
    "multilabel mAP, 5,000 x 80": (partial(tags, 5000, 80), sk.average_precision_score, None),
    "multilabel F1": (partial(tags, 5000, 80, 1.5), partial(sk.f1_score, average="macro"), None),
    "nDCG of 2,000 x 100": (partial(tags, 2000, 100), partial(sk.ndcg_score, k=10), None),
    "MAPE": (partial(columns, "weight", "a"), sk.mean_absolute_percentage_error, None),
    "pinball": (partial(columns, "target", "a"), sk.mean_pinball_loss, None),
    "likelihood ratio": (
        partial(columns, "y", "called"),
        sk.class_likelihood_ratios,
        "positive_likelihood_ratio",
    ),
    "Youden's index": (partial(columns, "y", "a"), sk.roc_curve, "youden"),
    "Youden's threshold": (partial(columns, "y", "a"), sk.roc_curve, "youden_threshold"),
    "ECE": (partial(columns, "y", "a"), partial(calibration_curve, n_bins=15), "ece"),
    "ICI": (partial(columns, "y", "a"), spline_error, "ici"),
    "WER": (partial(texts, 2000), lambda y, heard: jiwer.wer(y.tolist(), heard.tolist()), "wer"),
    "chrF": (
        partial(texts, 2000),
        lambda y, own: sacrebleu.corpus_chrf(own.tolist(), [y.tolist()]),
        "chrf",
    ),
}


@pytest.mark.parametrize("name", JOBS)
def test_against_a_loop(timed, record, name):
    """Metrics against a loop over their reference"""
    make, reference, metric = JOBS[name]
    (y, prediction), rng = make(), np.random.default_rng(0)
    ours, _ = timed(lambda: bs.ci(y, prediction, metric or reference, seed=0))

    def loop(count):
        return [
            reference(y[rows], prediction[rows])
            for rows in rng.integers(len(y), size=(count, len(y)))
        ]

    record(name, extrapolated(loop, 0.3)[0] / ours, at_least=100, note=f"{ours * 1e3:,.1f} ms")


def test_queries(timed, record):
    """Metrics of 5,000 queries of 100 rows, against a loop over ndcg_score"""
    y, scores = tags(5000, 100)
    y[:, 0], query = True, np.arange(5000).repeat(100)
    theirs = extrapolated(
        lambda count: [sk.ndcg_score(y, scores, k=10) for _ in range(count)], 0.3
    )[0]
    ours, _ = timed(lambda: bs.ci(y.ravel(), scores.ravel(), "ndcg@10", average_over=query))
    record("nDCG", theirs / ours, at_least=100, note=f"{ours * 1e3:,.1f} ms")
