"""Is a prediction linked to the outcome? Are two predictions interchangeable?"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base.records import objects
from .._base.types import Array
from .._derive.contrast import Contrast
from .._draw.draws import Draws
from .._infer.multiplicity import adjusted
from .._infer.permutation import Tests, adjust_by_max_t, infer_tests
from .._inputs.options import Adjust, Alternative
from .._plan.plan import Plan
from .._plan.shuffles import plan_shuffles
from .._plan.swaps import plan_swaps
from .._reporting import cautions
from .._reporting.cautions import Caution, Cautions
from .._reporting.delivery import deliver
from .._reporting.labels import for_each_group, heading_of, model_names, pair_names, provenance_of
from .._reporting.reasons import why_no_contrast, why_undefined
from .._results.rows import Names, PermutationRows
from .._study import Study
from ..metrics._metric import Scale
from ..metrics._values import no_direction

#: The level against which too few arrangements are judged.
_ALPHA = 0.05


@dataclass(frozen=True)
class PermutationTesting:
    #: That of a swap test; None for a shuffle.
    contrast: Contrast | None
    alternative: Alternative
    adjust: Adjust
    keep_replicates: bool

    def plan(self, study: Study) -> Plan:
        plan = plan_shuffles(study) if self.contrast is None else plan_swaps(study)
        for metric in study.metrics:
            self._side(metric.scale)
        return plan

    @np.errstate(all="ignore")
    def infer(self, plan: Plan, draws: Draws, threads: int) -> Tests:
        draws = draws if self.contrast is None else self.contrast.of(draws, plan).draws()
        side = np.array([self._side(scale) for scale in draws.traits.scale[0]])
        tests = infer_tests(draws, side, threads)
        if self.adjust == "max_t":
            tests = adjust_by_max_t(tests, side)
        return tests if self.keep_replicates else replace(tests, replicates=None)

    def report(self, study: Study, plan: Plan, findings: Tests) -> Any:
        layout, census, tests = plan.layout, plan.census, findings.by_row()
        names = models = None
        if plan.pairs is not None and self.contrast is not None:
            names = Names(model_names(layout)[plan.pairs.a], model_names(layout)[plan.pairs.b])
            layout, census, models = (
                layout.take(plan.pairs.a),
                plan.pairs.census,
                pair_names(names, self.contrast),
            )
        reasons = why_undefined(study, layout, tests.statistic, None)
        reasons = why_no_contrast(reasons, reasons, census.by_row())
        p_value = reasons.blank(tests.p_value)
        p_adjusted = (
            reasons.blank(tests.p_adjusted)
            if self.adjust == "max_t"
            else adjusted(p_value, self.adjust)
        )
        tests = replace(tests, p_value=p_value, p_adjusted=p_adjusted)
        flags = self._cautions(tests, plan) | cautions.of_input(study, len(p_value))
        found = Cautions(flags, reasons, tests.n_undefined, tests.n_resamples)
        rows = PermutationRows(
            heading=heading_of(study, layout, census.by_row(), models),
            warning=found.texts(),
            tests=tests,
            alternative=objects([self.alternative]).repeat(len(p_value)),
            names=names and names.map(lambda by_pair: for_each_group(by_pair, study)),
        )
        return deliver(
            study, plan, rows, found, provenance_of(study, plan, None, self.contrast, self.adjust)
        )

    def _side(self, scale: Scale) -> int:
        if self.alternative != "better":
            return {"greater": 1, "less": -1, "two-sided": 0}[self.alternative]
        if scale.higher_is_better is None:
            error = no_direction("alternative='better'")
            raise ValueError(f"{error}; or pass alternative='greater', 'less' or 'two-sided'")
        return 1 if scale.higher_is_better else -1

    def _cautions(self, tests: Tests, plan: Plan) -> dict[Caution, Array]:
        smallest_p = (1 + (self.alternative == "two-sided")) / (plan.scheme.n_resamples + 1)
        unresolved = cautions.unresolved(np.array([smallest_p]), tests.p_value, self.adjust, _ALPHA)
        found = {
            cautions.UNDEFINED: tests.n_undefined > 0,
            cautions.UNRESOLVED: unresolved & ~tests.exact,
        }
        if self.contrast is None:
            are_too_few = tests.exact & (tests.n_resamples * _ALPHA < 1)
            are_alike = tests.null_sd <= 1e-12 * np.abs(tests.statistic)
            found[cautions.FEW_ARRANGEMENTS] = are_too_few | are_alike
        return found
