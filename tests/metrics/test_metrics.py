"""Every metric against an independent version, on the data and on sampled replicates."""

from functools import partial

import numpy as np
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax
from sklearn import metrics as sk

import bootscore as bs
import oracles
from bootscore.metrics._catalogue import CATALOGUE
from support import binary_sample, quiet

pytestmark = quiet


def each(pairs):
    return pytest.mark.parametrize(
        ("metric", "oracle"), pairs, ids=[metric.label for metric, _ in pairs]
    )


def in_any_design(test):
    designs = given(
        seed=st.integers(0, 10**6),
        n=st.integers(150, 700),
        ties=st.booleans(),
        weighted=st.booleans(),
        clustered=st.booleans(),
    )
    return settings(max_examples=10)(designs(test))


def check(metric, oracle, y, prediction, seed, weighted, clustered):
    rng, n = np.random.default_rng(seed), len(prediction)
    weight = rng.uniform(0.2, 3, n) if weighted else None
    cluster = rng.integers(0, n // 3, n) if clustered else None
    result = bs.ci(
        y, prediction, metric, sample_weight=weight, cluster=cluster, n_resamples=70, seed=seed
    )
    drawn = [np.repeat(np.arange(n), result.counts(b)) for b in (0, 69)]
    for value, rows in zip([result.estimate, *result.replicates[[0, 69]]], [np.arange(n), *drawn]):
        outcome = [] if y is None else [y[rows]]
        assert_allclose(
            value,
            oracle(*outcome, prediction[rows], sample_weight=weight[rows] if weighted else None),
            rtol=1e-9,
            atol=1e-10,
        )
    assert metric.range[0] <= result.low <= result.high


@each(oracles.BINARY)
@in_any_design
def test_binary(metric, oracle, seed, n, ties, weighted, clustered):
    y, p, _ = binary_sample(n, seed)
    y = 1 - y if seed % 3 == 0 and metric.uses_only_order else y
    check(
        metric,
        oracle,
        y,
        p.round(1 + seed % 2).clip(0.01, 0.99) if ties else p,
        seed,
        weighted,
        clustered,
    )


@each(oracles.REGRESSION)
@in_any_design
def test_regression(metric, oracle, seed, n, ties, weighted, clustered):
    y, x = (100 + np.random.default_rng(seed).normal(size=(2, n)).cumsum(0)).round(
        0 if ties else 12
    )
    check(metric, oracle, y, x, seed, weighted, clustered)


@each(oracles.MULTICLASS_LABELS + oracles.MULTICLASS_SCORES)
@in_any_design
def test_multiclass(metric, oracle, seed, n, ties, weighted, clustered):
    rng = np.random.default_rng(seed)
    y = rng.choice(4, n, p=[0.4, 0.25, 0.2, 0.15])
    p = softmax((np.eye(4)[y] + rng.normal(size=(n, 4))).round(0 if ties else 12), axis=1)
    check(
        metric, oracle, y, p.argmax(1) if metric.takes == "labels" else p, seed, weighted, clustered
    )


@each(
    [
        (bs.metrics.mean(), lambda x, sample_weight: np.average(x, weights=sample_weight)),
        (
            bs.metrics.from_totals(lambda t: t[:, 0] ** 2),
            lambda x, sample_weight: (
                np.sum(x * (1 if sample_weight is None else sample_weight)) ** 2
            ),
        ),
    ]
)
@in_any_design
def test_per_row_scores(metric, oracle, seed, n, ties, weighted, clustered):
    check(
        metric,
        oracle,
        None,
        np.random.default_rng(seed).lognormal(size=n).round(0 if ties else 12),
        seed,
        weighted,
        clustered,
    )


@given(
    st.integers(0, 10**6),
    st.integers(2, 900),
    st.sampled_from([0.5, 0.01, 0.25, 0.9]),
    st.booleans(),
)
def test_quantiles_are_numpys_on_repeated_rows(seed, n, q, weighted):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n).round(seed % 4)
    weight = rng.integers(1, 4, n) if weighted else np.ones(n, int)
    result = bs.ci(
        None,
        x,
        "median" if q == 0.5 else bs.metrics.quantile(q),
        sample_weight=weight if weighted else None,
        n_resamples=64,
        seed=seed,
    )
    counts = [weight, *(weight * result.counts(b) for b in range(0, 64, 9))]
    assert_allclose(
        [result.estimate, *result.replicates[::9]],
        [np.quantile(np.repeat(x, one), q) for one in counts],
        atol=1e-10,
    )


