"""What can make a result mislead: a short text for its row, and one warning of each kind a call."""

import functools
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from .. import _warnings as kinds
from .._types import Array, Fields

FEW_UNITS = 20
#: Monte Carlo error, as a share of the interval's width, that would show in a plot or a table.
VISIBLE_ERROR = 0.03
#: A replicate whose censoring survival falls below this has weights of over 20.
EXTREME_SURVIVAL = 0.05


@dataclass(frozen=True, eq=False)
class Caution:
    category: type[kinds.ResamplingWarning]
    text: str
    advice: str


UNDEFINED = Caution(
    kinds.UndefinedWarning,
    "undefined resamples were left out",
    "the result describes the rest. More rows of the rarer class help, or strata= if the design "
    "fixed the class counts",
)
FEW = Caution(
    kinds.SmallSampleWarning,
    f"fewer than {FEW_UNITS} independent units stand behind the estimate",
    "read the interval as rough, or collect more data",
)
LONE_STRATA = Caution(
    kinds.SmallSampleWarning, "some strata hold one unit", "those never vary, so merge small strata"
)
ZERO_WIDTH = Caution(
    kinds.ZeroWidthWarning,
    "the interval has zero width",
    "it shows no more than that this sample does not vary; check for identical or constant "
    "predictions, or collect more data",
)
UNSTEADY = Caution(
    kinds.TooFewResamplesWarning,
    "more resamples would visibly move the limits",
    "raise n_resamples",
)
UNRESOLVED = Caution(
    kinds.TooFewResamplesWarning,
    "there are too few resamples for any adjusted p-value to be significant",
    "raise n_resamples, or test less at once",
)
FEW_ARRANGEMENTS = Caution(
    kinds.SmallSampleWarning,
    "the shuffle can hardly move anything",
    "outcomes trade only within strata, and between clusters of one size. Merge strata; "
    "or to shuffle within clusters, pass them as strata=",
)
DOMINANT = Caution(
    kinds.DominantWeightsWarning,
    "a few rows carry much of the weight",
    "trim the weights, or choose an earlier horizon",
)
EXTREME_CENSORING = Caution(
    kinds.DominantWeightsWarning,
    "some resamples have extreme censoring weights",
    "few subjects are followed to the horizon, so choose an earlier one",
)
REVERSED = Caution(
    kinds.ReversedScoreWarning,
    "the whole interval is under one half, which is chance",
    "a higher score must mean more positive, so check pos_label, and that a risk was not passed as "
    "survival",
)


def of_intervals(fields: Fields, n_resamples: int, alpha: float) -> dict[Caution, Array]:
    # For a curve, at all its points.
    zero_width = fields["low"] == fields["high"]
    zero_width = zero_width.all(axis=1) if zero_width.ndim > 1 else zero_width
    found = {
        UNDEFINED: fields["n_undefined"] > 0,
        FEW: (fields["m"] < FEW_UNITS) & (fields["m"] > 0),
        LONE_STRATA: fields["lone_strata"],
        ZERO_WIDTH: zero_width,
    }
    if n_resamples:
        found[UNSTEADY] = (n_resamples - fields["n_undefined"] < _steady_from(alpha)) & ~zero_width
    if "largest_weight_share" in fields:
        found[DOMINANT] = fields["largest_weight_share"] > np.maximum(
            0.1, 5 / np.maximum(fields["n_rows"], 1)
        )
    if "n_extreme_weights" in fields:
        found[EXTREME_CENSORING] = fields["n_extreme_weights"] > 0.05 * fields["n_resamples"]
    if "is_auc" in fields:
        found[REVERSED] = fields["is_auc"] & (fields["high"] < 0.5)
    return found


@functools.lru_cache(16)
def _steady_from(alpha: float) -> float:
    """The replicates that keep a limit's error from showing. The normal law stands in for theirs,
    whose quantiles jump if the metric is discrete."""
    z = NormalDist().inv_cdf(alpha / 2)
    return alpha / 2 * (1 - alpha / 2) / (VISIBLE_ERROR * max(-2 * z, 2) * NormalDist().pdf(z)) ** 2


def unresolved(smallest_p: Array, p_value: Array, adjust: str | None, alpha: float) -> Array:
    """Whether even the smallest p-value that the resamples allow would be adjusted past `alpha`."""
    n_tests = np.count_nonzero(~np.isnan(p_value)) if adjust == "holm" else 1
    return np.full(len(p_value), np.min(smallest_p, initial=1) * n_tests > alpha)


def annotate(found: dict[Caution, Array], reasons: Array | None) -> Array:
    """Each row's cautions as a text. A row with a reason to be undefined has that alone."""
    flags = np.array(list(found.values()))
    if not np.count_nonzero(flags):
        return np.full(flags.shape[1], "", object) if reasons is None else reasons
    bits = (1 << np.arange(len(flags))) @ flags
    patterns, which = np.unique(bits, return_inverse=True)
    texts = [
        "; ".join(one.text for place, one in enumerate(found) if pattern >> place & 1)
        for pattern in patterns
    ]
    annotated = np.array(texts, object)[which]
    return annotated if reasons is None else np.where(reasons != "", reasons, annotated)


def announce(found: dict[Caution, Array], reasons: Array | None, fields: Fields) -> None:
    if reasons is None and not any(map(np.count_nonzero, found.values())):
        return
    messages: dict[type[kinds.ResamplingWarning], list[str]] = {}
    defined = np.True_ if reasons is None else reasons == ""
    if reasons is not None:
        failed = reasons[~defined]
        messages[kinds.UndefinedWarning] = [
            f"{len(failed):,} of {len(reasons):,} results are NaN ({failed[0]}); see the report's "
            "warning column"
        ]
    for caution, rows in found.items():
        if count := np.count_nonzero(rows & defined):
            where = f" in {count:,} of {len(rows):,} results" if len(rows) > 1 else ""
            if caution is UNDEFINED:
                worst = np.argmax(np.where(defined, fields["n_undefined"], 0))
                counts = f"{fields['n_undefined'][worst]:,} of {fields['n_resamples'][worst]:,}"
                where += f" ({'up to ' * (len(rows) > 1)}{counts})"
            messages.setdefault(caution.category, []).append(
                f"{caution.text}{where}: {caution.advice}"
            )
    for category, texts in messages.items():
        kinds.warn(". ".join(text[0].upper() + text[1:] for text in texts) + ".", category)
