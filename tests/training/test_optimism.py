"""The formulas behind bootstrap validation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from bootscore import metrics as m
from bootscore._training import optimism
from support import quiet

pytestmark = quiet


@pytest.mark.parametrize(
    ("apparent", "out_of_bag", "expected"),
    [
        (0.9, 0.8, 0.9 - 0.1 * 0.632 / 0.908),
        (0.9, 0.4, 0.5),
        (0.8, 0.9, 0.8632),
        (0.4, 0.3, 0.3368),
    ],
)
def test_632_plus(apparent, out_of_bag, expected):
    assert optimism.point632plus(apparent, out_of_bag, 0.5, m.auc()) == pytest.approx(expected)


def test_smoothness_is_what_further_copies_add():
    missed, single = np.array([0.6, 0.7, np.nan]), np.array([0.8, 0.9, 0.1])
    for further, expected in [(0.05, 0.25), (-0.05, 0), (0.5, 1)]:
        assert optimism.smoothness(missed, single, single + further) == pytest.approx(expected)


@pytest.mark.parametrize("bounds", [(-np.inf, np.inf), (-1, 3)])
def test_the_corrected_t_reaches_beyond_both_estimates(bounds):
    scores = np.random.default_rng(0).normal(2, 0.2, 12)
    error = np.sqrt(1 / 12 + 0.368 / 0.632) * scores.std(ddof=1)
    estimates, reach = np.array([1.9, 2.2]), stats.t.ppf([0.05, 0.95], 11) * error
    expected = estimates + reach
    if bounds[1] == 3:
        share = (scores.mean() + 1) / 4
        odds = special.logit((estimates + 1) / 4) + reach / (4 * share * (1 - share))
        expected = 4 * special.expit(odds) - 1
    scale = m.mean(range=bounds).scale
    assert_allclose(optimism.limits_by_fits((2.2, 1.9), scores, scale, 0.1), expected)
    assert optimism.limits_by_fits((2.2, 1.9), scores[:1], scale, 0.1) == bounds