def test_small_equal_weights_leave_a_quantile_alone():
    x = np.random.default_rng(0).normal(size=50)
    result = bs.ci(None, x, bs.metrics.quantile(0.3), sample_weight=np.full(50, 0.02))
    assert result.estimate == pytest.approx(np.quantile(x, 0.3))


def test_every_metric_has_an_oracle():
    pairs = oracles.BINARY + oracles.REGRESSION + oracles.MULTICLASS_SCORES
    elsewhere = {
        "mean",
        "mean_loss",
        "mean_score",
        "median",
        "quantile",
        "bleu",
        "harrell_c",
        "uno_c",
        "integrated_brier",
        "roc_auc",
        "sensitivity",
        *("ndcg", "reciprocal_rank", "precision_at", "recall_at", "pass_at", "wer", "chrf"),
        *("ici", "youden_threshold", "positive_likelihood_ratio", "negative_likelihood_ratio"),
    }
    assert {metric.name for metric, _ in pairs} | elsewhere == set(CATALOGUE)


def test_bleu_is_sacrebleus():
    rng = np.random.default_rng(0)
    words = np.array(["the", "cat", "sat", "on", "a", "mat", "dog,", "ran."])
    texts = [
        [" ".join(rng.choice(words, rng.integers(0, 12))) for _ in range(60)] for _ in range(4)
    ]
    a, b, *references = texts
    result = bs.compare(references, a, b, "bleu", n_resamples=50, seed=0)
    scorer = sacrebleu.BLEU()
    assert result.a.estimate == pytest.approx(scorer.corpus_score(a, references).score)
    assert str(scorer.get_signature()) in str(result)
    for replicate in range(5):
        rows = np.repeat(np.arange(60), result.counts(replicate))
        _, drawn, *drawn_references = ([column[row] for row in rows] for column in texts)
        assert result.b.replicates[replicate] == pytest.approx(
            scorer.corpus_score(drawn, drawn_references).score
        )
    assert (
        bs.ci(np.array(references, object).T, a, "bleu", n_resamples=9).estimate
        == result.a.estimate
    )


Y, S = [1, 0, 1, 1, 0, 0], [0.9, 0.7, 0.6, 0.4, 0.3, 0.2]
COUNTS = [60_000, 60_000, 20_000, 20_000]


@pytest.mark.parametrize(
    ("y", "prediction", "metric", "expected"),
    [
        (Y, S, "auc", 7 / 9),
        ([0, 1, 0, 1, 1], [0.2, 0.2, 0.6, 0.6, 0.9], "auc", 2 / 3),
        (Y, [3] * 6, "auc", 0.5),
        ([0, 1, 0, 1], [1e-12, 3e-12, 2e-12, 4e-12], "auc", 1),
        ([0, 1, 0, 1], [41, 43, 42, 44], "auc", 1),
        ([0, 1, 0, 1], 2**62 + np.array([1, 3, 2, 4]), "auc", 1),
        ([0, 1, 0, 1], 1 + np.array([1, 3, 2, 4]) * 2.0**-52, "auc", 1),
        ([0, 1, 0, 1], [-np.inf, np.inf, -0.0, 0.0], "auc", 7 / 8),
        ([1, 0, 0, 0, 0], [0.5] * 5, "average_precision", 0.2),
        (np.uint8([10, 200]), np.uint8([30, 100]), "mse", 5200),
        (np.uint8([10, 200]), np.uint8([30, 100]), "mae", 60),
        (np.repeat([1, 0, 0, 1], COUNTS), np.repeat([1, 0, 1, 0], COUNTS), "mcc", 0.5),
        ([1, 1], [0.9, 0.7], "brier", 0.05),
        (1e9 + np.arange(4), 1e9 + np.array([0, 1, 2, 4]), "r2", 0.8),
        (np.arange(4) * 1e-310, np.arange(4) * -1e90, "pearson", -1),
    ],
)
def test_known_values(y, prediction, metric, expected):
    assert bs.ci(y, prediction, metric, n_resamples=99, seed=0).estimate == pytest.approx(
        expected, rel=1e-12
    )


