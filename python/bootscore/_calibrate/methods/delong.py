"""DeLong, DeLong and Clarke-Pearson's normal interval for AUCs."""

import numpy as np

from ..._base.types import Array, Floats
from ..._draw.draws import Draws
from ..._plan.census import Census
from ..._plan.plan import Needs, Plan
from ..._study import Study
from ...metrics._ranking import AUC
from ..sampling import Alpha, Formula
from .normal import normal_limits, normal_tail


class DeLong(Formula):
    needs = Needs(replicates=False, influence=True, sources=True)
    formula = "DeLong"

    def __init__(self, draws: Draws, threads: int) -> None:
        super().__init__(draws, threads)
        assert draws.variance is not None
        self.standard_error = np.sqrt(draws.variance)

    @classmethod
    def check(cls, study: Study, plan: Plan) -> None:
        super().check(study, plan)
        for score in plan.layout.scores:
            if score.task.kernel != AUC or score.metric.parts or study.follow_up is not None:
                raise ValueError(
                    "method='delong' is for the AUC of two uncensored classes, not "
                    f"{score.metric.label}; use the default method"
                )

    @classmethod
    def obstacles(cls, census: Census, standard_error: Floats) -> dict[str, Array]:
        return {"method='delong' needs at least two rows of each class": np.isnan(standard_error)}

    def effective_units(self) -> Floats:
        influence = self.draws.influence
        return super().effective_units() if influence is None else influence.rarer_class()

    def _limits(self, alpha: Alpha) -> Floats:
        return normal_limits(self.estimate, self.standard_error, alpha)

    def p_value(self, null: float) -> Floats:
        return 2 * normal_tail(self.estimate - null, self.standard_error)
