"""The last step of every verb."""

from typing import Any

from .._draw.draws import Draws
from .._plan.plan import Plan
from .._results.estimate import Estimate
from .._results.provenance import Provenance
from .._results.report import Report
from .._results.rows import Rows
from .._study import Study
from .cautions import Cautions


def deliver(
    study: Study,
    plan: Plan,
    rows: Rows,
    cautions: Cautions,
    provenance: Provenance,
    sides: Report[Estimate] | None = None,
    draws: Draws | None = None,
) -> Any:
    """A report, or its one result; after any warnings."""
    reasons, has_groups = cautions.reasons, study.dataset.keys or study.dataset.between
    # A lone result cannot be undefined, nor can every row of a report without groups.
    if reasons and (not study.wants_report or (not has_groups and reasons.rows.all())):
        raise ValueError(reasons.texts[reasons.rows][0])
    cautions.announce()
    report = report_of(study, plan, rows, provenance, sides, draws)
    return report if study.wants_report else report[0]


def report_of(
    study: Study,
    plan: Plan,
    rows: Rows,
    provenance: Provenance,
    sides: Report[Estimate] | None = None,
    draws: Draws | None = None,
) -> Report[Any]:
    design = plan.design.for_drawing(plan.origin)
    return Report(provenance, rows, study.dataset.keys, design, sides, draws and draws.by_row())
