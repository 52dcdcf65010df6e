"""A small group allows for the tail that all groups show together."""

import numpy as np
import pytest
from scipy import stats

import bootscore as bs
import scalar
from support import quiet

pytestmark = quiet


def test_a_small_group_steps_by_half_a_unit_from_the_top_of_the_pooled_gamma_law():
    small, large = np.linspace(0.5, 1.5, 20), np.random.default_rng(0).lognormal(size=400)
    values, is_large = np.append(small, large), np.arange(420) >= 20
    (gap,) = bs.compare(None, values, metric="mean", between=is_large, seed=0)
    residuals = np.append(small - small.mean(), large - large.mean())
    law = stats.pearson3(stats.skew(residuals), scale=residuals.std())
    step = scalar.faded(law.expect(lb=law.isf(1 / 20), conditional=True) / 40, gap.standard_error)
    factor = scalar.stretch(np.sqrt(20 / 19), 19, 0.05)
    _, high = scalar.expanded(gap.estimate, gap.replicates, factor, [step] * 2, 0.05)
    assert gap.high == pytest.approx(high, abs=gap.standard_error / 20)
    assert step > gap.standard_error
