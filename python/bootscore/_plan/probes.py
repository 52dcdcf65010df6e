"""Plans to ask each score what one more unit would do to it; see `rust/core/src/probes/`."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .._inputs.status import CASE
from ..metrics._metric import Metric
from .job import Job, Probe, Probing
from .layout import Score
from .stand_in import StandIn

#: Of many classes so many of the rarest are tried, the commonest, and the absent ones.
_MOST_RARE = 7
#: The fewest observed rows that a contrast tries with either class. They fill four tiles.
_RELABELLED = 128
#: The most of them, times a group's rows; and the most that a Python function tries.
_MOST_WORK, _MOST_FOR_A_FUNCTION = 1 << 24, 512
#: So many rows show at a glance that most numbers are no two classes.
_GLANCE = 32


def with_probes(
    jobs: dict[int, Job], scores: list[Score], alpha: float, is_paired: bool
) -> dict[int, Job]:
    """All jobs get the same trials, so that their values line up."""
    stand_ins = {key: StandIn.of(job) for key, job in jobs.items() if not job.is_native}
    native = {key: stand_ins[key].job if key in stand_ins else job for key, job in jobs.items()}
    probes: dict[int, list[Probe | None]] = {key: [None] * len(jobs[key].tasks) for key in jobs}
    classes: dict[int, int | None] = {}
    labelled_by = {key: list(range(len(job.outcomes))) for key, job in jobs.items()}
    n_known = {key: [0] * len(job.outcomes) for key, job in jobs.items()}
    n_kinds, has_edges, is_graded = 0, False, False
    for score in scores:
        job = native[score.job]
        imputed = {place: own for own in _imputed_outcomes(job, score) for place in own}
        for place, own in imputed.items():
            labelled_by[score.job][place] = own[-1]
        for number, metric in zip(score.held_tasks, itertools.cycle(score.metric.leaves)):
            task = job.tasks[number]
            if metric.takes == "relevance" and task.kinds is None:
                n_kinds = max(n_kinds, 1)
                probes[score.job][number] = Probe(False, metric.range, 0, is_a_fold=True)
                continue
            if task.outcome is None:
                n_kinds = max(n_kinds, len(task.predictions))
                has_edges |= metric.may_be_a_value
            elif task.n_classes or (
                score.job not in stand_ins
                and _is_two_valued(job, imputed.get(task.outcome, [task.outcome]))
            ):
                n_kinds, classes[score.job] = (
                    max(n_kinds, task.n_classes, 2),
                    task.outcome if task.kinds is None else task.kinds,
                )
                known = n_known[score.job]
                known[task.outcome] = max(
                    known[task.outcome], score.n_known_classes * (task.kinds is None)
                )
                is_graded |= metric.takes != "labels"
            else:
                continue
            is_call = metric.takes == "labels" or (
                score.job in stand_ins and stand_ins[score.job].are_calls[number]
            )
            probes[score.job][number] = Probe(
                is_call, _stated_ends(metric), _n_passed(metric), task.kinds
            )
    if not n_kinds:
        return jobs

    for key, job in jobs.items():
        _probe_derived(job, probes[key])
    relabelled = {
        key: _n_relabelled(native[key], classes.get(key) if n_kinds == 2 else None, job.is_native)
        if is_paired and is_graded
        else [0] * job.design.n_groups
        for key, job in jobs.items()
    }
    most = max(map(max, relabelled.values()))
    # A score for each class needs a unit of each.
    most_rare = max(_MOST_RARE, *(len(score.metric.each) for score in scores))
    shape = (
        min(n_kinds, most_rare + 2),
        most_rare,
        # So many units beyond all that were seen would be a surprise.
        round(-math.log(alpha / 2)) if has_edges else 0,
    )
    return {
        key: replace(
            job,
            probing=Probing(
                classes.get(key),
                n_known[key],
                labelled_by[key],
                *shape,
                relabelled[key],
                most,
                probes[key],
                stand_ins.get(key),
            ),
        )
        for key, job in jobs.items()
    }


def _n_relabelled(job: Job, two_classes: int | None, is_native: bool) -> list[int]:
    """By group. Which rows are tried depends on their order, and the rarer a class, the more one
    row weighs. So many are tried that their choice moves a limit no more than the seed does."""
    design, wanted = job.design, np.full(job.design.n_groups, float(_RELABELLED))
    if two_classes is not None:
        labels = job.outcomes[two_classes] if job.follow_up is None else job.follow_up.status
        is_one = labels == (labels[0] if job.follow_up is None else CASE)
        cell = 2 * design.group().astype(np.intp) + is_one
        rarer = np.bincount(cell, design.frequency, 2 * design.n_groups).reshape(-1, 2).min(axis=1)
        wanted = wanted * np.maximum(_RELABELLED / rarer.clip(1), 1) ** 2
    most = np.maximum(_MOST_WORK // design.sizes.clip(1), _RELABELLED)
    most = most if is_native else np.minimum(most, _MOST_FOR_A_FUNCTION)
    return np.minimum(wanted, np.minimum(design.sizes, most)).astype(int).tolist()


def _probe_derived(job: Job, probes: list[Probe | None]) -> None:
    """A derived task is tried with all that it is made of, or not at all."""
    is_whole: dict[int, bool] = {}
    for task in reversed(job.tasks):
        own = [probes[leaf.number] for leaf in task.leaves]
        is_tried = is_whole.get(task.number, all(own))
        probes[task.number] = own[0] if is_tried else None
        if task.derived is not None:
            is_whole |= {part.number: is_tried for part in task.derived.parts}


def _imputed_outcomes(job: Job, score: Score) -> Iterator[list[int]]:
    """For each of its leaves, the places of its members' outcomes."""
    by_member = [terms[-1].task.leaves for terms in score.members if terms]
    for leaves in zip(*by_member):
        places = (job.tasks[leaf.number].outcome for leaf in leaves)
        yield [place for place in places if place is not None]


def _is_two_valued(job: Job, places: list[int]) -> bool:
    outcomes = [job.outcomes[place] for place in set(places)]
    return len(set(outcomes[0][:_GLANCE].tolist())) <= 2 and len(np.unique(outcomes)) == 2


def _stated_ends(metric: Metric) -> tuple[float, float] | None:
    if metric.cutoffs:
        # All that counts is on which side of them a risk is.
        return 0.0, 1.0
    if metric.takes == "class_scores":
        # Ties give shares of a success, but one more row may be a whole one, or none.
        return 0.0, 1.0
    return metric.range if metric.is_mean_of_values and np.isfinite(metric.range).all() else None


def _n_passed(metric: Metric) -> int:
    """Log odds have no bound, and a limit is about three units away, so a lone sure prediction
    must not speak for all three."""
    return 2 if metric.clips or metric.takes == "odds" else 0
