"""A censored outcome, as the engine takes it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ._design import Design
from ._inputs.column import Column
from ._inputs.keys import keys
from ._inputs.numerals import is_number, parse
from ._inputs.status import CASE, CENSORED
from ._inputs.survival import SurvivalColumns
from ._types import Array, Floats


@dataclass(frozen=True, eq=False)
class FollowUp:
    time: Floats
    status: Array
    stratum: Array | None
    horizons: tuple[float, ...]
    #: An estimator of censoring and a frame of its covariates, in place of Kaplan-Meier.
    model: Any = None
    covariates: Any = None
    #: That model's weights, by horizon, row and lane.
    modelled: Floats | None = None

    @cached_property
    def outcomes(self) -> list[Floats]:
        """For each horizon, whether a row is a case by then; NaN if it was censored by then."""
        by_end = np.where(self.status == CENSORED, np.nan, self.status == CASE)
        return [np.where(self.time <= horizon, by_end, 0.0) for horizon in self.horizons]

    def take(self, rows: slice) -> "FollowUp":
        return replace(
            self,
            time=self.time[rows],
            status=self.status[rows],
            stratum=None if self.stratum is None else self.stratum[rows],
            covariates=None if self.covariates is None else self.covariates.iloc[rows],
        )

    @classmethod
    def of(cls, survival: SurvivalColumns, design: Design) -> "FollowUp":
        columns = [survival.landmark] if isinstance(survival.landmark, Column) else []
        covariates = None
        if survival.model is None:
            columns += survival.censor_by
        else:
            if design.weight is not None:
                raise ValueError("censoring_model cannot take sample_weight; use censor_by alone")
            names = [one.name for one in survival.censor_by]
            covariates = pd.DataFrame(dict(enumerate(map(_covariate, survival.censor_by))))
            covariates.columns = names if len(set(names)) == len(names) else covariates.columns
        stratum = (
            design.within_groups(*(keys(column)[0] for column in columns)) if columns else None
        )
        return cls(
            survival.times(),
            survival.status,
            stratum,
            survival.horizons,
            survival.model,
            covariates,
        )

    def curves(self, design: Design) -> Array:
        """The censoring curve, or the fit of the model, that each row belongs to."""
        codes = [one for one in (design.part, design.fold, self.stratum) if one is not None]
        return design.within_groups(np.zeros(design.n_rows, np.int64), *codes)

    def last_usable_times(self, design: Design) -> tuple[Floats, Floats]:
        """For each cell: when a censoring curve reaches 0, and the last time before that."""
        time, curve, cell = self.time, self.curves(design), design.cell()
        last = np.zeros(int(curve.max()) + 1)
        np.maximum.at(last, curve, time)
        closes = (time == last[curve]) & (self.status == CENSORED)
        usable = np.zeros(design.n_groups * design.n_parts)
        end = usable + np.inf
        np.minimum.at(end, cell[closes], time[closes])
        np.maximum.at(usable, cell[time < end[cell]], time[time < end[cell]])
        return end, usable


def _covariate(column: Column) -> Array:
    levels = () if column.levels is None else column.levels
    is_numeric = all(is_number(parse(level)) for level in levels)
    return column.finite() if is_numeric else column.raw()
