"""The plan of an interval: every score on shared resamples."""

from dataclasses import replace

import numpy as np

from .._base.types import Array
from .._inputs.suitability import check_takes_weights
from .._schemes.base import Scheme
from .._schemes.blocks import CircularBlocks
from .._schemes.bootstrap import Bootstrap
from .._schemes.crossed import BothFactors
from .._schemes.given import Given
from .._schemes.rao_wu import RaoWu
from .._study import Study
from .layout import Layout
from .plan import Needs, Plan
from .probes import with_probes
from .rearranging import rearranged
from .scores import Scorer

#: Enough to show the tails of the units' influence, however they fall into sets.
_JACKKNIFE_SETS = 512


def plan_resampling(study: Study, needs: Needs, sides: tuple[Array, Array] | None = None) -> Plan:
    """`sides` are the numbers of the models to contrast; with `between`, of the parts."""
    scorer = Scorer(study, with_asides=True)
    scores, design = scorer.add_all(study.models), study.design
    layout = Layout.of(scores, design.n_parts)
    scheme = choose_scheme(study) if needs.replicates else Bootstrap(0)
    if scheme.gives_weights or (needs.leaves_out_each and design.stratum is not None):
        for metric in study.metrics:
            check_takes_weights(metric, "strata and clusters, or strata and the jackknife")
    jobs = scorer.jobs(scheme)
    origin = study.dataset.origin
    may_be_ranked = len(study.models) > 1 and study.options.keep_replicates
    has_rivals = sides is not None or (may_be_ranked and study.metrics[0].curve is None)
    if scorer.native in jobs:
        sorts = needs.replicates and any(
            one.uses_only_order or one.is_quantile for one in study.metrics
        )
        jobs[scorer.native], later = rearranged(jobs[scorer.native], sorts)
        origin = origin.then(later) if origin and later else origin or later
    if needs.one_more:
        alpha = 1 - float(study.options.confidence_level)
        jobs = with_probes(jobs, scores, alpha, is_paired=has_rivals and design.part is None)
    plan = replace(Plan.of(jobs, layout, scorer.notes, needs, origin), has_rivals=has_rivals)
    if (
        all(one.is_mean_of_values for one in study.metrics)
        and np.isinf(plan.bounds.high - plan.bounds.low).all()
    ):
        # Such values have no ends for one more unit to take.
        plan = replace(plan, jobs={key: replace(job, probing=None) for key, job in jobs.items()})
    if needs.tails and _needs_tails(plan):
        plan = replace(plan, needs=replace(needs, jackknife=_JACKKNIFE_SETS))
    if sides is None:
        return plan
    per_side = len(layout) // max(len(study.models), study.design.n_parts)
    a, b = ((side[:, None] * per_side + np.arange(per_side)).ravel() for side in sides)
    return plan.contrasting(a, b)


def _needs_tails(plan: Plan) -> bool:
    """Whether some score has neither a failing unit that can be made up, nor is a quantile."""
    scores = [score for score in plan.layout.scores if not score.metric.is_quantile]
    if plan.design.cluster is not None:
        return bool(scores)
    scores = [score for score in scores if not plan.jobs[score.job].has_classes(score.task)]
    are_means = all(score.metric.is_mean_of_values for score in scores)
    return bool(scores) and not (
        are_means and np.isfinite(plan.bounds.high - plan.bounds.low).all()
    )


def choose_scheme(study: Study) -> Scheme:
    if study.given is not None:
        return Given(len(study.given), study.given.ravel())
    design, n_resamples = study.design, int(study.options.n_resamples)
    if design.level is not None:
        return BothFactors.of(n_resamples, design)
    if design.stratum_size is not None:
        return RaoWu(n_resamples, design.cohort)
    return Bootstrap(n_resamples) if design.time is None else CircularBlocks(n_resamples)
