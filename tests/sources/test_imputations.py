"""Imputed data sets, against Rubin's rules."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import bootscore as bs
from bootscore._sources.base import Spread
from bootscore._sources.imputations import Imputations
from support import quiet

pytestmark = quiet


def test_the_default_interval_of_few_imputations_has_rubins_width():
    values = np.random.default_rng(0).uniform(-1, 1, size=(400, 1)) + np.array([-0.02, 0, 0.02])
    default, rubin = (
        bs.ci(None, bs.Imputations(values), "mean", method=method, seed=0)
        for method in ("expanded", "normal")
    )
    assert default.high - default.low == pytest.approx(rubin.high - rubin.low, rel=0.04)


def test_rubins_variance_and_freedom():
    within, scatter = 0.5, 0.4
    drawn = np.array(within / 1.21 + scatter)
    draws = SimpleNamespace(beside={"imputed": np.sqrt(scatter) * np.array([-1, 0, 1])})
    found = Imputations(np.array(3.0)).calibrate(Spread(1.21 * drawn, 20.0, drawn, drawn), draws)
    between = (1 + 1 / 3) * scatter * 3 / 2
    total = within + between
    assert found.variance == pytest.approx(total)
    assert found.freedom == pytest.approx(total**2 / (within**2 / 20 + between**2 / 2))


@pytest.mark.parametrize("n_resamples", [2000, 20_000])
def test_imputations_follow_rubins_rules(n_resamples):
    rng, m = np.random.default_rng(0), 8
    values = rng.normal(size=(300, 1)) + rng.normal(size=(300, m)) + rng.normal(size=m) / 10
    within, between = values.var(axis=0, ddof=1).mean() / 300, values.mean(axis=0).var(ddof=1)
    total = within + (1 + 1 / m) * between
    t = stats.t.ppf(0.975, (m - 1) * (total / (total - within)) ** 2)
    options = {"method": "normal", "n_resamples": n_resamples, "seed": 0}
    result = bs.ci(None, bs.Imputations(values), "mean", **options)
    assert result.estimate == pytest.approx(values.mean())
    assert result.high - result.estimate == pytest.approx(t * np.sqrt(total), rel=0.04)
    assert np.isclose(result.counts(700) @ values / 300, result.replicates[700]).sum() == 1


def test_two_models_imputations_are_paired():
    rng = np.random.default_rng(0)
    a = rng.normal(size=(200, 1)) + rng.normal(size=5)
    b = a + rng.normal(size=(200, 1))
    result = bs.compare(None, bs.Imputations(a), bs.Imputations(b), "mean", seed=0)
    assert result.standard_error == pytest.approx(stats.sem(a[:, 0] - b[:, 0]), rel=0.03)
