"""How do two models, or two groups, differ?"""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from .._base.limits import MAX_REPORT_ROWS, check_limit
from .._base.records import Arrays
from .._base.types import Array
from .._derive.contrast import Contrast
from .._draw.draws import Draws
from .._infer.comparisons import Contrasted, infer_contrasts
from .._infer.intervals import Estimates, Inference
from .._infer.max_t import max_t
from .._infer.multiplicity import adjusted
from .._inputs.keys import find_key, title_of
from .._inputs.options import Adjust
from .._plan.plan import Plan
from .._plan.resampling import plan_resampling
from .._reporting import cautions, objections
from .._reporting.delivery import deliver, report_of
from .._reporting.labels import for_each_group, model_names, pair_names, provenance_of
from .._reporting.orientation import by_covariance, orientation
from .._reporting.reasons import why_no_contrast
from .._results.rows import ComparisonRows, Names
from .._study import Study
from .estimates import estimate_rows, score_rows


@dataclass(frozen=True, eq=False)
class Compared(Arrays):
    sides: Estimates
    pairs: Contrasted


@dataclass(frozen=True)
class Comparing:
    inference: Inference
    contrast: Contrast
    adjust: Adjust
    _: KW_ONLY
    #: The key of the part against which each other is set.
    reference: Any = None

    def plan(self, study: Study) -> Plan:
        for metric in study.metrics:
            self.contrast.check(metric)
        plan = plan_resampling(study, self.inference.method.needs, self.sides(study))
        self.inference.method.check(study, plan)
        return plan

    def sides(self, study: Study) -> tuple[Array, Array]:
        """For each pair, the numbers of its two models, or of its two parts."""
        n_models, baselines = len(study.models), study.dataset.models.get("b", [])
        if study.dataset.between and n_models > 1:
            raise ValueError(
                "between compares groups for one model: pass that alone as a, with no b; of a "
                "Long, keep that model's rows"
            )
        if not study.dataset.between and n_models < 2:
            raise ValueError("compare needs b, or several models in a, or between=")
        if len(baselines) > 1:
            raise ValueError(
                "b must be one model; to compare every pair, put them all in a and leave b out"
            )
        n_sides = max(n_models, study.design.n_parts)
        if self.reference is not None:
            if not study.dataset.between:
                raise ValueError("reference names a value of between=; pass a baseline model as b")
            what = f"the values of {title_of(study.dataset.between)}"
            place = find_key(self.reference, study.dataset.part_keys.tolist(), "reference", what)
            return np.delete(np.arange(n_sides), place), np.full(n_sides - 1, place)
        if baselines:
            return np.arange(n_sides - 1), np.full(n_sides - 1, n_sides - 1)
        n_pairs = study.design.n_groups * n_sides * (n_sides - 1) // 2
        check_limit(n_pairs, MAX_REPORT_ROWS, "pairs", "compare fewer groups or models at once")
        first, second = np.triu_indices(n_sides, 1)
        return first, second

    def subjects(self, study: Study, names: Names, of_a: Array) -> Array:
        """What each pair's `model` is. `of_a` is that of its side a."""
        return of_a if study.dataset.between else pair_names(names, self.contrast)

    @np.errstate(all="ignore")
    def infer(self, plan: Plan, draws: Draws, threads: int) -> Compared:
        inference, pairs = self.inference, self.contrast.of(draws, plan)
        sides = inference.method.of(draws, threads)
        found = infer_contrasts(inference, sides, pairs, plan.n_all_groups, threads)
        if self.adjust == "max_t" and found.tested is not None:
            found = replace(
                found, verdicts=replace(found.verdicts, p_adjusted=max_t(found.tested, pairs))
            )
        return Compared(inference.estimates(sides, inference.alpha, has_rivals=True), found)

    def report(self, study: Study, plan: Plan, findings: Compared) -> Any:
        assert plan.pairs is not None
        layout, a, b = plan.layout, plan.pairs.a, plan.pairs.b
        sides, of_sides = score_rows(study, plan, self.inference, findings.sides)
        first_row = len(layout) * np.arange(study.design.n_groups)[:, None]
        a_row, b_row = (first_row + a).ravel(), (first_row + b).ravel()
        pairs, census = findings.pairs.by_row(), plan.pairs.census.by_row()

        undefined = why_no_contrast(
            of_sides.reasons.take(a_row), of_sides.reasons.take(b_row), census
        )
        undefined = undefined.adding(
            self.contrast.undefined, np.isnan(pairs.estimates.intervals.estimate)
        )
        is_reversed = of_sides.found[cautions.REVERSED] & ~of_sides.reasons.rows
        more = {cautions.REVERSED: is_reversed[a_row] | is_reversed[b_row]}
        if self.inference.method.counts_replicates:
            smallest_p = 2 / (plan.scheme.n_resamples + 1 - pairs.estimates.intervals.n_undefined)
            p_value = undefined.blank(pairs.verdicts.p_value)
            more[cautions.UNRESOLVED] = cautions.unresolved(
                smallest_p, p_value, self.adjust, self.inference.alpha
            )
        rows, found = estimate_rows(
            study, plan, self.inference, layout.take(a), census, pairs.estimates, undefined, more
        )

        verdicts = pairs.verdicts.map(found.reasons.blank)
        if self.adjust != "max_t":
            verdicts = replace(verdicts, p_adjusted=adjusted(verdicts.p_value, self.adjust))
        models = model_names(layout)
        called = study.dataset.part_keys[layout.part] if study.dataset.between else models
        names = Names(called[a], called[b])
        heading = replace(
            rows.heading, model=for_each_group(self.subjects(study, names, models[a]), study)
        )
        has_baseline = self.reference is not None or "b" in study.dataset.models
        signs = orientation(study, plan, sides.intervals)
        if not signs.all():
            signs = np.where(signs == 0, by_covariance(plan).ravel(), signs)
        objection = objections.to_contrasts(
            study,
            (layout.take(a), layout.take(b)),
            (signs[a_row], signs[b_row]),
            found.reasons,
            has_baseline,
        )
        comparisons = ComparisonRows(
            **vars(replace(rows, heading=heading, objection=objection)),
            verdicts=verdicts,
            names=names.map(lambda by_pair: for_each_group(by_pair, study)),
            a_row=a_row,
            b_row=b_row,
        )
        provenance = provenance_of(
            study, plan, self.inference.method.formula, self.contrast, self.adjust
        )
        provenance = replace(provenance, has_baseline=has_baseline)
        of_scores = replace(provenance, contrast=None, adjust=None, simultaneous=False)
        return deliver(
            study,
            plan,
            comparisons,
            found,
            provenance,
            report_of(study, plan, sides, of_scores, draws=findings.sides.draws),
        )
