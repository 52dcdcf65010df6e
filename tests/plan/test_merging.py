"""Large groups are merged or sorted, and work is done once, but it stays the exact bootstrap."""

import pickle
from functools import cache, partial

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx  # noqa: PT013
from scipy import stats
from scipy.special import expit, softmax
from sklearn import metrics as sk

import bootscore as bs
import oracles
from bootscore import metrics as m
from laws import LEVEL, assert_alike, follows, same_law
from support import censored_sample, in_a_test, quiet

pytestmark = quiet

N = 24_000


@cache
def large():
    rng, row = np.random.default_rng(0), np.arange(N)
    y, rare = (rng.random(N) < 0.4).astype(int), (rng.random(N) < 0.003).astype(int)
    noise = rng.normal(size=(3, N))
    time, status, risk = censored_sample(N, causes=2)
    columns = {
        "y": y,
        "a": (expit(1.5 * y - 1 + noise[0]) * 5).round().clip(0.5, 4.5) / 5,
        "b": (expit(y - 1 + noise[1]) * 3).round().clip(0.5, 2.5) / 3,
        "rare": rare,
        "common": 1 - rare,
        "minus": expit(2 - 2 * rare - noise[0]),
        "s": expit(2 * rare - 2 + noise[0]),
        "t": expit(2 * rare - 2 + noise[0] + noise[1] / 50),
        "x": np.exp(noise[2]),
        "time": time.clip(0, 7),
        "status": status,
        "risk": (risk * 3).round().clip(0.5, 2.5) / 3,
        "site": row % 2,
        "ward": row % 40,
        "w": rng.choice([0.5, 2.0], N),
    }
    return pd.DataFrame(columns)


def rows_of(result):
    return list(result) if isinstance(result, bs.Report) else [result]


def both(verb, *arguments, n_resamples=640, **options):
    """Pairs of results, merged and not."""
    ours, theirs = (
        rows_of(verb(*arguments, data=large(), n_resamples=n_resamples, **how, **options))
        for how in ({"seed": 1}, {"seed": 1, "draw": "units"})
    )
    return list(zip(ours, theirs, strict=True))


def was_rearranged(pairs):
    return not all(np.array_equal(ours.replicates, theirs.replicates) for ours, theirs in pairs)


def quantile(y, x, q, sample_weight):
    return np.quantile(np.repeat(x, sample_weight), q)


RANKING = oracles.BINARY[:5]
CASES = {
    "discrete": ("y", "a", [oracles.BINARY[at] for at in (0, 1, 5, 7, 12, 18, 20)]),
    "rare": ("rare", "s", RANKING),
    "common": ("common", "minus", [RANKING[0], *RANKING[2:]]),
    "decisions": ("y", "s", [oracles.BINARY[at] for at in (11, 12, 18)]),
    "numbers": ("b", "a", oracles.REGRESSION[:5]),
}
DESIGNS = [{}, {"strata": "site"}, {"by": "site"}, {"cluster": "ward"}, {"sample_weight": "w"}]


@pytest.mark.parametrize("design", DESIGNS, ids=str)
@pytest.mark.parametrize("case", CASES)
def test_merged_rows_are_the_same_bootstrap(case, design):
    y, prediction, metrics = CASES[case]
    pairs = both(bs.ci, y, prediction, [metric for metric, _ in metrics], **design)
    assert "cluster" in design or was_rearranged(pairs)
    assert_alike(pairs)
    rows = large()[1::2] if "by" in design else large()
    results = [ours for ours, _ in pairs[-len(metrics) :]]
    counts = results[0].counts(70)
    assert counts.sum() == len(rows)
    if "strata" in design:
        assert counts[::2].sum() == N // 2
    if "cluster" in design:
        assert (counts.reshape(-1, 40) == counts[:40]).all()
    weight = rows.w.to_numpy() if "sample_weight" in design else np.ones(len(rows))
    for result, (_, oracle) in zip(results, metrics):
        score = partial(oracle, rows[y].to_numpy(), rows[prediction].to_numpy())
        assert result.estimate == approx(score(sample_weight=weight), abs=1e-10)
        assert result.replicates[70] == approx(score(sample_weight=weight * counts), abs=1e-10)


