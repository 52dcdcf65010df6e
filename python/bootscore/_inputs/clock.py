"""Follow-up times, as plain numbers or as durations. Durations are counted in days."""

import datetime
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._base.types import Floats
from .column import Column
from .options import check_number

_DAY = pd.Timedelta(days=1)


class Clock:
    """Reads horizons and landmarks in the same way as the times, or refuses them."""

    def __init__(self, time: Column) -> None:
        self._title = time.title
        self.has_durations = _holds(time, datetime.timedelta)
        if _holds(time, datetime.date):
            raise ValueError(
                f"{time.title} holds dates; subtract each row's start to get durations"
            )

    def moment(self, name: str, value: Any) -> float:
        self._check_kind(name, is_duration(value))
        return check_number(name, float(in_days([value])[0]) if self.has_durations else value)

    def times(self, column: Column, meeting: Sequence[float] = ()) -> Floats:
        if column.levels is not None and _holds(column, datetime.timedelta):
            self._check_kind(column.title, True)
            times = in_days(column.levels)[column.values]
        else:
            self._check_kind(column.title, self.has_durations and not len(column.values))
            column.finite()
            times = column.meeting(meeting) if meeting else column.floats()
        if times.min(initial=0) < 0:
            raise ValueError(
                f"{column.title} holds the negative time {times.min():g}; times count from 0"
            )
        return times

    def _check_kind(self, name: str, is_given_as_duration: bool) -> None:
        if is_given_as_duration != self.has_durations:
            wanted = (
                "a duration, such as pandas.Timedelta(days=365)"
                if self.has_durations
                else "a number"
            )
            raise TypeError(f"{name} must be {wanted}, as in {self._title}")


def is_duration(value: Any) -> bool:
    return isinstance(value, datetime.timedelta | np.timedelta64)


def _holds(column: Column, kind: type) -> bool:
    levels = () if column.levels is None else column.levels
    return isinstance(next((level for level in levels if level is not None), None), kind)


def in_days(durations: Any) -> Floats:
    return np.asarray(pd.to_timedelta(list(durations)) / _DAY, np.float64)
