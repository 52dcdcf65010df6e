"""A score for each class, multilabel outcomes, queries, samples and texts."""

import itertools
import math
from functools import partial

import jiwer
import numpy as np
import pandas as pd
import pytest
import sacrebleu
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import metrics as sk

import bootscore as bs
from bootscore import metrics as m
from support import quiet

pytestmark = [quiet, pytest.mark.filterwarnings("ignore::UserWarning:sklearn")]
FEW = {"n_resamples": 70, "seed": 0, "n_jobs": 1}
rng = np.random.default_rng(0)
TAGS = (rng.random((150, 5)) < [0.15, 0.2, 0.3, 0.5, 0.6]).astype(int)
SCORES = (TAGS + rng.normal(size=TAGS.shape)).round(1)
CALLS, WEIGHT = (SCORES >= 0.6).astype(int), rng.uniform(0.5, 2, 150)
CLASSES = rng.integers(5, size=150)


def assert_as_theirs(result, function, y, prediction, weight=1.0):
    rows = list(result) if isinstance(result, bs.Report) else [result]
    assert "in Python" not in repr(result)
    for ours, counts in [("estimate", np.ones(len(y))), ("replicates", rows[0].counts(66))]:
        found = [np.ravel(getattr(row, ours))[-4 if ours == "replicates" else 0] for row in rows]
        assert_allclose(found, function(y, prediction, sample_weight=weight * counts), atol=1e-12)


@pytest.mark.parametrize("average", ["macro", "micro", "weighted", "samples", None])
@pytest.mark.parametrize(
    "function",
    [
        sk.precision_score,
        sk.recall_score,
        sk.f1_score,
        sk.average_precision_score,
        sk.roc_auc_score,
    ],
)
def test_multilabel(function, average):
    is_graded = function in (sk.average_precision_score, sk.roc_auc_score)
    rows = TAGS.any(axis=1) & ~TAGS.all(axis=1) if function is sk.roc_auc_score else slice(None)
    y, prediction, weight = TAGS[rows], (SCORES if is_graded else CALLS)[rows], WEIGHT[rows]
    function = partial(function, average=average)
    result = bs.ci(y, prediction, function, sample_weight=weight, **FEW)
    assert_as_theirs(result, function, y, prediction, weight)


def test_multilabel_as_people_hold_it():
    expected = bs.ci(TAGS, CALLS, ["accuracy", m.f1(average="macro")], **FEW)
    assert_as_theirs(expected[0], sk.accuracy_score, TAGS, CALLS)
    names = list("abcde")
    frames = (
        pd.DataFrame(TAGS == 1, columns=names),
        pd.DataFrame(CALLS, columns=names).iloc[:, ::-1],
    )
    for y, calls in [map(sparse.csr_array, (TAGS, CALLS)), frames]:
        assert bs.ci(y, calls, ["accuracy", m.f1(average="macro")], **FEW) == expected
    from_scores = bs.ci(TAGS, SCORES, m.f1(threshold=0.6, average="macro"), **FEW)
    assert (from_scores.low, from_scores.high) == (expected[1].low, expected[1].high)
    assert bs.ci(*frames, m.f1(average="each"), **FEW).to_frame().label.tolist() == names
    with pytest.raises(ValueError, match=r"multilabel.*average='each'"):
        bs.ci(TAGS, CALLS, "f1")


@pytest.mark.parametrize("b", [None, CALLS[::-1]])
def test_multilabel_permutations(b):
    called = m.custom(lambda y, calls: sk.f1_score(y, calls, average="macro"), True)
    ours, theirs = bs.permutation_test(TAGS, CALLS, b, [m.f1(average="macro"), called], **FEW)
    assert_allclose(ours.null_distribution, theirs.null_distribution, atol=1e-12)


