"""A cross fit against its outcome in another order of rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score

import bootscore as bs
from support import quiet, sksurv

pytestmark = quiet
X, Y = make_classification(200, 6, weights=[0.7], random_state=0)
ORDER, TIME = np.random.default_rng(0).permutation(200), np.exp(X[:, 0] / 4 - Y)
EVENT, FEW = np.arange(200) % 5 > 0, {"n_resamples": 20, "seed": 0}


def fitted(estimator, y):
    return bs.cross_fit(estimator, X, y, n_repeats=1, seed=0)


def only_in_order(outcome, fit, metric):
    """`outcome` gives it for some rows."""
    found = bs.ci(outcome(np.arange(200)), fit, metric, **FEW).estimate
    with pytest.raises(ValueError, match="in another order"):
        bs.ci(outcome(ORDER), fit, metric, **FEW)
    return found


@pytest.mark.parametrize("y", [Y, Y > 0, Y.astype("f4"), Y.astype(str), pd.Categorical(Y)])
def test_classes_in_any_coding(y):
    fit = fitted(LogisticRegression(), Y)
    expected = np.mean((Y - fit.scores[0][:, 1]) ** 2)
    assert only_in_order(lambda rows: y[rows], fit, "brier") == pytest.approx(expected)


def test_texts_numbers_and_several_columns():
    texts = np.where(Y, "yes", "no")
    only_in_order(lambda rows: texts[rows], fitted(LogisticRegression(), texts), "accuracy")
    only_in_order(lambda rows: TIME[rows].astype("f4"), fitted(Ridge(), TIME), "mse")
    both = np.c_[TIME, Y]
    own = bs.metrics.custom(lambda y, p: np.abs(y - p).mean())
    only_in_order(lambda rows: both[rows], fitted(Ridge(), both), own)


def test_censored_outcomes():
    def outcome(rows):
        return bs.Survival(TIME[rows] * 365, EVENT[rows], horizon=200)

    cox = fitted(sksurv("linear_model").CoxPHSurvivalAnalysis(), bs.Survival(TIME, EVENT))
    only_in_order(outcome, cox, "harrell_c")
    only_in_order(outcome, fitted(LogisticRegression(), EVENT & (TIME * 365 <= 200)), "auc")
    group = np.arange(200) % 2
    ours, plain = (
        bs.ci(outcome(slice(None)), one, "harrell_c", by=group, **FEW).to_frame().estimate
        for one in (cox, cox.margins[0])
    )
    np.testing.assert_allclose(ours, plain, atol=0.02)


def test_another_outcome_is_scored():
    fit, corrected = fitted(LogisticRegression(), Y), np.r_[1 - Y[0], Y[1:]]
    assert bs.auc_ci(corrected, fit, **FEW).estimate > 0.8
    assert bs.ci(np.log(TIME), fitted(Ridge(), TIME), "spearman", **FEW).estimate > 0.5
    corrected[np.flatnonzero(Y[0] != Y)[0]] = Y[0]
    with pytest.raises(ValueError, match=r"dataclasses\.replace"):
        bs.auc_ci(corrected, fit)
    found = bs.ci(corrected, replace(fit, outcome=np.asarray(corrected)), "brier", **FEW)
    assert found.estimate == pytest.approx(np.mean((corrected - fit.scores[0][:, 1]) ** 2))


def test_a_function_is_tried_on_the_outcome_as_it_gets_it():
    fit = fitted(LogisticRegression(C=1e-4), Y)
    own = bs.metrics.custom(lambda y, s: roc_auc_score(y == "yes", s), scores=True)
    found = bs.ci(np.where(Y, "yes", "no"), fit, own, **FEW).estimate
    assert found == pytest.approx(bs.auc_ci(Y, fit, **FEW).estimate)
