"""The default interval against its plain version, with one more unit tried by brute force."""

from itertools import product

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import LinearRegression

import bootscore as bs
import oracles
import scalar
from bootscore import metrics as m
from support import binary_sample, censored_sample, quiet

pytestmark = quiet

ALPHA, N = 0.1, 30
OPTIONS = {"confidence_level": 1 - ALPHA, "n_resamples": 1999, "seed": 0}
Y, A, B = binary_sample(N, seed=2)
W = np.random.default_rng(0).lognormal(0, 0.5, N)


def effects(statistic, columns, units):
    """Half of the most that two copies of some unit lower the statistic, and raise it."""
    values = [
        statistic(*(np.concatenate([one, [extra] * 2]) for one, extra in zip(columns, unit)))
        for unit in units
    ]
    changes = (np.array(values) - statistic(*columns)) / 2
    return np.maximum([-changes.min(), changes.max()], 0)


def check(result, *, unseen=(0, 0), seen=(0, 0), units=N, freedom=None, factor=None, **options):
    replicates = result.replicates[~np.isnan(result.replicates)]
    sd, freedom = replicates.std(ddof=1), freedom or units - 1
    steps = np.maximum([scalar.faded(effect, sd) for effect in unseen], seen)
    factor = factor or scalar.stretch(np.sqrt(units / (units - 1)), freedom, ALPHA)
    limits = scalar.expanded(result.estimate, replicates, factor, steps, ALPHA, **options)
    low, high = result.scale.low, result.scale.high
    bounds = (low - high, high - low) if isinstance(result, bs.Comparison) else (low, high)
    assert [result.low, result.high] == pytest.approx(np.clip(limits, *bounds), abs=sd / 200)


def end_rows(prediction, passed=0):
    return [np.argsort(sign * prediction, kind="stable")[passed] for sign in (1, -1)]


def corners(prediction, passed=0):
    return list(product([0, 1], prediction[end_rows(prediction, passed)]))


@pytest.mark.parametrize(
    ("metric", "oracle"), oracles.BINARY[:8], ids=lambda one: getattr(one, "label", "")
)
def test_scores_of_two_classes(metric, oracle):
    check(
        bs.ci(Y, A, metric, **OPTIONS), unseen=effects(oracle, (Y, A), corners(A, 2 * metric.clips))
    )


@pytest.mark.parametrize("metric", [sk.accuracy_score, sk.f1_score, sk.matthews_corrcoef])
def test_decisions_try_every_cell(metric):
    calls = (A > 0.4) * 1
    unseen = effects(metric, (Y, calls), product([0, 1], repeat=2))
    check(bs.ci(Y, calls, metric, **OPTIONS), unseen=unseen)

    def gap(y, a, b):
        return metric(y, a) - metric(y, b)

    unseen = effects(gap, (Y, calls, B > 0.4), product([0, 1], repeat=3))
    check(bs.compare(Y, calls, B > 0.4, metric, **OPTIONS), unseen=unseen)


def test_net_benefit_tries_both_sides_of_its_threshold():
    def benefit(y, p):
        return oracles.net_benefit(y, p, 0.99)

    unseen = effects(benefit, (Y, A), product([0, 1], repeat=2))
    result = bs.ci(Y, A, m.net_benefit(0.99), **OPTIONS)
    assert [result.low, result.high] == pytest.approx(np.log(1 / ALPHA) * unseen * [-1, 1])


def test_a_paired_difference_tries_each_row_with_either_class():
    def gap(y, a, b):
        return sk.roc_auc_score(y, a) - sk.roc_auc_score(y, b)

    rows = [*zip(A, B), *zip(A[end_rows(A)], B[end_rows(B)])]
    unseen = effects(gap, (Y, A, B), [(label, *row) for label in (0, 1) for row in rows])
    check(bs.compare(Y, A, B, **OPTIONS), unseen=unseen)


def test_a_gap_tries_either_side():
    side = np.arange(N) >= 12
    (down, up), (other_down, other_up) = (
        effects(sk.brier_score_loss, (Y[rows], A[rows]), corners(A[rows])) for rows in (~side, side)
    )
    (gap,) = bs.compare(Y, A, metric="brier", between=side, **OPTIONS)
    factor = scalar.stretch(np.sqrt(12 / 11), 11, ALPHA)
    check(gap, unseen=(max(down, other_up), max(up, other_down)), factor=factor)