def test_auc_of_given_counts():
    assert bs.auc_ci(Y, S, resamples=[[0, 1, 1, 3, 4, 5]]).replicates[0] == 6 / 8


def test_average_precision_is_finite_without_the_top_row():
    result = bs.ci(Y, S, "average_precision", resamples=[[1, 2, 2, 3, 4, 5]])
    assert result.replicates[0] == pytest.approx(
        sk.average_precision_score(Y, S, sample_weight=result.counts(0))
    )


@pytest.mark.parametrize("metric", ["r2", "pearson", "spearman"])
def test_a_constant_target_is_undefined(metric):
    with pytest.raises(ValueError, match="constant"):
        bs.ci([0.1, 0.1, 0.1], [0.1, 0.2, 0.3], metric)
    result = bs.ci(
        [0.1, 0.7, 0.7, 0.3, 0.3],
        [0.1, 0.2, 0.3, 0.5, 0.4],
        metric,
        resamples=[[1, 2, 1, 2, 2], [0] * 5, range(5), range(5)],
    )
    assert_array_equal(np.isnan(result.replicates), [True, True, False, False])


def test_separated_classes_have_an_infinite_calibration_slope():
    y, p = np.array([0, 0, 0, 1, 0, 1, 1, 1]), np.linspace(0.1, 0.9, 8)
    result = bs.ci(y, p, "calibration_slope", n_resamples=300, seed=0)
    drawn = np.array([result.counts(b) for b in range(300)]) > 0
    has_both = drawn[:, y == 0].any(axis=1) & drawn[:, y == 1].any(axis=1)
    assert_array_equal(np.isnan(result.replicates), ~has_both)
    assert_array_equal(
        np.isfinite(result.replicates), drawn[:, 3] & drawn[:, 4] & (drawn.sum(1) > 2)
    )
    assert result.high == np.inf
    assert bs.ci(1 - y, p, "calibration_slope", n_resamples=300, seed=0).low == -np.inf
    with pytest.raises(ValueError, match="separate the classes"):
        bs.ci(np.sort(y), p, "calibration_slope")


@pytest.mark.parametrize("steepness", [0.3, 1, 4, 12])
def test_calibration_of_many_rows_is_as_exact(steepness):
    rng = np.random.default_rng(0)
    log_odds = rng.normal(-0.2, 1, 6000)
    y, p = rng.random(6000) < expit(steepness * log_odds), expit(log_odds)
    for metric, oracle in oracles.BINARY[8:10]:
        check(metric, oracle, y.astype(int), p, 0, weighted=True, clustered=False)
    with pytest.raises(ValueError, match="separate"):
        bs.ci(log_odds > 0, p, "calibration_slope", n_resamples=1)


def test_sums_within_a_heavy_cluster_do_not_overflow():
    y, s, _ = binary_sample(3000)
    result = bs.auc_ci(
        y, s, cluster=np.arange(3000) % 300 // 290 * np.arange(3000), n_resamples=200, seed=0
    )
    heaviest = int(np.argmax([result.counts(b)[0] for b in range(200)]))
    assert result.counts(heaviest)[0] >= 4
    assert result.replicates[heaviest] == pytest.approx(
        sk.roc_auc_score(y, s, sample_weight=result.counts(heaviest))
    )


