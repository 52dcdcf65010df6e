"""Limits, p-values, standard errors, ranks and the best of many all read one distribution."""

import dataclasses
import itertools
import pickle

import numpy as np
import pytest
from scipy import signal, stats

import answer_study
import bootscore as bs
from bootscore import metrics as m
from bootscore._sources import base
from support import binary_sample, quiet

pytestmark = quiet
rng, QUICK = np.random.default_rng, {"seed": 0, "n_resamples": 999}
every_design = pytest.mark.parametrize("design", answer_study.DESIGNS)


def test_the_study_has_a_design_for_every_source():
    reports = [bs.compare(**design(rng(0), 0), **QUICK) for design in answer_study.DESIGNS]
    found = {name for report in reports for name in report[0].provenance.sources}
    assert found == set(base.Source.names())


@every_design
def test_ranks_are_the_verdicts_of_max_t_and_outlast_storage(design):
    report = bs.compare(**design(rng(1), 2.5), adjust="max_t", **QUICK)
    ranks = pickle.loads(pickle.dumps(report)).ranking()
    assert (ranks.rank_low - 1).sum() == sum(row.p_adjusted < 0.05 for row in report) > 0


@every_design
@pytest.mark.parametrize("lead", [0.5, 2])
def test_limits_reach_the_null_at_the_p_value(design, lead):
    call = design(rng(2), lead)
    call |= {"a": call["a"][0], "b": call["a"][1], **QUICK}
    p_value = bs.compare(**call).p_value
    alphas = [one for one in (p_value * 0.9, p_value * 1.1) if 1e-12 < one < 1]
    for alpha in alphas or [1e-12]:
        result = bs.compare(**call, confidence_level=1 - alpha)
        assert (result.low > 0 or result.high < 0) == (alpha > p_value)


def test_a_new_source_is_honoured_by_every_answer(monkeypatch):
    values = dict(enumerate(rng(0).normal([[0.6], [0.3], [0]], size=(3, 400))))

    def answers():
        report = bs.compare(None, values, metric="mean_score", adjust="max_t", **QUICK)
        joint = bs.compare(None, values, metric="mean_score", simultaneous=True, **QUICK)
        best = report.best()
        widths = [one.high - one.low for one in (report[0], joint[0], best)]
        return np.array([report[0].standard_error, *widths]), report

    widths, report = answers()
    monkeypatch.setattr(base, "_SOURCES", dict(base._SOURCES))

    @dataclasses.dataclass(frozen=True, eq=False)
    class Wobble(base.Source):
        name = "wobble"

        @classmethod
        def is_in(cls, plan):
            return True

        @classmethod
        def of(cls, plan):
            return cls()

        def calibrate(self, spread, draws):
            return spread.times(25)

    wider, wobbly = answers()
    assert (wider > 4.5 * widths).all()
    assert max(row.p_adjusted for row in report) < 0.05 < min(row.p_adjusted for row in wobbly)
    assert wobbly.ranking().share_first[0] < 0.85 < 0.99 < report.ranking().share_first[0]
    with pytest.raises(ValueError, match="cannot allow for wobble"):
        bs.ci(*binary_sample(50)[:2], method="delong")
    assert (list(report.ranking().rank_low), set(wobbly.ranking().rank_low)) == ([1, 2, 3], {1})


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


def test_far_p_values_hold_on_skewed_values():
    """Student's tail gives several times as many here."""
    values = rng(0).exponential(size=(4000, 30)) - 1
    group = np.arange(values.size) // 30
    report = bs.compare(None, values.ravel(), np.zeros(values.size), "mean", by=group, **QUICK)
    found = np.count_nonzero(report.to_frame().p_value < 0.001)
    assert found <= 10 < np.count_nonzero(stats.ttest_1samp(values, 0, axis=1).pvalue < 0.001)


def test_a_combination_keeps_the_corrections_of_a_quotient():
    y, called = np.repeat([1, 0], 100), np.repeat([1, 0, 1, 0], [96, 4, 1, 99])
    own = m.combine(lambda hit, spared: hit / (1 - spared), ["recall", "specificity"])
    found, native = (bs.ci(y, called, one, **QUICK) for one in (own, "positive_likelihood_ratio"))
    assert found.low == pytest.approx(native.low, rel=0.1)


def test_more_resamples_do_not_widen_a_paired_interval():
    y, a, b = binary_sample(2000)
    few, many = (bs.compare(y, a, b, seed=0, n_resamples=count) for count in (1999, 19_999))
    assert few.high - few.low == pytest.approx(many.high - many.low, rel=0.05)


def test_each_absent_class_is_uncertain():
    y, called = list("ab" * 40), list("ab" * 39 + "cd")
    report = bs.ci(y, called, m.precision(average="each", labels=list("abcd")), **QUICK)
    assert min(row.high for row in report) > 0.9


@pytest.mark.parametrize("method", ["percentile", "basic", "normal"])
def test_simultaneous_limits_in_time_by_any_method(method):
    errors = dict(enumerate(signal.lfilter([1], [1, -0.5], rng(0).normal(size=(2, 365)))))
    call = {"cluster": bs.Blocks(np.arange(365)), "method": method, **QUICK}
    alone, joint = (bs.ci(None, errors, "mean", simultaneous=one, **call) for one in (False, True))
    assert joint[0].low < alone[0].low < alone[0].high < joint[0].high


def test_the_correlation_of_sparse_columns_is_covered():
    a, b = (rng(3).random((2, 200_000)) < 0.02) * rng(4).lognormal(size=(2, 200_000))
    report = bs.ci(a, b, "pearson", by=np.arange(200_000) // 2000, **QUICK)
    assert np.mean([row.low <= 0 <= row.high for row in report]) >= 0.9


def test_youdens_index_of_noise_in_clusters_holds_zero():
    row = np.arange(30_000)
    y, score = rng(0).random(30_000) < 0.4, rng(1).normal(size=30_000)
    report = bs.ci(y, score, "youden", by=row // 300, cluster=row // 10, **QUICK)
    assert np.mean([one.low > 0 for one in report]) <= 0.07


def test_the_standard_error_of_a_survey_is_the_textbooks():
    unit = np.arange(600) // 15
    values = rng(0).normal(size=40)[unit] + rng(1).normal(size=600)
    result = bs.ci(None, values, "mean", cluster=unit, strata=unit // 2, seed=0)
    pairs = values.reshape(20, 2, 15).mean(axis=2)
    assert result.standard_error == pytest.approx(np.linalg.norm(np.diff(pairs)) / 40, rel=0.03)
