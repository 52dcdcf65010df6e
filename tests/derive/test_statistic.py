"""What every statistic of several columns keeps."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import bootscore as bs
from bootscore import metrics as m
from support import quiet

pytestmark = quiet
rng, QUICK = np.random.default_rng, {"seed": 0, "n_resamples": 999}


@pytest.mark.parametrize("unit", [1e-15, 1e15])
def test_limits_follow_the_unit_of_the_values(unit):
    a, b = np.random.default_rng(0).exponential(size=(2, 60))
    plain, scaled = (bs.compare(None, k * a, k * b, "mean", seed=0) for k in (1, unit))
    assert_allclose([scaled.low, scaled.high], [unit * plain.low, unit * plain.high])
    assert scaled.p_value == pytest.approx(plain.p_value)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_sides_that_differ_by_rounding_alone_are_equal(unit):
    a = unit * np.random.default_rng(0).exponential(size=300)
    assert not bs.compare(None, a, a / 3 * 3 + a * 1e-15, "mean", seed=0).replicates.any()
    assert bs.compare(None, a, a + a * 1e-9, "mean", seed=0).high < 0


def test_a_combination_keeps_the_corrections_of_a_quotient():
    y, called = np.repeat([1, 0], 100), np.repeat([1, 0, 1, 0], [96, 4, 1, 99])
    own = m.combine(lambda hit, spared: hit / (1 - spared), ["recall", "specificity"])
    found, native = (bs.ci(y, called, one, **QUICK) for one in (own, "positive_likelihood_ratio"))
    assert found.low == pytest.approx(native.low, rel=0.1)


@pytest.mark.parametrize("constant", [0, 1])
def test_numbers_keep_their_tails_against_values_that_are_all_0_or_1(constant):
    values = 50 * np.random.default_rng(0).lognormal(size=60)
    gap, alone = (
        bs.compare(None, values, np.full(60, constant), "mean", seed=0),
        bs.ci(None, values, "mean", seed=0),
    )
    assert gap.high == pytest.approx(alone.high - constant)
