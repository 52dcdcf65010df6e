"""Metrics in words, and what each scores by chance."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from .._results.band import Band
from .._results.base import Row
from .._results.validation import Validation


class Words(NamedTuple):
    #: A setting in braces takes its place there; the others follow in brackets.
    name: str
    #: The score of a model that knows nothing; or that as a function of the prevalence.
    chance: float | Callable[[float], float] = math.nan
    chance_name: str = "chance"


def _entropy(share: float) -> float:
    return -sum(part * math.log(part) for part in (share, 1 - share) if part)


WORDS = {
    "accuracy": Words("accuracy"),
    "auc": Words("AUC", 0.5),
    "average_precision": Words("average precision", lambda share: share),
    "balanced_accuracy": Words("balanced accuracy"),
    "bleu": Words("BLEU"),
    "brier": Words("Brier score", lambda share: share * (1 - share), "null model"),
    "brier_skill": Words("Brier skill score", 0, "null model"),
    "calibration": Words("calibration curve"),
    "calibration_intercept": Words("calibration intercept"),
    "calibration_slope": Words("calibration slope"),
    "chrf": Words("chrF"),
    "ece": Words("expected calibration error"),
    "f1": Words("F1"),
    "fbeta": Words("F{beta}"),
    "harrell_c": Words("Harrell's C", 0.5),
    "ici": Words("integrated calibration index"),
    "integrated_brier": Words("integrated Brier score"),
    "kappa": Words("Cohen's kappa", 0),
    "log_loss": Words("log loss", _entropy, "null model"),
    "mae": Words("mean absolute error"),
    "mape": Words("mean absolute percentage error"),
    "mcc": Words("Matthews correlation", 0),
    "mean": Words("mean"),
    "mean_loss": Words("mean loss"),
    "mean_score": Words("mean score"),
    "median": Words("median"),
    "mse": Words("mean squared error"),
    "ndcg": Words("nDCG@{k}"),
    "negative_likelihood_ratio": Words("negative likelihood ratio", 1),
    "net_benefit": Words("net benefit", 0, "treat none"),
    "npv": Words("negative predictive value"),
    "observed_expected": Words("observed/expected"),
    "partial_auc": Words("partial AUC to a false positive rate of {max_fpr}"),
    "pass_at": Words("pass@{k}"),
    "pearson": Words("Pearson correlation", 0),
    "pinball": Words("pinball loss at {q}"),
    "positive_likelihood_ratio": Words("positive likelihood ratio", 1),
    "ppv": Words("positive predictive value"),
    "precision": Words("precision"),
    "precision_at": Words("precision@{k}"),
    "precision_recall": Words("precision-recall curve"),
    "quantile": Words("{q} quantile"),
    "r2": Words("R²", 0, "null model"),
    "recall": Words("recall"),
    "recall_at": Words("recall@{k}"),
    "reciprocal_rank": Words("reciprocal rank@{k}"),
    "rmse": Words("root mean squared error"),
    "roc": Words("ROC curve"),
    "roc_auc": Words("AUC", 0.5),
    "sensitivity": Words("sensitivity"),
    "sensitivity_at_specificity": Words("sensitivity at a specificity of {specificity}"),
    "spearman": Words("Spearman correlation", 0),
    "specificity": Words("specificity"),
    "specificity_at_sensitivity": Words("specificity at a sensitivity of {sensitivity}"),
    "top_k_accuracy": Words("top-{k} accuracy"),
    "uno_c": Words("Uno's C", 0.5),
    "wer": Words("word error rate"),
    "youden": Words("Youden's index"),
    "youden_threshold": Words("Youden's threshold"),
    "<lambda>": Words("custom score"),
}
_SETTINGS = {
    "average": "{} average",
    "weights": "{} weights",
    "bins": "{} bins",
    "standardized": "not standardised",
}


def _parsed(label: str) -> tuple[Words | None, dict[str, str]]:
    """A user's own name has no words."""
    name, _, rest = label.partition("(")
    settings = dict(re.findall(r"(\w+)=(.*?)(?:, |\)$)", rest))
    return (WORDS.get(name) if settings or not rest else None), settings


def metric_name(label: str) -> str:
    """With its settings, but for a threshold; as it stands within a sentence."""
    words, settings = _parsed(label)
    if words is None:
        return label
    name = re.sub(
        r"(@?)\{(\w+)\}",
        lambda slot: slot[1] + settings.pop(slot[2]) if slot[2] in settings else "",
        words.name,
    )
    others = [
        _SETTINGS.get(key, f"{key.replace('_', ' ')} {{}}").format(value)
        for key, value in settings.items()
        if key != "threshold" and (key, value) != ("average", "each")
    ]
    return name + f" ({', '.join(others)})" * bool(others)


def capitalised(text: str, label: str) -> str:
    """A text that starts with that metric's name. "nDCG" and users' names keep their case."""
    is_ours = _parsed(label)[0] is not None and text.partition(" ")[0].islower()
    return text[0].upper() + text[1:] if is_ours else text


def bare_title(label: str) -> str:
    """All that a title tells of a metric."""
    return " ".join([capitalised(metric_name(label), label), *_threshold(label)])


def _threshold(label: str) -> list[str]:
    words, settings = _parsed(label)
    return [f"at {settings['threshold']}"] if words and "threshold" in settings else []


def detail(result: Row | Validation, with_horizon: bool = True) -> str:
    """What tells a score from others of its metric: its threshold, class and horizon."""
    parts = _threshold(result.metric)
    parts += [] if result.label is None else [f"for {result.label}"]
    if with_horizon and result.horizon is not None:
        # "Net benefit at 5" would read as a threshold.
        is_plain = not parts and not isinstance(result, Band)
        parts.append(f"{'at' if is_plain else 'by time'} {result.horizon:g}")
    return " ".join(parts)


def metric_phrase(result: Row | Validation) -> str:
    return f"{metric_name(result.metric)} {detail(result)}".rstrip()


def metric_title(result: Row | Validation) -> str:
    return capitalised(metric_phrase(result), result.metric)


def chance(label: str, prevalence: float) -> tuple[float, str]:
    """Its value and its name. NaN where there is none, or it needs a prevalence that is NaN."""
    words, settings = _parsed(label)
    if words is None or (callable(words.chance) and "average" in settings):
        return math.nan, ""
    return words.chance(prevalence) if callable(words.chance) else words.chance, words.chance_name
