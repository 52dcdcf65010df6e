"""Permutation tests."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score
from statsmodels.stats.contingency_tables import mcnemar

import bootscore as bs
import oracles
from support import binary_sample, censored_sample, in_a_test, quiet

pytestmark = quiet

TAILS = ["two-sided", "greater", "less"]


@pytest.mark.parametrize("alternative", TAILS)
def test_exact_shuffles_are_mann_whitneys(alternative):
    y, s, _ = binary_sample(14, 3)
    result = bs.permutation_test(y, s, alternative=alternative)
    assert result.exact
    assert result.p_value == pytest.approx(
        stats.mannwhitneyu(s[y == 1], s[y == 0], alternative=alternative, method="exact").pvalue
    )
    sampled = bs.permutation_test(
        y, s, alternative=alternative, n_resamples=result.n_resamples - 1, seed=0
    )
    assert not sampled.exact
    assert sampled.p_value == pytest.approx(result.p_value, abs=0.04)


@pytest.mark.parametrize("alternative", TAILS)
def test_exact_tests_are_scipys(alternative):
    x, y = np.random.default_rng(0).normal(size=(2, 7))
    options = {"alternative": alternative, "n_resamples": 9999}
    pairings = stats.permutation_test(
        (y,), lambda y, axis: ((x - y) ** 2).mean(axis), permutation_type="pairings", **options
    )
    samples = stats.permutation_test(
        (x, y), lambda x, y: np.median(x) - np.median(y), permutation_type="samples", **options
    )
    for ours, theirs in [
        (bs.permutation_test(y, x, metric="mse", **options), pairings),
        (bs.permutation_test(None, x, y, "median", **options), samples),
    ]:
        assert ours.p_value == pytest.approx(theirs.pvalue)
        assert_allclose(
            np.sort(ours.null_distribution), np.sort(theirs.null_distribution), atol=1e-12
        )


@pytest.mark.parametrize(("only_a", "only_b"), [(8, 0), (9, 3), (0, 0)])
def test_the_swap_of_decisions_is_mcnemars(only_a, only_b):
    a, b = (np.repeat(right, [70, only_a, only_b, 22]) for right in ([1, 1, 0, 0], [1, 0, 1, 0]))
    result = bs.permutation_test(
        np.ones(len(a)), a * 0.4 + 0.3, b * 0.8 + 0.1, bs.metrics.accuracy(threshold=0.5)
    )
    assert (result.exact, result.n_resamples) == (True, 2 ** (only_a + only_b))
    assert result.p_value == pytest.approx(mcnemar([[70, only_a], [only_b, 22]]).pvalue)


def test_ties_lost_to_rounding_count():
    assert (
        bs.permutation_test(
            a=[0.1, 0.2, 0], b=[0, 0, 0.3], metric="mean", alternative="greater"
        ).p_value
        == 5 / 8
    )


def test_p_is_never_zero_and_better_follows_the_metric(df):
    assert df.resample.permutation_test(
        "y", "a", metric=["auc", "brier"], seed=0
    ).to_frame().p_value.tolist() == [1e-4, 1e-4]
    with pytest.raises(ValueError, match="direction"):
        df.resample.permutation_test("y", "a", metric=lambda y, p: 0)


def test_a_nan_statistic_is_an_error(df):
    with pytest.raises(ValueError, match="undefined"):
        df.resample.permutation_test(
            "y", "a", metric=lambda y, p: np.nan, alternative="greater", n_resamples=9
        )


def test_rank_metrics_swap_ranks(df):
    plain, rescaled = (
        df.resample.permutation_test("y", "a", b, seed=0) for b in (df.b, 1000 * df.b + 5)
    )
    assert_array_equal(plain.null_distribution, rescaled.null_distribution)
    assert df.resample.permutation_test("y", "a", 3 * df.a).p_value == 1


@pytest.mark.parametrize("b", [None, "b"])
@pytest.mark.parametrize(
    "design",
    [
        {},
        {"strata": "site"},
        {"sample_weight": "w"},
        {"cluster": "patient"},
        {"by": "site", "average_over": "fold"},
    ],
)
def test_functions_get_the_same_arrangements(df, b, design):
    df = df.assign(a=df.a.rank() / 601, b=df.b.rank() / 601)
    pairs = [
        pair
        for pair in oracles.BINARY
        if pair[0].name in ("brier", "f1", *["auc"] * ("by" not in design))
    ]
    metrics = [
        one
        for metric, oracle in pairs
        for one in (metric, lambda *rows, oracle=oracle, **weights: oracle(*rows, **weights))
    ]
    report = df.resample.permutation_test(
        "y", "a", b, metrics, alternative="less", n_resamples=12, seed=0, **in_a_test(design, b)
    )
    assert_allclose(
        [row.null_distribution for row in report[::2]],
        [row.null_distribution for row in report[1::2]],
        atol=1e-12,
    )


def null_of(arrangements, score):
    return np.sort([score(list(rows)) for rows in arrangements])


def test_weights_travel_with_outcomes_within_strata():
    y, s, w = (
        np.array([0, 1, 1, 0, 1, 0]),
        np.array([0.1, 0.5, 0.3, 0.4, 0.9, 0.2]),
        np.arange(1, 7),
    )
    orders = (
        a + b
        for a, b in itertools.product(
            itertools.permutations(range(3)), itertools.permutations(range(3, 6))
        )
    )
    result = bs.permutation_test(
        y,
        s,
        metric="average_precision",
        sample_weight=w,
        weights_follow="outcome",
        strata=[0, 0, 0, 1, 1, 1],
    )
    assert_allclose(
        np.sort(result.null_distribution),
        null_of(orders, lambda rows: average_precision_score(y[rows], s, sample_weight=w[rows])),
    )


def test_clusters_trade_only_with_their_own_size():
    y, s = np.array([1, 0, 0, 1, 1, 1, 0, 1]), np.random.default_rng(0).random(8)
    pairs, singles = (
        itertools.permutations([(0, 1), (2, 3), (4, 5)]),
        itertools.permutations([(6,), (7,)]),
    )
    outcomes = {
        tuple(y[list(sum(turned + b, ()))])
        for a, b in itertools.product(pairs, singles)
        for turned in itertools.product(*map(itertools.permutations, a))
    }
    result = bs.permutation_test(y, s, cluster=[0, 0, 1, 1, 2, 2, 3, 4])
    assert_allclose(
        np.sort(result.null_distribution), null_of(outcomes, lambda y: roc_auc_score(y, s))
    )
    sampled = bs.permutation_test(y, s, cluster=[0, 0, 1, 1, 2, 2, 3, 4], n_resamples=23, seed=0)
    assert not sampled.exact
    assert set(sampled.null_distribution) <= set(result.null_distribution)
    assert (
        bs.permutation_test(y, s, 1 - s, "brier", cluster=[0, 0, 1, 1, 2, 2, 3, 4]).n_resamples
        == 2**5
    )


def test_censored_outcomes():
    time, status, group = (
        np.array([1, 2, 5, 3, 4, 6]),
        np.array([1, 0, 1, 1, 0, 0]),
        [0, 0, 0, 1, 1, 1],
    )
    a, b = np.random.default_rng(0).random((2, 6))

    def brier(rows, risk):
        y, weight = oracles.at_horizon(time[rows], status[rows], np.ones(6), 3.5, np.array(group))
        return weight @ (y - risk) ** 2 / 6

    outcome = bs.Survival(time, status, horizon=3.5, censor_by=group)
    orders = (
        p + q
        for p, q in itertools.product(
            itertools.permutations(range(3)), itertools.permutations(range(3, 6))
        )
    )
    assert_allclose(
        np.sort(bs.permutation_test(outcome, a, metric="brier").null_distribution),
        null_of(orders, lambda rows: brier(rows, a)),
    )
    swapped = null_of(
        itertools.product([0, 1], repeat=6),
        lambda bits: (
            brier(slice(None), np.where(bits, b, a)) - brier(slice(None), np.where(bits, a, b))
        ),
    )
    assert_allclose(
        np.sort(bs.permutation_test(outcome, a, b, "brier").null_distribution), swapped, atol=1e-12
    )
    time, status, risk = censored_sample(200)
    assert (
        bs.permutation_test(
            bs.Survival(time, status), risk, metric="uno_c", n_resamples=199, seed=0
        ).p_value
        == 1 / 200
    )


@pytest.mark.parametrize("b", [None, "b"])
def test_max_t_sees_that_models_are_alike(df, b):
    rows = df.iloc[:40].assign(a=lambda d: d.b + np.random.default_rng(1).normal(size=40) / 4)
    report = rows.resample.permutation_test(
        "y", dict.fromkeys("pqrs", "a"), b, adjust="max_t", seed=0
    )
    assert report[0].p_value <= report[0].p_adjusted <= report[0].p_value + 0.03


def test_groups_are_exact_or_not_on_their_own():
    y, s, _ = binary_sample(60)
    group = np.arange(60) >= 8
    small, large = bs.permutation_test(y, s, by=group, seed=0)
    assert (small.exact, large.exact) == (True, False)
    assert small.p_value == bs.permutation_test(y[:8], s[:8]).p_value
    assert_array_equal(
        large.null_distribution,
        bs.permutation_test(y[8:], s[8:], seed=large.seed).null_distribution,
    )


@pytest.mark.parametrize("b", [None, "b"])
def test_folds_within_clusters_all_count_once(df, b):
    options = {
        "cluster": "patient",
        "average_over": "patient",
        "alternative": "less",
        "n_resamples": 20,
        "seed": 0,
    }
    native, called = df.resample.permutation_test(
        "y", "a", b, ["brier", lambda y, p: np.mean((y - p) ** 2)], **options
    )
    assert_allclose(
        [native.statistic, *native.null_distribution],
        [called.statistic, *called.null_distribution],
        atol=1e-12,
    )
    each = np.arange(8)
    assert (
        bs.permutation_test(
            None, each + 1, 0 * each, "mean", cluster=each, average_over=each
        ).p_value
        == 2 / 256
    )


def test_a_label_that_only_one_model_predicts_does_not_bias_the_swap():
    y, a, b = np.random.default_rng(0).integers(0, 3, (3, 300))
    b[:12] = 3
    for labels in (None, [0, 1, 2]):
        result = bs.permutation_test(y, a, b, bs.metrics.f1(average="macro", labels=labels), seed=0)
        assert abs(result.null_mean) < 0.05 * result.null_sd


@pytest.mark.parametrize("metric", ["brier", "average_precision", oracles.brier_skill])
@pytest.mark.parametrize("follows", ["outcome", "prediction", "neither"])
def test_a_weighted_shuffle_holds_its_size(metric, follows):
    sets = 400 if isinstance(metric, str) else 12
    rng, n = np.random.default_rng(0), 150 * sets
    risk, y = rng.random(n), rng.random(n) < 0.3
    weight = 1 + 3.0 * {"outcome": ~y, "prediction": risk < 0.6, "neither": rng.random(n)}[follows]
    p_values = (
        bs.permutation_test(
            y,
            risk,
            metric=metric,
            sample_weight=weight,
            weights_follow=follows.replace("neither", "outcome"),
            by=np.arange(n) // 150,
            alternative="two-sided",
            n_resamples=39,
            seed=0,
            n_jobs=1,
        )
        .to_frame()
        .p_value
    )
    assert stats.binomtest(int((p_values <= 0.05).sum()), sets, 0.05).pvalue > 0.001
    assert not p_values.isna().any()


def test_a_shuffle_asks_what_its_weights_follow_unless_strata_explain_them():
    y, risk, _ = binary_sample(500)
    weight = np.where(y, 1, 3) * np.where(risk > 0.5, 1, 3)
    with pytest.raises(ValueError, match=r"weights_follow=.*follow both.*strata="):
        bs.permutation_test(y, risk, sample_weight=weight)
    options = {"strata": risk > 0.5, "seed": 0}
    result = bs.permutation_test(y, risk, sample_weight=weight, weights_follow="outcome", **options)
    assert result.p_value < 0.01
    options["sample_weight"] = np.where(risk > 0.5, 1, 3)
    stated = bs.permutation_test(y, risk, weights_follow="outcome", **options)
    assert bs.permutation_test(y, risk, **options).p_value == stated.p_value
    with pytest.raises(ValueError, match="in a swap"):
        bs.permutation_test(y, risk, 1 - risk, weights_follow="outcome", **options)


def test_a_shuffle_of_clusters_does_not_depend_on_the_order_of_their_rows(df):
    rows = df.sort_values(["patient", "a"])
    result = rows.resample.permutation_test("y", "a", cluster="patient", n_resamples=999, seed=0)
    assert result.null_mean == pytest.approx(0.5, abs=0.005)


def test_weights_that_follow_the_predicted_class_keep_the_size():
    rng = np.random.default_rng(0)
    risks, y = rng.dirichlet([1] * 3, 30_000), rng.choice(3, 30_000, p=[0.7, 0.2, 0.1])
    options = {"by": np.arange(30_000) // 150, "n_resamples": 99, "seed": 0}
    options["weights_follow"] = "prediction"
    weight = np.where(risks.argmax(axis=1) == 0, 6, 1)
    frame = bs.permutation_test(y, risks, metric="accuracy", sample_weight=weight, **options)
    assert 0.01 <= (frame.to_frame().p_value <= 0.05).mean() <= 0.09
