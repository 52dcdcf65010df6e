"""Resamples are multinomial, and depend on the seed, their number and the design alone."""

import hashlib
import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

import bootscore as bs
import oracles
from bootscore._design.design import Design
from bootscore._schemes.bootstrap import Bootstrap
from bootscore._schemes.shuffle import Shuffle
from laws import LEVEL, fits
from support import binary_sample, censored_sample, quiet

pytestmark = quiet


def draw(n, count, scheme=None):
    design = Design(np.array([0, n]), np.uint64([n]))
    return (scheme or Bootstrap(1)).arrangements(design, range(count))


@pytest.mark.parametrize("n", [2, 3, 4, 5])
def test_small_resamples_follow_the_whole_multinomial_law(n):
    outcomes = np.array([one for one in itertools.product(range(n + 1), repeat=n) if sum(one) == n])
    digits = (n + 1) ** np.arange(n)
    observed = np.bincount(draw(n, 100_000) @ digits)[outcomes @ digits]
    assert observed.sum() == 100_000
    assert fits(observed, stats.multinomial.pmf(outcomes, n, np.full(n, 1 / n)))


@pytest.mark.parametrize(
    "n", [7, 16, 31, 32, 33, 47, 64, 133, 1000, 4095, 4096, 8191, 10_000, 20_001, 70_000]
)
def test_counts_are_binomial_alone_and_in_blocks(n):
    counts = draw(n, max(320, 8_000_000 // n)).astype(np.int32)
    assert (counts.sum(axis=1) == n).all()
    assert fits(
        np.bincount(counts.ravel(), minlength=n + 1), stats.binom.pmf(np.arange(n + 1), n, 1 / n)
    )
    assert stats.chisquare(counts.sum(axis=0)).pvalue > LEVEL
    for rows in (slice(n // 2), slice(None, None, 2), slice(-2, None)):
        share = len(range(n)[rows]) / n
        assert fits(
            np.bincount(counts[:, rows].sum(axis=1), minlength=n + 1),
            stats.binom.pmf(np.arange(n + 1), n, share),
        )


@pytest.mark.parametrize("n", [10, 200, 5000])
def test_resamples_are_uncorrelated(n):
    counts = draw(n, 64 * (400_000 // n)) - 1.0
    for lag in (1, 8, 32, 64):
        products = (counts[lag:] * counts[:-lag]).sum(axis=1)
        assert stats.ttest_1samp(products, 0).pvalue > LEVEL


@pytest.mark.parametrize(("n", "ones"), [(6, 2), (7, 5), (8, 4), (300, 1)])
def test_shuffles_are_uniform(n, ones):
    kind = np.uint32(np.arange(n) >= n - ones)
    patterns, observed = np.unique(
        kind[draw(n, 40_000, Shuffle(1, kind))], axis=0, return_counts=True
    )
    assert (patterns.sum(axis=1) == ones).all()
    assert len(patterns) == len(list(itertools.combinations(range(n), ones)))
    assert stats.chisquare(observed).pvalue > LEVEL


def test_a_longer_run_extends_a_shorter_one_for_any_metric():
    y, a, b = binary_sample(200)
    short, long = (
        bs.auc_ci(y, a, n_resamples=100, seed=5),
        bs.ci(y, {"b": b, "a": a}, ["brier", "auc"], n_resamples=300, seed=5),
    )
    assert_array_equal(short.replicates, long[3].replicates[:100])
    assert_array_equal(short.counts(99), long[0].counts(99))


def test_neighbouring_seeds_share_no_replicates():
    x = np.random.default_rng(0).normal(size=100)
    replicates = [
        bs.ci(None, x, "mean", n_resamples=999, seed=seed).replicates for seed in (1, 2, 3)
    ]
    assert len(np.unique(replicates)) == 3 * 999


def test_seeds_are_recorded():
    y, a, _ = binary_sample(100)
    fresh = bs.auc_ci(y, a)
    assert 0 <= fresh.seed < 2**53
    assert fresh.seed != bs.auc_ci(y, a).seed
    assert_array_equal(fresh.replicates, bs.auc_ci(y, a, seed=fresh.seed).replicates)
    assert bs.auc_ci(y, a, seed=np.random.default_rng(1)) == bs.auc_ci(
        y, a, seed=np.random.default_rng(1)
    )
    assert bs.auc_ci(y, a, seed=2**64 - 1).seed == 2**64 - 1


def every_pass(n_jobs):
    y, a, b = binary_sample(5000)
    time, status, risk = censored_sample(5000, causes=2)
    options = {"n_resamples": 130, "seed": 1, "n_jobs": n_jobs}
    metrics = [metric for metric, _ in oracles.BINARY + oracles.REGRESSION]
    metrics = [one for one in metrics if one.name != "mape"]
    reports = [
        bs.ci(y + 1, a, ["mape"], **options),
        bs.ci(y, a, metrics, **options),
        bs.ci(y, a, metrics, sample_weight=b, strata=np.arange(5000) ** 0.6 // 1, **options),
        bs.ci(
            bs.Survival(time, status, horizon=5, cause=1),
            risk,
            ["auc", "brier", "uno_c", "harrell_c"],
            **options,
        ),
    ]
    tests = [bs.permutation_test(y, a, other, **options) for other in (None, b)]
    return np.array(
        [row.replicates for report in reports for row in report]
        + [test.null_distribution for test in tests]
    )


@pytest.mark.parametrize(
    ("isa", "n_jobs"), [("best", 3), ("narrow", 2), ("baseline", 2), ("portable", 1)]
)
def test_any_instruction_set_and_thread_count_gives_the_same_bits(isa, n_jobs, monkeypatch):
    expected = every_pass(1)
    monkeypatch.setenv("BOOTSCORE_SIMD", isa)
    assert_array_equal(every_pass(n_jobs), expected)


@pytest.mark.parametrize("isa", ["best", "narrow", "baseline", "portable"])
def test_seeded_results_are_pinned(isa, monkeypatch):
    monkeypatch.setenv("BOOTSCORE_SIMD", isa)
    digest = hashlib.sha256()
    for n in (20, 133, 9000):
        row = np.arange(n)
        y, a, b = row * 7 % 10 < 4, row * row % 1009 / 1009, row * 13 % 101 / 101
        digest.update(bs.auc_ci(y, a, n_resamples=200, seed=0).replicates.tobytes())
        digest.update(
            bs.ci(y, a, "brier", by=row % 2, n_resamples=200, seed=0)[1].replicates.tobytes()
        )
        for other in (None, b):
            digest.update(
                bs.permutation_test(
                    y, a, other, n_resamples=200, seed=0
                ).null_distribution.tobytes()
            )
    assert digest.hexdigest()[:16] == "d19b520dec894c14"


def test_an_unknown_instruction_set_is_refused(monkeypatch):
    monkeypatch.setenv("BOOTSCORE_SIMD", "mmx")
    with pytest.raises(ValueError, match="BOOTSCORE_SIMD"):
        bs.auc_ci([0, 1], [0, 1])


def test_given_resamples_reproduce_an_old_loop():
    y, a, _ = binary_sample(600)
    rng = np.random.default_rng(0)
    # The last repeats rows more often than a byte can count.
    resamples = np.vstack(
        [rng.integers(0, 600, (70, 600)), rng.choice([*[0] * 9, *range(1, 9)], 600)]
    )
    for metric, oracle in oracles.BINARY[:8]:
        result = bs.ci(y, a, metric, resamples=resamples)
        assert result.replicates[::10] == pytest.approx(
            [oracle(y[rows], a[rows]) for rows in resamples[::10]]
        )
    assert_array_equal(result.counts(-1), np.bincount(resamples[-1], minlength=600))
    first = bs.ci(None, a, lambda x: x[0], resamples=resamples)
    assert_array_equal(first.replicates, a[resamples[:, 0]])
