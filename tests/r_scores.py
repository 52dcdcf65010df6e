"""Our censored scores, lined up with those of R's riskRegression."""

import bootscore as bs
from support import reference


def scored(name, n_resamples, **censoring):
    data, values = reference(name)
    outcome = bs.Survival("time", "status", horizon=values["horizons"], cause=1, **censoring)
    risks = {
        model: [f"{model}_{horizon}" for horizon in values["horizons"]]
        for model in ("full", "small")
    }
    metrics = {"auc": "auc", "brier": "brier", "ipa": "brier_skill"}
    rows = {}
    for row in data.resample.compare(
        outcome, risks, metric=metrics, n_resamples=n_resamples, seed=0
    ):
        rows |= {(row.metric, side.model, row.horizon): side for side in (row.a, row.b)}
        rows[f"{row.metric}_contrasts", "full", row.horizon] = row
    return rows


def matched(rows, score):
    pairs = [
        (rows[metric, one["model"], one["horizon"]], one)
        for metric in ("auc", "brier", "ipa", "auc_contrasts", "brier_contrasts")
        for one in score.get(metric, [])
        if "null" not in (one["model"], one.get("reference"))
    ]
    assert len(pairs) >= 18
    return pairs
