"""A censored outcome, as the engine takes it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._base.limits import MAX_COX_TERMS, check_limit
from .._base.types import Array, Floats
from .._inputs.column import Column
from .._inputs.keys import keys
from .._inputs.numerals import is_number, parse
from .._inputs.status import CASE, CENSORED
from .._inputs.survival import SurvivalColumns
from .design import Design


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
    #: The covariates as numbers, if Rust fits a Cox model in place of an estimator.
    cox_terms: list[Floats] | None = None

    @cached_property
    def outcomes(self) -> list[Floats]:
        """For each horizon, whether a row is a case by then; NaN if it was censored by then."""
        by_end = np.where(self.status == CENSORED, np.nan, self.status == CASE)
        return [np.where(self.time <= horizon, by_end, 0.0) for horizon in self.horizons]

    def take(self, rows: slice | Array) -> FollowUp:
        return replace(
            self,
            time=self.time[rows],
            status=self.status[rows],
            stratum=None if self.stratum is None else self.stratum[rows],
            covariates=None if self.covariates is None else self.covariates.iloc[rows],
            cox_terms=self.cox_terms and [column[rows] for column in self.cox_terms],
        )

    @classmethod
    def of(cls, survival: SurvivalColumns, design: Design) -> FollowUp:
        columns = [survival.landmark] if isinstance(survival.landmark, Column) else []
        covariates = None
        if survival.model is None:
            columns += survival.censor_by
        else:
            if not survival.is_cox and (design.weight is not None or design.frequency is not None):
                raise ValueError(
                    "an estimator as censoring_model cannot take sample_weight or frequency; use "
                    "censoring_model='cox', or censor_by alone"
                )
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
            None if survival.is_cox else survival.model,
            covariates,
            cox_terms=_cox_terms(survival.censor_by) if survival.is_cox else None,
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


def _cox_terms(columns: list[Column]) -> list[Floats]:
    """Numbers as they are. Each label but the first gets an indicator."""
    terms, what = list[Floats](), "terms in the Cox model"
    for column in columns:
        if _is_numeric(column) and not column.is_categorical:
            terms.append(column.finite())
        else:
            codes, labels = keys(column)
            remedy = f"merge some labels of {column.title}, or pass numbers"
            check_limit(len(terms) + len(labels) - 1, MAX_COX_TERMS, what, remedy)
            terms += [(codes == code).astype(np.float64) for code in range(1, max(len(labels), 2))]
    check_limit(len(terms), MAX_COX_TERMS, what, "pass fewer as censor_by")
    return terms


def _covariate(column: Column) -> Array:
    return column.finite() if _is_numeric(column) else column.raw()


def _is_numeric(column: Column) -> bool:
    return column.levels is None or all(is_number(parse(level)) for level in column.levels)
