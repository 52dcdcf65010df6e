"""The path of every call: read, plan, draw, contrast, infer, report."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from ._contrasts.base import Contrast, Contrasts
from ._draw.draw import draw
from ._draw.draws import Draws
from ._parallel.batches import in_batches
from ._parallel.progress import Progress, progress_bar
from ._parallel.workers import Workers
from ._pilots import with_block_lengths, with_skipped_folds
from ._plan.budget import reserve
from ._plan.plan import Plan
from ._records import Arrays
from ._study import Call, Study, read


class Question[Findings: Arrays, Answer](Protocol):
    """What a verb asks. It is sent to a cluster's workers, so it holds none of the data."""

    @property
    def contrast(self) -> Contrast | None: ...

    def plan(self, study: Study) -> Plan: ...

    def infer(self, draws: Draws, contrasts: Contrasts | None, threads: int) -> Findings: ...

    def report(self, study: Study, plan: Plan, findings: Findings) -> Answer: ...


def answer[Findings: Arrays, Answer](question: Question[Findings, Answer], call: Call) -> Answer:
    study = with_block_lengths(read(call))
    return question.report(study, *investigate(question, study))


def investigate[Findings: Arrays](
    question: Question[Findings, object], study: Study
) -> tuple[Plan, Findings]:
    options = study.options
    plan = with_skipped_folds(question.plan(study), options)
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
    draws = draw(plan, workers, progress)
    contrasts = Contrasts.of(draws, question.contrast, plan.pairs)
    return question.infer(draws, contrasts, workers.count)