def test_a_row_for_each_class():
    names = np.array(list("abcde"))
    y, calls = names[CLASSES], names[np.where(WEIGHT > 1, CLASSES, SCORES.argmax(axis=1))]
    report = bs.ci(y, calls, m.f1(average="each"), **FEW)
    assert_as_theirs(report, partial(sk.f1_score, average=None), y, calls)
    assert report.to_frame().label.tolist() == [row.label for row in report] == list("abcde")
    alone = bs.ci(y == "c", calls == "c", "f1", **FEW)
    assert (report[2].low, report[2].high) == pytest.approx((alone.low, alone.high))
    gaps = bs.compare(y, calls, y, m.recall(average="each", labels=["d", "a"]), **FEW)
    assert [(gap.label, gap.b.estimate) for gap in gaps] == [("d", 1), ("a", 1)]
    assert len(gaps.ranking()) == 4
    tests = bs.permutation_test(y, SCORES, metric=m.auc(average="each"), **FEW)
    assert tests[4].statistic == pytest.approx(sk.roc_auc_score(y == "e", SCORES[:, 4]))
    with pytest.raises(ValueError, match="average='each'"):
        bs.ci(y, calls, "f1")


@pytest.mark.parametrize("factory", [m.precision, m.recall])
def test_each_of_many_perfect_classes_has_room_below(factory):
    y = np.arange(600) % 30
    assert_allclose(bs.ci(y, y, factory(average="each"), **FEW).to_frame().low, 0.86, atol=0.02)


def test_weighted_kappa_takes_the_labels_order():
    grades = np.array(["low", "middle", "high"])
    y, calls = CLASSES % 3, np.where(WEIGHT > 1, CLASSES % 3, 1)
    expected = sk.cohen_kappa_score(y, calls, weights="quadratic")
    ordered = pd.Categorical(grades[y], grades, ordered=True)
    for outcome, labels in [(ordered, None), (grades[y], grades)]:
        result = bs.ci(outcome, grades[calls], m.kappa(weights="quadratic", labels=labels), **FEW)
        assert result.estimate == pytest.approx(expected)
    with pytest.raises(ValueError, match="needs the order of the labels"):
        bs.ci(grades[y], grades[calls], m.kappa(weights="linear"))


RELEVANCE = TAGS * rng.integers(1, 4, TAGS.shape)
QUERY, HAS_ANY = np.arange(150).repeat(5), TAGS.any(axis=1)


def by_every_order(formula, relevance, scores):
    orders = [list(one) for one in itertools.permutations(range(5))]
    return np.mean(
        [formula(relevance[one] > 0) for one in orders if (np.diff(scores[one]) <= 0).all()]
    )


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("ndcg@3", lambda y, s: sk.ndcg_score([y], [s], k=3)),
        ("ndcg", lambda y, s: sk.ndcg_score([y], [s])),
        ("mrr", partial(by_every_order, lambda hits: 1 / (1 + hits.argmax()))),
        ("mrr@2", partial(by_every_order, lambda hits: hits[:2].any() / (1 + hits.argmax()))),
        ("precision@2", partial(by_every_order, lambda hits: hits[:2].mean())),
        ("precision@9", partial(by_every_order, lambda hits: hits.sum() / 9)),
        ("recall@2", partial(by_every_order, lambda hits: hits[:2].sum() / hits.sum())),
    ],
)
def test_queries_are_drawn_whole(name, oracle):
    scores, queries = SCORES.round(), bs.Groups(QUERY, skip_undefined=True)
    design = {"average_over": queries, "sample_weight": WEIGHT[QUERY]}
    result = bs.ci(RELEVANCE.ravel(), scores.ravel(), name, **design, **FEW)
    values = list(map(oracle, RELEVANCE[HAS_ANY], scores[HAS_ANY]))
    assert result.n_skipped_groups == sum(~HAS_ANY)
    assert result.estimate == pytest.approx(np.average(values, weights=WEIGHT[HAS_ANY]))
    counts = result.counts(66).reshape(150, 5)
    assert not np.ptp(counts, axis=1).any()
    assert result.replicates[66] == pytest.approx(
        np.average(values, weights=(WEIGHT * counts[:, 0])[HAS_ANY])
    )


