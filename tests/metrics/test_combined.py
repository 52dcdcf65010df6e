"""Metrics that are functions of others."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics as sk

import bootscore as bs
from bootscore import metrics as m
from support import censored_sample, quiet

pytestmark = quiet
FEW = {"n_resamples": 70, "seed": 0, "n_jobs": 1}


def blend(auc, recall):
    return auc * np.sqrt(recall)


def blend_of_rows(y, risk, sample_weight=None):
    weight = np.ones(len(y)) if sample_weight is None else sample_weight
    recall = np.average(risk[y == 1] >= 0.4, weights=weight[y == 1])
    return blend(sk.roc_auc_score(y, risk, sample_weight=weight), recall)


BLEND = m.combine(blend, ["auc", m.recall(threshold=0.4)], range=(0, 1), higher_is_better=True)


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"sample_weight": "w", "cluster": "patient"},
        {"average_over": "fold"},
        {"average_over": "site", "cluster": "site"},
    ],
)
def test_a_combined_metric_is_its_function(df, design):
    called = m.custom(blend_of_rows, range=(0, 1))
    ours, theirs = df.resample.ci("y", "a", [BLEND, called], **design, **FEW)
    assert_allclose(ours.replicates, theirs.replicates)
    assert (ours.low, ours.high) == pytest.approx((theirs.low, theirs.high))


def test_combined_metrics_nest_and_serve_every_outcome_and_verb(df):
    twice = m.combine(lambda one, brier: 2 * one + 0 * brier, [BLEND, "brier"])
    time, status, risk = censored_sample(200)
    report = bs.ci(bs.Survival(time, status, horizon=5), risk, [BLEND, twice], **FEW)
    assert_allclose(2 * report[0].replicates, report[1].replicates)
    for b in (None, "b"):
        tests = df.resample.permutation_test(
            "y", "a", b, [BLEND, m.custom(blend_of_rows, True)], **FEW
        )
        assert_allclose(tests[0].null_distribution, tests[1].null_distribution, atol=1e-12)


def test_a_combined_metrics_errors_reach_the_user(df):
    with pytest.raises(ValueError, match="truth value"):
        df.resample.ci("y", "a", m.combine(max, ["auc", "brier"]))
    with pytest.raises(ValueError, match="one of the same length"):
        df.resample.ci("y", "a", m.combine(np.min, ["auc"]))
    with pytest.raises(ValueError, match="takes built-in metrics"):
        m.combine(np.add, ["auc", blend_of_rows])
