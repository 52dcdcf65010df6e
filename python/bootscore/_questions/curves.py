"""How sure is each point of a curve?"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._contrasts.base import Contrasts
from .._draw.draws import Draws
from .._inference.intervals import Estimates
from .._plan.plan import Plan
from .._reporting import cautions
from .._reporting.cautions import Cautions
from .._reporting.delivery import deliver
from .._reporting.labels import heading_of, levels_of, provenance_of
from .._reporting.reasons import why_undefined, without_the_unsupported
from .._results.rows import BandRows, Curves
from .._study import Study
from .estimates import Estimation


@dataclass(frozen=True)
class CurveEstimation(Estimation):
    def infer(self, draws: Draws, contrasts: Contrasts | None, threads: int) -> Estimates:
        points, support = draws.checks.points, draws.census.support
        if points is not None and points.sizes is not None and support is not None:
            sizes = np.fmin(points.sizes, support.units)
            draws = replace(
                draws,
                census=replace(draws.census, support=replace(support, units=sizes, rows=sizes)),
            )
        return super().infer(draws, contrasts, threads)

    def report(self, study: Study, plan: Plan, findings: Estimates) -> Any:
        n_points, inference = study.metrics[0].width, self.inference
        by_point = findings.map(lambda values: values.reshape(-1, n_points, *values.shape[2:]))
        # What does not vary along a curve is read at its first point.
        firsts = slice(None, None, n_points)
        layout, census, first = (
            plan.layout.take(firsts),
            plan.census.columns(firsts).by_row(),
            by_point.map(lambda values: values[:, 0]),
        )
        assert by_point.checks.points is not None
        x, prevalence = by_point.checks.points.x, by_point.checks.points.prevalence[:, 0]

        most_undefined = np.where(np.isnan(x), 0, by_point.intervals.n_undefined).max(axis=1)
        intervals = replace(by_point.intervals, n_undefined=most_undefined)
        undefined = why_undefined(study, layout, np.fmax.reduce(intervals.estimate, axis=1), None)
        intervals, reasons = without_the_unsupported(
            intervals, undefined, census, None, inference.method, study, plan
        )
        levels = levels_of(study, plan, len(x))
        flags = cautions.of_intervals(
            intervals,
            first.effective_units,
            census,
            first.checks,
            plan.scheme.n_resamples,
            inference.alpha,
        )
        found = Cautions(flags, reasons, most_undefined, levels.n_resamples)
        rows = BandRows(
            heading=heading_of(study, layout, census),
            warning=found.texts(),
            curves=Curves(
                x, intervals.estimate, intervals.low, intervals.high, intervals.replicates
            ),
            levels=levels,
            n_undefined=most_undefined,
            prevalence=prevalence,
        )
        return deliver(study, rows, found, provenance_of(study, plan))
