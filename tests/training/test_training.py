"""Refits, bootstrap validation and importance."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris, make_classification
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    RandomForestClassifier,
    RandomForestRegressor,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeCV
from sklearn.metrics import accuracy_score, brier_score_loss, roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    PredefinedSplit,
    TunedThresholdClassifierCV,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler, TargetEncoder
from sklearn.svm import SVC

import bootscore as bs
from bootscore import metrics as m
from bootscore._training.rows import resample, training_design
from support import quiet

pytestmark = quiet
X, Y = make_classification(300, 4, n_redundant=0, shuffle=True, random_state=0)
TRAIN, TEST = slice(120), slice(120, None)
QUICK = {"n_resamples": 499, "seed": 0, "n_jobs": 1}


def rows_of(number, n=120, seed=0):
    return resample(training_design(X[:n], Y[:n], None, None, seed), number)


def test_replicate_b_uses_refit_b_mod_n():
    refits = bs.refit(LogisticRegression(), X[TRAIN], Y[TRAIN], X[TEST], n_refits=70, seed=0)
    auc, accuracy, called = bs.ci(
        Y[TEST],
        refits,
        ["auc", "accuracy", bs.metrics.custom(roc_auc_score, scores=True)],
        n_resamples=200,
        seed=0,
    )
    fits = [LogisticRegression().fit(X[rows], Y[rows]) for rows in map(rows_of, range(70))]
    assert auc.estimate == pytest.approx(
        roc_auc_score(
            Y[TEST], LogisticRegression().fit(X[TRAIN], Y[TRAIN]).decision_function(X[TEST])
        )
    )
    for b in (0, 69, 70, 199):
        fit, weight = fits[b % 70], auc.counts(b)
        assert auc.replicates[b] == pytest.approx(
            roc_auc_score(Y[TEST], fit.decision_function(X[TEST]), sample_weight=weight)
        )
        assert accuracy.replicates[b] == pytest.approx(
            accuracy_score(Y[TEST], fit.predict(X[TEST]), sample_weight=weight)
        )
    assert_allclose(called.replicates, auc.replicates)
    assert_allclose(
        refits.bagged, np.mean([fit.predict_proba(X[TEST])[:, 1] for fit in fits], axis=0)
    )
    assert bs.auc_ci(Y[TEST], refits, method="bca", seed=0).low < auc.estimate


def test_one_seed_pairs_refits_and_fixes_random_estimators():
    here, there = (
        bs.refit(
            RandomForestClassifier(3),
            X[TRAIN],
            Y[TRAIN],
            X[TEST],
            n_refits=4,
            seed=1,
            n_jobs=n_jobs,
        )
        for n_jobs in (1, 2)
    )
    assert bs.compare(Y[TEST], here, there, seed=0).standard_error == 0


def test_kernels_regressors_and_named_clusters():
    kernel, linear = (
        bs.refit(SVC(kernel=name), train, Y[TRAIN], test, n_refits=3, seed=0)
        for name, train, test in [
            ("precomputed", X[TRAIN] @ X[TRAIN].T, X[TEST] @ X[TRAIN].T),
            ("linear", X[TRAIN], X[TEST]),
        ]
    )
    assert_allclose(kernel.bagged, linear.bagged, atol=0.01)
    frame = pd.DataFrame({"x": X[:, 0], "subject": np.arange(300) // 3})
    refits = bs.refit(
        LinearRegression(), frame, X[:, 1], frame, n_refits=5, cluster="subject", seed=0
    )
    assert bs.ci(X[:, 1], refits, "mse", seed=0).estimate == pytest.approx(
        np.mean((refits.predictions[0] - X[:, 1]) ** 2)
    )


class Spy(ClassifierMixin, BaseEstimator):
    """Records whether it is ever asked, within a fit, about a row that it was trained on."""

    leaks = asked = 0

    def __init__(self, setting=0):
        self.setting = setting

    def fit(self, X, y):
        self.classes_, self.seen_ = np.unique(y), set(np.round(X[:, 0], 8))
        return self

    def predict_proba(self, X):
        Spy.asked += 1
        Spy.leaks += bool(self.seen_ & set(np.round(X[:, 0], 8)))
        return np.full((len(X), 2), 0.5)

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


def search(estimator, cv):
    return GridSearchCV(estimator, {"setting": [0, 1]}, cv=cv, error_score="raise")


@pytest.mark.parametrize(
    "estimator",
    [
        search(Spy(), 3),
        search(Spy(), KFold(3, shuffle=True)),
        search(Spy(), list(KFold(2).split(X[TRAIN]))),
        search(Spy(), PredefinedSplit(np.arange(120) % 2)),
        make_pipeline(PCA(2), CalibratedClassifierCV(search(Spy(), KFold(2, shuffle=True)), cv=2)),
        StackingClassifier([("spy", Spy())], cv=KFold(3, shuffle=True)),
        GridSearchCV(
            Pipeline([("scale", PCA(2)), ("last", Spy())]),
            {"last": [search(Spy(), KFold(2, shuffle=True))]},
            cv=2,
        ),
    ],
)
def test_copies_stay_on_one_side_of_inner_splits(estimator):
    Spy.leaks = Spy.asked = 0
    assert (
        bs.refit(estimator, X[TRAIN], Y[TRAIN], X[TEST], n_refits=3, seed=0, n_jobs=1).n_failed == 0
    )
    assert Spy.asked > 12
    assert Spy.leaks == 0


@pytest.mark.parametrize("cv", [KFold(3, shuffle=True), GroupKFold(3)])
def test_clusters_stay_on_one_side_too(cv):
    Spy.leaks, subject = 0, np.arange(120) % 30
    refits = bs.refit(
        search(Spy(), cv),
        subject[:, None],
        Y[TRAIN],
        np.array([[-1]]),
        n_refits=3,
        cluster=subject,
        n_jobs=1,
    )
    assert (Spy.leaks, refits.n_failed) == (0, 0)


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(TargetEncoder(), RidgeCV(store_cv_results=True)),
        GridSearchCV(RandomForestRegressor(3), {"max_depth": [1, 2]}, cv=2),
        TunedThresholdClassifierCV(LogisticRegression(), cv=0.25),
        VotingClassifier([("only", LogisticRegression())]),
    ],
)
def test_estimators_with_their_own_ways(estimator):
    refits = bs.refit(estimator, X[TRAIN].round(), Y[TRAIN], X[TEST].round(), n_refits=2)
    assert (refits.n_failed, refits.bagged.shape) == (0, (180,))


def test_scikit_learns_configuration_reaches_other_processes():
    frame = pd.DataFrame(X, columns=list("pqrs"))
    by_name = make_pipeline(
        StandardScaler(), make_column_transformer(("passthrough", ["p"])), LogisticRegression()
    )
    with sklearn.config_context(transform_output="pandas"):
        assert bs.refit(by_name, frame, Y, frame, n_refits=2, n_jobs=2).n_failed == 0


def test_a_test_set_may_lack_a_class():
    x, y = load_iris(return_X_y=True)
    refits = bs.refit(LogisticRegression(max_iter=999), x, y, x[50:], n_refits=2, seed=0)
    assert bs.ci(y[50:], refits, "log_loss").estimate == pytest.approx(
        -np.log(refits.scores[0][np.arange(100), y[50:]]).mean()
    )


def test_failed_fits_are_counted_and_reported():
    y = np.arange(30) < 2
    with pytest.warns(bs.UndefinedWarning, match="refits failed"):
        refits = bs.refit(LogisticRegression(), X[:30], y, X[TEST], n_refits=20, seed=0)
    assert refits.n_failed == sum(not y[rows_of(number, 30)].any() for number in range(20)) > 0
    assert bs.auc_ci(Y[TEST], refits, n_resamples=200).n_undefined == 10 * refits.n_failed
    assert (
        bs.bootstrap_validate(
            LogisticRegression(), X[:30], y, "brier", n_resamples=20, seed=0
        ).n_failed
        == refits.n_failed
    )


def test_validation_equals_a_naive_loop():
    x, y = X[TRAIN], Y[TRAIN]
    result = bs.bootstrap_validate(KNeighborsClassifier(3), x, y, "brier", n_resamples=10, seed=0)
    full = KNeighborsClassifier(3).fit(x, y).predict_proba(x)[:, 1]
    scores = []
    for rows in map(rows_of, range(10)):
        p = KNeighborsClassifier(3).fit(x[rows], y[rows]).predict_proba(x)[:, 1]
        scores.append(
            [
                np.mean((y[some] - p[some]) ** 2)
                for some in (rows, TRAIN, np.setdiff1d(range(120), rows))
            ]
        )
    apparent, (drawn, everyone, missed) = brier_score_loss(y, full), np.mean(scores, axis=0)
    weight = 0.632 / (
        1 - 0.368 * (missed - apparent) / (np.mean((y[:, None] - full) ** 2) - apparent)
    )
    ours = [
        result.apparent,
        result.optimism,
        result.corrected,
        result.out_of_bag,
        result.point632plus,
    ]
    assert_allclose(
        ours,
        [
            apparent,
            drawn - everyone,
            apparent - drawn + everyone,
            missed,
            (1 - weight) * apparent + weight * missed,
        ],
    )


def test_632_plus_sees_through_memorised_noise():
    noise = np.random.default_rng(0).integers(0, 2, 300)
    result = bs.bootstrap_validate(KNeighborsClassifier(1), X, noise, n_resamples=30, seed=0)
    assert (result.apparent, result.no_information) == (1, 0.5)
    assert result.point632plus == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize(("metric", "scoring"), [("auc", "roc_auc"), ("log_loss", "neg_log_loss")])
def test_importance_is_scikit_learns_with_an_interval(metric, scoring):
    frame = pd.DataFrame(X, columns=list("pqrs"))
    fitted = LogisticRegression().fit(frame[TRAIN], Y[TRAIN])
    ours = bs.importance(
        fitted, frame[TEST], Y[TEST], metric, n_repeats=40, n_resamples=999, seed=0
    ).to_frame()
    theirs = permutation_importance(
        fitted, frame[TEST], Y[TEST], scoring=scoring, n_repeats=40, random_state=0
    )
    assert ours.model.tolist() == list("pqrs")
    assert (abs(ours.estimate - theirs.importances_mean) <= theirs.importances_std).all()
    assert ours.low[ours.estimate.idxmax()] > 0
    from_polars = bs.importance(
        fitted, pl.from_pandas(frame[TEST]), Y[TEST], metric, n_repeats=40, n_resamples=999, seed=0
    )
    assert_array_equal(from_polars.to_frame().low.round(10), ours.low.round(10))


@pytest.mark.parametrize(
    "metric", ["mse", lambda y, p: np.mean((y - p) ** 2)], ids=["native", "function"]
)
def test_importance_has_the_error_of_a_sum_over_pairs(metric):
    X = np.random.default_rng(0).normal(size=(400, 2))
    y = X[:, 0] + 0.05 * X[:, 1] + np.random.default_rng(1).normal(size=400)
    model, metric = (
        LinearRegression().fit(X, y),
        m.custom(metric, False) if callable(metric) else metric,
    )
    errors = y - model.predict(X)
    report = bs.importance(model, X, y, metric, n_repeats=30, **QUICK)
    for row, x, slope in zip(report, X.T, model.coef_):
        change = (errors[:, None] + slope * (x[:, None] - x)) ** 2 - errors[:, None] ** 2
        expected = (change.mean(axis=0) + change.mean(axis=1)).std() / 20
        assert row.standard_error == pytest.approx(expected, rel=0.12)


def test_importance_with_omitted_rows():
    X = np.random.default_rng(0).normal(size=(300, 1))
    model, y = LinearRegression().fit(X, X[:, 0]), np.where(np.arange(300) < 5, np.nan, X[:, 0])
    omitted = bs.importance(model, X, y, "mse", nan_policy="omit", **QUICK)[0]
    dropped = bs.importance(model, X[5:], y[5:], "mse", **QUICK)[0]
    assert omitted.standard_error == pytest.approx(dropped.standard_error, rel=1e-9)


def test_validation_sees_through_a_memoriser():
    X, y = np.random.default_rng(0).normal(size=(200, 5)), np.arange(200) % 2
    options = {"n_resamples": 20, "seed": 0, "n_jobs": 1}
    forest = bs.bootstrap_validate(RandomForestClassifier(20), X, y, **options)
    assert forest.low < 0.5 < forest.high < 0.7 < forest.corrected
    assert f"{forest.estimate:.3f}" in str(forest).splitlines()[0]
    smooth = bs.bootstrap_validate(LogisticRegression(), X + y[:, None] / 2, y, **options)
    assert smooth.out_of_bag < smooth.estimate <= smooth.point632plus
    assert smooth.low < stats.norm.cdf(np.sqrt(5 / 8)) < smooth.high


def test_validation_of_a_perfect_fit_keeps_an_interval():
    y = np.arange(40) % 2
    X = 9 * y[:, None] + np.random.default_rng(0).normal(size=(40, 2))
    result = bs.bootstrap_validate(LogisticRegression(), X, y, n_resamples=20, seed=0)
    assert (result.estimate, result.low) == (1, pytest.approx(1 - np.log(20) / 22, abs=0.02))
