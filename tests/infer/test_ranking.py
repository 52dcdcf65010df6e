"""Ranks and their limits."""

import numpy as np
import pytest
from scipy import stats

import bootscore as bs
from bootscore import metrics as m
from support import binary_sample, quiet

pytestmark = quiet
QUICK = {"n_resamples": 499, "seed": 0, "n_jobs": 1}


def test_an_undefined_model_takes_no_first_places():
    y, a, b = binary_sample(100)
    report = bs.ci(y, {"a": a > 0.5, "mute": a > 1, "b": b > 0.5}, "precision", seed=0)
    lead = report[0].replicates - report[2].replicates
    shares = report.ranking().set_index("model").share_first
    assert shares["a"] == pytest.approx(np.nanmean((np.sign(lead) + 1) / 2))
    assert shares["a"] + shares["b"] == pytest.approx(1)


def test_ranks_hold_among_near_ties_and_part_clear_winners():
    rng, sets = np.random.default_rng(0), np.arange(200).repeat(500)
    scores = dict(enumerate(rng.random((10, len(sets))) < 0.8 - 0.001 * np.arange(10)[:, None]))
    ranks = bs.ci(None, scores, "mean_score", by=sets, **QUICK).ranking()
    holds = (ranks.rank_low <= ranks.model + 1) & (ranks.model + 1 <= ranks.rank_high)
    assert holds.groupby(ranks.by).all().mean() >= 0.95


@pytest.mark.parametrize(("lead", "is_clear"), [(0.95, False), (1.05, True)])
def test_two_models_are_ranked_as_by_a_paired_t_test(lead, is_clear):
    gaps = stats.zscore(stats.norm.ppf(np.arange(0.5, 12) / 12), ddof=1)
    gaps += lead * stats.t.ppf(0.975, 11) / np.sqrt(12)
    ranks = bs.ci(None, {"a": gaps, "b": 0 * gaps}, "mean_score", seed=0).ranking()
    assert ranks.rank_high.tolist() == [2 - is_clear, 2]
    assert ranks.rank_low.tolist() == [1, 1 + is_clear]


def test_unbounded_scores_have_no_clear_rank():
    values = np.random.default_rng(0).normal(size=(2, 60)) + np.array([[0], [3]])
    ranks = bs.ci(
        None, dict(enumerate(values)), m.quantile(0.99, higher_is_better=True), seed=0
    ).ranking()
    assert (ranks.rank_low.tolist(), ranks.rank_high.tolist()) == ([1, 1], [2, 2])


@quiet
def test_ranking(df):
    models = {"b": "b", "twin": "a", "a": "a", "flat": np.full(600, 0.99)}
    ranking = df.resample.ci("y", models, ["auc", "brier"], seed=0).ranking()
    assert ranking.model.tolist() == ["twin", "a", "b", "flat"] * 2
    assert (
        ranking[["rank_low", "rank_high"]].to_numpy().tolist()
        == [[1, 2], [1, 2], [3, 3], [4, 4]] * 2
    )
    assert ranking.share_first.tolist() == [0.5, 0.5, 0, 0] * 2
    close = df.iloc[:90].resample.compare("y", ["a", "b"], metric="brier", by="site", seed=0)
    assert close.ranking().query("model == 'a'").share_first.tolist() == pytest.approx(
        [row.win_rate for row in close]
    )
    assert sorted(df.resample.compare("y", "a", between="site", seed=0).ranking().site) == [
        "east",
        "north",
        "west",
    ]


def test_ranking_needs_something_to_rank(df):
    with pytest.raises(ValueError, match="between="):
        df.resample.auc_ci("y", "a", by="site").ranking()
