"""Writes `data/format<N>.pickle`: a result of each kind, and what it said when it was stored.

Run it once for each new format: `python tests/stored.py tests/data/format3.pickle`.
"""

import pickle
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import bootscore as bs
from support import binary_sample, censored_sample


def results():
    y, a, b = binary_sample(60)
    time, status, risk = censored_sample(60)
    unit = np.arange(60) // 2
    data = pd.DataFrame({"y": y, "a": a, "b": b, "unit": unit, "site": np.where(unit % 2, *"ne")})
    shared = {"data": data, "n_resamples": 20, "seed": 0}
    X, given = data[["a", "b"]], np.random.default_rng(0).integers(0, 60, (20, 60))
    refits = bs.refit(LogisticRegression(), X, y, X, n_refits=3, seed=0)
    crossed = bs.cross_fit(LogisticRegression(), X, y, n_folds=2, n_repeats=2, seed=0)
    return [
        bs.auc_ci("y", "a", cluster="unit", strata="site", method="bca", **shared),
        bs.auc_ci("y", "a", data=data, resamples=given),
        bs.auc_ci("y", ["a", "b"], data=data, resamples=given),
        bs.auc_ci("y", ["a", "b"], by="site", keep_replicates=False, **shared),
        bs.ci("y", "a", bs.metrics.recall(threshold=0.4), method="wilson", **shared),
        bs.ci(
            bs.Survival(time, status, horizon=[3, 6]), np.c_[risk, a], ["auc", "uno_c"], **shared
        ),
        bs.ci("y", refits, "auc", **shared),
        bs.compare("y", "a", "b", method="delong", **shared),
        bs.compare("y", bs.Runs(["a", "b"]), "b", sample_weight=1 + unit % 3, **shared),
        bs.compare("y", ["a", "b"], metric=["auc", "calibration_slope"], by="site", **shared),
        bs.compare("y", "a", between="site", **shared),
        bs.permutation_test("y", "a", **shared),
        bs.permutation_test("y", ["a"], "b", by="site", **shared),
        bs.curve("y", "a", points=4, **shared),
        bs.curve("y", ["a", "b"], "calibration", points=3, **shared),
        bs.bootstrap_validate(LogisticRegression(), X, y, n_resamples=3, seed=0),
        bs.bootstrap_validate(LogisticRegression(), X, y, ["auc", "brier"], n_resamples=3, seed=0),
        bs.ci("y", crossed, "auc", **shared),
        crossed,
        bs.auc_ci("y", "a", cluster=bs.Blocks("unit", length=3), **shared),
        bs.auc_ci("y", "a", cluster=bs.Crossed("unit", np.arange(60) % 2), **shared),
        bs.auc_ci("y", bs.Imputations(["a", "b"]), frequency=1 + unit % 3, **shared),
        bs.ci("y", a > 0.5, bs.metrics.f1(average="each"), simultaneous=True, **shared),
        bs.compare("y", "a", "b", "brier", contrast="ratio", **shared),
        bs.curve("y", ["a", "b"], points=4, **shared),
        refits,
    ]


def facts(result):
    """What a result holds, in plain values. Later releases may add to them."""
    if isinstance(result, bs.Refits):
        return {name: getattr(result, name) for name in ("scores", "predictions", "bagged", "seed")}
    if isinstance(result, bs.CrossFit):
        return {name: getattr(result, name) for name in ("scores", "predictions", "folds", "seed")}
    found = {name: column.tolist() for name, column in result.to_frame().items()}
    if isinstance(result, bs.Report):
        return found | {"rows": [facts(row) for row in result]}
    for name in ("replicates", "null_distribution", "prevalence", "group", "area", "risk_counts"):
        found[name] = getattr(result, name, None)
    if isinstance(result, bs.Estimate):
        found["diagnostics"] = dict(vars(result.diagnostics))
        found["counts"] = result.counts(19) if result.n_resamples else None
    if isinstance(result, bs.Comparison):
        found["sides"] = [facts(result.a), facts(result.b)]
    return found


if __name__ == "__main__":
    warnings.simplefilter("ignore", bs.ResamplingWarning)
    Path(sys.argv[1]).write_bytes(pickle.dumps([(one, facts(one)) for one in results()], 4))