@pytest.mark.parametrize(
    "shares", [[0.5], [1e-6], [0.99999], [0.001], [0.99], [0.01, 0.999]], ids=str
)
def test_quantiles(shares):
    pairs, x = both(bs.ci, None, "x", [m.quantile(q) for q in shares]), large().x.to_numpy()
    assert was_rearranged(pairs)
    assert_alike(pairs)
    for (result, _), q in zip(pairs, shares):
        assert result.estimate == approx(np.quantile(x, q))
        for b in (0, 639):
            assert result.replicates[b] == approx(np.quantile(x.repeat(result.counts(b)), q))


@pytest.mark.parametrize("design", [*DESIGNS[1:], {"average_over": "site"}], ids=str)
def test_quantiles_in_designs(design):
    assert_alike(both(bs.ci, None, "x", m.quantile(0.99), **design))


@pytest.mark.parametrize("columns", [("y", "a", "b"), ("rare", "s", "t")])
def test_paired_models(columns):
    pairs = both(bs.compare, *columns, ["auc", "average_precision"])
    assert was_rearranged(pairs)
    assert_alike(pairs)
    y, a, b = (large()[name] for name in columns)
    for (result, _), oracle in zip(pairs, (sk.roc_auc_score, sk.average_precision_score)):
        score = partial(oracle, y, sample_weight=result.counts(5))
        assert result.replicates[5] == approx(score(a) - score(b), abs=1e-12)


@pytest.mark.parametrize(("y", "a"), [("y", "a"), ("rare", "s")])
def test_gaps_averages_and_runs(y, a):
    assert_alike(both(bs.compare, y, a, between="site"))
    assert_alike(both(bs.ci, y, a, average_over="site"))
    assert_alike(both(bs.ci, y, bs.Runs([a, {"a": "b", "s": "t"}[a]])))


@pytest.mark.parametrize(
    "arguments", [("y", "a", "auc"), ("rare", "s", "average_precision"), (None, "y", "mean")]
)
def test_bca(arguments):
    [(ours, theirs)] = pairs = both(bs.ci, *arguments, method="bca")
    assert_alike(pairs)
    assert ours.diagnostics.acceleration == approx(theirs.diagnostics.acceleration, abs=0.01)


@pytest.mark.parametrize(
    ("y", "prediction", "kind"),
    [
        ("rare", "s", "roc"),
        ("common", "minus", "roc"),
        ("rare", "s", "precision_recall"),
        ("y", "s", "net_benefit"),
        ("y", "a", "calibration"),
    ],
)
def test_curves(y, prediction, kind):
    points = 3 if kind == "calibration" else [0.05, 0.3, 0.6]
    [(ours, theirs)] = pairs = both(bs.curve, y, prediction, kind, points=points, n_resamples=2000)
    assert was_rearranged(pairs)
    assert_allclose([ours.x, ours.estimate], [theirs.x, theirs.estimate], atol=1e-12)
    assert all(map(same_law, ours.replicates, theirs.replicates))
    slack = 0.5 * np.nanstd(theirs.replicates, axis=1)

    def mean_limits(draw):
        # A rare class makes the replicates discrete, so one seed's limit may jump by a step.
        options = {"data": large(), "points": points, "n_resamples": 1000, "draw": draw}
        bands = [bs.curve(y, prediction, kind, seed=seed, **options) for seed in range(8)]
        return np.mean([(band.low, band.high) for band in bands], axis=0)

    assert (np.abs(mean_limits("auto") - mean_limits("units")) <= slack).all()


@pytest.mark.parametrize("gap", [0.0, 5.0, 50.0])
def test_the_default_limits_with_very_few_positives(gap):
    y = np.arange(10_000) % 2000 == 7
    scores = np.random.default_rng(0).normal(size=10_000) + gap * y
    for metric in ("auc", "average_precision"):
        ours, theirs = (
            bs.ci(y, scores, metric, seed=0, draw=draw, n_resamples=4000)
            for draw in ("auto", "units")
        )
        assert [ours.low, ours.high] == approx(
            [theirs.low, theirs.high], abs=0.1 * (theirs.high - theirs.low)
        ), metric


@pytest.mark.parametrize("censor_by", [None, "site"])
def test_censored_outcomes(censor_by):
    outcome = bs.Survival("time", "status", horizon=5, cause=1, censor_by=censor_by)
    pairs = both(bs.ci, outcome, "risk", ["auc", "brier", "uno_c"], n_resamples=320)
    assert was_rearranged(pairs)
    assert_alike(pairs)
    result = pairs[0][0]
    cells = large().assign(n=result.counts(3)).groupby(["time", "status", "risk", "site"]).n.sum()
    time, status, risk, site, counts = cells.reset_index().to_numpy().T
    y, weight = oracles.at_horizon(time, status, counts, 5, site * (censor_by is not None))
    assert result.replicates[3] == approx(sk.roc_auc_score(y, risk, sample_weight=weight))


