"""Limits that hold all at once."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal, stats

import bootscore as bs
from support import quiet

pytestmark = quiet
rng, QUICK = np.random.default_rng, {"seed": 0, "n_resamples": 999}


@pytest.mark.parametrize("how", ["models", "groups", "formula"])
def test_simultaneous_limits_of_independent_scores_are_sidaks(how):
    values = np.random.default_rng(0).random((6, 2000)) < 0.5
    options = {
        "method": "wilson" if how == "formula" else "normal",
        "simultaneous": True,
        "seed": 0,
    }
    if how == "groups":
        report = bs.ci(None, values.ravel(), "mean", by=np.arange(6).repeat(2000), **options)
    else:
        report = bs.ci(None, dict(enumerate(values)), "mean", **options)
    z = stats.norm.isf((1 - 0.95 ** (1 / 6)) / 2)
    for row in report:
        assert (row.high - row.low) / 2 / row.standard_error == pytest.approx(z, rel=0.025)


def test_copies_of_a_model_cost_no_width(df):
    alone = df.resample.auc_ci("y", "a", seed=0)
    joint = bs.auc_ci(df.y, dict.fromkeys("pqr", df.a), simultaneous=True, seed=0)[0]
    assert (joint.low, joint.high) == pytest.approx((alone.low, alone.high), abs=2e-4)


def test_a_simultaneous_band_holds_its_share_of_whole_replicates(df):
    band = df.resample.curve("y", "a", b="b", simultaneous=True, method="percentile", seed=0)
    a, b = (df.resample.curve("y", name, seed=0) for name in "ab")
    assert_allclose(band.replicates, a.replicates - b.replicates, atol=1e-12)
    is_inside = (band.low[:, None] <= band.replicates) & (band.replicates <= band.high[:, None])
    assert is_inside.all(axis=0).mean() == pytest.approx(0.95, abs=0.01)
    assert "a - b" in repr(band)
    assert "simultaneous" in band.plot().get_title()


def on_five_tasks(n_models):
    """Equally good models, and their means by task."""
    task, rng = np.arange(100) // 20, np.random.default_rng(0)
    scores = rng.normal(size=(n_models, 5))[:, task] + rng.normal(size=(n_models, 100))
    options = {"metric": "mean", "cluster": task, "seed": 0}
    return dict(enumerate(scores)), scores.reshape(n_models, 5, 20).mean(axis=2), options


def test_with_few_clusters_many_pairs_get_bonferronis_level():
    models, _, options = on_five_tasks(6)
    joint = bs.compare(None, models, simultaneous=True, **options).to_frame()
    each = bs.compare(None, models, confidence_level=1 - 0.05 / 15, **options).to_frame()
    assert_allclose(joint[["low", "high"]], each[["low", "high"]])
    by_max_t = bs.compare(None, models, adjust="max_t", **options).to_frame()
    assert (by_max_t.p_adjusted >= each.p_adjusted - 1e-12).all()


@pytest.mark.parametrize("method", ["percentile", "basic", "normal"])
def test_simultaneous_limits_in_time_by_any_method(method):
    errors = dict(enumerate(signal.lfilter([1], [1, -0.5], rng(0).normal(size=(2, 365)))))
    call = {"cluster": bs.Blocks(np.arange(365)), "method": method, **QUICK}
    alone, joint = (bs.ci(None, errors, "mean", simultaneous=one, **call) for one in (False, True))
    assert joint[0].low < alone[0].low < alone[0].high < joint[0].high
