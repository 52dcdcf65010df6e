"""Censored outcomes."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

import numpy as np

from .._types import Array, ColumnLike, Floats
from .column import Column
from .labels import Labels, listed
from .numerals import parse
from .options import check_number
from .reader import Reader

CENSORED, CASE, COMPETING = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Survival:
    """A censored outcome, to pass as `y_true`. Predictions are risks of the event by the horizon.

    Censoring is estimated again in every replicate, and within each `by` or `between` group.

    Args:
        time: The time of the event, or of censoring.
        event: 0 for censored; 1 for the event, or a whole number for each cause.
        horizon: The time by which the event counts. A list takes one column of predictions each.
            It truncates `harrell_c` and `uno_c`, which can do without one.
        cause: The event code of interest, if there are several. The others are competing events.
        landmark: A time, or a column of times, at which predictions were made. Only rows followed
            beyond it count, the horizon is a window after it, and each has its own censoring curve.
        censor_by: Columns within whose values censoring is estimated by reverse Kaplan-Meier; or
            the covariates of `censoring_model`.
        censoring_model: An estimator with scikit-survival's `fit` and `predict_survival_function`.

    Example:
        >>> import bootscore as bs
        >>> outcome = bs.Survival([1, 2, 2, 3, 4] * 20, [1, 1, 0, 1, 0] * 20, horizon=2.5)
        >>> round(bs.ci(outcome, [0.8, 0.6, 0.5, 0.3, 0.1] * 20, "brier", seed=0).estimate, 4)
        0.07
    """

    time: ColumnLike
    event: ColumnLike
    _: KW_ONLY
    horizon: float | Sequence[float] | None = None
    cause: Any = None
    landmark: ColumnLike = None
    censor_by: ColumnLike = None
    censoring_model: Any = None


class SurvivalColumns:
    """The columns that a `Survival` names."""

    def __init__(self, survival: Survival, reader: Reader) -> None:
        self.cause, self.model = survival.cause, survival.censoring_model
        self.several_horizons = np.ndim(survival.horizon) > 0  # type: ignore[arg-type]
        self.horizons = _horizons(survival.horizon, self.several_horizons)
        self.time = reader.column(survival.time, "time")
        self.event = reader.column(survival.event, "event")
        self.censor_by = reader.keys(survival.censor_by, "censor_by")
        self.landmark: Column | float | None = None
        if isinstance(survival.landmark, Real):
            self.landmark = check_number("landmark", survival.landmark)
        elif survival.landmark is not None:
            self.landmark = reader.column(survival.landmark, "landmark")
        if self.model is not None:
            if not (
                hasattr(self.model, "fit") and hasattr(self.model, "predict_survival_function")
            ):
                raise TypeError(
                    "censoring_model must have the methods fit and predict_survival_function"
                )
            if not self.censor_by:
                raise ValueError("censoring_model needs its covariates, as censor_by=")

    def ended_by_landmark(self) -> Array | None:
        """The rows known not to be followed beyond their landmark."""
        if self.landmark is None:
            return None
        columns = [self.time, self.landmark] if isinstance(self.landmark, Column) else [self.time]
        known = np.ones(len(self.time.values), bool)
        for column in columns:
            if column.missing is not None:
                known &= ~column.missing
        start = (
            _times(self.landmark.copy(known))
            if isinstance(self.landmark, Column)
            else self.landmark
        )
        known[known] = _times(self.time.copy(known)) <= start
        return known

    def times(self) -> Floats:
        """Follow-up from the landmark on."""
        start = _times(self.landmark) if isinstance(self.landmark, Column) else self.landmark or 0
        return _times(self.time) - start

    def status(self) -> Array:
        labels = Labels.of(self.event)
        for code in labels.classes:
            if not isinstance(code, int | float) or code < 0 or code % 1 != 0:
                raise ValueError(
                    f"{self.event.title} holds the unknown event code {code!r}; use 0 for censored "
                    "and a positive whole number for each cause"
                )
        causes = [code for code in labels.classes if code != CENSORED]
        cause = CASE if self.cause is None else parse(self.cause)
        if self.cause is None and causes not in ([], [CASE]):
            raise ValueError(
                f"{self.event.title} holds the event codes {listed(causes)} (0 is censored); "
                "name the one of interest with cause="
            )
        if self.cause is not None and (np.ndim(cause) > 0 or cause not in causes):
            raise ValueError(
                f"cause={self.cause!r} is not among the causes in {self.event.title}: "
                f"{listed(causes)}"
            )
        status = [
            CENSORED if code == 0 else CASE if code == cause else COMPETING
            for code in labels.classes
        ]
        return np.array(status, np.uint32)[labels.codes]


def _times(column: Column) -> Floats:
    times = column.finite()
    if times.min(initial=0) < 0:
        raise ValueError(
            f"{column.title} holds the negative time {times.min():g}; times count from 0"
        )
    return times


def _horizons(horizon: Any, several: bool) -> tuple[float, ...]:
    if horizon is None:
        return (np.inf,)
    horizons = tuple(check_number("horizon", time) for time in (horizon if several else [horizon]))
    if not horizons or min(horizons) <= 0 or len(set(horizons)) < len(horizons):
        raise ValueError(
            f"horizon must be a positive time, or a list of distinct ones, not {horizon!r}"
        )
    return horizons
