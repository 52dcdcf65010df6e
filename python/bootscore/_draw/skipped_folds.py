"""The folds that a mean leaves out, found before any resampling."""

from dataclasses import replace

import numpy as np

from .._base.types import Floats
from .._inputs.options import Options
from .._plan.budget import reserve
from .._plan.plan import Pairs, Plan
from .fold_scores import Folds
from .members import members_of


def with_skipped_folds(plan: Plan, options: Options) -> Plan:
    """Counts the folds in which a score is undefined, and takes them from its units."""
    if not plan.design.skips_undefined:
        return plan
    folds, workers = Folds.of(plan.design), reserve(plan, options)
    values = {
        key: folds.scored(job, workers).estimates[..., None] for key, job in plan.jobs.items()
    }
    by_score = [one.fits.held(members_of(one, values[one.job])) for one in plan.layout.scores]
    is_skipped = np.array([~np.isfinite(one[0]).any(axis=(1, 2)) for one in by_score]).T
    part, score = plan.layout.part, plan.layout.score
    census = replace(
        plan.census, n_skipped_groups=folds.totals(is_skipped)[:, part, score].astype(np.int64)
    )
    if plan.design.folds_are_drawn:
        shares = folds.shares[:, None]
        kept, whole = (_effective_size(folds, one) for one in (shares * ~is_skipped, shares))
        census = replace(
            census, effective_size=census.effective_size * (kept / whole.clip(1))[:, part, score]
        )
    plan = replace(plan, census=census)
    if plan.pairs is None:
        return plan
    a, b = plan.pairs.a, plan.pairs.b
    plan = plan.contrasting(a, b)
    if plan.design.part is not None or plan.pairs is None:
        return plan
    # A model must not win by being undefined where it is hard.
    patterns, which = np.unique(is_skipped, axis=1, return_inverse=True)
    pairs, of_pair = np.unique(which.ravel()[[score[a], score[b]]], axis=1, return_inverse=True)
    differs = (
        folds.totals(patterns[:, pairs[0]] != patterns[:, pairs[1]])[:, 0, of_pair.ravel()] > 0
    )
    return replace(plan, pairs=Pairs(a, b, replace(plan.pairs.census, has_unlike_folds=differs)))


def _effective_size(folds: Folds, shares: Floats) -> Floats:
    return folds.totals(shares) ** 2 / np.maximum(folds.totals(shares**2), np.finfo(float).tiny)
