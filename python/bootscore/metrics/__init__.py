"""The metrics. Pass a name, or call the function of that name to give it settings.

Decision metrics take predicted labels, or scores with `threshold=` (positive at or above it).
A list of thresholds gives a row for each. With several classes, `average=` is "macro", "micro",
"weighted", "each" for a row for each class, or for multilabel outcomes "samples". `labels=` gives
the classes in the order of a prediction's columns. By default the columns' names tell, or else they
are the sorted labels of the full data.

Example:
    >>> import bootscore as bs
    >>> bs.metrics.f1(threshold=0.3)
    <metric f1(threshold=0.3)>
"""

from ._censored import harrell_c, integrated_brier, uno_c
from ._combined import combine
from ._corpus import bleu, chrf, from_totals, wer
from ._decisions import (
    accuracy,
    balanced_accuracy,
    f1,
    fbeta,
    kappa,
    mcc,
    negative_likelihood_ratio,
    npv,
    positive_likelihood_ratio,
    ppv,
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
    ece,
    ici,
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
    youden,
    youden_threshold,
)
from ._regression import mae, mape, mse, pearson, pinball, r2, rmse, spearman
from ._retrieval import ndcg, precision_at, recall_at, reciprocal_rank
from ._top_k import top_k_accuracy
from ._values import mean, mean_loss, mean_score, median, pass_at, quantile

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
    "chrf",
    "combine",
    "custom",
    "ece",
    "f1",
    "fbeta",
    "from_totals",
    "harrell_c",
    "ici",
    "integrated_brier",
    "kappa",
    "log_loss",
    "mae",
    "mape",
    "mcc",
    "mean",
    "mean_loss",
    "mean_score",
    "median",
    "mse",
    "ndcg",
    "negative_likelihood_ratio",
    "net_benefit",
    "npv",
    "observed_expected",
    "partial_auc",
    "pass_at",
    "pearson",
    "pinball",
    "positive_likelihood_ratio",
    "ppv",
    "precision",
    "precision_at",
    "quantile",
    "r2",
    "recall",
    "recall_at",
    "reciprocal_rank",
    "rmse",
    "roc_auc",
    "sensitivity",
    "sensitivity_at_specificity",
    "spearman",
    "specificity",
    "specificity_at_sensitivity",
    "top_k_accuracy",
    "uno_c",
    "wer",
    "youden",
    "youden_threshold",
]
