"""Censored outcomes."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from .._base.types import Array, ColumnLike, Floats
from .clock import Clock, is_duration
from .column import Column
from .reader import Reader
from .status import CASE, CENSORED, COMPETING, read_status


# By `Horizon`, type checkers tell one horizon, and so one result, from several.
@dataclass(frozen=True, eq=False)
class Survival[Horizon = None]:
    """A censored outcome, to pass as `y_true`. Predictions are risks of the event by the horizon.

    Censoring is estimated again in every replicate, and within each `by` or `between` group.

    Args:
        time: The time of the event or of censoring, as numbers or durations; or scikit-survival's
            record array, which holds `event` too.
        event: A code, number or text, for censoring and for each cause.
        horizon: The time by which the event counts. A list takes one column of risks each.
            It truncates `harrell_c` and `uno_c`, which can do without one.
        censored: The code, or codes, that mean censored; by default 0 or False. It must be stated
            for text, and for several codes without a 0: R reads 1 and 2 as censored and dead.
        cause: The event code, or codes, of interest. The others are competing events.
        landmark: A time, or a column of times, at which predictions were made. Only rows followed
            beyond it count, the horizon is a window after it, and each has its own censoring curve.
        censor_by: Columns within whose values censoring is estimated by reverse Kaplan-Meier; or
            the covariates of `censoring_model`.
        censoring_model: "cox" for a Cox model, in which text and categories are factors; or, far
            slower, an estimator with scikit-survival's `fit` and `predict_survival_function`.

    Example:
        >>> import bootscore as bs
        >>> outcome = bs.Survival([1, 2, 2, 3, 4] * 20, [1, 1, 0, 1, 0] * 20, horizon=2.5)
        >>> round(bs.ci(outcome, [0.8, 0.6, 0.5, 0.3, 0.1] * 20, "brier", seed=0).estimate, 4)
        0.07
    """

    time: ColumnLike
    event: ColumnLike = None
    _: KW_ONLY
    horizon: Horizon | None = None
    censored: Any = None
    cause: Any = None
    landmark: ColumnLike = None
    censor_by: ColumnLike = None
    censoring_model: Any = None


def is_record_array(values: Any) -> bool:
    return isinstance(values, np.ndarray) and len(values.dtype.names or ()) == 2


class SurvivalColumns:
    """The columns that a `Survival` names."""

    def __init__(self, survival: Survival[Any], reader: Reader) -> None:
        self.model, self._survival = survival.censoring_model, survival
        time, event = _time_and_event(survival)
        self.time, self.event = reader.column(time, "time"), reader.column(event, "event")
        self.clock = Clock(self.time)
        self.several_horizons = np.iterable(survival.horizon) and not isinstance(
            survival.horizon, str
        )
        self.horizons = self._horizons(survival.horizon)
        self.censor_by = reader.keys(survival.censor_by, "censor_by")
        self.landmark: Column | float | None = None
        if isinstance(survival.landmark, Real) or is_duration(survival.landmark):
            self.landmark = self.clock.moment("landmark", survival.landmark)
        elif survival.landmark is not None:
            self.landmark = reader.column(survival.landmark, "landmark")
        self.is_cox = isinstance(self.model, str) and self.model.casefold() == "cox"
        if self.model is not None:
            methods = ("fit", "predict_survival_function")
            if not (self.is_cox or all(hasattr(self.model, name) for name in methods)):
                raise TypeError(
                    "censoring_model must be 'cox', or have the methods fit and "
                    f"predict_survival_function, not {self.model!r:.60}"
                )
            if not self.censor_by:
                raise ValueError("censoring_model needs its covariates, as censor_by=")

    def ended_by_landmark(self) -> Array | None:
        """The rows known not to be followed beyond their landmark."""
        if self.landmark is None:
            return None
        known = np.ones(len(self.time.values), bool)
        for column in self._timed:
            if column.missing is not None:
                known &= ~column.missing
        time, *landmark = (self.clock.times(column.copy(known)) for column in self._timed)
        start = landmark[0] if landmark else self.landmark
        with np.errstate(over="ignore"):
            known[known] = time.astype(self._precision) <= np.asarray(start, self._precision)
        return known

    def times(self) -> Floats:
        """Follow-up from the landmark on. What is a horizon but for rounding is that horizon."""
        if self.landmark is None:
            return self.clock.times(self.time, meeting=sorted(self.horizons))
        time, start = self.clock.times(self.time), self.landmark
        window = time - (self.clock.times(start) if isinstance(start, Column) else start)
        rounding = float(np.finfo(self._precision).eps) * time
        for horizon in self.horizons:
            window[np.abs(window - horizon) <= rounding] = horizon
        return window

    @cached_property
    def status(self) -> Array:
        return read_status(self.event, self._survival.censored, self._survival.cause)

    def describe(self, in_groups: bool, copies: Floats | None) -> str:
        counts = np.bincount(self.status, copies, 3).astype(np.int64)
        scope = "In all groups and over all follow-up" if in_groups else "Over all follow-up"
        return (
            f"{scope}: {counts[CASE]:,} events, {counts[COMPETING]:,} competing events and "
            f"{counts[CENSORED]:,} censored.{' Times are in days.' * self.clock.has_durations}"
        )

    def describe_censoring(self) -> str:
        columns = ", ".join(
            str(one.name) if one.is_named else "a given column" for one in self.censor_by
        )
        if self.model is not None:
            return f"{'a Cox model' if self.is_cox else type(self.model).__name__} on {columns}"
        return "reverse Kaplan-Meier" + f" within {columns}" * bool(columns)

    @property
    def _timed(self) -> list[Column]:
        return [self.time, self.landmark] if isinstance(self.landmark, Column) else [self.time]

    @property
    def _precision(self) -> type[np.floating[Any]]:
        return max(
            (column.precision for column in self._timed), key=lambda kind: np.finfo(kind).eps
        )

    def _horizons(self, horizon: Any) -> tuple[float, ...]:
        if horizon is None:
            return (np.inf,)
        given = horizon if self.several_horizons else [horizon]
        horizons = tuple(self.clock.moment("horizon", time) for time in given)
        if not horizons or min(horizons) <= 0 or len(set(horizons)) < len(horizons):
            raise ValueError(
                f"horizon must be a positive time, or a list of distinct ones, not {horizon!r}"
            )
        return horizons


def _time_and_event(survival: Survival[Any]) -> tuple[Any, Any]:
    if survival.event is not None:
        return survival.time, survival.event
    if is_record_array(survival.time):
        first, second = (survival.time[name] for name in survival.time.dtype.names)
        if second.dtype.kind == "b" or (first.dtype.kind, second.dtype.kind) == ("f", "i"):
            return first, second
        if first.dtype.kind == "b" or second.dtype.kind == "f":
            return second, first
    raise TypeError(
        "Survival needs time and event, or a record array whose types tell the two apart"
    )
