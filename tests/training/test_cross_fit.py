"""Cross-validated intervals, several validated metrics, and survival estimators."""

import pickle
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logit
from scipy.stats import spearmanr
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import BaggingClassifier, StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeCV
from sklearn.metrics import (
    average_precision_score,
    brier_score_loss,
    log_loss,
    ndcg_score,
    roc_auc_score,
)
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    PredefinedSplit,
    cross_val_predict,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, TargetEncoder
from sklearn.tree import DecisionTreeClassifier

import bootscore as bs
from bootscore import metrics as m
from support import censored_sample, quiet, sksurv

pytestmark = quiet
X, Y = make_classification(150, 6, weights=[0.7], random_state=0)
FEW = {"n_resamples": 100, "seed": 0}


@pytest.fixture(scope="module")
def fit():
    return bs.cross_fit(GaussianNB(), X, Y, seed=0)


def test_each_repeat_is_scikit_learns_on_even_folds(fit):
    for folds, scores in zip(fit.folds, fit.scores, strict=True):
        expected = cross_val_predict(
            GaussianNB(), X, Y, cv=PredefinedSplit(folds), method="predict_proba"
        )
        assert_allclose(scores, expected)
        assert np.ptp(np.bincount(folds)) <= 1
        assert np.ptp(np.bincount(folds, Y)) <= 1
    assert len(np.unique(fit.folds, axis=0)) == 5
    assert_array_equal(bs.cross_fit(LinearRegression(), X, Y, seed=0).folds, fit.folds)


def test_the_standard_error_adds_the_repeats_disagreement():
    fit = bs.cross_fit(LogisticRegression(), X, Y, seed=0)
    result = bs.ci(Y, fit, "brier", seed=0)
    each = bs.ci(Y, dict(enumerate(fit.scores)), "brier", seed=0)
    replicates = np.array([row.replicates for row in each])
    assert result.estimate == pytest.approx(np.mean([(Y - one[:, 1]) ** 2 for one in fit.scores]))
    assert_allclose(result.replicates, replicates.mean(axis=0))
    of_mean, of_one = replicates.mean(axis=0).var(), replicates.var(axis=1).mean()
    expected = of_mean + min(5 * (of_one - of_mean) * 5 / 4, of_one)
    assert result.standard_error == pytest.approx(np.sqrt(expected), rel=0.02)


def test_every_verb_and_storage(fit):
    other = bs.cross_fit(DecisionTreeClassifier(), X, Y, seed=0)
    gaps = bs.compare(Y, fit, other, ["brier", "f1", "ece"], **FEW)
    assert all(gap.standard_error > gap.replicates.std() for gap in gaps)
    assert "5 repeats of 5 folds" in repr(gaps)
    band, stored = (bs.curve(Y, one, **FEW) for one in (fit, pickle.loads(pickle.dumps(fit))))
    assert band == stored
    with pytest.raises(ValueError, match="permutation_test_score"):
        bs.permutation_test(Y, fit)


def test_one_seed_gives_one_result_in_other_processes():
    here, there = (
        bs.cross_fit(DecisionTreeClassifier(max_features=1), X, Y, seed=1, n_jobs=n) for n in (1, 2)
    )
    assert_array_equal(here.scores, there.scores)


class Spy(GaussianNB):
    """Its first column is the cluster."""

    leaks: ClassVar = []

    def fit(self, X, y):
        self.seen_ = set(X[:, 0])
        return super().fit(X, y)

    def predict(self, X):
        self.leaks.append(bool(self.seen_ & set(X[:, 0])))
        return super().predict(X)


@pytest.mark.parametrize("cv", [2, GroupKFold(2)])
def test_clusters_stay_on_one_side_of_nested_splits(cv):
    cluster, search = np.arange(150) % 30, GridSearchCV(Spy(), {"var_smoothing": [1e-9]}, cv=cv)
    stack = StackingClassifier([("search", search)], cv=2)
    Spy.leaks.clear()
    fit = bs.cross_fit(
        stack, np.c_[cluster, X], Y, n_folds=3, n_repeats=1, cluster=cluster, n_jobs=1
    )
    assert len(Spy.leaks) == 18
    assert not any(Spy.leaks)
    assert not np.ptp(fit.folds.reshape(5, 30), axis=0).any()
    result = bs.auc_ci(Y, fit, **FEW)
    assert result.n_units == 30
    assert "1 repeat of 3 folds" in repr(result)


