"""What training adds to the variance of a cross fit."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import bootscore as bs
from support import quiet

pytestmark = quiet


def test_training_adds_at_most_the_variance_of_one_repeat():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(150, 4)), np.arange(150) % 2
    fit = bs.cross_fit(DecisionTreeClassifier(), X, y, seed=0, n_jobs=1)
    each = np.array(
        [row.replicates for row in bs.ci(y, dict(enumerate(fit.scores)), "brier", seed=0)]
    )
    expected = each.mean(axis=0).var() + each.var(axis=1).mean()
    assert bs.ci(y, fit, "brier", seed=0).standard_error == pytest.approx(
        np.sqrt(expected), rel=0.02
    )
