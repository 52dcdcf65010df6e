"""Metrics of queries equal trec_eval's, on runs and judgements as people hold them."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
import pytrec_eval

import bootscore as bs
from support import quiet

pytestmark = quiet
FEW = {"n_resamples": 99, "seed": 0}
MEASURES = {
    "ndcg": "ndcg",
    "ndcg@5": "ndcg_cut_5",
    "mrr": "recip_rank",
    "precision@10": "P_10",
    "recall@5": "recall_5",
    "precision_of_all": "set_P",
}
METRICS = {one: one for one in MEASURES} | {"precision_of_all": bs.metrics.precision_at(None)}
RUNS = bs.Long("score", model="run", item=["q", "doc"])


def collection(seed):
    """Runs that are short or empty, differ in their documents, and hold unjudged ones."""
    rng, judged, returned = np.random.default_rng(seed), [], []
    for q in range(30):
        grades = [rng.integers(1, 4), *rng.integers(-1, 3, 9)]
        judged += zip([f"q{q}"] * 10, map(str, rng.permutation(25)), grades)
        for run in ("dense", "bm25"):
            docs = rng.permutation(25)[: rng.integers(0, 14)]
            returned += [(f"q{q}", str(doc), run, rng.normal()) for doc in docs]
    return (
        pd.DataFrame(judged, columns=["q", "doc", "rel"]),
        pd.DataFrame(returned, columns=["q", "doc", "run", "score"]),
    )


def by_trec_eval(qrels, run):
    """By query. One that the run lacks scores 0, as with trec_eval -c."""

    def nested(table, value):
        return {q: dict(zip(own.doc, own[value].tolist())) for q, own in table.groupby("q")}

    evaluator = pytrec_eval.RelevanceEvaluator(nested(qrels, "rel"), set(MEASURES.values()))
    found = pd.DataFrame(evaluator.evaluate(nested(run, "score"))).T
    return found.reindex(qrels.q.unique(), fill_value=0)[list(MEASURES.values())]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", ["long", "lazy", "wide", "wide with -inf", "matrices"])
def test_an_outer_join_scores_as_in_trec_eval(seed, shape):
    qrels, runs = collection(seed)
    wide = runs.pivot(index=["q", "doc"], columns="run", values="score").reset_index()
    wide, long = wide.merge(qrels, how="outer"), runs.merge(qrels, how="outer")
    call = partial(bs.ci, "rel", metric=METRICS, average_over="q", **FEW)
    if shape == "matrices":
        y, *scores = (
            wide.pivot(index="q", columns="doc", values=one).to_numpy()
            for one in ("rel", "dense", "bm25")
        )
        report = bs.ci(y, dict(zip(["dense", "bm25"], scores)), METRICS, **FEW)
    elif shape.startswith("wide"):
        blank = -np.inf if "inf" in shape else np.nan
        report = call(["dense", "bm25"], data=wide.fillna({"dense": blank, "bm25": blank}))
    else:
        report = call(RUNS, data=long if shape == "long" else pl.from_pandas(long).lazy())
    for name, run in runs.groupby("run"):
        found = [row.estimate for row in report if row.model == name]
        assert found == pytest.approx(by_trec_eval(qrels, run).mean().tolist())


@pytest.mark.parametrize("policy", ["raise", "omit", "worst"])
def test_a_swap_of_runs_is_one_of_their_queries_scores(policy):
    qrels, runs = collection(0)
    a, b = (by_trec_eval(qrels, runs[runs.run == one]).ndcg for one in ("dense", "bm25"))
    table = runs.merge(qrels, how="outer").sort_values("q", key=lambda q: q.str[1:].astype(int))
    (found,) = bs.permutation_test(
        "rel", RUNS, "bm25", "ndcg", data=table, average_over="q", nan_policy=policy, seed=0
    )
    expected = bs.permutation_test(None, a, b, "mean", seed=0)
    assert found.statistic == pytest.approx(expected.statistic)
    assert found.p_value == pytest.approx(expected.p_value, abs=0.03)


def test_a_retriever_that_returns_nothing_scores_nothing_and_is_counted():
    relevance, query = np.tile([np.nan, -1, 0, 1], 60), np.arange(240) // 4
    report = bs.ci(relevance, [None] * 240, METRICS, average_over=query, **FEW)
    assert [row.estimate for row in report] == [0] * len(METRICS)
    assert "not returned: 240." in str(report)
    assert "120 rows are unjudged" in str(report)
    with pytest.raises(ValueError, match="call of its own"):
        bs.ci(relevance, np.arange(240), ["ndcg", "auc"], average_over=query, nan_policy="omit")


def test_ranks_in_place_of_scores_warn_and_pass_no_gate():
    rng, query = np.random.default_rng(0), np.arange(2000) // 20
    relevance = np.tile([1] + [0] * 19, 100)
    scores = pd.DataFrame(rng.normal(size=(2000, 2)) + relevance[:, None] * [0.2, 3])
    ranks = scores.groupby(query).rank(ascending=False)
    call = partial(bs.compare, relevance, metric="mrr@10", average_over=query, **FEW)
    with pytest.warns(bs.ReversedScoreWarning, match="negate ranks"):
        result = call(ranks[0], ranks[1])
    with pytest.raises(ValueError, match="reversed"):
        result.no_worse()
    assert call(-ranks[0], -ranks[1]).verdict() == "regressed"
    assert call(-ranks[1], ranks[1]).no_worse()
