"""Shuffles that fill all lanes give what each shuffled table gives alone."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.metrics import roc_auc_score

import bootscore as bs
import oracles
from laws import LEVEL, same_law
from support import binary_sample, censored_sample, quiet

pytestmark = quiet

N = 96
ROW = np.arange(N)
Y, RISK, _ = binary_sample(N)
RNG = np.random.default_rng(1)
LABEL, GUESS = RNG.permutation(N) % 4, RNG.integers(0, 4, N)
FAMILIES = {
    "binary": (Y, RISK.round(2), oracles.BINARY),
    "numbers": (RNG.normal(size=N).round(1) + 0.05, RISK.round(2), oracles.REGRESSION),
    "far numbers": (1e6 + RNG.normal(size=N), 1e6 + RISK, oracles.REGRESSION),
    "labels": (LABEL, GUESS, oracles.MULTICLASS_LABELS),
    "scores": (LABEL, RNG.dirichlet(np.ones(4), N), oracles.MULTICLASS_SCORES),
}
DESIGNS = {
    "plain": {},
    "strata": {"strata": ROW % 3},
    "clusters": {"cluster": np.r_[ROW[:48] // 3, 100 + ROW[:48] // 2]},
    "weights": {"sample_weight": RNG.uniform(0.5, 2, N), "weights_follow": "prediction"},
    "weighted clusters": {
        "cluster": ROW // 4,
        "sample_weight": RNG.uniform(0.5, 2, N),
        "weights_follow": "outcome",
    },
    "folds": {"average_over": ROW % 2},
}


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("family", FAMILIES)
def test_native_shuffles_are_those_of_functions(family, design):
    y, prediction, pairs = FAMILIES[family]
    options = {"alternative": "greater", "n_resamples": 66, "seed": 0, **DESIGNS[design]}
    seen = []

    def record(y, prediction, **weights):
        seen.append((y.copy(), prediction.copy(), {key: w.copy() for key, w in weights.items()}))
        return len(seen) - 1.0

    calls = bs.permutation_test(y, prediction, metric=record, n_jobs=1, **options)
    report = bs.permutation_test(y, prediction, metric=[one for one, _ in pairs], **options)
    for result, (_, oracle) in zip(report, pairs):
        for ours, call in [
            (result.statistic, calls.statistic),
            (result.null_distribution[65], calls.null_distribution[65]),
        ]:
            # The mean over two folds lies between their two calls.
            tables = seen[int(call) : int(np.ceil(call)) + 1]
            expected = np.mean([oracle(*columns, **weights) for *columns, weights in tables])
            assert_allclose(ours, expected, atol=1e-8, err_msg=result.metric)


@pytest.mark.parametrize("average", ["macro", "weighted"])
def test_shuffled_rank_sums_of_unequal_classes(average):
    y, scores = np.minimum(LABEL, 2), np.random.default_rng(0).dirichlet(np.ones(3), N)

    def oracle(y, scores):
        return roc_auc_score(y, scores, average=average, multi_class="ovr")

    ours, theirs = (
        bs.permutation_test(y, scores, metric=one, alternative="greater", n_resamples=20, seed=0)
        for one in (bs.metrics.auc(average=average), oracle)
    )
    assert_allclose(ours.null_distribution, theirs.null_distribution)


@pytest.mark.parametrize("n", [3, 4, 70, 300, 70_000])
def test_numbers_land_anywhere_alike(n):
    first = np.arange(n) == 0
    values, count = np.arange(n) + 1.0, 20_000 if n < 1000 else 640
    null = bs.permutation_test(
        values, first, metric="mse", n_resamples=count, seed=0
    ).null_distribution
    landed = ((values @ values + 1 - n * null) / 2).round().astype(int) - 1
    bins = min(n, 10)
    assert stats.chisquare(np.bincount(landed * bins // n, minlength=bins)).pvalue > LEVEL
    for lag in (1, 8, 64) * (n > 4):
        assert stats.pearsonr(landed[lag:], landed[:-lag]).pvalue > LEVEL


def test_many_classes_keep_their_counts():
    rng = np.random.default_rng(0)
    y, guess = rng.permutation(1200) % 300, rng.integers(0, 300, 1200)
    ours = bs.permutation_test(y, guess, metric="accuracy", n_resamples=4000, seed=0)
    naive = np.array([(rng.permutation(y) == guess).mean() for _ in range(4000)])
    assert same_law(ours.null_distribution, naive)


@pytest.mark.parametrize("design", ["plain", "strata", "clusters", "weights", "weighted clusters"])
@pytest.mark.parametrize("curves", [1, 2])
def test_censored_outcomes_move_whole(design, curves):
    time, status, risk = censored_sample(N, causes=2)
    # With distinct times, a shuffle of the times as numbers shows where each row went.
    time, options = time + ROW / 1000, {"n_resamples": 66, "seed": 0, **DESIGNS[design]}
    curve, seen = ROW // 48 % curves, []

    def record(time, _, sample_weight=None):
        seen.append((time.copy(), np.ones(N) if sample_weight is None else sample_weight.copy()))
        return len(seen) - 1.0

    strata = 3 * curve + options.get("strata", 0)
    calls = bs.permutation_test(
        time, risk, metric=record, alternative="less", n_jobs=1, **options | {"strata": strata}
    )
    outcome = bs.Survival(time, status, horizon=5, cause=1, censor_by=curve if curves > 1 else None)
    report = bs.permutation_test(
        outcome, risk, metric=["auc", "brier", "harrell_c", "uno_c"], **options
    )
    for b in (0, 65):
        moved, weight = seen[int(calls.null_distribution[b])]
        ended = pd.Series(status, time)[moved].to_numpy()
        y, corrected = oracles.at_horizon(moved, ended, weight, 5, curve)
        expected = [
            roc_auc_score(y, risk, sample_weight=corrected),
            corrected @ (y - risk) ** 2 / weight.sum(),
            *(oracles.concordance(moved, ended, risk, weight, 5, curve, uno) for uno in (0, 1)),
        ]
        assert_allclose([one.null_distribution[b] for one in report], expected)


def every_shuffle(n_jobs):
    time, status, risk = censored_sample(N, causes=2)
    families = [(y, a, [one for one, _ in pairs]) for y, a, pairs in FAMILIES.values()]
    families.append((bs.Survival(time, status, horizon=5, cause=1), risk, ["auc", "uno_c"]))
    options = {"alternative": "less", "n_resamples": 130, "seed": 0, "n_jobs": n_jobs}
    return [
        row.null_distribution
        for y, a, metrics in families
        for design in ("plain", "weighted clusters")
        for row in bs.permutation_test(y, a, metric=metrics, **options, **DESIGNS[design])
    ]


@pytest.mark.parametrize("isa", ["best", "narrow", "baseline", "portable"])
def test_any_instruction_set_and_thread_count_gives_the_same_bits(isa, monkeypatch):
    expected = every_shuffle(1)
    monkeypatch.setenv("BOOTSCORE_SIMD", isa)
    assert_array_equal(every_shuffle(2), expected)
