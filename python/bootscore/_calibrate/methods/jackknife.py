"""The estimate, plus and minus t standard errors from leaving out each unit: CR3 for clusters, and
JKn for surveys."""

import numpy as np

from ..._base.limits import MAX_LEFT_OUT
from ..._base.types import Array, Floats
from ..._draw.draws import Draws
from ..._draw.jackknife import variance_of
from ..._plan.census import Census
from ..._plan.plan import Needs, Plan
from ..._study import Study
from ..sampling import TOO_FEW_UNITS, Alpha, Formula
from .normal import normal_limits, normal_tail


class Jackknife(Formula):
    needs = Needs(replicates=False, jackknife=MAX_LEFT_OUT, leaves_out_each=True, sources=True)
    formula = "The jackknife"
    unfit, sources_allowed = ("resamples",), ("units", "survey")

    def __init__(self, draws: Draws, threads: int) -> None:
        super().__init__(draws, threads)
        units = draws.sources["units"]
        self.standard_error = np.sqrt(variance_of(draws))
        # A domain may hold no more units than strata, and still vary against those that it lacks.
        survey = draws.sources.get("survey")
        least = 1 if survey is None else survey.freedom
        self.freedom = np.maximum(np.rint(units.count * units.spare), least)

    @classmethod
    def check(cls, study: Study, plan: Plan) -> None:
        super().check(study, plan)
        if study.dataset.is_two_phase:
            raise ValueError("method='jackknife' cannot allow for TwoPhase; use the default method")
        for metric in study.metrics:
            if not all(one.is_smooth for one in metric.leaves):
                raise ValueError(
                    f"method='jackknife' needs a smooth metric, which {metric.label} is not; use "
                    "the default method"
                )

    @classmethod
    def obstacles(cls, census: Census, standard_error: Floats) -> dict[str, Array]:
        is_undefined = "the metric is undefined without one of the units; use the default method"
        return {TOO_FEW_UNITS: census.n_spare < 1, is_undefined: np.isnan(standard_error)}

    def _limits(self, alpha: Alpha) -> Floats:
        return normal_limits(self.estimate, self.standard_error, alpha, self.freedom)

    def p_value(self, null: float) -> Floats:
        p_value = 2 * normal_tail(self.estimate - null, self.standard_error, self.freedom)
        return np.where(self.standard_error == 0, np.maximum(p_value, 0.5**self.freedom), p_value)
