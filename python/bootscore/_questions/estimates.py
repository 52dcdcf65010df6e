"""How sure is each score?"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base.types import Array
from .._draw.draws import Draws
from .._infer.intervals import Estimates, Inference
from .._plan.census import Census
from .._plan.layout import Layout
from .._plan.plan import Plan
from .._plan.resampling import plan_resampling
from .._reporting import cautions, objections
from .._reporting.cautions import Caution, Cautions
from .._reporting.delivery import deliver
from .._reporting.labels import for_each_group, heading_of, levels_of, provenance_of
from .._reporting.orientation import orientation
from .._reporting.reasons import Reasons, beyond_range, why_undefined, without_the_unsupported
from .._results.rows import DiagnosticRows, EstimateRows
from .._study import Study


@dataclass(frozen=True)
class Estimation:
    inference: Inference

    def plan(self, study: Study) -> Plan:
        plan = plan_resampling(study, self.inference.method.needs)
        self.inference.method.check(study, plan)
        return plan

    @np.errstate(all="ignore")
    def infer(self, plan: Plan, draws: Draws, threads: int) -> Estimates:
        inference, sampling = self.inference, self.inference.method.of(draws, threads)
        alpha = inference.alpha_of_each([sampling], plan.n_all_groups)
        return inference.estimates(sampling, alpha, plan.has_rivals and not draws.is_derived)

    def report(self, study: Study, plan: Plan, findings: Estimates) -> Any:
        rows, found = score_rows(study, plan, self.inference, findings)
        provenance = provenance_of(study, plan, self.inference.method.formula)
        return deliver(study, plan, rows, found, provenance, draws=findings.draws)


def score_rows(
    study: Study, plan: Plan, inference: Inference, estimates: Estimates
) -> tuple[EstimateRows, Cautions]:
    layout, estimates = plan.layout, estimates.by_row()
    undefined = why_undefined(study, layout, estimates.intervals.estimate, estimates.checks.failure)
    if any(metric.function or metric.of_totals or metric.parts for metric in study.metrics):
        undefined = beyond_range(undefined, estimates.intervals.estimate, plan.bounds.by_row())
    more = {cautions.REVERSED: orientation(study, plan, estimates.intervals) < 0}
    rows, found = estimate_rows(
        study, plan, inference, layout, plan.census.by_row(), estimates, undefined, more
    )
    if (objection := objections.to_scores(study, layout, found.reasons)) is not None:
        rows = replace(rows, objection=objection)
    if study.dataset.between:
        rows = replace(rows, part=for_each_group(study.dataset.part_keys[layout.part], study))
    return rows, found


def estimate_rows(
    study: Study,
    plan: Plan,
    inference: Inference,
    layout: Layout,
    census: Census,
    estimates: Estimates,
    undefined: Reasons,
    more: dict[Caution, Array],
) -> tuple[EstimateRows, Cautions]:
    """For scores and for contrasts alike. Arrays are by row."""
    checks, levels = estimates.checks, levels_of(study, plan, len(undefined.rows))
    intervals, reasons = without_the_unsupported(
        estimates.intervals,
        undefined,
        estimates.obstacle,
        census,
        checks.failure,
        inference.method,
        study,
        plan,
    )
    flags = cautions.of_intervals(
        intervals,
        estimates,
        census,
        plan.scheme.n_resamples,
        inference.alpha,
    )
    found = Cautions(
        flags | more | cautions.of_input(study, len(reasons.rows)),
        reasons,
        intervals.n_undefined,
        levels.n_resamples,
    )
    diagnostics = DiagnosticRows(
        estimates.effective_units,
        estimates.shape,
        estimates.bca,
        checks.weights,
        checks.censoring,
        census.events,
        census.classes,
        None if census.times is None else census.times.block_length,
        census.prevalence if checks.prevalence is None else checks.prevalence,
        estimates.allowance,
        estimates.freedom,
    )
    rows = EstimateRows(
        heading=heading_of(study, layout, census),
        warning=found.texts(),
        intervals=intervals,
        levels=levels,
        diagnostics=diagnostics,
        scale=for_each_group(
            layout.by_column([score.metric.scale for score in layout.scores]), study
        ),
        part=None,
    )
    return rows, found
