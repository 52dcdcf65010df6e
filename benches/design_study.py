"""The designs and questions beyond independent rows, beside each field's standard method.

A setting makes one data set, and gives our limits, the truth and the standard method's limits.
"""

import warnings
import zlib
from functools import partial
from itertools import product

import numpy as np
import statsmodels.api as sm
from scipy import signal, stats
from scipy.special import ndtr
from sklearn.base import BaseEstimator, RegressorMixin

import bootscore as bs
from bootscore import metrics as m
from standards import against

NULLS = ("normal", "skewed", "squares", "accuracy", "AUC")


class LeastSquares(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.coef_ = np.linalg.lstsq(X, y)[0]
        return self

    def predict(self, X):
        return X @ self.coef_


def autoregressive(rng, n, rho, *shape):
    """With unit variance."""
    noise = rng.normal(size=(n + 200, *shape)) * np.sqrt(1 - rho**2)
    return signal.lfilter([1], [1, -rho], noise, axis=0)[200:]


def around(estimate, error, freedom=np.inf):
    return estimate + np.array([-1, 1]) * stats.t.ppf(0.975, freedom) * error


def hac(values, lags):
    fit = sm.OLS(values, np.ones(len(values))).fit(cov_type="HAC", cov_kwds={"maxlags": lags})
    return around(fit.params[0], fit.bse[0])


def forecasts(rng, options, n, rho, peer):
    """Two equally good forecasts. The standard gets the block length that we chose."""
    errors = autoregressive(rng, n, rho, 3)
    a, b = (errors[:, 0] + errors[:, 1:].T) / 2
    result = bs.compare(np.zeros(n), a, b, "mae", cluster=bs.Blocks(np.arange(n)), **options)
    gaps = np.abs(a) - np.abs(b)
    if peer == "HAC":
        return result, 0, hac(gaps, result.diagnostics.block_length)
    from arch.bootstrap import CircularBlockBootstrap, optimal_block_length

    length = int(np.ceil(optimal_block_length(gaps).circular.iloc[0]))
    blocks = CircularBlockBootstrap(length, gaps, seed=rng)
    return result, 0, blocks.conf_int(np.mean, 199, "percentile").ravel()


def series_mean(rng, options, n, rho):
    values = autoregressive(rng, n, rho)
    result = bs.ci(None, values, "mean", cluster=bs.Blocks(np.arange(n)), **options)
    return result, 0, hac(values, result.diagnostics.block_length)


def monitoring(rng, options, days, rho):
    """A model whose skill drifts from day to day."""
    day = np.arange(days).repeat(50)
    y = rng.random(len(day)) < 0.3
    score = y * (1 + 0.4 * autoregressive(rng, days, rho)[day]) + rng.normal(size=len(day))
    return bs.auc_ci(y, score, cluster=bs.Blocks(day), **options), ndtr(1 / np.sqrt(2.16)), None


def swapped_forecasts(rng, options, n, rho):
    errors = autoregressive(rng, n, rho, 3)
    a, b = (errors[:, 0] + errors[:, 1:].T) / 2
    blocks = bs.Blocks(np.arange(n))
    test = bs.permutation_test(np.zeros(n), a, b, "mae", cluster=blocks, **options)
    return test.p_value > 0.05, None, None


def hillis(y, ratings):
    """Obuchowski, Rockette and Hillis, with DeLong's covariances; by treatment, reader and case."""
    wins = (ratings[..., y, None] > ratings[..., None, ~y]).astype(float)
    gaps, n_readers = wins[0] - wins[1], ratings.shape[1]
    covariance = np.cov(gaps.mean(2)) / y.sum() + np.cov(gaps.mean(1)) / (~y).sum()
    shared = max(covariance[~np.eye(n_readers, dtype=bool)].mean(), 0)
    own = gaps.mean((1, 2)).var(ddof=1) / n_readers
    return around(gaps.mean(), np.sqrt(own + shared), (n_readers - 1) * (1 + shared / own) ** 2)


def readers(rng, options, n_readers, n_cases, skill, reader_sd):
    """Roe and Metz's model, with two equal treatments."""
    shape, y = (2, n_readers, n_cases), np.arange(n_cases) < 0.4 * n_cases
    sds = {(1, 1, n_cases): 0.55, (2, 1, n_cases): 0.55, (1, *shape[1:]): 0.45, shape: 0.45}
    ratings = sum(rng.normal(0, sd, size) for size, sd in sds.items())
    ratings += y * (skill + sum(rng.normal(0, reader_sd, (k, n_readers, 1)) for k in (1, 2)))
    treatment, reader, case = np.indices(shape).reshape(3, -1)
    design = {"between": treatment, "average_over": reader, "cluster": bs.Crossed(reader, case)}
    return bs.compare(y[case], ratings.ravel(), **design, **options)[0], 0, hillis(y, ratings)


def users_and_items(rng, options, n_users, n_items, filled):
    user, item = np.nonzero(rng.random((n_users, n_items)) < filled)
    ease = rng.normal(0, 0.5, n_users)[user] + rng.normal(0, 0.5, n_items)[item]
    correct = ease + rng.normal(size=len(user)) > -1
    result = bs.ci(None, correct, "mean", cluster=bs.Crossed(user, item), **options)
    return result, ndtr(1 / np.sqrt(1.5)), None


def imputed(rng, options, n, n_imputations, missing):
    """A score that is missing at random, and drawn from its posterior given the outcome."""
    y, is_missing = np.arange(n) < 0.4 * n, rng.random(n) < missing
    scores = np.tile(y + rng.normal(size=n), (n_imputations, 1))
    for side in (y, ~y):
        seen, gaps = scores[0, side & ~is_missing], side & is_missing
        sd = seen.std() * np.sqrt(len(seen) / rng.chisquare(len(seen) - 1, (n_imputations, 1)))
        centre = rng.normal(seen.mean(), sd / np.sqrt(len(seen)))
        scores[:, gaps] = rng.normal(centre, sd, (n_imputations, gaps.sum()))
    each = bs.auc_ci(y, dict(enumerate(scores)), method="delong").to_frame()
    between = each.estimate.var() * (1 + 1 / n_imputations)
    total = (each.standard_error**2).mean() + between
    rubin = around(
        each.estimate.mean(), np.sqrt(total), (n_imputations - 1) * (total / between) ** 2
    )
    return bs.auc_ci(y, bs.Imputations(scores.T), **options), ndtr(0.5**0.5), rubin


def auc_by_user(rng, options, n_users, prevalence, weight):
    user = np.arange(n_users).repeat(np.ceil(rng.lognormal(1.5, 0.8, n_users)).astype(int))
    y = rng.random(len(user)) < prevalence
    score = y * rng.normal(1, 0.5, n_users)[user] + rng.normal(size=len(user))
    groups = bs.Groups(user, weight=weight, skip_undefined=True)
    return bs.auc_ci(y, score, average_over=groups, cluster=user, **options), ndtr(1 / 1.5), None


def long_table(rng, options, n_items, n_samples):
    chance = ndtr(rng.normal(size=(n_items, 1)) + rng.normal(0.5, 0.5, (2, n_items, 1)))
    correct = rng.random((2, n_items, n_samples)) < chance
    model, item, _ = np.indices(correct.shape).reshape(3, -1)
    scores = bs.Long(correct.ravel(), model=model, item=item, samples=True)
    return bs.compare(a=scores, b=1, metric="mean", **options)[0], 0, None


def checkpoints(rng, options, n_models, n, spread):
    skill = 0.8 + spread * rng.normal(size=n_models)
    noise = 0.7 * rng.normal(size=n) + np.sqrt(0.51) * rng.normal(size=(n_models, n))
    winner = bs.ci(None, dict(enumerate(noise < skill[:, None])), "mean_score", **options).best()
    return winner, ndtr(skill[winner.model]), None


def lift(rng, options, n, kind):
    y = rng.random(n) < 0.3
    if kind == "AUC":
        a, b = y * np.array([[1.5], [1]]) + rng.normal(size=(2, n))
        truth = ndtr(1.5 * 0.5**0.5) / ndtr(0.5**0.5)
        return bs.compare(y, a, b, contrast="ratio", **options), truth, None
    a, b = rng.random((2, n)) < np.array([[0.15], [0.1]])
    return bs.compare(None, a, b, "mean", contrast="ratio", **options), 1.5, None


def g_mean(rng, options, n, right):
    y = rng.random(n) < 0.3
    metric = m.combine(lambda a, b: np.sqrt(a * b), ["recall", "specificity"], range=(0, 1))
    return bs.ci(y, y ^ (rng.random(n) > right), metric, **options), right, None


def band(rng, options, n, is_paired):
    y, rates = rng.random(n) < 0.4, np.linspace(0.02, 0.98, 49)
    a, b = y + rng.normal(size=(2, n))
    found = bs.curve(y, a, b=b if is_paired else None, points=rates, simultaneous=True, **options)
    truth = 0 if is_paired else ndtr(1 + stats.norm.ppf(rates))
    return ((found.low <= truth) & (truth <= found.high)).all(), None, None


def all_gaps(rng, options, n_groups, n):
    y, group = rng.random(n_groups * n) < 0.4, np.arange(n_groups).repeat(n)
    score = y + rng.normal(size=len(y))
    gaps = bs.compare(y, score, between=group, reference=0, simultaneous=True, **options)
    return all(gap.low <= 0 <= gap.high for gap in gaps), None, None


def leaderboard(rng, options, n_tasks, claim):
    """Eight equally good models, each with its own strength on each task."""
    task = np.arange(n_tasks).repeat(10)
    scores = rng.normal(0, 0.5, (8, n_tasks))[:, task] + rng.normal(size=(8, len(task)))
    options = options | {"metric": "mean_score", "cluster": task}
    report = bs.compare(a=dict(enumerate(scores)), simultaneous=True, **options)
    if claim == "ranks":
        return (report.ranking().rank_high == 8).all(), None, None
    return all(gap.low <= 0 <= gap.high for gap in report), None, None


def leaderboard_of_runs(rng, options, n_runs):
    scores = rng.normal(0, 0.3, (8, 1, n_runs)) + rng.normal(size=(8, 100, n_runs))
    methods = dict(enumerate(map(bs.Runs, scores)))
    gaps = bs.compare(a=methods, metric="mean", simultaneous=True, **options)
    return all(gap.low <= 0 <= gap.high for gap in gaps), None, None


def refitted(rng, options, n_train, n_test):
    """The truth is the mean loss of least squares on so many rows of five normal columns."""
    X = rng.normal(size=(n_train + n_test, 6))
    train, test = X[:n_train], X[n_train:]
    seeded = {"seed": options["seed"], "n_jobs": 1}
    fits = bs.refit(LeastSquares(), train[:, 1:], train[:, 0], test[:, 1:], n_refits=20, **seeded)
    return bs.ci(test[:, 0], fits, "mse", **options), 1 + 5 / (n_train - 6), None


def small_groups(rng, options, n, spread):
    """Ten small groups against a large one, all with the same skewed loss."""
    group = np.minimum(np.arange(10 * n + 1000) // n, 10)
    loss = rng.lognormal(0, spread, len(group))
    gaps = bs.compare(None, loss, metric="mean", between=group, reference=10, **options)
    return min(gap.p_adjusted for gap in gaps) > 0.05, None, None


def many_tests(rng, options, n_tests, kind, n):
    """So many segments, in none of which two models differ."""
    size, y, metric = n_tests * n, None, "mean"
    if kind == "skewed":
        a, b = rng.exponential(size=size), np.ones(size)
    elif kind == "accuracy":
        a, b = 0.8 * rng.normal(size=size) + 0.6 * rng.normal(size=(2, size)) < 1.3
    elif kind == "AUC":
        y, metric = rng.random(size) < 0.3, "auc"
        a, b = 1.5 * y + rng.normal(size=size) + rng.normal(size=(2, size)) / 2
    else:
        a, b = rng.normal(size=(2, size)) ** (2 if kind == "squares" else 1)
    segment = np.arange(size) // n
    report = bs.compare(y, a, b, metric, by=segment, keep_replicates=False, **options)
    return report.to_frame().p_adjusted.min() > 0.05, None, None


def each_setting(grid):
    return [(*key, values) for key, axes in grid.items() for values in product(*axes)]


def settings():
    grid = {
        ("Blocks, against HAC", partial(forecasts, peer="HAC")): [(100, 365, 3000), (0, 0.7, 0.9)],
        ("Blocks, against arch", partial(forecasts, peer="arch")): [(365,), (0.7, 0.9)],
        ("Blocks, against HAC", series_mean): [(100, 365, 3000), (0.3, 0.7)],
        ("Blocks, daily AUC", monitoring): [(90, 365), (0, 0.5, 0.8)],
        ("Blocks, swap test", swapped_forecasts): [(200, 1000), (0.5, 0.9)],
        ("Crossed, readers", readers): [(3, 5, 10), (50, 200), (0.75, 2.5), (0.05, 0.25)],
        ("Crossed, users and items", users_and_items): [(10, 100), (30, 300), (0.3, 1)],
        ("Imputations", imputed): [(100, 1000), (3, 5, 20), (0.15, 0.5)],
        ("Groups", auc_by_user): [(50, 500), (0.05, 0.3), (None, "rows")],
        ("Long", long_table): [(30, 300), (1, 8)],
        ("best", checkpoints): [(5, 50), (200, 2000), (0, 0.05, 0.3)],
        ("ratio", lift): [(100, 1000), ("AUC", "rate")],
        ("combine", g_mean): [(60, 600), (0.8, 0.97)],
        ("simultaneous", band): [(100, 1000), (False, True)],
        ("simultaneous", all_gaps): [(4, 12), (50, 500)],
        ("leaderboards", leaderboard): [(3, 5, 10, 30), ("gaps", "ranks")],
        ("leaderboards of runs", leaderboard_of_runs): [(3, 5, 10)],
        ("refits", refitted): [(20, 200), (50, 1000)],
        ("small groups", small_groups): [(10, 30), (1, 1.5)],
        ("300 tests", many_tests): [(300,), NULLS, (30,)],
    }
    return each_setting(grid)


def thousands_of_tests():
    return each_setting({("5,000 tests", many_tests): [(5000,), NULLS, (50,)]})


def measure(setting, sets, n_resamples):
    warnings.simplefilter("ignore", bs.ResamplingWarning)
    family, make, values = setting
    name = f"{getattr(make, 'func', make).__name__}{values}"
    rng, rows = np.random.default_rng(zlib.crc32(name.encode())), []
    for seed in range(sets):
        try:
            ours, truth, standard = make(
                rng, {"seed": seed, "n_resamples": n_resamples, "n_jobs": 1}, *values
            )
        except ValueError as error:
            if "undefined" not in str(error):
                raise
            continue
        if truth is None:
            rows.append([ours, *[np.nan] * 7])
            continue
        figures = [getattr(ours, name, np.nan) for name in ("estimate", "standard_error")]
        theirs = (np.nan, np.nan) if standard is None else standard
        rows.append([ours.low <= truth <= ours.high, truth, ours.low, ours.high, *theirs, *figures])
    covered, truth, *limits, estimate, error = np.array(rows, float).T
    return {
        "family": family,
        "setting": name,
        "default": covered.mean(),
        "own width": np.mean(limits[1] - limits[0]),
        "error": np.sqrt(np.mean(error**2)) / np.std(estimate - truth),
    } | against(*np.reshape(limits, (2, 2, -1)), truth)
