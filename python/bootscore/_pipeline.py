"""The path of every call: read, plan, draw, derive, calibrate, infer, report."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from ._base.records import Arrays
from ._derive.norms import with_noise
from ._draw.draw import Drawer
from ._draw.draws import Draws
from ._draw.skipped_folds import with_skipped_folds
from ._parallel.batches import in_batches
from ._parallel.progress import Progress, progress_bar
from ._parallel.workers import Workers
from ._plan.budget import reserve
from ._plan.plan import Plan
from ._sources.base import Source, with_sources
from ._sources.time import with_block_lengths
from ._study import Call, Study, read


class Question[Findings: Arrays, Answer](Protocol):
    """What a verb asks. It is sent to a cluster's workers, so it holds none of the data."""

    def plan(self, study: Study) -> Plan: ...

    def infer(self, plan: Plan, draws: Draws, threads: int) -> Findings:
        """Derive, calibrate and infer, for a batch of the groups."""

    def report(self, study: Study, plan: Plan, findings: Findings) -> Answer: ...


def answer[Findings: Arrays, Answer](question: Question[Findings, Answer], call: Call) -> Answer:
    study = with_block_lengths(read(call))
    return question.report(study, *investigate(question, study))


def investigate[Findings: Arrays](
    question: Question[Findings, object], study: Study
) -> tuple[Plan, Findings]:
    options = study.options
    plan = with_skipped_folds(question.plan(study), options)
    for source in Source.all_in(plan) if plan.needs.sources else ():
        plan = replace(plan, needs=source.needs(plan.needs))
    if (is_absent := study.dataset.is_absent) is not None:
        by_name = {model.name: own for model, own in zip(study.models, is_absent)}
        by_score = np.transpose([by_name[score.model] for score in plan.layout.scores])
        plan = replace(plan, is_absent=by_score[:, plan.layout.score])
    with progress_bar(options.progress) as progress:
        return plan, in_batches(_find, question, plan, reserve(plan, options), progress)


def _find[Findings: Arrays](
    question: Question[Findings, object], plan: Plan, workers: Workers, progress: Progress
) -> Findings:
    """For a batch of groups, here or on a cluster."""
    drawer = Drawer(plan, workers, progress)
    draws = with_sources(drawer.draws(), drawer) if plan.needs.sources else drawer.draws()
    return question.infer(plan, with_noise(draws) if plan.has_rivals else draws, workers.count)
