"""What can make a result mislead: a short text for its row, and one warning of each kind a call."""

import functools
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from .._base import warnings as kinds
from .._base.types import Array
from .._infer.intervals import Estimates, Intervals
from .._inputs.labels import listed
from .._plan.census import Census
from .._plan.class_counts import RARE
from .._study import Study
from .reasons import Reasons

#: Of all the units, and of those behind the score, such as the rarer class.
FEW_UNITS, FEW_BEHIND = 20, 12
#: Monte Carlo error, as a share of the interval's width, that would show in a plot or a table.
VISIBLE_ERROR = 0.03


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
    "few independent units stand behind the estimate",
    "read the interval as rough, or collect more data",
)
HEAVY_TAILS = Caution(
    kinds.SmallSampleWarning,
    "a few extreme units make up the spread",
    "other samples may hold far larger ones, which no interval can allow for. Report a quantile "
    "too, give a mean its range=, or collect more data",
)
UNBOUNDED = Caution(
    kinds.SmallSampleWarning,
    "the data cannot bound the score on one side",
    "that limit is infinite; collect more data",
)
RARE_CLASSES = Caution(
    kinds.SmallSampleWarning,
    f"over a tenth of the classes have fewer than {RARE} rows",
    "classes that the data lack may then move the average. Choose the classes with labels=, or "
    "merge rare ones",
)
LONE_STRATA = Caution(
    kinds.SmallSampleWarning, "some strata hold one unit", "those never vary, so merge small strata"
)
OFF_DESIGN = Caution(
    kinds.DesignWarning,
    "the method takes the replicates' spread, which is over a tenth from the design's",
    "its limits and p-value are off by as much; use the default method",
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
    "the score ranks worse than chance, so it may be reversed",
    "a higher score must mean more positive or more relevant. Check pos_label, negate ranks and "
    "distances, and see that a risk was not passed as survival",
)
LONE_ROWS = Caution(
    kinds.DesignWarning,
    "each cluster holds one row, so rows are drawn as independent",
    "a list in cluster= is one key. For two factors that cross, pass Crossed(first, second)",
)


def of_input(study: Study, n_results: int) -> dict[Caution, Array]:
    """For a report with so many rows, whatever it asks."""
    dataset, design, found = study.dataset, study.design, {}
    if dataset.omissions is not None and (uneven := dataset.omissions.beside()).any():
        names = [model.name for model, own in zip(study.models, uneven.T) if own.any()]
        caution = Caution(
            kinds.MissingPredictionsWarning,
            f"rows or samples that other models have are missing for {listed(names)}",
            "a model that fails on the hard rows gains by that; give each failure a row with "
            "no value, and pass nan_policy='worst'",
        )
        by_group = uneven.reshape(design.n_groups, -1).any(axis=1)
        found[caution] = by_group.repeat(n_results // design.n_groups)
    is_a_list = len(dataset.cluster) > 1 and not (dataset.crossed or dataset.blocks)
    if (
        is_a_list
        and design.cluster is not None
        and design.cluster.max() + 1 == design.n_copies.sum()
    ):
        found[LONE_ROWS] = np.ones(n_results, bool)
    return found


def of_intervals(
    intervals: Intervals,
    estimates: Estimates,
    census: Census,
    n_resamples: int,
    alpha: float,
) -> dict[Caution, Array]:
    zero_width, unbounded = (
        intervals.low == intervals.high,
        np.isinf(intervals.high - intervals.low),
    )
    if zero_width.ndim > 1:
        # The points of a curve.
        zero_width, unbounded = np.array([zero_width.all(axis=1), unbounded.any(axis=1)])
    found = {
        UNDEFINED: intervals.n_undefined > 0,
        FEW: (census.effective_size < FEW_UNITS) | (estimates.effective_units < FEW_BEHIND),
        HEAVY_TAILS: estimates.has_heavy_tails,
        UNBOUNDED: unbounded,
        LONE_STRATA: census.has_lone_strata,
        OFF_DESIGN: estimates.misses_the_design,
        ZERO_WIDTH: zero_width,
    }
    checks, classes = estimates.checks, census.classes
    if classes is not None:
        found[RARE_CLASSES] = 10 * classes.n_rare_classes > classes.n_classes
    if n_resamples:
        found[UNSTEADY] = (n_resamples - intervals.n_undefined < _steady_from(alpha)) & ~zero_width
    if checks.weights is not None:
        fair_share = 1 / np.maximum(census.n_rows, 1)
        found[DOMINANT] = checks.weights.largest_weight_share > np.maximum(0.1, 5 * fair_share)
    if checks.censoring is not None:
        found[EXTREME_CENSORING] = checks.censoring.n_extreme_weights > 0.05 * n_resamples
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


@dataclass(frozen=True, eq=False)
class Cautions:
    """By row of a report. A row with a reason to be undefined has that alone."""

    found: dict[Caution, Array]
    reasons: Reasons
    n_undefined: Array
    n_resamples: Array

    @functools.cached_property
    def _flags(self) -> Array:
        return np.array(list(self.found.values()))

    def texts(self) -> Array:
        if not np.count_nonzero(flags := self._flags):
            return self.reasons.texts
        patterns, which = np.unique((1 << np.arange(len(flags))) @ flags, return_inverse=True)
        texts = [
            "; ".join(one.text for place, one in enumerate(self.found) if pattern >> place & 1)
            for pattern in patterns
        ]
        return np.where(self.reasons.rows, self.reasons.texts, np.array(texts, object)[which])

    def announce(self) -> None:
        messages: dict[type[kinds.ResamplingWarning], list[str]] = {}
        if self.reasons:
            failed = self.reasons.texts[self.reasons.rows]
            messages[kinds.UndefinedWarning] = [
                f"{len(failed):,} of {len(self.reasons.rows):,} results are NaN ({failed[0]}); see "
                "the report's warning column"
            ]
        for caution, rows in self.found.items() if np.count_nonzero(self._flags) else ():
            if (rows := rows & ~self.reasons.rows).any():
                message = f"{caution.text}{self._extent(caution, rows)}: {caution.advice}"
                messages.setdefault(caution.category, []).append(message)
        for category, texts in messages.items():
            kinds.warn(". ".join(text[0].upper() + text[1:] for text in texts) + ".", category)

    def _extent(self, caution: Caution, rows: Array) -> str:
        is_one = len(rows) == 1
        extent = "" if is_one else f" in {np.count_nonzero(rows):,} of {len(rows):,} results"
        if caution is not UNDEFINED:
            return extent
        worst = np.argmax(np.where(rows, self.n_undefined, 0))
        counts = f"{self.n_undefined[worst]:,} of {self.n_resamples[worst]:,}"
        return f"{extent} ({'' if is_one else 'up to '}{counts})"
