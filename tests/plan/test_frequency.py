"""A table with `frequency=` gives the results of the table with its rows repeated."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx  # noqa: PT013
from scipy import stats
from sklearn import metrics as sk

import bootscore as bs
import oracles
from bootscore import metrics as m
from bootscore._design.design import Design
from bootscore._schemes.bootstrap import Bootstrap
from bootscore._schemes.of_copies import ShuffleOfCopies
from laws import LEVEL, assert_alike, assert_same_bootstrap, fits, follows, same_law
from support import binary_sample, censored_sample, in_a_test, quiet

pytestmark = quiet


def short_table(n=96, scale=1):
    rng, row = np.random.default_rng(3), np.arange(n)
    y, a, b = binary_sample(n, 2)
    time, status, risk = censored_sample(n, causes=2)
    columns = {
        "y": y,
        "a": a.round(2).clip(0.01, 0.99),
        "b": b,
        "x": a + rng.normal(size=n) / 4,
        "label": row % 4,
        "guess": np.where(rng.random(n) < 0.6, row % 4, rng.integers(0, 4, n)),
        "time": time,
        "status": status,
        "risk": risk,
        "patient": row // 4,
        "site": row // 4 % 2,
        "fold": row % 3,
        "half": row // (n // 3),
        "w": rng.uniform(0.5, 2, n),
        "f": scale * rng.choice([0, 1, 2, 3, 5, 12], n),
    }
    return pd.DataFrame(columns)


def repeated(table):
    return table.loc[table.index.repeat(table.f)].reset_index(drop=True)


def both(verb, *arguments, table=None, n_resamples=2000, seed=1, **options):
    """Pairs of results, from the short table and from the repeated one."""
    table = short_table() if table is None else table
    options["n_resamples"] = n_resamples
    results = (
        verb(*arguments, data=table, frequency="f", seed=seed, **options),
        verb(*arguments, data=repeated(table), draw="units", seed=seed + 1, **options),
    )
    return list(
        zip(*(one if isinstance(one, bs.Report) else [one] for one in results), strict=True)
    )


def assert_alike_over_seeds(*arguments, **options):
    """The default's limits move with the seed by more than their stated error, with or without
    frequencies. So their means are compared, allowing for that noise."""
    runs = [both(*arguments, seed=seed, **options) for seed in range(1, 18, 2)]
    assert_same_bootstrap(runs[0])
    for pairs in zip(*runs):
        limits = np.array([[(one.low, one.high) for one in pair] for pair in pairs])
        (ours, theirs), result = limits.mean(axis=0), pairs[0][1]
        error = np.sqrt(limits.var(axis=0, ddof=1).sum(axis=0) / len(runs))
        slack = np.maximum(0.2 * result.standard_error + 1e-9, 4.5 * error)
        assert (np.abs(ours - theirs) <= slack).all(), (result.metric, ours, theirs)


DESIGNS = [
    {},
    {"strata": "y"},
    {"by": "site"},
    {"cluster": "patient"},
    {"cluster": "patient", "strata": "site", "sample_weight": "w"},
    {"average_over": "fold"},
    {"sample_weight": "w"},
]
FAMILIES = {
    "binary": ("y", "a", [metric for metric, _ in oracles.BINARY]),
    "regression": ("x", "a", [metric for metric, _ in oracles.REGRESSION]),
    "labels": ("label", "guess", [metric for metric, _ in oracles.MULTICLASS_LABELS]),
    "values": (None, "x", ["mean", "median", m.quantile(0.8)]),
    "censored": (
        bs.Survival("time", "status", horizon=5, cause=1),
        "risk",
        ["auc", "brier", "brier_skill", "uno_c", "calibration_slope"],
    ),
}


@pytest.mark.parametrize("design", DESIGNS, ids=str)
@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_and_design(family, design):
    assert_alike_over_seeds(bs.ci, *FAMILIES[family], **design)


@pytest.mark.parametrize("family", FAMILIES)
def test_rows_of_many_copies(family):
    assert_alike(both(bs.ci, *FAMILIES[family], table=short_table(28, 40), n_resamples=1000))


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_comparisons(design):
    # With fewer resamples, fewer of the repeated table's rows are tried as one more unit.
    assert_alike_over_seeds(bs.compare, "y", "a", "b", ["auc", "brier"], n_resamples=9999, **design)
    assert_alike(both(bs.compare, "y", "a", None, ["auc", "brier"], between="half", **design))


@pytest.mark.parametrize("cause", [1, [1, 2]], ids=["competing", "alone"])
def test_harrells_c_takes_no_censoring_weights(cause):
    outcome = bs.Survival("time", "status", horizon=5, cause=cause)
    assert_alike(both(bs.ci, outcome, "risk", "harrell_c"))
    small, large = (
        short_table(scale=scale).resample.ci(outcome, "risk", "harrell_c", frequency="f", seed=0)
        for scale in (10**5, 10**9)
    )
    assert 100 * (large.high - large.low) == approx(small.high - small.low, rel=0.15)


def test_drawn_folds():
    assert_alike(both(bs.ci, "x", "a", ["mae", "rmse"], cluster="patient", average_over="patient"))


def test_class_scores():
    table, scores = short_table(), np.random.default_rng(0).dirichlet(np.ones(4), 96)
    table[list("pqrs")] = scores
    metrics = [metric for metric, _ in oracles.MULTICLASS_SCORES]
    assert_alike(both(bs.ci, "label", {"model": list("pqrs")}, metrics, table=table))


def test_runs():
    for ours, theirs in both(bs.ci, "y", bs.Runs(["a", "b", "x"]), "auc", n_resamples=8000):
        assert_alike([(ours, theirs)])
        assert ours.standard_error == approx(theirs.standard_error, rel=0.06)


def squared(y, p, sample_weight=None):
    return np.average((y - p) ** 2, weights=sample_weight)


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_functions_get_the_counts_as_weights(design):
    report = short_table().resample.ci(
        "x", "a", ["mse", squared], frequency="f", n_resamples=70, seed=0, **design
    )
    for native, function in zip(report[::2], report[1::2]):
        assert function.estimate == approx(native.estimate)
        assert_allclose(function.replicates, native.replicates)


def test_functions_totals_and_texts():
    assert_alike(both(bs.ci, "x", "a", squared, n_resamples=1000))
    ratio = m.from_totals(lambda totals: totals[:, 0] / totals[:, 1])
    assert_alike(both(bs.ci, None, {"model": ["a", "w"]}, ratio))
    with pytest.raises(TypeError, match="frequency"):
        bs.ci([1, 2], [1, 3], lambda y, p: 0.0, frequency=[3, 4])


@pytest.mark.parametrize("kind", ["roc", "precision_recall", "calibration", "net_benefit"])
def test_curves(kind):
    points = 4 if kind == "calibration" else [0.2, 0.4, 0.6]
    [(ours, theirs)] = both(bs.curve, "y", "a", kind, points=points)
    assert_allclose([ours.x, ours.estimate], [theirs.x, theirs.estimate])
    assert all(map(same_law, ours.replicates, theirs.replicates))
    slack = 0.4 * np.nanstd(theirs.replicates, axis=1)
    assert (np.abs([ours.low - theirs.low, ours.high - theirs.high]) <= slack).all()


@pytest.mark.parametrize("method", ["percentile", "basic", "normal", "bca"])
@pytest.mark.parametrize("design", DESIGNS[:4], ids=str)
def test_methods(method, design):
    pairs = both(bs.ci, "y", "a", ["auc", "log_loss"], method=method, **design)
    pairs += both(bs.compare, "y", "a", "b", method=method, **design)
    assert_alike(pairs)
    for ours, theirs in pairs * (method == "bca"):
        assert ours.diagnostics.acceleration == approx(theirs.diagnostics.acceleration, abs=1e-6)


def test_formulas_are_exact():
    proportions = [one(threshold=0.4) for one in (m.accuracy, m.recall, m.precision)]
    for ours, theirs in [
        *both(bs.ci, "y", "a", method="delong"),
        *both(bs.ci, "y", "a", method="delong", by="site"),
        *both(bs.compare, "y", "a", "b", method="delong"),
        *both(bs.ci, "y", "a", proportions, method="wilson"),
        *both(bs.ci, None, "y", "mean", method="wilson", by="site"),
    ]:
        assert [ours.estimate, ours.low, ours.high] == approx(
            [theirs.estimate, theirs.low, theirs.high], abs=1e-12
        )


@pytest.mark.parametrize("counts", [(30, 0, 0, 20), (500, 1, 0, 3), (4000, 0, 0, 200)])
def test_the_default_limits_of_nearly_perfect_scores(counts):
    table = pd.DataFrame({"y": [0, 0, 1, 1], "a": [0, 1, 0, 1], "f": counts})
    metrics = ["accuracy", "recall", "f1", "auc", "mcc"]
    for ours, theirs in both(bs.ci, "y", "a", metrics, table=table, n_resamples=8000):
        assert [ours.low, ours.high] == approx(
            [theirs.low, theirs.high], abs=0.06 * (theirs.high - theirs.low)
        ), ours.metric


@pytest.mark.parametrize("design", DESIGNS, ids=str)
@pytest.mark.parametrize("b", [None, "b"])
@pytest.mark.parametrize("size", ["few", "many"])
def test_permutation_tests(size, b, design):
    table, design = short_table(), design | ({"strata": "site"} if "strata" in design else {})
    if size == "many":
        table = table.assign(f=table.f * 32 * (1 + ("by" in design)), w=1.0 + table.y)
        table = table.assign(a=table.a.round(1).clip(0.1, 0.9), b=table.b.round(1))
    if "cluster" in design:
        table["f"] = np.tile([1, 2, 3, 2], 24) * (1 if size == "few" else 8)
    design = in_a_test(design, b)
    for ours, theirs in both(
        bs.permutation_test, "y", "a", b, ["auc", "brier"], table=table, n_resamples=640, **design
    ):
        assert ours.statistic == approx(theirs.statistic, abs=1e-12)
        assert same_law(ours.null_distribution, theirs.null_distribution)


@pytest.mark.parametrize("b", [None, "b"])
def test_small_permutation_tests_are_exact(b):
    table = pd.DataFrame(
        {"y": [0, 1, 0, 1], "a": [0, 0, 1, 1], "b": [1, 0, 0, 0], "f": [4, 1, 2, 3]}
    )
    [(ours, theirs)] = both(bs.permutation_test, "y", "a", b, "accuracy", table=table)
    assert ours.exact
    assert ours.p_value == approx(theirs.p_value)


@pytest.mark.parametrize("family", ["labels", "regression", "censored"])
def test_shuffles_of_counts_of_other_outcomes(family):
    table = short_table(12, 400)
    y, prediction, metrics = FAMILIES[family]
    for ours, theirs in both(
        bs.permutation_test,
        y,
        prediction,
        None,
        metrics[:4],
        table=table,
        n_resamples=256,
        alternative="greater",
    ):
        assert ours.statistic == approx(theirs.statistic, abs=1e-9)
        assert same_law(ours.null_distribution, theirs.null_distribution)


@pytest.mark.parametrize("design", [one for one in DESIGNS if "average_over" not in one], ids=str)
@pytest.mark.parametrize("scale", [1, 40, 10**9])
def test_counts_reproduce_replicates_and_survive_pickling(design, scale):
    table = short_table(scale=scale)
    report = table.resample.ci("y", "a", ["auc"], frequency="f", n_resamples=70, seed=0, **design)
    groups = [rows for _, rows in table.groupby("site")] if "by" in design else [table]
    for result, stored, rows in zip(report, pickle.loads(pickle.dumps(report)), groups):
        for b in (0, 63, 69):
            counts = result.counts(b)
            assert_array_equal(stored.counts(b), counts)
            assert not counts[rows.f == 0].any()
            assert "cluster" in design or counts.sum() == rows.f.sum()
            weight = counts * (rows.w if "sample_weight" in design else 1.0)
            assert result.replicates[b] == approx(
                sk.roc_auc_score(rows.y, rows.a, sample_weight=weight), abs=1e-12
            )


def test_rows_without_copies_are_absent():
    table = short_table()
    table.loc[table.f == 0, ["y", "guess", "label"]] = 7
    for arguments in [("y", "a", "auc"), ("label", "guess", m.f1(average="macro"))]:
        ours, theirs = (
            one.resample.ci(*arguments, frequency="f", n_resamples=200, seed=0)
            for one in (table, table[table.f > 0])
        )
        assert (ours.estimate, ours.low, ours.high) == (theirs.estimate, theirs.low, theirs.high)


def test_a_group_or_cluster_without_copies_is_absent():
    table = short_table()
    table.loc[table.half == 1, "f"] = 0
    assert_alike(both(bs.ci, "y", "a", table=table, cluster="patient"))
    assert_alike(both(bs.ci, "y", "a", table=table, average_over="half"))
    report = table.resample.ci("y", "a", by="half", frequency="f", n_resamples=99, seed=0)
    assert np.isfinite([report[0].estimate, report[-1].estimate]).all()
    assert len(report[-1].counts(0)) == 32


def test_missing_values():
    table = short_table().astype({"f": float})
    table.loc[[0, 1], "f"] = [np.nan, 5]
    with pytest.raises(ValueError, match="missing"):
        table.resample.ci("y", "a", frequency="f")
    table.loc[1, "a"] = np.nan
    ours, theirs = (
        one.resample.ci("y", "a", frequency="f", nan_policy="omit", n_resamples=99, seed=0)
        for one in (table, table[2:])
    )
    assert_array_equal(ours.replicates, theirs.replicates)
    assert (ours.n_rows, ours.n_omitted) == (table.f[2:].sum(), 6)


@pytest.mark.parametrize(
    "counts",
    [
        [1, 2, -1, 3],
        [1, 2, 0.5, 3],
        [1, 2, np.inf, 3],
        [1, 2, 3],
        [0, 0, 0, 0],
        ["a", "b", "c", "d"],
        [1, 1, 1, 10**12],
        [2**62] * 4,
        [1e308] * 4,
    ],
    ids=str,
)
def test_bad_counts_are_refused(counts):
    with pytest.raises((ValueError, TypeError), match="frequency"):
        bs.ci([0, 1, 0, 1], [0, 0, 1, 1], "accuracy", frequency=counts)


def test_given_resamples_are_refused():
    with pytest.raises(ValueError, match="frequency"):
        bs.ci(None, [1, 2], "mean", frequency=[2, 2], resamples=[[0, 1], [1, 1]])


@pytest.mark.parametrize("total", [10**9, 10**12])
@pytest.mark.parametrize("method", ["expanded", "bca", "percentile"])
def test_huge_totals(total, method):
    y, guess, counts = [0, 0, 1, 1], [0, 1, 0, 1], np.array([5, 1, 1, 3]) * (total // 10)
    report = bs.ci(
        y, guess, ["accuracy", "recall", "auc", "mse"], frequency=counts, method=method, seed=0
    )
    recall, specificity = 3 / 16 / 0.4, 5 / 36 / 0.6
    laws = [(0.8, 0.16), (0.75, recall), (19 / 24, (recall + specificity) / 4), (0.2, 0.16)]
    for result, (mean, variance) in zip(report, laws):
        sd = np.sqrt(variance / total)
        assert result.estimate == approx(mean, abs=1e-14)
        assert (result.n_rows, result.counts(0).sum()) == (total, total)
        assert stats.kstest(result.replicates, stats.norm(mean, sd).cdf).pvalue > LEVEL
        assert [result.low, result.high] == approx(mean + sd * np.array([-1.96, 1.96]), abs=sd / 8)


@pytest.mark.parametrize("family", FAMILIES)
def test_errors_shrink_with_the_root_of_a_huge_total(family):
    small, large = (
        short_table(scale=scale).resample.ci(
            *FAMILIES[family], frequency="f", n_resamples=2000, seed=0
        )
        for scale in (10**5, 10**9)
    )
    for ours, theirs in zip(large, small):
        assert ours.estimate == approx(theirs.estimate, abs=1e-5), ours.metric
        assert 100 * (ours.high - ours.low) == approx(
            theirs.high - theirs.low, rel=0.15, abs=1e-9
        ), ours.metric


def draw(frequency, count, scheme=None):
    n = len(frequency)
    design = Design(np.array([0, n]), np.uint64([n]), frequency=np.array(frequency, float))
    return (scheme or Bootstrap(1)).arrangements(design, range(count))


@pytest.mark.parametrize("frequency", [(1, 2), (2, 3, 1), (4, 1, 1, 2)])
def test_small_tables_follow_the_whole_multinomial_law(frequency):
    n, k = sum(frequency), len(frequency)
    outcomes = np.array([one for one in itertools.product(range(n + 1), repeat=k) if sum(one) == n])
    digits = (n + 1) ** np.arange(k)
    observed = np.bincount(draw(frequency, 100_000) @ digits, minlength=(n + 1) ** k)
    assert observed[outcomes @ digits].sum() == 100_000
    assert fits(
        observed[outcomes @ digits], stats.multinomial.pmf(outcomes, n, np.divide(frequency, n))
    )


TABLES = [
    (1, 97),
    (9, 1000),
    (10, 10**6),
    (11, 97, 300),
    (96, 97, 98),
    (1, 2, 30, 96, 97, 500, 10**4),
    (1, 10**12 - 1),
    (3, 200, 10**6, 10**9, 5),
    (4 * 10**11, 10**11, 150, 3 * 10**11),
]


@pytest.mark.parametrize("frequency", TABLES, ids=str)
def test_counts_are_multinomial(frequency):
    counts, n = draw(frequency, 128_000), sum(frequency)
    shares = np.divide(frequency, n)
    assert (counts.sum(axis=1) == n).all()
    for column, share in zip(counts.T, shares):
        # SciPy is exact only for the rarer side.
        rarer = column if share < 0.5 else n - column
        assert follows(rarer, stats.binom(n, min(share, 1 - share)))
    sd = np.sqrt(n * shares * (1 - shares))
    standard = (counts - np.array(frequency)) / sd
    assert (stats.ttest_1samp(standard, 0).pvalue > LEVEL).all()
    covariance = n * (np.diag(shares) - np.outer(shares, shares)) / np.outer(sd, sd)
    for i, j in itertools.combinations_with_replacement(range(len(frequency)), 2):
        assert stats.ttest_1samp(standard[:, i] * standard[:, j], covariance[i, j]).pvalue > LEVEL
    for lag in (1, 8, 32, 64):
        for values in (standard, standard**2 - 1):
            assert stats.ttest_1samp((values[lag:] * values[:-lag]).sum(axis=1), 0).pvalue > LEVEL
    assert stats.f_oneway(*standard[:, 0].reshape(-1, 64).T).pvalue > LEVEL


def test_many_rows_of_few_copies_are_binomial_alone_and_in_blocks():
    frequency = np.tile([1, 3, 96, 20, 97], 500)
    counts, n = draw(frequency, 2560), frequency.sum()
    assert (counts.sum(axis=1) == n).all()
    assert stats.chisquare(counts.sum(axis=0), 2560 * frequency).pvalue > LEVEL
    for copies in np.unique(frequency):
        assert follows(counts[:, frequency == copies].ravel(), stats.binom(n, copies / n))
    for rows in (slice(1250), slice(None, None, 2), slice(-2, None)):
        assert follows(counts[:, rows].sum(axis=1), stats.binom(n, frequency[rows].sum() / n))


@pytest.mark.parametrize(
    ("frequency", "count"),
    [
        (np.tile([97, 128, 191, 300], 5), 128_000),
        (np.r_[np.tile([97, 1000, 8191], 100), 8192, 10**7, 3], 12_800),
        (np.tile([100, 4100, 8000], 1200), 2560),
    ],
    ids=["alone", "beside others", "in several pools"],
)
def test_many_rows_of_middling_frequency_are_multinomial(frequency, count):
    counts, n = draw(frequency, count), frequency.sum()
    assert (counts.sum(axis=1) == n).all()
    assert stats.chisquare(counts.sum(axis=0), count * frequency).pvalue > LEVEL
    for copies in np.unique(frequency[frequency < n / 2]):
        assert follows(counts[:, frequency == copies].ravel(), stats.binom(n, copies / n))
    # A total that was mended unfairly would show in the sums of blocks, and in the dispersion.
    for rows in (frequency < 150, frequency == frequency[2], np.arange(len(frequency)) < 10):
        assert follows(counts[:, rows].sum(axis=1), stats.binom(n, frequency[rows].sum() / n))
    dispersion = ((counts - frequency) ** 2 / frequency).sum(axis=1)
    assert stats.ttest_1samp(dispersion, len(frequency) - 1).pvalue > LEVEL


@pytest.mark.parametrize(
    "table",
    [
        [[3, 2], [1, 4]],
        [[30, 20], [15, 40]],
        [[1, 10**5], [2, 10**5]],
        [[5000, 20], [3000, 10]],
        [[300, 20, 1], [50, 700, 90], [5, 5, 2000]],
    ],
    ids=str,
)
def test_shuffled_counts_are_hypergeometric(table):
    table = np.array(table)
    scheme = ShuffleOfCopies(1, np.full(table.size, table.shape[1], np.uint32))
    drawn = draw(table.ravel(), 64_000, scheme).reshape(-1, *table.shape)
    assert (drawn.sum(axis=1) == table.sum(axis=0)).all()
    assert (drawn.sum(axis=2) == table.sum(axis=1)).all()
    for i, j in np.ndindex(table.shape):
        law = stats.hypergeom(table.sum(), table[i].sum(), table[:, j].sum())
        values = np.arange(int(law.mean() - 9 * law.std() - 9), int(law.mean() + 9 * law.std() + 9))
        values = values[law.pmf(values) > 0]
        observed = np.bincount(drawn[:, i, j] - values[0], minlength=len(values))
        assert fits(observed, law.pmf(values) / law.pmf(values).sum())
    for lag in (1, 8, 64):
        assert stats.pearsonr(drawn[lag:, 0, 0], drawn[:-lag, 0, 0]).pvalue > LEVEL


@pytest.mark.parametrize("total", [10**6, 10**9, 10**12])
def test_huge_permutation_tests_are_fishers_and_mcnemars(total):
    excess = round(total**0.5 / 2)
    counts = total // 4 + np.array([excess, -excess, -excess, excess])
    y, guess = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    for b, sd in [(None, 0.5 / total**0.5), (1 - guess, 1 / total**0.5)]:
        result = bs.permutation_test(
            y, guess, b, "accuracy", frequency=counts, alternative="greater", seed=0
        )
        centre = 0.5 if b is None else 0
        assert stats.kstest(result.null_distribution, stats.norm(centre, sd).cdf).pvalue > LEVEL
        assert result.p_value == approx(stats.norm.sf(2), abs=0.006)