def test_harrells_c_with_competing_events():
    outcome = bs.Survival("time", "status", horizon=5, cause=1)
    assert_alike(both(bs.ci, outcome, "risk", "harrell_c", n_resamples=320))


@pytest.mark.parametrize("design", DESIGNS, ids=str)
@pytest.mark.parametrize("b", [None, "b"])
def test_permutation_tests(b, design):
    for ours, theirs in both(
        bs.permutation_test, "y", "a", b, ["auc", "brier"], **in_a_test(design, b)
    ):
        assert ours.statistic == approx(theirs.statistic, abs=1e-12)
        assert same_law(ours.null_distribution, theirs.null_distribution)


def test_a_long_table_with_frequencies_is_merged_too():
    rows, copies = large(), np.arange(N) % 4
    result = bs.auc_ci(rows.y, rows.a, frequency=copies, n_resamples=64, seed=0)
    counts = np.array([result.counts(b) for b in range(20)])
    assert (counts.sum(axis=1) == copies.sum()).all()
    assert not counts[:, copies == 0].any()
    assert result.replicates[19] == approx(
        sk.roc_auc_score(rows.y, rows.a, sample_weight=counts[19])
    )
    for own in (1, 3):
        assert follows(
            counts[:, copies == own].ravel(), stats.binom(copies.sum(), own / copies.sum())
        )


def assert_multinomial(counts, blocks):
    n = counts.shape[1]
    assert (counts.sum(axis=1) == n).all()
    assert follows(counts.ravel(), stats.binom(n, 1 / n))
    assert stats.chisquare(counts.sum(axis=0)).pvalue > LEVEL
    for rows in blocks:
        law = stats.binom(n, rows.mean())
        assert (
            stats.kstest(counts[:, rows].sum(axis=1), stats.norm(law.mean(), law.std()).cdf).pvalue
            > LEVEL
        )
    assert stats.ttest_1samp(((counts[1:] - 1) * (counts[:-1] - 1)).sum(axis=1), 0).pvalue > LEVEL


@pytest.mark.parametrize("arguments", [("rare", "s"), (None, "y", "mean")])
def test_the_rows_counts_are_multinomial(arguments):
    rows = large()[:10_000]
    result = rows.resample.ci(*arguments, n_resamples=128, seed=0)
    counts = np.array([result.counts(b) for b in range(128)])
    assert_multinomial(counts, [rows.y == 1, rows.index < 5000, rows.site == 0, rows.s < 0.1])
    assert_array_equal(pickle.loads(pickle.dumps(result)).counts(-1), counts[-1])


@cache
def continuous(n=400_000):
    rng = np.random.default_rng(0)
    y = (rng.random(n) < 0.3).astype(int)
    # Some ties, one of them longer than a stretch.
    return y, expit(y + rng.normal(size=n)).round(6).clip(0.35, 1)


def test_one_score_is_drawn_in_sorted_stretches():
    y, scores = continuous()
    pairs = [RANKING[0], RANKING[1], RANKING[3], oracles.BINARY[5]]
    report = bs.ci(y, scores, [metric for metric, _ in pairs], n_resamples=70, seed=0)
    alone = bs.auc_ci(y, scores, n_resamples=640, seed=0)
    units = bs.auc_ci(y, scores, n_resamples=2, seed=0, draw="units")
    assert not np.array_equal(units.replicates, alone.replicates[:2])
    assert_allclose(alone.replicates[:70], report[0].replicates, atol=1e-13)
    counts = np.array([report[0].counts(b) for b in range(58, 70)])
    assert_multinomial(counts, [y == 1, scores > 0.8, scores == 0.35])
    assert alone.estimate == approx(units.estimate, abs=1e-13)
    for result, (_, oracle) in zip(report, pairs):
        assert result.replicates[69] == approx(
            oracle(y, scores, sample_weight=counts[-1]), abs=1e-11
        )
    formula = bs.auc_ci(y, scores, method="delong")
    law = (formula.estimate, formula.standard_error)
    assert stats.kstest(alone.replicates, stats.norm(*law).cdf).pvalue > LEVEL
    assert [alone.low, alone.high] == approx([formula.low, formula.high], abs=0.5 * law[1])


