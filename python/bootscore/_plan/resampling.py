"""The plan of an interval: every score on shared resamples."""

from dataclasses import replace

import numpy as np

from .._schemes.base import Scheme
from .._schemes.bootstrap import Bootstrap
from .._schemes.given import Given
from .._study import Study
from .._types import Array
from .layout import Layout
from .plan import Needs, Pairs, Plan
from .scores import Scorer
from .support import Units


def plan_resampling(study: Study, needs: Needs, sides: tuple[Array, Array] | None = None) -> Plan:
    """`sides` are the numbers of the models to contrast; with `between`, of the parts."""
    scorer = Scorer(study, with_asides=True)
    layout = Layout.of(scorer.add_all(study.models), study.design.n_parts)
    jobs = scorer.jobs(choose_scheme(study) if needs.replicates else Bootstrap(0))
    plan = Plan.of(study, jobs, layout, scorer.notes)
    units = Units(study.design, study.follow_up, jobs)
    support = units.support(layout, plan.bounds.high)
    plan = replace(plan, needs=needs, census=replace(plan.census, support=support))
    if sides is None:
        return plan
    per_side = len(layout) // max(len(study.models), study.design.n_parts)
    a, b = ((side[:, None] * per_side + np.arange(per_side)).ravel() for side in sides)
    plan = plan.contrasting(a, b)
    assert plan.pairs is not None
    return replace(
        plan,
        pairs=Pairs(
            a, b, replace(plan.pairs.census, support=units.of_pairs(support, layout, a, b))
        ),
    )


def choose_scheme(study: Study) -> Scheme:
    if study.given is not None:
        return Given(len(study.given), study.given.ravel())
    return Bootstrap(int(study.options.n_resamples))