@pytest.mark.parametrize(
    ("function", "labels"),
    [
        (sk.roc_auc_score, False),
        (partial(sk.roc_auc_score, max_fpr=0.2), False),
        (sk.average_precision_score, False),
        (sk.brier_score_loss, False),
        (sk.log_loss, False),
        (sk.r2_score, False),
        (sk.f1_score, True),
        (partial(sk.recall_score, pos_label=0), True),
        (partial(sk.fbeta_score, beta=0.5, average="macro", zero_division=0), True),
        (sk.cohen_kappa_score, True),
    ],
)
def test_scikit_learns_functions_run_natively(function, labels):
    y, p, _ = binary_sample(100)
    prediction = (p > 0.5).astype(int) if labels else p
    native = bs.ci(y, prediction, function, n_resamples=20, seed=0)
    called = bs.ci(y, prediction, lambda y, p: function(y, p), n_resamples=20, seed=0)
    assert native.metric.partition("(")[0] in CATALOGUE
    assert_allclose(native.replicates, called.replicates)


def test_other_settings_and_namesakes_are_called():
    def roc_auc_score(y, s):
        return 0.25

    y, p, _ = binary_sample(100)
    assert bs.ci(y, p, roc_auc_score, n_resamples=9).estimate == 0.25
    count = partial(sk.accuracy_score, normalize=False)
    assert bs.ci(y, p > 0.5, count, n_resamples=9).estimate == count(y, p > 0.5)


@pytest.mark.parametrize("kind", ["roc", "precision_recall", "calibration", "net_benefit"])
@pytest.mark.parametrize("digits", [1, 9])
def test_curves(kind, digits):
    y, p, _ = binary_sample(400)
    p = p.round(digits)
    band = bs.curve(y, p, kind, cluster=np.arange(400) // 2, n_resamples=200, seed=0)
    counts = bs.auc_ci(y, p, cluster=np.arange(400) // 2, n_resamples=200, seed=0).counts(7)
    for values, weight in [(band.estimate, np.ones(400)), (band.replicates[:, 7], counts)]:
        if kind == "roc":
            expected = [oracles.roc_at(y, p, x, weight) for x in band.x]
        elif kind == "net_benefit":
            expected = [oracles.net_benefit(y, p, x, weight) for x in band.x]
        elif kind == "precision_recall":
            precision, recall, _ = sk.precision_recall_curve(y, p, sample_weight=weight)
            expected = [precision[recall >= max(x - 1e-12, 1e-12)][-1] for x in band.x]
        else:
            # Rounded, the risks take ten values, and each has a bin.
            bins = p if digits == 1 else (p[:, None] > p).sum(1) // 40
            expected = [
                np.average(y[bins == k], weights=weight[bins == k]) for k in np.unique(bins)
            ]
            assert_allclose(band.x, [p[bins == k].mean() for k in np.unique(bins)])
        assert_allclose(values, expected, atol=1e-12)
    assert list(band.to_frame()) == ["x", "estimate", "low", "high"]
    assert (band.low <= band.high).all()
    assert kind != "roc" or band.low[-1] == 1
    assert kind != "precision_recall" or band.low[0] < (0.9 if digits == 1 else 0.5)
    assert band.prevalence == pytest.approx(y.mean())


@pytest.mark.filterwarnings("ignore:Labels passed were")
def test_scikit_learns_functions_keep_their_meaning():
    rng = np.random.default_rng(0)
    y, p = rng.integers(0, 3, 50), softmax(rng.normal(size=(50, 3)), axis=1)
    multilabel = rng.random((50, 3)) < 0.5
    expected = sk.log_loss(y, p, labels=[2, 1, 0])
    assert bs.ci(
        y, p, partial(sk.log_loss, labels=[2, 1, 0]), n_resamples=9
    ).estimate == pytest.approx(expected)
    for function in (sk.roc_auc_score, sk.mean_squared_error):
        assert bs.ci(multilabel, p, function, n_resamples=3).estimate == function(multilabel, p)
