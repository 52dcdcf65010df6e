"""The settings of the coverage study on real predictions.

Test sets are drawn from a table with replacement, and the metric on the whole table is the truth.
Most are small on purpose.
"""

from functools import partial

import numpy as np

import bootscore as bs
from bootscore import metrics as m
from populations import Setting
from real_tables import HELD_OUT, TUNED, predictions

DECISIONS = [one(threshold=0.3) for one in (m.accuracy, m.precision, m.recall, m.f1, m.mcc)]
RANKING = [
    "auc",
    "average_precision",
    m.partial_auc(0.1),
    m.sensitivity_at_specificity(0.95),
    m.specificity_at_sensitivity(0.95),
]
PROBABILITY = ["brier", "log_loss", "brier_skill", "observed_expected"]
COMMON = ["auc", "average_precision", "brier", "log_loss", DECISIONS[0], DECISIONS[3]]
REGRESSION = ["mse", "mae", "r2", "pearson"]


def draw(table, size, rng, sets):
    rows = predictions(table)
    if table.kind != "clusters":
        return rows.iloc[rng.integers(len(rows), size=sets * size)].assign(
            set=np.arange(sets).repeat(size)
        )
    members = list(rows.groupby("cluster").indices.values())
    drawn = [members[one] for one in rng.integers(len(members), size=sets * size)]
    cluster = np.arange(len(drawn)).repeat(list(map(len, drawn)))
    return rows.iloc[np.concatenate(drawn)].assign(cluster=cluster, set=cluster // size)


def questions(table):
    """Each family, with its models, its metrics and its other arguments."""
    match table.kind:
        case "binary":
            yield "ranking", ["boosted"], RANKING, {}
            yield "decisions", ["boosted"], DECISIONS, {}
            for model in ("boosted", "overfitted", "naive"):
                yield "probability", [model], PROBABILITY, {}
            yield "probability", ["linear"], ["calibration_slope", "calibration_intercept"], {}
            for pair in (["boosted", "linear"], ["linear", "reduced"]):
                yield "paired, classes", pair, COMMON, {}
        case "classes":
            averages = [
                one(average="macro") for one in (m.f1, m.precision, m.auc, m.average_precision)
            ]
            columns = [one for one in predictions(table) if one != "y"]
            yield (
                "multiclass",
                [{"linear": columns}],
                [*averages, "balanced_accuracy", "log_loss"],
                {},
            )
        case "numbers":
            yield "regression", ["boosted"], REGRESSION, {}
            yield "paired, numbers", ["boosted", "linear"], REGRESSION[:3], {}
        case "clusters":
            yield "clusters", ["linear"], COMMON, {"cluster": "cluster"}
            yield "clusters", ["linear", "reduced"], ["auc", "brier"], {"cluster": "cluster"}
        case "weights":
            yield "weights", ["linear"], COMMON, {"sample_weight": "weight"}
        case "censored":
            outcome = {"y_true": bs.Survival("time", "y", horizon=1)}
            yield "censored", ["linear"], ["auc", "brier", "harrell_c", "uno_c"], outcome


def settings_of(table):
    for family, models, metrics, design in questions(table):
        roles = dict(zip(["y_pred"] if len(models) == 1 else "ab", models))
        shown = " - ".join(one if isinstance(one, str) else "linear" for one in models)
        for size in table.sizes:
            for metric in metrics:
                yield Setting(
                    family,
                    f"{table.name}, {size}, {shown}, {getattr(metric, 'label', metric)}",
                    partial(draw, table, size),
                    {"y_true": "y", "metric": metric} | roles | design,
                    population=partial(predictions, table),
                )


def tuned():
    return [setting for table in TUNED for setting in settings_of(table)]


def held_out():
    return [setting for table in HELD_OUT for setting in settings_of(table)]
