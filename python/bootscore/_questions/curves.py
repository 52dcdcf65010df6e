"""How sure is each point of a curve?"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base.types import Array
from .._derive.contrast import Contrast
from .._derive.difference import Difference
from .._draw.draws import Draws
from .._infer.intervals import Estimates
from .._plan.census import Census
from .._plan.layout import Layout
from .._plan.plan import Plan
from .._reporting import cautions, objections
from .._reporting.cautions import Cautions
from .._reporting.delivery import deliver
from .._reporting.labels import heading_of, levels_of, model_names, pair_names, provenance_of
from .._reporting.orientation import by_covariance
from .._reporting.reasons import why_undefined, without_the_unsupported
from .._results.rows import BandRows, Curves, Names
from .._study import Study
from .comparisons import Comparing
from .curve_summaries import areas_of, calibrations_of
from .estimates import Estimation


@dataclass(frozen=True)
class CurveEstimation(Estimation):
    @property
    def contrast(self) -> Contrast | None:
        return None

    def report(self, study: Study, plan: Plan, findings: Estimates) -> Any:
        return self._bands(study, plan, findings, plan.layout, plan.census)

    def _bands(
        self,
        study: Study,
        plan: Plan,
        findings: Estimates,
        layout: Layout,
        census: Census,
        models: Array | None = None,
    ) -> Any:
        n_points, inference = study.metrics[0].width, self.inference
        by_point = findings.map(lambda values: values.reshape(-1, n_points, *values.shape[2:]))
        # What does not vary along a curve is read at its first point.
        firsts = slice(None, None, n_points)
        layout, census, first = (
            layout.take(firsts),
            census.columns(firsts).by_row(),
            by_point.map(lambda values: values[:, 0]),
        )
        x, prevalence = by_point.checks.x, first.checks.prevalence
        assert x is not None
        assert prevalence is not None

        most_undefined = np.where(np.isnan(x), 0, by_point.intervals.n_undefined).max(axis=1)
        # A band is lost only with all its points.
        intervals = replace(
            by_point.intervals, n_undefined=by_point.intervals.n_undefined.min(axis=1)
        )
        undefined = why_undefined(study, layout, np.fmax.reduce(intervals.estimate, axis=1), None)
        intervals, reasons = without_the_unsupported(
            intervals, undefined, first.obstacle, census, None, inference.method, study, plan
        )
        intervals = replace(intervals, n_undefined=most_undefined)
        levels = levels_of(study, plan, len(x))
        flags = cautions.of_intervals(
            intervals,
            replace(first, effective_units=np.median(by_point.effective_units, axis=1)),
            census,
            plan.scheme.n_resamples,
            inference.alpha,
        )
        flags |= cautions.of_input(study, len(x))
        found = Cautions(flags, reasons, most_undefined, levels.n_resamples)
        if plan.pairs is None:
            objection = objections.to_scores(study, layout, reasons)
        else:
            signs = by_covariance(plan)
            of_a, of_b = (signs[:, side[firsts]].ravel() for side in (plan.pairs.a, plan.pairs.b))
            objection = objections.to_contrasts(
                study, (layout, layout), (of_a, of_b), reasons, True
            )
        rows = BandRows(
            heading=heading_of(study, layout, census, None if models is None else models[firsts]),
            warning=found.texts(),
            curves=Curves(
                x, intervals.estimate, intervals.low, intervals.high, intervals.replicates
            ),
            levels=levels,
            n_undefined=most_undefined,
            prevalence=prevalence,
            objection=objection,
            areas=areas_of(self, study, reasons),
            calibrations=calibrations_of(study, plan),
        )
        return deliver(study, plan, rows, found, provenance_of(study, plan, contrast=self.contrast))


@dataclass(frozen=True)
class CurveComparing(CurveEstimation):
    @property
    def contrast(self) -> Contrast:
        return Difference()

    def plan(self, study: Study) -> Plan:
        return Comparing(self.inference, self.contrast, None).plan(study)

    def infer(self, plan: Plan, draws: Draws, threads: int) -> Estimates:
        return super().infer(plan, self.contrast.of(draws, plan).draws(), threads)

    def report(self, study: Study, plan: Plan, findings: Estimates) -> Any:
        pairs, models = plan.pairs, model_names(plan.layout)
        assert pairs is not None
        names = pair_names(Names(models[pairs.a], models[pairs.b]), self.contrast)
        return self._bands(study, plan, findings, plan.layout.take(pairs.a), pairs.census, names)
