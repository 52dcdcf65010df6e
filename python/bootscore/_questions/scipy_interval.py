"""What interval would SciPy give from these replicates?"""

from dataclasses import dataclass, replace

import numpy as np

from .._base.types import Floats
from .._draw.draws import Draws
from .._infer.intervals import Estimates, Intervals
from .._plan.census import Bounds
from .._plan.plan import Plan
from .._plan.resampling import plan_resampling
from .._reporting import cautions
from .._reporting.cautions import Cautions
from .._reporting.reasons import why_undefined
from .._study import Study
from .estimates import Estimation


@dataclass(frozen=True)
class AsInScipy(Estimation):
    #: The replicates of an earlier call, and how many to add.
    earlier: Floats
    n_resamples: int

    def plan(self, study: Study) -> Plan:
        if study.design.n_rows < 2:
            raise ValueError("each sample in data must have two or more observations")
        return plan_resampling(study, replace(self.inference.method.needs, one_more=False))

    def infer(self, plan: Plan, draws: Draws, threads: int) -> Estimates:
        replicates = np.concatenate(
            [self.earlier, draws.replicates[..., : self.n_resamples]], axis=-1
        )
        # SciPy knows no range to clip to.
        anything = np.full(draws.estimate.shape, np.inf)
        extended = replace(
            draws,
            replicates=replicates,
            bounds=Bounds(-anything, anything),
        )
        return super().infer(plan, extended, threads)

    def report(self, study: Study, plan: Plan, findings: Estimates) -> Intervals:
        intervals = findings.intervals.by_row()
        if reasons := why_undefined(study, plan.layout, intervals.estimate, None):
            raise ValueError(reasons.texts[reasons.rows][0])
        found = {
            cautions.UNDEFINED: intervals.n_undefined > 0,
            cautions.ZERO_WIDTH: intervals.standard_error == 0,
        }
        total = np.full(len(reasons.rows), self.earlier.shape[-1] + self.n_resamples)
        Cautions(found, reasons, intervals.n_undefined, total).announce()
        return intervals
