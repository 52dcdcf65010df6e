"""What a design leaves to be found from the scores, before any resampling."""

from dataclasses import replace

import numpy as np

from ._draw.draw import draw
from ._draw.fold_scores import Folds
from ._draw.members import members_of
from ._inference.dependence import block_lengths
from ._inputs.options import Options
from ._parallel.batches import in_batches
from ._parallel.progress import Progress
from ._parallel.workers import Workers
from ._plan.budget import reserve
from ._plan.census import Times
from ._plan.plan import Needs, Pairs, Plan
from ._plan.resampling import SERIES, plan_resampling
from ._study import Study
from ._types import Floats
from .metrics._values import mean


def with_block_lengths(study: Study) -> Study:
    """One length serves all of a group's scores, and the differences between them."""
    if study.dataset.blocks is None or study.dataset.blocks.length is not None:
        return study
    # Among ties no one unit moves a quantile, so the mean of its values speaks too.
    has_quantile = any(metric.is_quantile for metric in study.metrics)
    metrics = [*study.metrics, *[mean()] * has_quantile]
    brief = replace(study, metrics=metrics, options=replace(study.options, n_resamples=1))
    plan = plan_resampling(brief, Needs())
    plan = replace(plan, needs=Needs(jackknife=SERIES, tails=True))
    n_sides = max(len(study.models), study.design.n_parts)
    found = in_batches(_block_lengths, n_sides, plan, reserve(plan, study.options), Progress())
    return replace(study, design=replace(study.design, block_length=found.block_length))


def _block_lengths(n_sides: int, plan: Plan, workers: Workers, progress: Progress) -> Times:
    draws = draw(plan, workers, progress)
    own, times = draws.disturbed.jackknife, plan.census.times
    assert own is not None
    assert times is not None
    by_side = own.reshape(len(own), n_sides, -1, own.shape[-1])
    with np.errstate(all="ignore"):
        gaps = (by_side[:, :-1] - by_side[:, -1:]).reshape(len(own), -1, own.shape[-1])
        both = replace(draws.disturbed, jackknife=np.concatenate([own, gaps], axis=1))
        lengths = block_lengths(replace(draws, disturbed=both))
    # The longest, but of a curve's many points not the noisiest.
    share = 1.0 if plan.layout.scores[0].metric.curve is None else 0.8
    length = np.quantile(lengths, share, axis=1, method="higher")
    return Times(length.astype(np.uint32), times.n_times[:, 0])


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
        kept, whole = (_n_even(folds, one) for one in (shares * ~is_skipped, shares))
        census = replace(
            census, n_even_units=census.n_even_units * (kept / whole.clip(1))[:, part, score]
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


def _n_even(folds: Folds, shares: Floats) -> Floats:
    return folds.totals(shares) ** 2 / np.maximum(folds.totals(shares**2), np.finfo(float).tiny)
