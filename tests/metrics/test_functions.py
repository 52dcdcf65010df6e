"""Users' functions, scikit-learn's and sacrebleu's, and what an estimator hands to each."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sacrebleu
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import metrics as sk
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, make_classification, make_multilabel_classification
from sklearn.ensemble import IsolationForest, RandomForestClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

import bootscore as bs
from bootscore import metrics as m
from support import quiet

pytestmark = [quiet, pytest.mark.filterwarnings("ignore::UserWarning:sklearn")]

FEW = {"n_resamples": 20, "seed": 0, "n_jobs": 1}


@pytest.mark.parametrize(
    ("metric", "of_query"),
    [
        (lambda x: np.sort(x)[-2:].sum(), lambda x: np.sort(x)[-2:].sum()),
        (m.quantile(0.4), partial(np.quantile, q=0.4)),
        (m.from_totals(lambda totals: totals[:, 0]), np.sum),
    ],
)
def test_a_group_drawn_twice_is_two_groups(metric, of_query):
    x, query = np.random.default_rng(0).random(200), np.arange(200) % 50
    result = bs.ci(None, x, metric, average_over=query, cluster=query, **FEW)
    each = [of_query(x[query == number]) for number in range(50)]
    assert_allclose(
        result.replicates, [np.average(each, weights=result.counts(b)[:50]) for b in range(20)]
    )


TRUTH, CALLED = np.repeat([0, 1, 2, 3], [9, 9, 2, 1]), np.r_[[0] * 8, [1] * 11, 4, 0]


@pytest.mark.parametrize("function", [sk.precision_score, sk.recall_score, sk.f1_score])
@pytest.mark.parametrize("average", ["macro", "micro", "weighted"])
@pytest.mark.parametrize("labels", [None, [3, 1], [0, 1, 2, 3, 7]])
@pytest.mark.parametrize("zero_division", ["warn", 1, np.nan])
def test_scikit_learns_arguments_are_obeyed(function, average, labels, zero_division):
    function = partial(function, average=average, labels=labels, zero_division=zero_division)
    result = bs.ci(TRUTH, CALLED, function, **FEW | {"n_resamples": 8})
    rows = [slice(None), *(np.repeat(np.arange(21), result.counts(b)) for b in range(8))]
    expected = [function(TRUTH[some], CALLED[some]) for some in rows]
    assert_allclose([result.estimate, *result.replicates], expected)
    assert "Python" not in str(result)


def test_a_score_of_two_classes_is_undefined_unless_zero_division_says():
    with pytest.raises(ValueError, match="no predicted positives"):
        bs.ci([0, 1], [0, 0], sk.precision_score)
    for value in (0, 1):
        assert (
            bs.ci([0, 1], [0, 0], partial(sk.precision_score, zero_division=value)).estimate
            == value
        )


def test_where_a_twin_cannot_the_function_is_called_and_the_summary_says_so():
    y = np.arange(30) % 3
    for function, columns in [
        (partial(sk.r2_score, force_finite=True), (np.ones(30), y)),
        (partial(sk.fbeta_score, beta=1e9), (y == 0, y < 2)),
        (getattr(sk, "d2_brier_score", sk.d2_log_loss_score), (y, np.eye(3)[y] * 0.7 + 0.1)),
    ]:
        result = bs.ci(*columns, function, **FEW)
        assert result.estimate == function(*columns)
        assert "Computed in Python" in str(result)


def test_pos_label_reaches_a_function_of_scikit_learn():
    y, called = [0, 0, 0, 1] * 5, [0, 0, 1, 1] * 5
    _, overlap = bs.ci(y, called, ["f1", sk.jaccard_score], pos_label=0, **FEW)
    assert overlap.estimate == sk.jaccard_score(y, called, pos_label=0)


@pytest.mark.parametrize("form", [list, pd.Series, pl.Series])
def test_rows_that_are_lists(form):
    truth, guess = (
        [["O"], ["O", "B"], ["O", "B", "I"]] * 10,
        [["O"], ["O"] * 2, ["O", "B", "O"]] * 10,
    )

    def token_accuracy(truth, guess):
        return np.mean([u == v for s, t in zip(truth, guess) for u, v in zip(s, t)])

    assert bs.ci(form(truth), form(guess), token_accuracy, **FEW).estimate == 4 / 6
    with pytest.raises(TypeError, match="nested"):
        bs.ci(form(truth), form(guess), "accuracy")


def test_a_function_may_return_a_result_of_scipy():
    x = np.arange(30.0)
    assert bs.ci(x, x % 7, stats.kendalltau, **FEW).estimate == stats.kendalltau(x, x % 7).statistic


def test_a_functions_own_message_survives():
    def distinct(score):
        if len(set(score)) < len(score):
            raise ValueError("scores repeat")
        return 0.5

    with pytest.raises(ValueError, match="scores repeat"):
        bs.ci(None, np.arange(50), distinct, **FEW)
    with pytest.raises(ValueError, match="scores repeat"):
        bs.compare(None, np.arange(50), -np.arange(50), distinct, **FEW)
    report = bs.ci(None, [*range(50), 7, 7], distinct, by=np.arange(52) // 50, **FEW)
    assert all("scores repeat" in row.warning for row in report)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tokenize": "char", "lowercase": True},
        {"max_ngram_order": 2},
        {"max_ngram_order": 9, "effective_order": True},
        {"max_ngram_order": 6, "smooth_method": "floor", "smooth_value": 0.2},
        {"max_ngram_order": 9, "smooth_method": "add-k"},
        {"max_ngram_order": 6, "smooth_method": "none"},
    ],
)
def test_bleu_takes_sacrebleus_options_and_missing_references(options):
    first = ["The cat sat on the warm mat today", "a dog ran across the wide green field"] * 3
    outputs = ["the cat sat on the mat", "a dog ran over the wide green field"] * 3
    second, scorer = ["the cat sat on a mat", None] * 3, sacrebleu.BLEU(**options)
    result = bs.ci(pd.DataFrame({"a": first, "b": second}), outputs, m.bleu(**options), **FEW)
    assert result.estimate == pytest.approx(scorer.corpus_score(outputs, [first, second]).score)
    assert str(scorer.get_signature()) in str(result)


def test_bleu_needs_a_reference_in_each_row_and_known_options():
    with pytest.raises(ValueError, match="1 missing value"):
        bs.ci(pd.DataFrame({"a": ["x", None], "b": [None, None]}), ["x", "y"], "bleu")
    with pytest.raises(TypeError, match="no option 'tokenizer'"):
        m.bleu(tokenizer="zh")
    with pytest.raises(ValueError, match="sacrebleu refuses"):
        m.bleu(tokenize="klingon")


X, Y = make_classification(120, 5, flip_y=0.2, random_state=0)
IRIS = load_iris(return_X_y=True)
TAGS = make_multilabel_classification(120, 5, n_classes=3, random_state=0)


def through_every_verb(estimator, X, y, metric):
    """The score of the fit on all rows, by each way in."""
    yield (
        lambda: bs.bootstrap_validate(estimator, X, y, metric, **FEW | {"n_resamples": 2}).apparent
    )
    yield lambda: bs.ci(y, bs.refit(estimator, X, y, X, n_refits=2, seed=0), metric, **FEW).estimate

    def by_importance():
        row = bs.importance(
            estimator.fit(X, y), X, y, metric, n_repeats=1, **FEW | {"n_resamples": 2}
        )[0]
        return next(side.estimate for side in (row.a, row.b) if side.model == "all columns")

    yield by_importance


def later_class(fitted, X):
    return fitted.predict_proba(X)[:, 1]


@pytest.mark.parametrize(
    ("estimator", "data", "metric", "response"),
    [
        (LinearSVC(), (X, Y), sk.hinge_loss, LinearSVC.decision_function),
        (LogisticRegression(), (X, Y), sk.hinge_loss, LogisticRegression.decision_function),
        (GaussianNB(), (X, Y), sk.d2_log_loss_score, later_class),
        (GaussianNB(), (X, Y), sk.jaccard_score, GaussianNB.predict),
        (GaussianNB(), IRIS, sk.mean_absolute_error, GaussianNB.predict),
        (GaussianNB(), IRIS, partial(sk.top_k_accuracy_score, k=1), GaussianNB.predict_proba),
        (
            GaussianNB(),
            IRIS,
            partial(sk.roc_auc_score, multi_class="ovo"),
            GaussianNB.predict_proba,
        ),
        (
            IsolationForest(n_estimators=5, random_state=0),
            (X, 2 * Y - 1),
            sk.roc_auc_score,
            IsolationForest.decision_function,
        ),
        (
            OneVsRestClassifier(GaussianNB()),
            TAGS,
            sk.roc_auc_score,
            OneVsRestClassifier.predict_proba,
        ),
        (
            RandomForestClassifier(3, max_depth=2, random_state=0),
            TAGS,
            sk.average_precision_score,
            lambda fitted, X: np.transpose([one[:, 1] for one in fitted.predict_proba(X)]),
        ),
    ],
)
def test_a_metric_gets_the_response_that_it_needs(estimator, data, metric, response):
    expected = metric(data[1], response(estimator.fit(*data), data[0]))
    assert [score() for score in through_every_verb(estimator, *data, metric)] == pytest.approx(
        [expected] * 3
    )


PAIRWISE = SVC(decision_function_shape="ovo")


@pytest.mark.parametrize(
    ("estimator", "data", "metric", "message"),
    [
        (
            VotingClassifier([("only", GaussianNB())]),
            (X, Y),
            "auc",
            "predict_proba or decision_function",
        ),
        (VotingClassifier([("only", GaussianNB())]), (X, Y), "brier", "predict_proba"),
        (KMeans(2, n_init=1), (X, Y), "auc", "predict_proba"),
        (LinearSVC(), (X, Y), "log_loss", "predict_proba"),
        (GaussianNB(), (X, Y), sk.hinge_loss, "decision_function"),
        (MultiOutputClassifier(LinearSVC()), TAGS, sk.roc_auc_score, "predict_proba"),
        (PAIRWISE, IRIS, m.auc(average="macro"), "ovr"),
        (GridSearchCV(make_pipeline(PAIRWISE), {}, cv=2), IRIS, m.auc(average="macro"), "ovr"),
        (GaussianNB(), (X, Y), m.custom(lambda y, y_score: 0.0, True), "scores=True"),
    ],
)
def test_without_it_the_call_is_refused(estimator, data, metric, message):
    for score in through_every_verb(estimator, *data, metric):
        with pytest.raises(ValueError, match=message):
            score()


def test_an_estimators_classes_need_not_be_sorted():
    class Backwards(GaussianNB):
        def fit(self, X, y):
            super().fit(X, -y)
            self.classes_ = -self.classes_
            return self

    scores = [
        score()
        for one in (Backwards(), GaussianNB())
        for score in through_every_verb(one, X, Y, "brier")
    ]
    assert scores == pytest.approx([scores[-1]] * 6)
