"""From the values of a job's tasks to those of a score's members."""

import numpy as np

from .._base.types import Floats
from .._plan.layout import Score, Term
from ..metrics._corpus import finish_totals


def members_of(score: Score, values: Floats) -> Floats:
    """By member, from a job's values by group, part, value and replicate."""
    members = [_member(score, terms, values) for terms in score.members]
    return members[0][None] if len(members) == 1 else np.stack(members)


def _member(score: Score, terms: list[Term], values: Floats) -> Floats:
    if not terms:
        return np.full_like(values[:, :, : score.metric.width], np.nan)
    if len(terms) > 1:
        return np.sum([share * values[:, :, task.values] for share, task in terms], axis=0)
    task = terms[0].task
    if score.metric.of_totals is None or task.derived is not None:
        return values[:, :, task.values]
    totals = np.moveaxis(values[:, :, task.values], 2, -1)
    finished = finish_totals(score.metric.of_totals, totals.reshape(-1, task.width))
    return finished.reshape(totals.shape[:-1])[:, :, None]
