"""Intervals without a test set, beside Nadeau and Bengio's corrected t on the same folds.

The truth is the score, on many new rows, of the estimator fitted on all of a data set.
"""

import warnings
import zlib
from functools import cache
from itertools import product

import numpy as np
from scipy import stats
from scipy.special import expit
from sklearn import config_context, datasets
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from statsmodels.datasets import fair

import bootscore as bs

LEARNERS = {
    "logistic": LogisticRegression(solver="newton-cholesky"),
    "naive Bayes": GaussianNB(),
    "neighbours": KNeighborsClassifier(5),
    "tree": DecisionTreeClassifier(random_state=0),
    "forest": ExtraTreesClassifier(10, random_state=0),
    "penalised": LogisticRegression(C=1e-3, solver="newton-cholesky"),
    "ridge": Ridge(),
    "regression tree": DecisionTreeRegressor(random_state=0),
}
SIGNALS = {"none": 0.0, "weak": 0.6, "strong": 2.5}
#: New rows for each one fitted on, so that the truth is far surer than any interval.
NEW_PER_ROW = 40
#: The rows of a site.
SITE = 20


@cache
def real(name):
    if name == "digits":
        X, y = datasets.load_digits(return_X_y=True)
        return scale(X[:, 16:32]), y % 2
    table = fair.load_pandas()
    return scale(table.exog.to_numpy()), (table.endog.to_numpy() > 0).astype(int)


def sample(rng, source, n, is_regression):
    """The rows to fit on, and then new ones."""
    size = n * (1 + NEW_PER_ROW)
    if source == "sites":
        # Each has its own case mix, and a prevalence that no column explains.
        X = rng.normal(size=(size, 8)) + rng.normal(0, 0.5, (size // SITE, 8)).repeat(SITE, axis=0)
        odds = X[:, :4].sum(axis=1) / 2 + rng.normal(size=size // SITE).repeat(SITE)
        y = rng.random(size) < expit(odds - 0.5)
    elif source in SIGNALS:
        X = rng.normal(size=(size, 8))
        odds = SIGNALS[source] * X[:, :4].sum(axis=1) / 2
        y = (
            odds + rng.normal(size=len(X))
            if is_regression
            else rng.random(len(X)) < expit(odds - 0.5)
        )
    else:
        X, y = real(source)
        order = rng.permutation(len(y))[:size]
        X, y = X[order], y[order]
    return X[:n], y[:n] * 1, X[n:], y[n:] * 1


def scores(y, prediction, metrics):
    def auc():
        n_positive = y.sum()
        return (stats.rankdata(prediction)[y == 1].mean() - (n_positive + 1) / 2) / (
            len(y) - n_positive
        )

    formulas = {"auc": auc, "accuracy": lambda: np.mean((prediction > 0.5) == y)}
    return np.array(
        [formulas.get(name, lambda: np.mean((y - prediction) ** 2))() for name in metrics]
    )


def corrected_t(y, fit, metrics):
    predictions = fit.predictions if fit.scores is None else [one[:, 1] for one in fit.scores]
    own = [
        scores(y[folds == k], prediction[folds == k], metrics)
        for prediction, folds in zip(predictions, fit.folds)
        for k in range(5)
    ]
    reach = stats.t.ppf(0.975, 24) * np.sqrt((1 / 25 + 1 / 4) * np.var(own, axis=0, ddof=1))
    return np.mean(own, axis=0) + np.array([[-1], [1]]) * reach


def settings():
    classifiers, sources = list(LEARNERS)[:5], [*SIGNALS, "affairs", "digits"]
    small = [*product(classifiers, sources, [100]), *product(classifiers[::3], sources, [500])]
    numbers = product(list(LEARNERS)[6:], SIGNALS, [100, 500])
    shared = [*small, *numbers, *product(["logistic"], ["none", "weak", "affairs"], [2000])]
    validated = [one for one in shared if one[0] not in ("forest", "naive Bayes") and one[2] < 2000]
    nulls = product(["logistic", "tree", "neighbours"], ["weak", "strong"], [100, 500])
    on_other_scales = [
        *product(["penalised"], sources, [100]),
        *product(["logistic", "penalised", "tree"], ["sites"], [200]),
    ]
    verbs = {
        "cross_fit": shared + on_other_scales,
        "bootstrap_validate": validated,
        "compare": nulls,
    }
    return [(verb, *one) for verb, own in verbs.items() for one in own]


def one_data_set(rng, setting, metrics, n_resamples):
    """Our limits, the corrected t's, and the truth; each by metric."""
    verb, learner, source, n = setting
    estimator, is_regression = LEARNERS[learner], metrics == ["mse"]
    X, y, X_new, y_new = sample(rng, source, n, is_regression)
    options = {"seed": int(rng.integers(2**31)), "n_jobs": 1}
    theirs = np.full((2, len(metrics)), np.nan)

    def truth(columns):
        fitted = clone(estimator).fit(X[:, columns], y)
        new = X_new[:, columns]
        return scores(
            y_new,
            fitted.predict(new) if is_regression else fitted.predict_proba(new)[:, 1],
            metrics,
        )

    if verb == "compare":
        # Two methods with equally good columns.
        a, b = (bs.cross_fit(estimator, X[:, start::2], y, **options) for start in (0, 1))
        report = bs.compare(y, a, b, metrics, n_resamples=n_resamples, **options)
        return [
            [row.low for row in report],
            [row.high for row in report],
            *theirs,
            np.zeros(len(metrics)),
        ]
    if verb == "cross_fit":
        cluster = np.arange(n) // SITE if source == "sites" else None
        fit = bs.cross_fit(estimator, X, y, cluster=cluster, **options)
        report, theirs = (
            bs.ci(y, fit, metrics, n_resamples=n_resamples, **options),
            corrected_t(y, fit, metrics),
        )
    else:
        report = bs.bootstrap_validate(estimator, X, y, metrics, n_resamples=40, **options)
    return [[row.low for row in report], [row.high for row in report], *theirs, truth(slice(None))]


def measure(setting, sets, n_resamples):
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(zlib.crc32(repr(setting).encode()))
    metrics = (
        ["mse"] if setting[1] in ("ridge", "regression tree") else ["auc", "brier", "accuracy"]
    )
    with config_context(assume_finite=True, skip_parameter_validation=True):
        found = np.array([one_data_set(rng, setting, metrics, n_resamples) for _ in range(sets)])
    return [
        {
            "family": setting[0],
            "setting": f"{metric} of {setting[1:]}",
            "default": np.mean((low <= truth) & (truth <= high)),
            "standard": np.mean(
                np.where(np.isnan(their_low), np.nan, (their_low <= truth) & (truth <= their_high))
            ),
            "width": np.mean(high - low) / np.mean(their_high - their_low),
        }
        for metric, (low, high, their_low, their_high, truth) in zip(
            metrics, found.transpose(2, 1, 0)
        )
    ]
