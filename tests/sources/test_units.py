"""The variance that rows, clusters and strata give."""

import numpy as np
import pytest

import bootscore as bs
from support import quiet

pytestmark = quiet
rng, QUICK = np.random.default_rng, {"seed": 0, "n_resamples": 999}


def test_the_standard_error_of_a_survey_is_the_textbooks():
    unit = np.arange(600) // 15
    values = rng(0).normal(size=40)[unit] + rng(1).normal(size=600)
    result = bs.ci(None, values, "mean", cluster=unit, strata=unit // 2, seed=0)
    pairs = values.reshape(20, 2, 15).mean(axis=2)
    assert result.standard_error == pytest.approx(np.linalg.norm(np.diff(pairs)) / 40, rel=0.03)