def test_a_unit_has_its_class_s_weight():
    def auc(y, p, w):
        return sk.roc_auc_score(y, p, sample_weight=w)

    units = [(y, p, np.average(W[y == Y], weights=W[y == Y])) for y, p in corners(A)]
    result = bs.auc_ci(Y, A, sample_weight=W, **OPTIONS)
    check(result, unseen=effects(auc, (Y, A, W), units), units=W.sum() ** 2 / (W**2).sum())


def test_a_unit_joins_the_fold_with_fewest_of_its_class():
    y, a, _ = binary_sample(120)
    fold = (np.arange(120) >= 100) * 1

    def mean_auc(y, p, fold):
        return np.mean([sk.roc_auc_score(y[fold == k], p[fold == k]) for k in (0, 1)])

    share = 1 / np.bincount(fold)[fold]
    check(
        bs.auc_ci(y, a, average_over=fold, **OPTIONS),
        unseen=effects(mean_auc, (y, a, fold), [(*unit, 1) for unit in corners(a)]),
        units=(share**2).sum() ** 2 / (share**4).sum(),
    )


def test_several_classes_try_the_rarest_and_the_commonest():
    rng = np.random.default_rng(0)
    y = rng.permutation(np.repeat(np.arange(10), 12 + 2 * np.arange(10)))
    risks = rng.dirichlet([1] * 10, len(y)) / 2 + np.eye(10)[y] * rng.random((len(y), 1)) / 2
    risks /= risks.sum(axis=1, keepdims=True)
    tried, calls = [*range(7), 9], risks.argmax(axis=1)
    units = [(k, risks[row]) for k in tried for row in end_rows(risks[:, k], 2)]
    check(
        bs.ci(y, risks, "log_loss", **OPTIONS),
        unseen=effects(sk.log_loss, (y, risks), units),
        units=len(y),
    )

    def macro_f1(y, calls):
        return sk.f1_score(y, calls, average="macro")

    units = [(k, call) for k in tried for call in (int(k == 0), k)]
    result = bs.ci(y, calls, m.f1(average="macro"), **OPTIONS)
    check(result, unseen=effects(macro_f1, (y, calls), units), units=len(y))


def test_a_censored_unit_is_the_first_case_or_the_last_survivor():
    time, status, risk = censored_sample(N)

    def brier(time, status, risk):
        y, weight = oracles.at_horizon(time, status, np.ones(len(time)), 5, np.zeros(len(time)))
        return np.mean(weight * (y - risk) ** 2)

    units = [(time.min(), 1, p) if y else (time.max(), 0, p) for y, p in corners(risk)]
    result = bs.ci(bs.Survival(time, status, horizon=5), risk, "brier", **OPTIONS)
    check(result, unseen=effects(brier, (time, status, risk), units))


def test_each_bin_of_a_calibration_curve_gets_a_unit():
    band = bs.curve(np.arange(60) >= 40, np.linspace(0, 1, 60), "calibration", points=3, **OPTIONS)
    reach = np.log(1 / ALPHA) / 22
    assert [*band.high[:2], 1 - band.low[2]] == pytest.approx([reach] * 3)


def test_a_quantile_tries_its_extremes():
    unseen = effects(np.median, (A,), [(A.min(),), (A.max(),)])
    check(bs.ci(None, A, "median", **OPTIONS), unseen=unseen)


def test_a_stated_range_is_tried_at_both_ends():
    unseen = effects(np.mean, (A,), [(-1,), (2,)])
    check(bs.ci(None, A, m.mean(range=(-1, 2)), **OPTIONS), unseen=unseen)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("metric", "oracle"), oracles.REGRESSION[:5], ids=lambda one: getattr(one, "label", "")
)
def test_numbers_step_by_their_tails(metric, oracle, seed):
    x, noise = np.random.default_rng(seed).standard_t(9, (2, 120))
    left_out = np.array([oracle(np.delete(x + noise, i), np.delete(x, i)) for i in range(120)])
    result = bs.ci(x + noise, x, metric, **OPTIONS)
    check(result, seen=scalar.steps_for_tails(left_out, result.standard_error), units=120)


