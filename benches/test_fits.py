"""Our own share of the calls that fit, for a logistic regression on 1,000 rows."""

import numpy as np
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold

import bootscore as bs
from timing import best


def test_own_share(record):
    """Time over a bare loop of clone, fit and predict_proba"""
    (X, y), model = make_classification(1000, random_state=0), LogisticRegression()
    folds = list(RepeatedStratifiedKFold(n_repeats=5).split(X, y))
    resamples = [
        (rows, slice(None)) for rows in np.random.default_rng(0).integers(1000, size=(200, 1000))
    ]
    for name, splits, ours in [
        ("cross_fit", folds, lambda: bs.cross_fit(model, X, y)),
        ("refit", resamples, lambda: bs.refit(model, X, y, X)),
        ("bootstrap_validate", resamples, lambda: bs.bootstrap_validate(model, X, y)),
    ]:

        def bare(splits=splits):
            return [
                clone(model).fit(X[rows], y[rows]).predict_proba(X[new]) for rows, new in splits
            ]

        record(name, best(ours)[0] / best(bare)[0], at_most=1.1)