@pytest.mark.parametrize("y", [Y, np.arange(150) // 75])
def test_clusters_stay_together_in_a_split_that_gets_transformed_rows(y):
    cluster = np.arange(150) // 5
    # Only the cluster is left, on another scale in each split.
    only_cluster = make_column_transformer((StandardScaler(), [0]))
    inner = make_pipeline(only_cluster, GridSearchCV(Spy(), {}, cv=2, error_score="raise"))
    stack = StackingClassifier([("inner", inner)], cv=3)
    Spy.leaks.clear()
    bs.cross_fit(stack, np.c_[cluster, X], y, cluster=cluster, n_repeats=1, seed=0, n_jobs=1)
    assert Spy.leaks == [False] * 40


@pytest.mark.parametrize("cluster", [None, np.arange(150) // 5])
def test_a_search_over_a_target_encoder(cluster):
    table = pd.DataFrame(X).add_prefix("x").assign(city=np.resize(list("abcdefg"), 150))
    encoder = make_column_transformer((TargetEncoder(), ["city"]), remainder="passthrough")
    search = GridSearchCV(make_pipeline(encoder, LogisticRegression()), {}, cv=2)
    shared = {"cluster": cluster, "n_repeats": 1, "seed": 0, "n_jobs": 1}
    fit, again = (bs.cross_fit(search, table, Y, **shared) for _ in range(2))
    expected = cross_val_predict(
        search, table, Y, cv=PredefinedSplit(fit.folds[0]), method="predict_proba"
    )
    assert np.abs(fit.scores[0] - expected).mean() < 0.02
    if TargetEncoder().random_state == "deprecated":
        assert_array_equal(fit.scores, again.scores)


def test_an_inner_split_with_fewer_clusters_than_folds_leaves_one_out():
    site, value, alphas = np.arange(150) % 5, X[:, 0] + Y, [0.1, 30, 1000]
    fit = bs.cross_fit(RidgeCV(alphas), X, value, cluster=site, n_repeats=1, seed=0)
    splits = list(GroupKFold(4).split(X[site > 0], groups=site[site > 0]))
    own = RidgeCV(alphas, cv=splits, scoring="neg_mean_squared_error")
    expected = own.fit(X[site > 0], value[site > 0]).predict(X[site == 0])
    assert_allclose(fit.predictions[0][site == 0], expected)


def test_listed_splits_keep_clusters_together_and_unreachable_ones_are_refused():
    cluster, shared = np.arange(150) % 30, {"n_folds": 3, "n_repeats": 1, "n_jobs": 1, "seed": 0}
    splits = list(KFold(2, shuffle=True, random_state=0).split(X))
    Spy.leaks.clear()
    bs.cross_fit(
        GridSearchCV(Spy(), {}, cv=splits), np.c_[cluster, X], Y, cluster=cluster, **shared
    )
    assert Spy.leaks == [False] * 9
    inner = GridSearchCV(GaussianNB(), {}, cv=2)
    for hidden in (GridSearchCV(inner, {"cv": [3]}), BaggingClassifier(inner)):
        with pytest.raises(ValueError, match="would split clusters"):
            bs.cross_fit(hidden, X, Y, cluster=cluster, **shared)
    a, b = (
        bs.cross_fit(GaussianNB(), X, Y, cluster=one, **shared) for one in (cluster, cluster // 2)
    )
    with pytest.raises(ValueError, match="different clusters"):
        bs.compare(Y, a, b)


def test_dropped_rows_give_no_values_to_importance():
    fitted, kept = LogisticRegression().fit(X, Y), np.abs(X[:, 0]) < 1
    reports = [
        bs.importance(fitted, X[kept], Y[kept], "brier", **FEW),
        bs.importance(fitted, X, np.where(kept, Y, np.nan), "brier", nan_policy="omit", **FEW),
        bs.importance(fitted, X, Y, "brier", sample_weight=kept * 1.0, **FEW),
    ]
    for report in reports[1:]:
        assert_allclose(report.to_frame().estimate, reports[0].to_frame().estimate, atol=1e-12)


def test_competing_events_allow_a_ranking_but_no_risks():
    cox = sksurv("linear_model").CoxPHSurvivalAnalysis()
    time, status, risk = censored_sample(150)
    outcome = bs.Survival(time, np.where(np.arange(150) % 4, status > 0, 2), cause=1, horizon=3)
    fit = bs.cross_fit(cox, risk[:, None], outcome, n_repeats=1, seed=0)
    assert bs.auc_ci(outcome, fit, **FEW).estimate > 0.5
    with pytest.raises(ValueError, match="no competing events"):
        bs.ci(outcome, fit, "brier")


class Fussy(GaussianNB):
    def fit(self, X_train, y):
        if not np.isin(X[:2, 0], X_train[:, 0]).any():
            raise RuntimeError("the first two rows are missing")
        return super().fit(X_train, y)


def test_a_failed_fit_is_counted_and_takes_its_repeat():
    y = np.r_[0, 0, Y[2:]]
    with pytest.warns(bs.UndefinedWarning, match="first two rows"):
        fit = bs.cross_fit(Fussy(), X, y, n_folds=2, n_repeats=12, seed=0, n_jobs=1)
    assert 0 < fit.n_failed == 12 - fit.n_repeats
    assert f"{fit.n_failed} fits failed" in repr(bs.auc_ci(y, fit, **FEW))


@pytest.mark.parametrize("verb", [bs.cross_fit, bs.bootstrap_validate])
def test_refusals(verb):
    search = GridSearchCV(GaussianNB(), {}, cv=GroupKFold(2))
    with pytest.raises(ValueError, match="pass its groups as cluster="):
        verb(search, X, Y)
    with pytest.raises(ValueError, match="several columns named 'a'"):
        verb(GaussianNB(), pd.DataFrame(X, columns=list("abcdea")), Y)
    with pytest.raises(TypeError, match="never fitted again"):
        verb(FrozenEstimator(GaussianNB().fit(X, Y)), X, Y)
    with pytest.raises(TypeError, match="not a dict"):
        verb(GaussianNB(), {"a": X[:, 0]}, Y)
    with pytest.raises(TypeError, match="needs a survival estimator"):
        verb(GaussianNB(), X, bs.Survival(np.arange(1, 151), Y))
    with pytest.raises(ValueError, match=r"1 missing value; .* from both X and y"):
        verb(GaussianNB(), X, np.r_[np.nan, Y[1:]])
    with pytest.raises(ValueError, match="resamples of Blocks"):
        verb(GaussianNB(), X, Y, cluster=bs.Blocks(np.arange(150)))


def test_several_outputs():
    tags = np.c_[Y, X[:, 0] > 0]
    fit = bs.cross_fit(DecisionTreeClassifier(), X, tags, seed=0)
    assert bs.ci(tags, fit, m.f1(average="each"), **FEW)[1].estimate > 0.9
    with pytest.raises(ValueError, match="takes one column as y_true, not 2"):
        bs.bootstrap_validate(LinearRegression(), X, X[:, :2], "mse")


def test_several_metrics_share_one_set_of_fits():
    metrics = ["auc", m.f1(average="each"), m.combine(np.add, ["auc", "brier"])]
    report = bs.bootstrap_validate(GaussianNB(), X, Y, metrics, n_resamples=20, seed=0)
    assert report[0] == bs.bootstrap_validate(GaussianNB(), X, Y, n_resamples=20, seed=0)
    alone = bs.bootstrap_validate(GaussianNB(), X, Y, "f1", n_resamples=20, seed=0)
    assert (report[2].label, report[2].estimate) == (1, pytest.approx(alone.estimate))
    assert pickle.loads(pickle.dumps(report)) == report
    assert report.at_least(0.3)
    assert len(report.to_frame()) == 4
    assert "4 validations" in repr(report)


class TestSurvival:
    time, status, risk = censored_sample(200)
    X = np.c_[risk + 3, np.sin(np.arange(200))]
    y = bs.Survival(time, status, horizon=[3, 6])
    records = np.array(list(zip(status, time)), [("dead", bool), ("days", float)])

    @property
    def cox(self):
        return sksurv("linear_model").CoxPHSurvivalAnalysis()

    def by_hand(self):
        fitted = self.cox.fit(self.X, self.records)
        risks = [1 - curve([3, 6]) for curve in fitted.predict_survival_function(self.X)]
        return fitted, bs.ci(self.y, np.array(risks), "brier", **FEW).to_frame().estimate

    @pytest.mark.parametrize("y", [y, records])
    def test_refits_give_risks_by_the_horizon(self, y):
        refits = bs.refit(self.cox, self.X, y, self.X, n_refits=3, seed=0)
        assert_allclose(
            bs.ci(self.y, refits, "brier", **FEW).to_frame().estimate, self.by_hand()[1]
        )

    def test_validation_and_importance(self):
        fitted, expected = self.by_hand()
        report = bs.bootstrap_validate(
            self.cox, self.X, self.y, ["brier", "harrell_c"], n_resamples=10, seed=0
        )
        assert_allclose([row.apparent for row in report[:2]], expected)
        assert [row.horizon for row in report] == [3, 6, 3, 6]
        assert all(row.low < row.estimate < row.high for row in report)
        losses = bs.importance(fitted, self.X, self.y, "brier", **FEW)
        assert_allclose([row.b.estimate for row in losses[:2]], expected)
        assert [(row.model, row.low > 0) for row in losses][1::2] == [(0, True), (1, False)]

    def test_folds_scores_are_made_alike(self):
        fit = bs.cross_fit(self.cox, self.X, self.records, seed=0)
        own = bs.ci(self.records, self.risk, "harrell_c", **FEW).estimate
        assert bs.ci(self.records, fit, "harrell_c", **FEW).estimate == pytest.approx(own, abs=0.02)
        assert_allclose(
            bs.ci(self.y, fit, "brier", **FEW).to_frame().estimate, self.by_hand()[1], atol=0.01
        )

    @pytest.mark.parametrize("unit", [1e-4, 365])
    def test_a_horizon_in_another_unit_is_refused(self, unit):
        fit = bs.cross_fit(self.cox, self.X, self.records, n_repeats=1, seed=0)
        y = bs.Survival(self.time * unit, self.status, horizon=3 * unit)
        assert bs.ci(y, fit, "harrell_c", **FEW).estimate > 0.5
        with pytest.raises(ValueError, match="in the unit that it was fitted in"):
            bs.auc_ci(y, fit)
        with pytest.raises(ValueError, match="in the unit that it was fitted in"):
            bs.importance(self.by_hand()[0], self.X, y, "brier")

    def test_a_search_may_end_a_pipeline(self):
        model = make_pipeline(StandardScaler(), GridSearchCV(self.cox, {"alpha": [0]}, cv=2))
        refits = bs.refit(model, self.X, self.y, self.X, n_refits=2, seed=0)
        found = bs.ci(self.y, refits, "brier", **FEW).to_frame().estimate
        assert_allclose(found, self.by_hand()[1], rtol=1e-6)

    @pytest.mark.parametrize(
        ("name", "settings"),
        [
            ("as_concordance_index_ipcw_scorer", {"tau": 6}),
            ("as_cumulative_dynamic_auc_scorer", {"times": [3, 6]}),
            ("as_integrated_brier_score_scorer", {"times": [3, 6]}),
        ],
    )
    def test_a_scorer_answers_as_the_estimator_inside_it(self, name, settings):
        scorer = getattr(sksurv("metrics"), name)(self.cox, **settings)
        expected = bs.cross_fit(self.cox, self.X, self.y, n_repeats=1, seed=0)
        for one in (scorer, GridSearchCV(scorer, {"estimator__alpha": [0]}, cv=2)):
            fit = bs.cross_fit(one, self.X, self.y, n_repeats=1, seed=0)
            assert_allclose(fit.risks, expected.risks)
            assert_allclose(fit.margins, expected.margins)

    def test_a_brier_score_never_gets_a_bare_score(self):
        svm = sksurv("svm").FastSurvivalSVM(max_iter=200)
        fit = bs.cross_fit(svm, self.X - [3, 0], self.y, n_repeats=2, seed=0)
        assert bs.ci(self.y, fit, "auc", **FEW).at_least(0.55)
        with pytest.raises(ValueError, match="needs risks by the horizon"):
            bs.ci(self.y, fit, "brier")
        with pytest.raises(ValueError, match=r"kept for the horizons 3\.0, 6\.0 only"):
            bs.ci(
                bs.Survival(self.time, self.status, horizon=4),
                bs.cross_fit(self.cox, self.X, self.y),
                "brier",
            )


def within_folds(fit, y, score, answers):
    """The score of one fit at a time, which no difference of scale can lower."""
    repeats = zip(answers, fit.folds, strict=True)
    return np.mean([score(y[f == k], one[f == k]) for one, f in repeats for k in range(5)])


class TestFitsOnDifferentScales:
    """Under a strong penalty the scores hardly vary, but each fit has its own prevalence."""

    rng, site = np.random.default_rng(0), np.arange(400) % 10
    X = rng.normal(size=(400, 2))
    value = 1.5 * X[:, 0] + np.linspace(-1, 1, 10)[site] + rng.normal(size=400)

    def fit(self, estimator, y):
        return bs.cross_fit(estimator, self.X, y, cluster=self.site, seed=0, n_jobs=1)

    @pytest.mark.parametrize("y", [np.where(value > 0, "yes", "no"), np.digitize(value, [-1, 1])])
    def test_classes(self, y):
        fit = self.fit(LogisticRegression(C=1e-4), y)

        def auc(y, scores):
            return np.mean([roc_auc_score(y == c, s) for c, s in zip(fit.classes, scores.T)])

        metrics = [m.auc(average="macro"), "log_loss"]
        ranking, loss = report = bs.ci(y, fit, metrics, **FEW)
        expected = within_folds(fit, y, auc, fit.scores)
        assert np.mean([auc(y, one) for one in fit.scores]) < expected - 0.2
        assert ranking.estimate == pytest.approx(expected, abs=0.02)
        assert loss.estimate == pytest.approx(np.mean([log_loss(y, one) for one in fit.scores]))
        assert "rank within its fold" in repr(report)

    def test_numbers(self):
        fit = self.fit(Ridge(1e5), self.value)
        expected = within_folds(fit, self.value, lambda *xy: spearmanr(*xy)[0], fit.predictions)
        found = bs.ci(self.value, fit, "spearman", **FEW).estimate
        assert found == pytest.approx(expected, abs=0.05)

    def test_risks_by_a_horizon(self):
        y = bs.Survival(np.exp(-self.value), np.arange(400) % 7 > 0, horizon=1)
        fit = self.fit(sksurv("linear_model").CoxPHSurvivalAnalysis(alpha=1e5), y)
        expected = bs.auc_ci(y, self.X[:, 0], **FEW).estimate
        assert bs.auc_ci(y, fit, **FEW).estimate == pytest.approx(expected, abs=0.02)

    def test_true_differences_between_folds_are_kept(self):
        X = self.X + np.linspace(-3, 3, 10)[self.site, None]
        y = X[:, 0] + self.value > 0
        fit = bs.cross_fit(LogisticRegression(), X, y, cluster=self.site, seed=0, n_jobs=1)
        result = bs.auc_ci(y, fit, **FEW)
        pooled = np.mean([roc_auc_score(y, one[:, 1]) for one in fit.scores])
        assert ranked_auc(y, fit) < pooled - 0.05
        assert result.estimate == pytest.approx(pooled, abs=0.005)

    @pytest.mark.parametrize("n_folds", [5, 10])
    def test_a_centre_keeps_the_order_that_its_fit_gave(self, n_folds):
        y = self.value > 0
        fit = bs.cross_fit(
            LogisticRegression(C=1e-4), self.X, y, cluster=self.site, n_folds=n_folds, seed=0
        )
        expected = [
            np.mean([roc_auc_score(y[own], one[own, 1]) for one in fit.scores])
            for own in self.site == np.arange(10)[:, None]
        ]
        assert_allclose(bs.auc_ci(y, fit, by=self.site, **FEW).to_frame().estimate, expected)

    @pytest.mark.parametrize(
        ("native", "function"),
        [
            ("auc", roc_auc_score),
            ("average_precision", average_precision_score),
            (m.partial_auc(max_fpr=0.2), partial(roc_auc_score, max_fpr=0.2)),
            ("brier", brier_score_loss),
            (m.accuracy(threshold=0.5), lambda y, s: np.mean(y == (s >= 0.5))),
            (m.recall(threshold=0.99), lambda y, s: np.mean(s[y] >= 0.99)),
        ],
    )
    def test_a_function_equals_its_native_twin(self, native, function):
        y = self.value > 0
        fit = self.fit(LogisticRegression(C=1e-4), y)
        own = m.custom(lambda y, s: function(y, s), scores=True)
        ours, theirs = (bs.ci(y, fit, one, n_resamples=5, seed=0) for one in (native, own))
        assert theirs.estimate == pytest.approx(ours.estimate, abs=1e-12)

    def test_functions_of_classes_numbers_and_risks(self):
        def estimates(y, estimator, *metrics):
            report = bs.ci(y, self.fit(estimator, y), list(metrics), n_resamples=5, seed=0)
            return [row.estimate for row in report]

        classes, penalised = np.digitize(self.value, [-1, 1]), LogisticRegression(C=1e-4)
        rest = m.custom(lambda y, s: roc_auc_score(y, s, multi_class="ovr"), scores=True)
        pairs = partial(roc_auc_score, multi_class="ovo")
        native, own, by_pairs = estimates(classes, penalised, m.auc(average="macro"), rest, pairs)
        assert own == pytest.approx(native)
        assert by_pairs == pytest.approx(native, abs=0.03)
        native, own = estimates(self.value, Ridge(1e5), "spearman", m.custom(spearmanr))
        assert own == pytest.approx(native)
        y = bs.Survival(np.exp(-self.value), np.arange(400) % 7 > 0, horizon=1)
        cox = sksurv("linear_model").CoxPHSurvivalAnalysis(alpha=1e5)
        weighted = m.custom(lambda y, s, **given: roc_auc_score(y, s, **given), scores=True)
        native, own = estimates(y, cox, "auc", weighted)
        assert own == pytest.approx(native)

    def test_a_matrix_is_ranked_by_column_only_for_metrics_of_columns(self):
        tags = np.c_[self.X > 0.5, self.value > -1] * 1
        fit = self.fit(OneVsRestClassifier(LogisticRegression(C=1e-2)), tags)
        _, ndcg = bs.ci(tags, fit, [m.auc(average="macro"), ndcg_score], **FEW)
        assert ndcg.estimate == pytest.approx(np.mean([ndcg_score(tags, s) for s in fit.scores]))


def ranked_auc(y, fit):
    by_fold = (pd.Series(s[:, 1]).groupby(f) for s, f in zip(fit.scores, fit.folds, strict=True))
    ranks = ((one.rank() - 0.5) / one.transform("size") for one in by_fold)
    return np.mean([roc_auc_score(y, one) for one in ranks])


@pytest.mark.parametrize(("n_rows", "n_repeats"), [(100, 1), (300, 3)])
def test_folds_are_ranked_whatever_the_outcome(n_rows, n_repeats):
    X, y = make_classification(n_rows, random_state=0)
    fit = bs.cross_fit(LogisticRegression(), X, y, n_repeats=n_repeats, seed=0)
    for outcome in (y, X[:, 0] > 1):
        assert bs.auc_ci(outcome, fit, **FEW).estimate == pytest.approx(ranked_auc(outcome, fit))


@pytest.mark.parametrize(
    "design", [{"n_folds": 150}, {"n_folds": 40}, {"cluster": np.arange(150) % 5}]
)
def test_folds_too_small_to_rank_are_pooled(design):
    fit = bs.cross_fit(GaussianNB(), X, Y, n_repeats=1, seed=0, **design)
    result = bs.auc_ci(Y, fit, **FEW)
    assert result.estimate == pytest.approx(roc_auc_score(Y, fit.scores[0][:, 1]))
    assert "rank within" not in repr(result)


def test_fitted_risks_of_0_and_1_are_moved_for_metrics_of_log_odds_alone():
    tree = DecisionTreeClassifier(min_samples_leaf=10, random_state=0)
    fit = bs.cross_fit(tree, X, Y, n_repeats=1, seed=0)
    risks = fit.scores[0][:, 1]
    assert {0, 1} <= set(risks)
    brier, slope = bs.ci(Y, fit, ["brier", "calibration_slope"], **FEW)
    odds = logit(risks.clip(1 / 300, 299 / 300))
    expected = LogisticRegression(C=1e12, tol=1e-10).fit(odds[:, None], Y).coef_[0, 0]
    assert slope.estimate == pytest.approx(expected, rel=1e-5)
    assert brier.estimate == pytest.approx(np.mean((Y - risks) ** 2), rel=1e-12)
    validated = bs.bootstrap_validate(tree, X, Y, "calibration_slope", n_resamples=20, seed=0)
    assert validated.low < validated.estimate < validated.apparent


def test_what_bootstrap_validate_cannot_score_points_to_cross_fit():
    for metric in ("calibration_slope", "youden_threshold"):
        with pytest.raises(ValueError, match="use cross_fit"):
            bs.bootstrap_validate(DecisionTreeClassifier(), X, Y, metric, n_resamples=3)


def test_each_centre_that_was_left_out_gets_its_own_interval():
    centre = np.arange(150) % 3
    fit = bs.cross_fit(LogisticRegression(), X, Y, cluster=centre, n_folds=3, seed=0)
    ours, external = (bs.auc_ci(Y, one, by=centre, seed=0) for one in (fit, fit.scores[0][:, 1]))
    assert_allclose(*(one.to_frame()[["low", "high"]] for one in (ours, external)), atol=0.003)
    assert bs.auc_ci(Y, fit, by=np.arange(150) % 2, **FEW)[0].n_units == 3