@pytest.mark.parametrize("failures", [[0, 1, 8], [0, 8, 16, 24, 32, 33], list(range(3, 160, 5))])
def test_clusters_scale_a_row_s_effect(failures):
    values, cluster = np.isin(np.arange(160), failures) * 1.0, np.arange(160) // 8
    result = bs.ci(None, values, m.mean(range=(0, 1)), cluster=cluster, **OPTIONS)
    by_row = bs.ci(None, values, "mean", **OPTIONS).replicates[:128].var(ddof=1)
    of_row, sd = effects(np.mean, (values,), [(0,), (1,)]), result.standard_error
    expected = 1 + 7 * scalar.likeness(values, cluster)
    together = np.clip((sd**2 + expected * of_row**2) / (by_row + of_row**2), 1, 8)
    with_failures = (values.sum() + 2 * together * [0, 1]) / (160 + 2 * together)
    left_out = np.array([values[cluster != k].mean() for k in range(20)])
    seen = np.divide(scalar.steps_for_tails(left_out, sd), 2) if np.ptp(left_out) else (0, 0)
    check(result, unseen=abs(with_failures - values.mean()) / 2, seen=seen, units=20)


def test_strata_cost_degrees_of_freedom():
    result = bs.ci(Y, A, "brier", strata=np.arange(N) // 3, **OPTIONS)
    unseen = effects(sk.brier_score_loss, (Y, A), corners(A))
    check(result, unseen=unseen, factor=scalar.stretch(np.sqrt(30 / 20), 20, ALPHA))


@pytest.mark.parametrize("skill", [0.0, 0.06, 0.5])
def test_runs_and_rows_count_their_interaction_once(skill):
    rng, options = np.random.default_rng(1), OPTIONS | {"n_resamples": 20_000}
    runs = rng.random((60, 1)) + skill * rng.random(5) + rng.random((60, 5))
    result = bs.ci(None, bs.Runs(runs), m.mean(range=(0, 3)), **options)
    of_rows, of_runs = runs.mean(1).var(ddof=1) / 60, runs.mean(0).var(ddof=1) / 5
    both = (runs - runs.mean(0) - runs.mean(1)[:, None]).var() / (59 * 4)
    total = max(of_rows + of_runs - both, of_rows, of_runs)
    assert result.standard_error == pytest.approx(np.sqrt(total), rel=0.02)
    freedom = (total + of_runs) ** 2 / (of_rows**2 / 59 + of_runs**2 + both**2 / 236)
    assert result.diagnostics.effective_units == pytest.approx(max(freedom, 4) + 1, rel=0.06)
    factor = result.standard_error / result.replicates.std(ddof=1)
    factor = scalar.stretch(factor, result.diagnostics.effective_units - 1, ALPHA)
    check(result, unseen=np.array([runs.mean(), 3 - runs.mean()]) / 62, factor=factor)


def test_refits_are_centred_and_few_of_them_cost_degrees_of_freedom():
    X = np.random.default_rng(0).normal(size=(100, 5))
    refits = bs.refit(LinearRegression(), X[:20, 1:], X[:20, 0], X[20:, 1:], n_refits=6, seed=0)
    result, errors = (
        bs.ci(X[20:, 0], refits, "mae", **OPTIONS),
        abs(refits.predictions[0] - X[20:, 0]),
    )
    seen = scalar.steps_for_tails((errors.sum() - errors) / 79, result.standard_error)
    check(result, seen=seen, units=80, freedom=5, is_centred=True)


@pytest.mark.parametrize("n", [4, 7, 25])
def test_the_p_value_agrees_with_the_limits_on_few_units(n):
    gaps = np.random.default_rng(n).lognormal(size=n) - 0.3
    options = {"a": gaps, "b": np.zeros(n), "metric": "mean", "seed": 0}
    p = bs.compare(**options).p_value
    lows = [bs.compare(**options, confidence_level=1 - share * p).low for share in (0.97, 1.03)]
    assert lows[0] < 0 < lows[1]


def test_too_few_replicates_reach_at_least_as_far_as_the_standard_error():
    result = bs.ci(None, np.linspace(0, 1, 500), "mean", n_resamples=5, seed=0)
    reach = scalar.stretch(np.sqrt(500 / 499), 499, 0.05) * 1.96 * result.standard_error
    assert result.high - result.low >= 2 * reach
