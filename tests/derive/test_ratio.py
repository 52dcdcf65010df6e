"""The ratio of two scores."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import bootscore as bs
from support import binary_sample, quiet

pytestmark = quiet


def test_a_ratios_limits_follow_the_unit_of_its_numerator():
    a, b = np.random.default_rng(0).uniform([[1], [1]], [[9], [3]], size=(2, 60))
    plain, scaled = (bs.compare(None, k * a, b, "mean", contrast="ratio", seed=0) for k in (1, 8))
    assert plain.low < plain.estimate < plain.high
    assert (scaled.low, scaled.high) == pytest.approx((8 * plain.low, 8 * plain.high))


def test_delongs_ratio_is_tested_against_one():
    ratio = bs.compare(*binary_sample(300), contrast="ratio", method="delong")
    z = abs(ratio.estimate - 1) / ratio.standard_error
    assert ratio.p_value == pytest.approx(2 * stats.norm.sf(z))


def test_a_ratio_is_that_of_the_sides(df):
    result = df.resample.compare("y", "a", "b", "brier", contrast="ratio", seed=0)
    assert_allclose(result.replicates, result.a.replicates / result.b.replicates)
    assert result.no_worse()
    assert result.within(1 - result.low + 1e-9)
    assert not result.within(1 - result.low - 1e-9)
    worse = df.resample.compare("y", "b", "a", "brier", contrast="ratio", seed=0)
    assert (worse.low, worse.high) == pytest.approx((1 / result.high, 1 / result.low))
    assert worse.no_worse(worse.high - 1 + 1e-9)
    assert not worse.no_worse(worse.high - 1 - 1e-9)
    assert pickle.loads(pickle.dumps(result)) == result


def test_a_ratio_needs_b_above_zero():
    values = np.random.default_rng(0).normal(size=50)
    values -= values.mean()
    with pytest.raises(ValueError, match="b is not above zero"):
        bs.compare(None, values - 1, values - 2, "mean", contrast="ratio")
    near_zero = bs.compare(None, values + 3, values + 0.1, "mean", contrast="ratio", seed=0)
    assert near_zero.low > 1
    assert near_zero.high == np.inf
