"""`sample_weight` in the fits and in their scores."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    RandomForestClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.metrics import (
    brier_score_loss,
    make_scorer,
    mean_squared_error,
    roc_auc_score,
)
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import bootscore as bs
from bootscore._training.rows import resample, training_design
from support import ROOT, censored_sample, quiet, sksurv

pytestmark = quiet
X, Y = make_classification(120, 5, weights=[0.6], flip_y=0.15, random_state=0)
W = np.random.default_rng(0).integers(0, 4, 120) + 3 * Y
TARGET = X[:, 0] * (1 + Y) + np.random.default_rng(1).normal(size=120)
FOLDS = {"n_folds": 3, "n_repeats": 2, "seed": 0}
FEW = {"n_resamples": 100, "seed": 0}


@pytest.fixture(params=[False, True], ids=["plain", "routed"])
def routing(request):
    with config_context(enable_metadata_routing=request.param):
        yield request.param


@pytest.fixture(scope="module")
def fit():
    return bs.cross_fit(GaussianNB(), X, Y, sample_weight=W, **FOLDS)


def scaled(last):
    return make_pipeline(StandardScaler(), last)


def exact():
    return LogisticRegression(C=0.05, solver="newton-cholesky", tol=1e-12)


def full_fit(estimator, y=Y, **options):
    return bs.refit(estimator, X, y, X, n_refits=1, sample_weight=W, seed=0, **options)


@pytest.mark.parametrize(
    "estimator",
    [
        exact(),
        scaled(exact()),
        make_pipeline(make_pipeline(StandardScaler(), "passthrough"), scaled(exact())),
        VotingClassifier([("a", scaled(exact())), ("b", exact())], voting="soft"),
    ],
)
def test_whole_weights_fit_as_repeated_rows(estimator, routing):
    before = repr(estimator), [type(one) for one in estimator.get_params().values()]
    found = bs.cross_fit(estimator, X, Y, sample_weight=W, **FOLDS)
    for held in found.folds[1] == np.arange(3)[:, None]:
        rows = np.flatnonzero(~held).repeat(W[~held])
        expected = clone(estimator).fit(X[rows], Y[rows]).predict_proba(X[held])
        assert_allclose(found.scores[1][held], expected, atol=1e-8)
    assert before == (repr(estimator), [type(one) for one in estimator.get_params().values()])


@pytest.mark.parametrize(
    "scoring",
    [None, "neg_mean_squared_error", make_scorer(mean_squared_error, greater_is_better=False)],
)
def test_a_search_over_a_pipeline_fits_and_chooses_by_the_weights(scoring, routing):
    alphas, splits = np.geomspace(1, 1000, 13), list(KFold(3).split(X))

    def by_hand(alpha, rows):
        rows = rows.repeat(W[rows])
        return scaled(Ridge(alpha)).fit(X[rows], TARGET[rows])

    def best(weight):
        def score(model, rows):
            if scoring is None:
                return model.score(X[rows], TARGET[rows], sample_weight=weight[rows])
            return -np.average((model.predict(X[rows]) - TARGET[rows]) ** 2, weights=weight[rows])

        return max(alphas, key=lambda one: sum(score(by_hand(one, a), b) for a, b in splits))

    with config_context(enable_metadata_routing=False):
        assert best(W) != best(np.ones(120))
        expected = by_hand(best(W), np.arange(120)).predict(X)
    search = GridSearchCV(scaled(Ridge()), {"ridge__alpha": alphas}, cv=3, scoring=scoring)
    assert_allclose(full_fit(search, TARGET).predictions[0], expected)


@pytest.mark.parametrize(
    ("estimator", "y"),
    [
        (CalibratedClassifierCV(scaled(exact()), cv=2), Y),
        (StackingClassifier([("a", scaled(exact()))], exact(), cv=2), Y),
        (BaggingClassifier(KNeighborsClassifier(), 2, max_samples=1.0), Y),
        (make_pipeline(PCA(3), GridSearchCV(exact(), {"C": [0.1, 1]}, cv=2)), Y),
        (GridSearchCV(scaled(exact()), {"logisticregression": [GaussianNB(), exact()]}, cv=2), Y),
        (GridSearchCV(exact(), {"C": [1]}, scoring=["f1", "roc_auc"], refit="f1", cv=2), Y),
        (TransformedTargetRegressor(scaled(Ridge())), TARGET),
        (RidgeCV(), TARGET),
        (scaled(RandomForestClassifier(3)), Y),
    ],
)
def test_wrappers_hand_the_weights_on_alike_with_and_without_routing(estimator, y):
    found = full_fit(estimator, y)
    with config_context(enable_metadata_routing=True):
        routed = full_fit(estimator, y)
    unweighted = bs.refit(estimator, X, y, X, n_refits=1, seed=0)
    a, b, c = (one.scores or one.predictions for one in (found, routed, unweighted))
    assert_allclose(a, b)
    assert not any(map(np.allclose, a, c))


def test_routing_keeps_the_requests_that_were_made():
    with config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=False)
        found = full_fit(make_pipeline(scaler, exact()))
        with pytest.raises(TypeError, match=r"set_fit_request\(sample_weight=True\)"):
            full_fit(scaled(exact().set_fit_request(sample_weight="other")))
    expected = scaled(exact()).fit(X, Y, logisticregression__sample_weight=W)
    assert_allclose(found.scores[0], expected.predict_proba(X))


def test_some_wrappers_need_routing_and_one_lacks_it():
    class Own(Pipeline):
        pass

    search = GridSearchCV(exact(), {"C": [1]}, cv=2)
    for one in (
        Own([("a", exact())]),
        CalibratedClassifierCV(search),
        OneVsRestClassifier(exact()),
    ):
        with pytest.raises((TypeError, ValueError), match="enable_metadata_routing=True") as error:
            full_fit(one)
        assert "sample_weight" in str(error.value)
        with config_context(enable_metadata_routing=True):
            assert full_fit(one).n_failed == 0
    boosted = scaled(AdaBoostClassifier(n_estimators=2))
    assert full_fit(boosted).n_failed == 0
    with config_context(enable_metadata_routing=True), pytest.raises(TypeError, match="turn that"):
        full_fit(boosted)


class Swallows(RegressorMixin, BaseEstimator):
    def fit(self, X, y, **anything):
        return self


@pytest.mark.parametrize(
    "estimator",
    [
        KNeighborsClassifier(),
        Swallows(),
        scaled(KNeighborsClassifier()),
        CalibratedClassifierCV(KNeighborsClassifier()),
        VotingClassifier([("a", exact()), ("b", scaled(KNeighborsClassifier()))]),
        GridSearchCV(scaled(exact()), {"logisticregression": [KNeighborsClassifier()]}),
        GridSearchCV(exact(), {"C": [1]}, scoring=lambda fitted, X, y: 0),
        GridSearchCV(Ridge(), {"alpha": [1]}, scoring="neg_max_error"),
    ],
)
def test_an_estimator_that_would_drop_the_weights_is_refused(estimator, routing):
    for verb, more in ((bs.cross_fit, ()), (bs.refit, (X,)), (bs.bootstrap_validate, ())):
        with pytest.raises(TypeError, match=r"^\w+ cannot take sample_weight: .*fit without"):
            verb(estimator, X, Y, *more, sample_weight=W)


@pytest.mark.parametrize(
    ("weight", "message"),
    [
        (W - 1, "negative weight"),
        (0 * W, "must be positive"),
        (W[1:], "lengths must be equal"),
        (np.where(W, W, np.nan), "drop those rows"),
        (np.where(W, W, np.inf), "sample_weight"),
        ("w", "is the name 'w'"),
    ],
)
def test_bad_weights_are_refused(weight, message):
    with pytest.raises(ValueError, match=message):
        bs.cross_fit(GaussianNB(), X, Y, sample_weight=weight)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_the_weights_may_name_a_column_beside_clusters_and_strata(frame):
    unit = np.arange(120) // 3
    data = frame({"a": X[:, 0], "b": X[:, 1], "w": W, "unit": unit, "site": unit % 2})
    model = make_pipeline(make_column_transformer(("passthrough", ["a", "b"])), exact())
    named = {"sample_weight": "w", "cluster": "unit", "strata": "site"}
    given = {"sample_weight": W, "cluster": unit, "strata": unit % 2}
    found = bs.cross_fit(model, data, Y, **named, **FOLDS)
    assert_allclose(found.scores, bs.cross_fit(exact(), X[:, :2], Y, **given, **FOLDS).scores)
    a, b = bs.ci(Y, found, **FEW), bs.ci(Y, found, cluster=unit, sample_weight=W, **FEW)
    assert (a.low, a.high) == (b.low, b.high)
    a = bs.bootstrap_validate(model, data, Y, n_resamples=4, seed=0, **named)
    b = bs.bootstrap_validate(exact(), X[:, :2], Y, n_resamples=4, seed=0, **given)
    assert_allclose((a.estimate, a.low), (b.estimate, b.low))


def test_a_cross_fit_is_scored_with_its_weights_unless_others_are_given(fit):
    def brier(weight):
        return np.mean([brier_score_loss(Y, one[:, 1], sample_weight=weight) for one in fit.scores])

    found = bs.ci(Y, fit, "brier", **FEW)
    assert found.estimate == pytest.approx(brier(W))
    assert "Weighted by" in str(found)
    assert bs.compare(Y, fit, Y / 2, "brier", **FEW).a.estimate == pytest.approx(brier(W))
    for other in (np.ones(120), W[::-1]):
        found = bs.ci(Y, fit, "brier", sample_weight=other, **FEW)
        assert found.estimate == pytest.approx(brier(other))


def test_the_weights_follow_their_rows_into_groups(fit):
    site = np.arange(120) % 2
    a, b = (bs.ci(Y, fit, by=site, sample_weight=one, **FEW).to_frame() for one in (None, W))
    pd.testing.assert_frame_equal(a, b)


@pytest.mark.parametrize("weight", [None, W + 1])
def test_cross_fits_with_different_weights_need_those_to_score_with(fit, weight):
    other = bs.cross_fit(exact(), X, Y, sample_weight=weight, **FOLDS)
    with pytest.raises(ValueError, match=r"different weights.*sample_weight="):
        bs.compare(Y, other, fit, **FEW)
    found = bs.compare(Y, other, fit, sample_weight=W, **FEW)
    assert found.b.estimate == pytest.approx(bs.ci(Y, fit, **FEW).estimate)


def test_a_cross_fit_keeps_a_copy_of_its_weights_and_older_ones_have_none():
    weight = W.astype(float)
    found = bs.cross_fit(GaussianNB(), X, Y, sample_weight=weight, **FOLDS)
    weight[:] = 1
    assert_array_equal(pickle.loads(pickle.dumps(found)).sample_weight, W)
    stored = pickle.loads((ROOT / "tests/data/format2.pickle").read_bytes())
    old = next(one for one, _ in stored if isinstance(one, bs.CrossFit))
    assert old.sample_weight is None
    assert "Weighted" not in str(bs.ci(old.outcome, old, **FEW))


def resamples(count, cluster=None):
    design = training_design(X, Y, cluster, None, 0)
    return [resample(design, number) for number in range(count)]


def test_refits_weight_the_training_rows_alone():
    found = bs.refit(GaussianNB(), X, Y, X[:50], n_refits=3, sample_weight=W, seed=0)
    for rows, scores in zip([np.arange(120), *resamples(3)], found.scores, strict=True):
        expected = GaussianNB().fit(X[rows], Y[rows], W[rows]).predict_proba(X[:50])
        assert_allclose(scores, expected)
    expected = roc_auc_score(Y[:50], found.scores[0][:, 1])
    assert bs.ci(Y[:50], found, **FEW).estimate == pytest.approx(expected)


@pytest.mark.parametrize("cluster", [None, np.arange(120) // 2])
@pytest.mark.parametrize(
    ("estimator", "y", "name", "function"),
    [
        (GaussianNB(), Y, "auc", roc_auc_score),
        (GaussianNB(), Y, "brier", brier_score_loss),
        (Ridge(), TARGET, "mse", mean_squared_error),
    ],
)
def test_validation_weights_every_score(estimator, y, name, function, cluster):
    def predicted(rows):
        fitted = clone(estimator).fit(X[rows], y[rows], W[rows])
        return fitted.predict_proba(X)[:, 1] if y is Y else fitted.predict(X)

    def score(prediction, rows):
        return function(y[rows], prediction[rows], sample_weight=W[rows])

    everyone = np.arange(120)
    full, fits = predicted(everyone), [(predicted(one), one) for one in resamples(5, cluster)]
    found = bs.bootstrap_validate(
        estimator, X, y, name, n_resamples=5, cluster=cluster, sample_weight=W, seed=0
    )
    expected = [
        score(full, everyone),
        np.mean([score(own, rows) - score(own, everyone) for own, rows in fits]),
        np.mean([score(own, np.setdiff1d(everyone, rows)) for own, rows in fits]),
        function(y.repeat(120), np.tile(full, 120), sample_weight=np.outer(W, W).ravel()),
    ]
    assert_allclose(
        [found.apparent, found.optimism, found.out_of_bag, found.no_information], expected
    )


def test_rows_without_weight_do_not_move_a_validation_or_its_limits():
    a, b = (
        bs.bootstrap_validate(Ridge(), X, y, "mse", n_resamples=8, sample_weight=W, seed=0)
        for y in (TARGET, np.where(W, TARGET, 100))
    )
    assert_allclose((a.estimate, a.low, a.high), (b.estimate, b.low, b.high))


def test_survival_estimators_get_the_weights():
    boosting = sksurv("ensemble").GradientBoostingSurvivalAnalysis(n_estimators=3, random_state=0)
    time, status, _ = censored_sample(120)
    y, weight = bs.Survival(time, status == 1, horizon=4), W + 1.0
    records = np.rec.fromarrays([status == 1, time], names="event,time")
    found = bs.cross_fit(boosting, X, y, sample_weight=weight, **FOLDS)
    held = found.folds[0] == 0
    expected = clone(boosting).fit(X[~held], records[~held], weight[~held]).predict(X[held])
    assert_allclose(found.predictions[0][held], expected)
    a, b = (bs.ci(y, found, "brier", sample_weight=one, **FEW) for one in (None, weight))
    assert (a.estimate, a.low) == (b.estimate, b.low)

    risk = clone(boosting).fit(X, records, weight).predict(X)
    expected = bs.ci(y, risk, "harrell_c", sample_weight=weight, **FEW).estimate
    found = bs.bootstrap_validate(
        boosting, X, y, "harrell_c", n_resamples=3, sample_weight=weight, seed=0
    )
    assert found.apparent == pytest.approx(expected)
    for one in (
        sksurv("linear_model").CoxPHSurvivalAnalysis(),
        GridSearchCV(scaled(boosting), {}),
    ):
        with pytest.raises(TypeError, match="cannot take sample_weight"):
            bs.cross_fit(one, X, y, sample_weight=weight)


def test_other_processes_fit_alike(routing):
    a, b = (
        bs.cross_fit(scaled(exact()), X, Y, sample_weight=W, n_jobs=n_jobs, **FOLDS)
        for n_jobs in (1, 2)
    )
    assert_allclose(a.scores, b.scores)
