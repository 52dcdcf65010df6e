"""An outcome, as an estimator is to get it and as its fits are to be scored."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._base.types import Array, Floats
from .._inputs.column import Column
from .._inputs.reader import Reader
from .._inputs.row_order import log_rank_scores
from .._inputs.status import CASE, CENSORED, COMPETING
from .._inputs.survival import Survival, SurvivalColumns, is_record_array
from .rows import take, unfit_for_training

#: Without horizons, whole curves are kept only up to this many values.
_MOST_RISKS = 50_000_000


@dataclass(frozen=True, eq=False)
class Outcome:
    for_fit: Any
    #: With plain arrays for its columns.
    survival: Survival[Any] | None = None
    horizons: tuple[float, ...] = ()

    @classmethod
    def of(cls, y: Any) -> Outcome:
        given = Survival(y) if is_record_array(y) else y
        if not isinstance(given, Survival):
            return cls(y)
        if given.landmark is not None or isinstance(given.time, str):
            raise ValueError(
                "the Survival of an estimator takes its columns themselves, such as df['time'], "
                "and no landmark"
            )
        reader = Reader()
        columns = SurvivalColumns(given, reader)
        for column in reader.columns:
            if column.missing is not None and column.missing.any():
                raise unfit_for_training(column.name, int(column.missing.sum()))
        time, status = columns.times(), columns.status
        # As scikit-survival takes it. A competing event ends the time at risk of this one.
        for_fit = np.empty(len(time), [("event", bool), ("time", np.float64)])
        for_fit["event"], for_fit["time"] = status == CASE, time
        horizon = list(columns.horizons) if columns.several_horizons else columns.horizons[0]
        plain = Survival(
            time,
            status,
            horizon=None if given.horizon is None else horizon,
            censored=CENSORED,
            cause=CASE,
            censor_by=_as_frame(columns.censor_by),
            censoring_model=given.censoring_model,
        )
        return cls(for_fit, plain, columns.horizons)

    def to_score(self, rows: Array) -> Any:
        if (survival := self.survival) is None:
            return take(self.for_fit if hasattr(self.for_fit, "toarray") else self._values, rows)
        covariates = survival.censor_by
        if covariates is not None:
            covariates = covariates.iloc[rows].reset_index(drop=True)
        return replace(
            survival, time=survival.time[rows], event=survival.event[rows], censor_by=covariates
        )

    @cached_property
    def _values(self) -> Array:
        return np.asarray(self.for_fit)

    def as_array(self) -> Array:
        """A copy. A censored one is its log-rank scores."""
        if self.survival is None:
            y = self.for_fit
            return y.toarray() if hasattr(y, "toarray") else self._values.copy()
        return log_rank_scores(self.for_fit["time"], self.for_fit["event"])

    def classes(self) -> Array | None:
        """A code for each row, if the outcome has a few kinds that folds should share out."""
        if self.survival is not None:
            return self.survival.event
        if hasattr(self.for_fit, "toarray") or self._values.ndim > 1:
            return None
        codes, labels = pd.factorize(self._values)
        is_discrete = labels.dtype.kind != "f" or (labels % 1 == 0).all()
        return codes if is_discrete and 2 * len(labels) <= len(codes) else None

    def times_to_keep(self, n_predictions: int) -> tuple[Floats, bool] | None:
        """At which to keep so many risks, and whether those are all at which they rise."""
        # With competing events, one minus the survival of a cause overstates its risk.
        if self.survival is None or (self.survival.event == COMPETING).any():
            return None
        if np.isfinite(self.horizons).all():
            return np.sort(self.horizons), False
        time = self.for_fit["time"]
        times = np.union1d(time[self.for_fit["event"]], time.max())
        return (times, True) if len(times) * n_predictions <= _MOST_RISKS else None


def _as_frame(columns: list[Column]) -> pd.DataFrame | None:
    own = [
        pd.Series(one.raw(), name=one.name, dtype="category" if one.is_categorical else None)
        for one in columns
    ]
    return pd.concat(own, axis=1) if own else None
