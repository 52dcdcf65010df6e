"""The trials of one more unit."""

import numpy as np
import pytest

import bootscore as bs
from bootscore import metrics as m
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
