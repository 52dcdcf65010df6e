"""What a fitted estimator gave, and which of that a metric is to get."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.types import Array, Floats
from ..metrics._metric import Metric
from .labels import listed

_SOURCES = {
    "probabilities": "predict_proba",
    "margins": "decision_function",
    "scores": "predict_proba or decision_function",
}


@dataclass(frozen=True, eq=False)
class ByClass:
    """Scores with a column for each of some known classes."""

    scores: Array
    classes: Array

    def __getitem__(self, rows: Array) -> ByClass:
        return ByClass(self.scores[rows], self.classes)


def joined(parts: list[Any]) -> Array | ByClass:
    """Some rows' responses after other rows'."""
    if isinstance(parts[0], ByClass):
        return ByClass(np.concatenate([part.scores for part in parts]), parts[0].classes)
    return np.concatenate(parts)


@dataclass(frozen=True, eq=False)
class Risks:
    """A survival estimator's chances of the event, by row and time."""

    values: Array
    times: Floats
    #: Whether those are all the times at which they rise, and not only some horizons.
    is_whole: bool

    def by(self, horizons: Sequence[float]) -> Array:
        if not self.is_whole and not np.isin(horizons, self.times).all():
            raise ValueError(
                f"the estimator's risks were kept for the horizons {listed(self.times.tolist())} "
                "only; give the Survival that it was fitted to every horizon that you need"
            )
        steps = np.searchsorted(self.times, horizons, "right")
        return np.where(steps > 0, self.values[:, steps - 1], 0)


@dataclass(frozen=True, eq=False)
class Responses:
    """One fit's answers for some rows. Scores have a column for each class, or for each label."""

    predictions: Array
    probabilities: Array | None = None
    #: For an estimator of survival times, their negatives, which rank as risks do.
    margins: Array | None = None
    #: None for a regressor.
    classes: Array | None = None
    risks: Risks | None = None

    def for_metric(self, metric: Metric, horizons: Sequence[float] = ()) -> Array | ByClass:
        """`horizons` are those of a censored outcome."""
        found = self._as_given(metric, horizons)
        if not metric.need.takes_odds:
            return found
        if isinstance(found, ByClass):
            return ByClass(_with_finite_odds(found.scores), found.classes)
        return _with_finite_odds(found) if found.dtype.kind == "f" else found

    def _as_given(self, metric: Metric, horizons: Sequence[float]) -> Array | ByClass:
        needs = [part for part in metric.leaves if part.takes != "risks"]
        if needs and horizons and np.isfinite(horizons).all() and self.classes is None:
            if self.risks is not None:
                return self.risks.by(horizons)[:, 0 if len(horizons) == 1 else slice(None)]
            if not all(part.uses_only_order for part in needs):
                raise ValueError(
                    f"{metric.label} needs risks by the horizon, but this estimator gave none. "
                    "It needs predict_survival_function (for Coxnet, fit_baseline_model=True), and "
                    "a Survival with horizon= and no competing events; or choose a ranking metric"
                )
        if (
            len({part.response == "labels" for part in metric.leaves}) > 1
            and self.classes is not None
        ):
            raise ValueError(
                f"{metric.label} needs both labels and scores from the estimator; give its metrics "
                "of labels a threshold="
            )
        if self.classes is None and self.predictions.dtype.kind == "f":
            needs_risks = metric.takes == "risks" or metric.takes_classes
            return self.margins if needs_risks and self.margins is not None else self.predictions
        if metric.response is None and self.classes is not None:
            raise ValueError(
                f"{metric.label} does not say what it needs from a classifier; pass "
                "metrics.custom(f, scores=True) for scores, or scores=False for labels"
            )
        if metric.response in ("labels", "risks", None):
            return self.predictions
        scores = self.probabilities if metric.response != "margins" else None
        if scores is None and metric.response != "probabilities":
            scores = self.margins
        if scores is None or self.classes is None:
            raise ValueError(
                f"{metric.label} needs a score for each class from {_SOURCES[metric.response]}, "
                "which the estimator does not give; use one that does (with decision_function_shape"
                "='ovr', if it has that), or a metric of labels"
            )
        return scores if self.predictions.ndim > 1 else ByClass(scores, self.classes)


def _with_finite_odds(risks: Array) -> Array:
    """Users cannot clip what their estimator gives us. A risk of 0 or 1 moves to half a row's
    share from there, or to the nearest other risk, so that their order stays."""
    margin, is_inside = 0.5 / len(risks), (risks > 0) & (risks < 1)
    lowest = risks.min(where=is_inside, initial=margin)
    highest = risks.max(where=is_inside, initial=1 - margin)
    return np.where(risks == 0, lowest, np.where(risks == 1, highest, risks))


def check_horizons(metric: Metric, horizons: Sequence[float], times: Floats) -> None:
    """`times` are those of an estimator's curves. It knows nothing of any others."""
    if all(part.takes == "risks" for part in metric.leaves):
        return
    if outside := [one for one in horizons if one < times[0] or times[-1] < one < np.inf]:
        raise ValueError(
            f"the estimator has risks for times from {times[0]:g} to {times[-1]:g}, but the "
            f"horizon is {outside[0]:g}; choose one between, in the unit that it was fitted in"
        )
