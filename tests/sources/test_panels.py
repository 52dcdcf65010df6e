"""Series in time: one factor of `Crossed` is `Blocks`."""

import pickle

import numpy as np
import polars as pl
import pytest
from scipy import signal

import bootscore as bs
from support import quiet

pytestmark = quiet
rng, QUICK = np.random.default_rng, {"seed": 0, "n_resamples": 499}
STORE, DAY = np.indices((30, 150)).reshape(2, -1)
PANEL = bs.Crossed(STORE, bs.Blocks(DAY))


def errors(seed):
    shocks = signal.lfilter([1], [1, -0.7], rng([seed, 0]).normal(size=190))[40:]
    return (rng([seed, 1]).normal(size=30)[STORE] + shocks[DAY]) / 2 + rng(seed).normal(size=4500)


def test_a_panel_is_covered_where_either_factor_alone_is_not():
    def coverage(cluster):
        results = [bs.ci(None, errors(at), "mean", cluster=cluster, **QUICK) for at in range(100)]
        assert np.median([one.high - one.low for one in results]) < 0.9
        return np.mean([one.low < 0 < one.high for one in results])

    assert coverage(PANEL) >= 0.9 > max(coverage(STORE), coverage(bs.Crossed(STORE, DAY)))


def test_a_row_counts_as_its_series_times_its_block():
    result = bs.ci(None, errors(0), "mean", cluster=bs.Crossed(STORE, bs.Blocks(DAY, 10)), **QUICK)
    counts = np.array([pickle.loads(pickle.dumps(result)).counts(b) for b in range(60)])
    assert counts @ errors(0) / 4500 == pytest.approx(result.replicates[:60])
    by_day = counts.reshape(60, 30, 150).sum(axis=1) / 30
    assert all(np.linalg.matrix_rank(one.reshape(30, 150)) == 1 for one in counts)
    assert np.corrcoef(by_day[:, 1:].ravel(), by_day[:, :-1].ravel())[0, 1] > 0.85


def test_the_order_of_the_factors_and_the_kind_of_table_do_not_matter():
    table = pl.LazyFrame({"store": STORE, "day": DAY, "error": errors(1)})
    named = bs.Crossed(bs.Blocks("day"), "store")
    lazy = bs.ci(None, "error", "mean", cluster=named, data=table, **QUICK)
    assert lazy.low == bs.ci(None, errors(1), "mean", cluster=PANEL, **QUICK).low
    assert "blocks of" in str(lazy)


@pytest.mark.parametrize("design", [{}, {"average_over": STORE}, {"by": STORE % 2}])
def test_a_function_gets_the_same_panel(design):
    metrics, options = ["mean", lambda values: values.mean()], {"seed": 0, "n_resamples": 64}
    native, called, *_ = bs.ci(None, errors(2), metrics, cluster=PANEL, **design, **options)
    assert [called.low, *called.replicates] == pytest.approx([native.low, *native.replicates])


def test_the_last_weeks_of_a_panel_against_the_rest():
    drift = errors(4) + 3 * (DAY >= 120)
    (gap,) = bs.compare(None, drift, metric="mean", between=DAY >= 120, cluster=PANEL, **QUICK)
    assert gap.low < -3 < gap.high < -1


def test_refusals():
    with pytest.raises(TypeError, match="Blocks one factor of Crossed"):
        bs.ci(None, errors(0), "mean", cluster=bs.Crossed(bs.Blocks(STORE), bs.Blocks(DAY)))
    with pytest.raises(ValueError, match="no independent units to swap"):
        bs.permutation_test(None, errors(0), errors(1), "mean", cluster=PANEL)
    with pytest.raises(ValueError, match=r"in each group of by.*Blocks alone"):
        bs.ci(None, errors(0), "mean", cluster=PANEL, by=STORE)
    with pytest.raises(ValueError, match="must be periods"):
        bs.ci(None, errors(0), "mean", cluster=PANEL, strata=STORE % 2)
