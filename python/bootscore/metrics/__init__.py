"""The metrics. Pass a name, or call the function of that name to give it settings.

Decision metrics take predicted labels, or scores with `threshold=` (positive at or above it).
With several classes, `average=` is "macro", "micro" or "weighted", and `labels=` gives the classes
in the order of a prediction's columns. By default the columns' names tell, or else they are the
sorted labels of the full data.

Example:
    >>> import bootscore as bs
    >>> bs.metrics.f1(threshold=0.3)
    <metric f1(threshold=0.3)>
"""

from ._censored import harrell_c, integrated_brier, uno_c
from ._combined import combine
from ._corpus import bleu, from_totals
from ._decisions import (
    accuracy,
    balanced_accuracy,
    f1,
    fbeta,
    kappa,
    mcc,
    npv,
    precision,
    recall,
    sensitivity,
    specificity,
)
from ._functions import custom
from ._metric import Metric
from ._probability import (
    brier,
    brier_skill,
    calibration_intercept,
    calibration_slope,
    log_loss,
    net_benefit,
    observed_expected,
)
from ._ranking import (
    auc,
    average_precision,
    partial_auc,
    roc_auc,
    sensitivity_at_specificity,
    specificity_at_sensitivity,
)
from ._regression import mae, mse, pearson, r2, rmse, spearman
from ._top_k import top_k_accuracy
from ._values import mean, median, quantile

__all__ = [
    "Metric",
    "accuracy",
    "auc",
    "average_precision",
    "balanced_accuracy",
    "bleu",
    "brier",
    "brier_skill",
    "calibration_intercept",
    "calibration_slope",
    "combine",
    "custom",
    "f1",
    "fbeta",
    "from_totals",
    "harrell_c",
    "integrated_brier",
    "kappa",
    "log_loss",
    "mae",
    "mcc",
    "mean",
    "median",
    "mse",
    "net_benefit",
    "npv",
    "observed_expected",
    "partial_auc",
    "pearson",
    "precision",
    "quantile",
    "r2",
    "recall",
    "rmse",
    "roc_auc",
    "sensitivity",
    "sensitivity_at_specificity",
    "spearman",
    "specificity",
    "specificity_at_sensitivity",
    "top_k_accuracy",
    "uno_c",
]