def test_stretches_with_weights_parts_and_groups():
    y, scores = continuous()
    weight, side = 1.0 + np.arange(len(y)) % 3, np.arange(len(y)) % 2
    options = {"n_resamples": 4, "seed": 0}
    gap = bs.compare(y, scores, between=side, sample_weight=weight, **options)[0]
    drawn = weight * gap.counts(3)
    first, second = (
        sk.roc_auc_score(y[at::2], scores[at::2], sample_weight=drawn[at::2]) for at in (0, 1)
    )
    assert gap.replicates[3] == approx(first - second, abs=1e-11)
    rows = np.r_[:500, : len(y), :12_000]
    group, values = np.repeat([0, 1, 2], [500, len(y), 12_000]), scores[rows]
    values[group == 2] = values[group == 2].round(1)
    for key, result in enumerate(bs.auc_ci(y[rows], values, by=group, **options)):
        own = y[rows][group == key], values[group == key]
        alone = bs.auc_ci(*own, n_resamples=4, seed=result.seed)
        assert_array_equal(result.replicates, alone.replicates)
        assert_array_equal(result.counts(3), alone.counts(3))
        assert result.replicates[3] == approx(
            sk.roc_auc_score(*own, sample_weight=result.counts(3))
        )


@pytest.mark.parametrize("verb", [bs.ci, bs.permutation_test])
@pytest.mark.parametrize("design", [{}, {"strata": "site"}, {"cluster": "ward"}], ids=str)
def test_a_group_is_reproduced_alone_by_its_seed(verb, design):
    # Two groups merge, and the small one between them does not.
    rows = large().assign(group=np.repeat([0, 1, 2], [11_000, 1000, 12_000]))
    options = {"metric": "auc", "n_resamples": 70, **design}
    report = verb("y", "a", data=rows, by="group", seed=0, **options)
    for result, (_, own) in zip(report, rows.groupby("group")):
        alone = verb("y", "a", data=own, seed=result.seed, **options)
        if verb is bs.ci:
            assert_array_equal(result.replicates, alone.replicates)
            assert_array_equal(result.counts(69), alone.counts(69))
            assert (result.low, result.high) == (alone.low, alone.high)
        else:
            assert_array_equal(result.null_distribution, alone.null_distribution)


def every_draw(n_jobs=None):
    rows, options = large(), {"n_resamples": 130, "seed": 1, "n_jobs": n_jobs}
    huge = [10**11, 3, 500, 10**7]
    estimates = [
        *rows.resample.ci("y", "a", ["auc", "log_loss"], by="site", **options),
        rows.resample.compare("rare", "s", "t", "average_precision", **options),
        rows.resample.ci(None, "x", m.quantile(0.99), **options),
        bs.ci([0, 0, 1, 1], [0, 1, 0, 1], "mcc", frequency=huge, **options),
        bs.ci(None, np.arange(500.0), "mean", frequency=100 + np.arange(500), **options),
        bs.auc_ci(*continuous(), **options),
    ]
    tests = [rows.resample.permutation_test("y", "a", b, **options) for b in (None, "b")]
    return np.array(
        [one.replicates for one in estimates] + [one.null_distribution for one in tests]
    )


@pytest.fixture(scope="module")
def expected():
    return every_draw(1)


@pytest.mark.parametrize(
    ("isa", "n_jobs"), [("best", 2), ("narrow", 2), ("baseline", 2), ("portable", 1)]
)
def test_any_instruction_set_and_thread_count_gives_the_same_bits(
    isa, n_jobs, expected, monkeypatch
):
    monkeypatch.setenv("BOOTSCORE_SIMD", isa)
    assert_array_equal(every_draw(n_jobs), expected)


@pytest.mark.xdist_group("cluster")
@pytest.mark.usefixtures("client")
def test_a_cluster_gives_the_same_bits(expected):
    with joblib.parallel_config(backend="dask"):
        assert_array_equal(every_draw(), expected)


def test_units_and_small_groups_share_resamples_between_calls():
    for rows, draw in [(large(), "units"), (large()[:9999], "auto")]:
        first, second = (
            rows.resample.ci(*arguments, n_resamples=9, seed=0, draw=draw)
            for arguments in [("y", "a", "auc"), (None, "x", "median")]
        )
        assert_array_equal(first.counts(8), second.counts(8))
    with pytest.raises(ValueError, match="draw"):
        bs.auc_ci([0, 1], [0, 1], draw="cells")


