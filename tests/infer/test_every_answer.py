"""Limits, p-values, standard errors, ranks and the best of many all read one distribution."""

import dataclasses
import pickle

import numpy as np
import pytest

import answer_study
import bootscore as bs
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
