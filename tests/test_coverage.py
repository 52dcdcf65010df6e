"""A quick, seeded slice of the coverage study in `benches/`."""

import pytest

import coverage_study as study
import populations
import real_populations
from real_tables import TUNED
from support import quiet

pytestmark = quiet

SETS, RESAMPLES = 1000, 999
SETTINGS = {setting.name: setting for setting in populations.settings()}
NULLS = {f"{null.family}: {null.name}": null for null in populations.nulls()}


@pytest.mark.parametrize(
    "name",
    [
        "10 positives, normal, 0.9",
        "10 positives, missed, 0.9",
        "100 positives, skewed, 0.7",
        "accuracy, 10 positives, 0.9 right",
        "mcc, 10 positives, 0.98 right",
        "log_loss, 10 positives, log odds SD 3",
        "mse, 20 rows, skewed errors",
        "auc, 10 clusters, AUC 0.75",
        "mean, 100 strata of 2",
        "recall 0.9, 100 positives",
        "brier, 50 subjects, heavy censoring",
        "3 runs, 100 rows",
        "auc 0.97, 50 rows a side",
    ],
)
def test_the_default_covers(name):
    setting = SETTINGS[name]
    found = study.measure(setting, SETS, RESAMPLES, true_rows=300_000, compared=["percentile"])
    assert found["default"] >= setting.target - study.within_error(setting.target, SETS)
    assert not setting.is_large or found["default width"] <= 1.05


@pytest.mark.parametrize(
    "name",
    [
        "eights, 100, boosted, auc",
        "eights, 100, overfitted, brier",
        "eights, 100, naive, log_loss",
        "eights, 100, boosted - linear, average_precision",
        "digits, 50, linear, f1(average=macro)",
        "doctor visits, 500, boosted, mae",
    ],
)
def test_the_default_covers_on_real_predictions(name):
    (table,) = [table for table in TUNED if name.startswith(table.name)]
    (setting,) = [one for one in real_populations.settings_of(table) if one.name == name]
    found = study.measure(setting, 500, RESAMPLES, compared=["percentile"])
    assert found["default"] >= 0.92


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("compare: auc 0.7, 50 rows", 0.01),
        ("compare: brier, 150 rows", 0.03),
        ("between: accuracy 0.7, 50 rows a side", 0.02),
        ("swap: auc 0.7, 150 rows", 0.03),
        ("swap: auc, 30 clusters", 0.03),
        ("shuffle: auc 0.7, 50 rows", 0.03),
        ("shuffle: class-balancing weights", 0.03),
        ("shuffle: average_precision, 30 clusters", 0.03),
    ],
)
def test_true_nulls_are_rejected_about_one_time_in_twenty(name, least):
    rejected = study.false_rejections(NULLS[name], SETS, 399)["rejected"]
    assert least <= rejected <= 0.06 + study.within_error(0.06, SETS)
