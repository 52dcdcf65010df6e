"""Adjusted p-values."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.multitest import multipletests

import bootscore as bs
from bootscore._infer import multiplicity
from support import binary_sample, quiet

pytestmark = quiet
rng, QUICK = np.random.default_rng, {"seed": 0, "n_resamples": 999}


def test_max_t_is_as_cautious_as_its_least_sure_row():
    y, a, b = binary_sample(400)
    y = y * (np.cumsum(y) <= 5)
    metrics = {"auc": "auc", "twin": "auc", "brier": "brier"}
    ours, holm = (
        bs.compare(y, a, b, metrics, adjust=adjust, seed=0).to_frame().p_adjusted
        for adjust in ("max_t", "holm")
    )
    assert (ours >= holm - 1e-12).all()


@pytest.mark.parametrize("adjust", ["holm", "fdr_bh"])
def test_one_broken_segment_in_three_hundred(adjust):
    segment, (new, old) = np.arange(30_000) // 100, rng(0).normal(size=(2, 30_000))
    new -= 3 * (segment == 7)
    report = bs.compare(None, new, old, "mean", by=segment, adjust=adjust, **QUICK)
    assert [at for at, row in enumerate(report) if row.p_adjusted < 1e-4] == [7]


@pytest.mark.parametrize("adjust", ["holm", "max_t"])
def test_a_long_leaderboard_finds_what_t_tests_find(adjust):
    values = rng(0).normal(np.linspace(0, 2, 30)[:, None], size=(30, 400))
    report = bs.compare(None, dict(enumerate(values)), metric="mean", adjust=adjust, **QUICK)
    exact = [stats.ttest_rel(a, b).pvalue for a, b in itertools.combinations(values, 2)]
    by_bonferroni = np.count_nonzero(np.array(exact) < 0.05 / len(exact))
    assert sum(row.p_adjusted < 0.05 for row in report) >= 0.95 * by_bonferroni > 250


def several(df, **options):
    rng = np.random.default_rng(0)
    models = {k: df.b + k * df.y / 60 + rng.normal(size=600) / 10 for k in range(6)}
    return df.resample.compare("y", models, "b", seed=0, **options).to_frame()


@pytest.mark.parametrize("adjust", ["holm", "fdr_bh"])
def test_adjustment_is_statsmodels(df, adjust):
    frame = several(df, adjust=adjust, by="site")
    assert_allclose(frame.p_adjusted, multipletests(frame.p_value, method=adjust)[1])


def test_max_t_lies_between_none_and_holm_and_sees_duplicates(df):
    max_t, holm, unadjusted = (several(df, adjust=adjust) for adjust in ("max_t", "holm", None))
    assert (unadjusted.p_adjusted == unadjusted.p_value).all()
    assert (max_t.p_value <= max_t.p_adjusted).all()
    assert (max_t.p_adjusted <= holm.p_adjusted + 0.01).all()
    twins = df.iloc[:60].resample.compare(
        "y", dict.fromkeys("pqrst", "a"), "b", adjust="max_t", seed=0
    )
    assert twins[0].p_adjusted == pytest.approx(twins[0].p_value, abs=0.015)


def test_from_twenty_degrees_of_freedom_down_to_eight_the_level_moves_to_bonferronis():
    found = multiplicity.tempered(np.array(0.04), 0.01, np.array([30, 20, 14, 8, 3]))
    assert found == pytest.approx([0.04, 0.04, 0.02, 0.01, 0.01])