def precision_of(y, scores, sample_weight=None):
    return sk.average_precision_score(y, scores, sample_weight=sample_weight)


@pytest.mark.parametrize("design", [*DESIGNS[:3], DESIGNS[4], {"method": "bca"}], ids=str)
def test_drawn_queries(design):
    rng = np.random.default_rng(0)
    query = np.arange(40).repeat(rng.integers(3, 9, 40))
    place = np.arange(len(query)) - np.searchsorted(query, query)
    y = np.where(place < 2, place, rng.integers(0, 2, len(query)))
    rows = pd.DataFrame({"query": query, "site": query % 2, "y": y})
    rows = rows.assign(s=y + rng.normal(size=len(y)), w=rng.uniform(0.5, 2, len(y)))
    rows = rows.sample(frac=1, random_state=0).reset_index(drop=True)
    options = {"cluster": "query", "average_over": "query", "n_resamples": 200, "seed": 0}
    *_, native, function = rows.resample.ci(
        "y", "s", ["average_precision", precision_of], **options, **design
    )
    rows = rows[rows.site == 1] if "by" in design else rows
    scores = [
        precision_of(own.y, own.s, own.w if "sample_weight" in design else None)
        for _, own in rows.groupby("query")
    ]
    for result in (native, function):
        assert result.estimate == approx(np.mean(scores))
        assert result.n_units == len(scores)
        assert result.low < result.estimate < result.high
        for b in (0, 199):
            times = rows.assign(n=result.counts(b)).groupby("query").n.first()
            assert result.replicates[b] == approx(np.average(scores, weights=times))
    if "method" in design:
        left_out = (np.sum(scores) - scores) / (len(scores) - 1)
        away = left_out.mean() - left_out
        assert native.diagnostics.acceleration == approx((away**3).sum() / (away @ away) ** 1.5 / 6)


def test_an_undefined_query_is_not_dropped():
    y, query = np.r_[np.arange(36) % 2, [0] * 4], np.arange(40) // 4
    with pytest.raises(ValueError, match="undefined"):
        bs.auc_ci(y, np.arange(40) % 7, cluster=query, average_over=query)


@pytest.mark.parametrize("k", [16, 17, 60])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_wide_class_matrices(k, dtype, is_weighted):
    rng = np.random.default_rng(k)
    y, labels = rng.permutation(300) % k, np.arange(k)
    # Rounding makes ties, and a few rows give their class no chance.
    logits = (rng.normal(size=(2, 300, k)) + 2 * np.eye(k)[y]).round()
    logits[0, np.arange(3), y[:3]] = -np.inf
    a, b = softmax(logits, axis=2).astype(dtype)
    weight = rng.uniform(0.5, 2, 300) if is_weighted else None

    def top_3(p, sample_weight):
        best = np.argsort(p, axis=1, kind="stable")[:, -3:]
        return np.average((best == y[:, None]).any(axis=1), weights=sample_weight)

    theirs = [
        partial(sk.log_loss, y, labels=labels),
        lambda p, sample_weight: np.average(
            ((np.eye(k)[y] - p) ** 2).sum(1), weights=sample_weight
        ),
        partial(sk.top_k_accuracy_score, y, k=3, labels=labels),
        top_3,
    ]
    metrics = {"log": "log_loss", "brier": "brier", "top": partial(sk.top_k_accuracy_score, k=3)}
    options = {"sample_weight": weight, "n_resamples": 70, "seed": 0}
    report = list(bs.compare(y, a, b, metrics, **options))
    for result, oracle in zip([*report, report[-1]], theirs):
        drawn = result.counts(69) * (weight if is_weighted else 1)
        for side, p in [(result.a, a), (result.b, b)]:
            assert side.estimate == approx(oracle(p, sample_weight=weight), rel=1e-6)
            assert side.replicates[69] == approx(oracle(p, sample_weight=drawn), rel=1e-6)
    names = np.array([f"class {label:02}" for label in labels])
    frame = pd.DataFrame(a, columns=names).iloc[:, ::-1]
    assert bs.ci(names[y], frame, "log_loss", **options).estimate == approx(report[0].a.estimate)


@pytest.mark.parametrize("wrong", [np.nan, -0.5, 0.9, np.inf])
def test_wide_class_matrices_are_still_checked(wrong):
    y, p = np.arange(100) % 20, np.full((100, 20), 0.05)
    p[3, 7] = wrong
    with pytest.raises(ValueError, match="y_pred"):
        bs.ci(y, p, "log_loss")
