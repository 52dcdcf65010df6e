"""Crossed factors, imputations, and weighted or skipped groups."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import bootscore as bs
from oracles import untied_auc as auc
from support import REFERENCE, quiet

pytestmark = quiet
FEW = {"n_resamples": 70, "seed": 0, "n_jobs": 1}


def table(a=12, b=40):
    rng = np.random.default_rng(0)
    return rng.normal(size=(a, 1)) / 2 + rng.normal(size=b) + 2 * rng.normal(size=(a, b))


def crossed_mean(values, **options):
    design = bs.Crossed(*np.indices(values.shape).reshape(2, -1))
    return bs.ci(None, values.ravel(), "mean", cluster=design, seed=0, **options)


def test_a_row_counts_as_the_product_of_two_bootstraps():
    result = crossed_mean(values := table())
    for b in (0, 100):
        counts = result.counts(b).reshape(values.shape)
        first, second = counts.sum(axis=1) // 40, counts.sum(axis=0) // 12
        assert (first.sum(), second.sum()) == (12, 40)
        assert_array_equal(counts, np.outer(first, second))
        assert result.replicates[b] == pytest.approx(np.average(values, weights=counts))


def test_the_standard_error_is_that_of_two_way_anova():
    values = table()
    rows, columns = values.mean(axis=1), values.mean(axis=0)
    residual = ((values - rows[:, None] - columns + values.mean()) ** 2).sum() / (11 * 39)
    expected = np.sqrt(rows.var(ddof=1) / 12 + columns.var(ddof=1) / 40 - residual / values.size)
    assert crossed_mean(values).standard_error == pytest.approx(expected, rel=0.04)
    runs = bs.ci(None, bs.Runs(values.T), "mean", seed=0)
    assert runs.standard_error == pytest.approx(expected, rel=0.04)


def test_the_order_of_the_factors_does_not_matter():
    values, (first, second) = table().ravel(), np.indices((12, 40)).reshape(2, -1)
    one, other = (
        bs.ci(None, values, "mean", cluster=bs.Crossed(*pair), seed=0)
        for pair in [(first, second), (second, first)]
    )
    assert (one.low, one.high) == (other.low, other.high)


def test_a_reader_drawn_twice_is_two_readers():
    reader, case = np.indices((4, 30)).reshape(2, -1)
    y, score = case % 2, case % 2 + np.random.default_rng(0).normal(size=120)
    design = {"average_over": reader, "cluster": bs.Crossed(reader, case)}
    native, called, sizes = bs.ci(y, score, ["auc", auc, lambda y, _: len(y)], **design, **FEW)
    assert_allclose(native.replicates, called.replicates)
    assert_allclose(sizes.replicates, 30)
    counts = native.counts(66).reshape(4, 30)
    own = [auc(y[:30], row, counts.sum(axis=0)) for row in score.reshape(4, 30)]
    assert native.replicates[66] == pytest.approx(np.average(own, weights=counts.sum(axis=1)))


@pytest.mark.parametrize(("method", "widest"), [("normal", 1.15), ("expanded", 1.3)])
def test_van_dykes_study_is_near_hillis(method, widest):
    if not REFERENCE.exists():
        pytest.skip("the study's data are absent")
    design = {"average_over": "reader", "cluster": bs.Crossed("reader", "case")}
    (gap,) = pd.read_csv(REFERENCE / "vandyke.csv").resample.compare(
        "truth", "rating", between="treatment", method=method, seed=0, **design
    )
    assert gap.estimate == pytest.approx(-0.0438, abs=1e-4)
    assert gap.low < -0.0880
    assert gap.high > 0.0004
    assert gap.high - gap.low < widest * 0.0884


def test_factors_that_do_not_cross_are_refused():
    row = np.arange(40)
    with pytest.raises(ValueError, match="do not cross"):
        bs.ci(None, row, "mean", cluster=bs.Crossed(row // 10, row // 2))
    with pytest.raises(ValueError, match="no independent units"):
        bs.permutation_test(None, row, -row, "mean", cluster=bs.Crossed(row // 10, row % 10))


def test_a_list_is_of_runs_even_if_they_are_as_many_as_the_rows():
    y = np.random.default_rng(0).normal(size=10)
    runs = list(y + np.random.default_rng(1).normal(size=(10, 10)) / 10)
    assert bs.ci(y, bs.Runs(runs), "mae").estimate == pytest.approx(np.abs(runs - y).mean())
