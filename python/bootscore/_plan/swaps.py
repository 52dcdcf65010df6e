"""The plan of a swap test: a job for each model and metric, with the baseline's beside it."""

from dataclasses import replace

import numpy as np

from .._base.ranks import midranks
from .._base.types import Array
from .._design.design import Design
from .._inputs.dependence import Blocks
from .._inputs.predictions import Model
from .._schemes.swap import Swap
from .._study import Study
from ..metrics._metric import Metric
from .job import Job
from .layout import Layout, Score
from .plan import Plan
from .scores import Scorer

#: Nothing makes up for what a swap cuts between its blocks, so they are longer than a bootstrap's.
_LONGER = 3


def plan_swaps(study: Study) -> Plan:
    if study.kinds_of_fit != {"fixed"}:
        raise ValueError("a swap test cannot take Runs, Imputations or refits; use compare")
    if study.design.level is not None:
        raise ValueError("Crossed has no independent units to swap; use compare")
    if study.dataset.blocks is not None:
        study = replace(study, design=_in_blocks(study.design, study.dataset.blocks))
    if len(study.dataset.models["b"]) > 1:
        raise ValueError("b must be one model, against which each model in a is tested")
    *models, baseline = study.models
    jobs: dict[int, Job] = {}
    of_a, of_b, notes = list[Score](), list[Score](), dict[str, None]()
    for model in models:
        for metric in study.metrics:
            scorer = Scorer(study, first_key=2 * len(jobs))
            own, other, job = _side_by_side(study, scorer, (model, baseline), metric)
            jobs[own[0].job] = job
            of_a += own
            of_b += other
            notes |= scorer.notes
    if study.options.adjust == "max_t":
        # Joint arrangements need one list of the units that matter.
        joint = _swap(study, np.any([_differs(job) for job in jobs.values()], axis=0))
        jobs = {key: replace(job, scheme=joint, may_rearrange=False) for key, job in jobs.items()}
    layout = Layout.of(of_a + of_b, n_parts=1)
    return Plan.of(jobs, layout, notes).contrasting(*np.arange(len(layout)).reshape(2, -1))


def _in_blocks(design: Design, blocks: Blocks) -> Design:
    """With whole blocks as its clusters."""
    assert design.time is not None
    assert design.block_length is not None
    length = design.block_length * (1 if blocks.length else _LONGER)
    stratum = [] if design.stratum is None else [design.stratum]
    cluster = design.within_groups(design.time // length[design.group()], *stratum)
    return replace(design, cluster=cluster, time=None, block_length=None)


def _side_by_side(
    study: Study, scorer: Scorer, models: tuple[Model, Model], metric: Metric
) -> tuple[list[Score], list[Score], Job]:
    own = scorer.add(models[0], metric)
    builder = scorer.builders[own[0].job]
    half = len(builder.predictions)
    builder.share_nothing_so_far()
    other = scorer.add(models[1], metric)
    first, second = builder.predictions[:half], builder.predictions[half:]
    if [one.shape for one in first] != [one.shape for one in second]:
        raise ValueError(
            f"a and b must have the same number of columns to be swapped for {metric.label}"
        )
    if metric.uses_only_order:
        pooled = any(
            one.average in ("micro", "samples") or one.takes == "relevance" for one in metric.leaves
        )
        ranks = _ranks(first, study.design, pooled) + _ranks(second, study.design, pooled)
        # In a query's ranking, −∞ is no rank but a row that was not returned.
        is_of_queries = any(one.takes == "relevance" for one in metric.leaves)
        builder.predictions[:] = [
            np.where(is_of_queries & (scores == -np.inf), scores, own)
            for scores, own in zip(builder.predictions, ranks)
        ]
    (job,) = scorer.jobs(Swap(0)).values()
    return own, other, replace(job, scheme=_swap(study, _differs(job)))


def _swap(study: Study, differs: Array) -> Swap:
    return Swap(int(study.options.n_resamples), differs)


def _differs(job: Job) -> Array:
    """The rows on which the halves of the predictions differ."""
    partners = zip(job.predictions, job.predictions[len(job.predictions) // 2 :])
    return np.any([(a != b).reshape(len(a), -1).any(axis=1) for a, b in partners], axis=0)


def _ranks(columns: list[Array], design: Design, pooled: bool) -> list[Array]:
    """So that the models' scales do not matter."""
    cell = design.group() if design.fold is None else design.fold
    if not pooled:
        return [midranks(column, cell, design.frequency) for column in columns]
    copies = None if design.frequency is None else design.frequency.repeat(len(columns))
    ranks = midranks(np.column_stack(columns).ravel(), cell.repeat(len(columns)), copies)
    return list(ranks.reshape(-1, len(columns)).T.copy())