def test_perfect_queries_allow_for_one_that_fails():
    y = np.arange(500) % 5 == 0
    result = bs.ci(y, y * 1.0, "mrr", average_over=np.arange(500) // 5, seed=0)
    assert result.low == pytest.approx(0.97, abs=0.002)


def test_a_shuffle_stays_within_queries():
    y, scores = RELEVANCE[HAS_ANY].ravel(), SCORES[HAS_ANY].ravel()
    called = m.custom(lambda y, s: y[s.argmax()] > 0, True)
    scores = scores + np.arange(len(y)) / 1e6
    options = {"average_over": QUERY[: len(y)], "metric": ["precision@1", called]}
    ours, theirs = bs.permutation_test(y, scores, **options, **FEW)
    assert_allclose(ours.null_distribution, theirs.null_distribution)


def test_scikit_learns_functions_run_natively():
    for function, y in [
        (partial(sk.ndcg_score, k=3), RELEVANCE),
        (partial(sk.top_k_accuracy_score, k=3), CLASSES),
    ]:
        assert_as_theirs(bs.ci(y, SCORES, function, **FEW), function, y, SCORES)


def test_bad_queries():
    with pytest.raises(ValueError, match="pass their column as average_over"):
        bs.ci(CLASSES, WEIGHT, "ndcg@10")
    with pytest.raises(ValueError, match=r"no row is relevant.*skip_undefined"):
        bs.ci(RELEVANCE.ravel(), SCORES.ravel(), "ndcg@10", average_over=QUERY)
    with pytest.raises(ValueError, match="weights whole queries"):
        bs.ci(CLASSES, WEIGHT, "mrr", average_over=CLASSES, sample_weight=WEIGHT)
    with pytest.raises(ValueError, match=r"unknown; try 'ndcg@10', '[^']+', '[^']+'$"):
        bs.ci(CLASSES, WEIGHT, "ncdg@10")


def test_pass_at_k():
    rows = np.flatnonzero((np.arange(750) % 5 < 3) | (QUERY % 2 == 0))
    samples = bs.Long(TAGS.ravel()[rows], model=np.zeros(len(rows)), item=QUERY[rows])
    one, three = bs.ci(None, samples, ["pass@1", "pass@3"], **FEW)
    sizes, hits = np.bincount(QUERY[rows]), np.bincount(QUERY[rows], TAGS.ravel()[rows]).astype(int)
    values = [1 - math.comb(n - c, 3) / math.comb(n, 3) for n, c in zip(sizes, hits)]
    assert one.estimate == pytest.approx(np.mean(hits / sizes))
    assert three.replicates[3] == pytest.approx(np.average(values, weights=three.counts(3)))
    with pytest.raises(ValueError, match="needs 4 samples of each item, but some have 3"):
        bs.ci(None, samples, "pass@4")


@pytest.mark.parametrize(
    ("metric", "oracle"),
    [
        (jiwer.wer, jiwer.wer),
        *(
            (
                m.chrf(**own),
                lambda y, texts, own=own: sacrebleu.CHRF(**own).corpus_score(texts, [y]).score,
            )
            for own in ({}, {"word_order": 2, "beta": 1}, {"eps_smoothing": True})
        ),
    ],
)
def test_texts(metric, oracle):
    words = np.array(["a", "the", "cat", "sat", "on", "mat", "dog"])
    drawn = np.random.default_rng(1).integers(7, size=(40, 8))
    references = np.array([" ".join(words[row[: 2 + row[0]]]) for row in drawn])
    texts = np.array([" ".join(words[row[1 : row[1]]]) for row in drawn])
    result = bs.ci(references, texts, metric, **FEW)
    assert result.estimate == pytest.approx(oracle(references.tolist(), texts.tolist()))
    resample = (one.repeat(result.counts(5)).tolist() for one in (references, texts))
    assert result.replicates[5] == pytest.approx(oracle(*resample))


@pytest.mark.parametrize(("n_held", "n_columns"), [(4, 5), (2, 2)])
def test_to_scikit_learn_a_one_hot_outcome_is_multilabel(n_held, n_columns):
    y = np.eye(n_columns, dtype=int)[np.arange(200) % n_held]
    calls = np.where((np.arange(200) % 5 == 0)[:, None], np.roll(y, 1, axis=0), y)
    scores = y + np.random.default_rng(0).normal(size=y.shape)
    for function, prediction in [
        (partial(sk.f1_score, average="macro", zero_division=0), calls),
        (partial(sk.roc_auc_score, average="micro"), scores),
    ]:
        result = bs.ci(y, prediction, function, **FEW)
        assert result.estimate == pytest.approx(function(y, prediction))
