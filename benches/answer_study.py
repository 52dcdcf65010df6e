"""Every answer to "do these models differ?", under every design.

`answer_study.py [SETS] [DESIGN ...]`. Four models are equal, and then the first leads. It prints
in percent how often each answer finds a difference in either case, and fails if one finds too many
at first, or then too few. Among equals, `best` must not claim more than their score, and neither
the standard error nor the one behind `sample_size` may fall short of the true one. A test checks
that every source of variation has a design here.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import lfilter
from scipy.stats import norm
from sklearn.base import BaseEstimator, ClassifierMixin

import bootscore as bs

#: The most false findings that pass, and the most power that an answer may lose against Holm's.
MOST_FALSE, MOST_LOST = 7, 10
#: The smallest standard error that passes, over the true one.
LEAST_ERROR = 0.88
FINDINGS = ["holm", "max_t", "limits", "ranking"]
FIRST = np.eye(4)[:, :1]


class Centroids(ClassifierMixin, BaseEstimator):
    """Uses its own ten columns."""

    def __init__(self, block=0):
        self.block = block

    def fit(self, X, y):
        self.classes_, own = np.array([0, 1]), np.arange(X.shape[1]) // 10 == self.block
        self.coef_ = own * (X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0))
        return self

    def decision_function(self, X):
        return X @ self.coef_

    def predict(self, X):
        return 1 * (self.decision_function(X) > 0)


def means(models, **design):
    return {"a": dict(enumerate(models)), "metric": "mean_score", **design}


def rows(rng, lead):
    return means(rng.normal(size=(4, 200)) + 0.25 * lead * FIRST)


def aucs(rng, lead):
    y = np.arange(300) < 60
    scores = rng.normal(size=300) + rng.normal(size=(4, 300)) + y * (1.2 + 0.5 * lead * FIRST)
    return {"y_true": y, "a": dict(enumerate(scores))}


def clusters(rng, lead):
    site = np.arange(600) // 20
    noise = rng.normal(size=(4, 30))[:, site] + rng.normal(size=(4, 600))
    return means(noise + 0.8 * lead * FIRST, cluster=site)


def survey(rng, lead):
    unit = np.arange(600) // 15
    noise = rng.normal(size=(4, 40))[:, unit] + rng.normal(size=(4, 600))
    return means(noise + 0.7 * lead * FIRST, cluster=unit, strata=unit // 2)


def blocks(rng, lead):
    noise = lfilter([1], [1, -0.7], rng.normal(size=(4, 600)))[:, 100:]
    return means(noise + 0.6 * lead * FIRST, cluster=bs.Blocks(np.arange(500)))


def panel(rng, lead):
    store, day = np.indices((12, 100)).reshape(2, -1)
    shocks = lfilter([1], [1, -0.6], rng.normal(size=(4, 150)))[:, 50:]
    values = 0.3 * (rng.normal(size=(4, 12))[:, store] + shocks[:, day]) + rng.normal(
        size=(4, 1200)
    )
    return means(values + 0.5 * lead * FIRST, cluster=bs.Crossed(store, bs.Blocks(day)))


def two_phase(rng, lead):
    is_case = rng.random(1000) < 0.1
    kept = is_case | (np.arange(1000) % 5 == 0)
    values = np.array([[1], [-1], [0], [2]]) * (is_case - 0.1) + rng.normal(size=(4, 1000))
    weight = np.where(is_case, 1, (~is_case).sum() / (kept & ~is_case).sum())[kept]
    design = {"strata": bs.TwoPhase(is_case[kept]), "sample_weight": weight}
    return means(values[:, kept] + 0.25 * lead * FIRST, **design)


def crossed(rng, lead):
    user, item = np.indices((25, 30)).reshape(2, -1)
    shared = rng.normal(size=(4, 25))[:, user] + rng.normal(size=(4, 30))[:, item]
    values = 0.15 * shared + rng.normal(size=(4, 750)) + 0.22 * lead * FIRST
    return means(values, cluster=bs.Crossed(user, item))


def runs(rng, lead):
    noise = rng.normal(size=(4, 100, 8)) + 0.08 * rng.normal(size=(4, 1, 8))
    return means(map(bs.Runs, noise + 0.2 * lead * FIRST[..., None]))


def imputations(rng, lead):
    """A third of the values are missing, and imputed properly under a normal model."""
    seen = rng.normal(size=(4, 100, 1)) + 0.42 * lead * FIRST[..., None]
    centre = seen.mean(axis=1, keepdims=True) + rng.normal(size=(4, 1, 10)) / 10
    imputed = centre + rng.normal(size=(4, 50, 10))
    return means(map(bs.Imputations, np.concatenate([seen.repeat(10, axis=2), imputed], axis=1)))


def learnable(rng, n_rows, signal):
    y = np.arange(n_rows) % 2
    return rng.normal(size=(n_rows, 40)) + y[:, None] * signal.repeat(10), y


def refits(rng, lead):
    (X, y), (X_test, y_test) = (learnable(rng, 200, 0.25 + 0.25 * lead * FIRST) for _ in range(2))
    options = {"n_refits": 20, "seed": 0, "n_jobs": 1}
    fits = {at: bs.refit(Centroids(at), X, y, X_test, **options) for at in range(4)}
    return {"y_true": y_test, "a": fits}


def cross_fits(rng, lead):
    X, y = learnable(rng, 200, 0.33 * lead * FIRST)
    fits = {at: bs.cross_fit(Centroids(at), X, y, seed=0, n_jobs=1) for at in range(4)}
    return {"y_true": y, "a": fits}


def calibration_errors(rng, lead):
    """All four are calibrated, but fill more or fewer bins. A lead is then an excess of error."""
    risk = rng.beta(2, 2, 800)
    levels = [(risk * count).astype(int) for count in (2, 1, 3)]
    coarse = [(np.bincount(one, risk) / np.bincount(one))[one] for one in levels]
    models = dict(enumerate([risk ** (1 + 0.75 * lead), *coarse]))
    return {"y_true": rng.random(800) < risk, "a": models, "metric": "ece"}


DESIGNS = [
    rows, aucs, clusters, survey, two_phase, blocks, panel, crossed, runs, imputations, refits,
    cross_fits, calibration_errors,
]  # fmt: skip


def answers(design, lead, seed):
    call = design(np.random.default_rng([lead, seed]), lead)
    call |= {"seed": seed, "n_resamples": 999, "n_jobs": 1}
    with warnings.catch_warnings(action="ignore"):
        holm, joint = bs.compare(**call), bs.compare(**call, adjust="max_t", simultaneous=True)
        best, pair = holm.best(), holm[0]
    try:
        # It falls with the square of the difference, and the allowances fade before it does.
        planned = pair.sample_size(difference=(small := pair.standard_error / 30)) * small**2
    except ValueError:
        planned = np.nan
    return {
        "holm": any(row.p_adjusted < 0.05 for row in holm),
        "max_t": any(row.p_adjusted < 0.05 for row in joint),
        "limits": any(row.low > 0 or row.high < 0 for row in joint),
        "ranking": (holm.ranking().rank_low > 1).any(),
        "score": pair.a.estimate,
        "best at least": best.low,
        "best at most": best.high,
        "difference": pair.estimate,
        "standard error": pair.standard_error,
        "planned error": np.sqrt(planned / pair.n_units) / (norm.ppf(0.975) + norm.ppf(0.8)),
    }


def study(design, n_sets, n_jobs=1):
    """Each answer's findings among equals and with a lead; and how `best` and the errors do."""
    equal, unequal = (
        pd.DataFrame(Parallel(n_jobs)(delayed(answers)(design, lead, at) for at in range(n_sets)))
        for lead in (0, 1)
    )
    flatters = equal["best at least"] > equal.score.mean()
    if design is calibration_errors:
        flatters = equal["best at most"] < 0
    errors = np.sqrt((equal[["standard error", "planned error"]] ** 2).mean())
    false, power = (100 * one[FINDINGS].mean() for one in (equal, unequal))
    false["best"] = 100 * flatters.mean()
    return false, power, errors / equal.difference.std()


def main(n_sets="1000", *names):
    wrong = []
    for design in (one for one in DESIGNS if not names or one.__name__ in names):
        false, power, errors = study(design, int(n_sets), n_jobs=-1)
        cells = [f"{false[name]:.1f}, {power[name]:.0f}" for name in FINDINGS]
        cells += [f"{false.best:.1f}", *(f"{one:.2f}".replace("nan", "") for one in errors)]
        print("|", " | ".join([design.__name__, *cells]), "|", flush=True)
        fails = [false > MOST_FALSE, power < power.holm - MOST_LOST, errors < LEAST_ERROR]
        wrong += [f"{design.__name__} {name}" for one in fails for name in one.index[one]]
    sys.exit("; ".join(wrong) or 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
