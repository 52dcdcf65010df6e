"""The trials of one more unit."""

import itertools

import numpy as np
import pytest

import bootscore as bs
from bootscore import metrics as m
from bootscore._draw import one_more
from support import binary_sample, quiet

pytestmark = quiet
rng, QUICK = np.random.default_rng, {"seed": 0, "n_resamples": 999}


def test_more_resamples_do_not_widen_a_paired_interval():
    y, a, b = binary_sample(2000)
    few, many = (bs.compare(y, a, b, seed=0, n_resamples=count) for count in (1999, 19_999))
    assert few.high - few.low == pytest.approx(many.high - many.low, rel=0.05)


def test_each_absent_class_is_uncertain():
    y, called = list("ab" * 40), list("ab" * 39 + "cd")
    report = bs.ci(y, called, m.precision(average="each", labels=list("abcd")), **QUICK)
    assert min(row.high for row in report) > 0.9


@pytest.mark.parametrize(("n", "n_positives"), [(3000, 25), (600, 25), (2000, 10)])
def test_the_order_of_rows_moves_a_paired_limit_no_more_than_the_seed(n, n_positives):
    y = np.arange(n) < n_positives
    a, b = 2 * y + rng(0).normal(size=n) + rng(1).normal(size=(2, n)) / 10
    orders = [rng(seed).permutation(n) for seed in range(6)]
    results = [bs.compare(y[order], a[order], b[order], seed=0) for order in orders]
    limits = np.array([[one.low, one.high] for one in results])
    assert np.ptp(limits, axis=0).max() < 0.03 * np.diff(limits).mean()


def test_a_rare_class_in_one_group_changes_no_other():
    y, a, b = binary_sample(3000)
    site = np.arange(3000) // 1500
    y[20:1500] = 0
    for at, row in enumerate(bs.compare(y, a, b, by=site, **QUICK)):
        own = site == at
        alone = bs.compare(y[own], a[own], b[own], **QUICK | {"seed": row.seed})
        assert (alone.low, alone.high) == (row.low, row.high)


def test_a_contrast_allows_for_the_usual_worst_of_32_rows():
    values = np.append(rng(0).normal(size=35), [np.nan] * 3)
    largest = [max(*some, 0) for some in itertools.combinations(values[:35], 32)]
    assert one_more._usual_largest(values) == pytest.approx(np.mean(largest))
    assert one_more._usual_largest(values[10:]) == np.nanmax(values[10:])
