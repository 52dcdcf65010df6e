"""Whether a score surely ranks better than chance, or surely worse, as a reversed one does."""

import numpy as np

from .._base.types import Array
from .._infer.intervals import Intervals
from .._plan.layout import Score
from .._plan.plan import Plan
from .._study import Study
from .labels import for_each_group

#: In standard errors, a lean that chance does not explain.
_SURE = 3


def orientation(study: Study, plan: Plan, intervals: Intervals) -> Array:
    """By row of a report of scores: 1 if better, −1 if worse, and 0 if unsure or without chance."""
    layout = plan.layout
    chance = layout.by_column([score.metric.reversed_below for score in layout.scores], float)
    chance = for_each_group(np.where(chance > -np.inf, chance, np.nan), study)
    signs = 1 * (intervals.low > chance) - (intervals.high < chance)
    by_group, by_model = signs.reshape(plan.design.n_groups, -1), {}
    for number, score in enumerate(layout.scores):
        if score.metric.takes == "relevance":
            if score.model not in by_model:
                by_model[score.model] = _of_queries(study, plan, score)
            by_group[:, layout.score == number] = by_model[score.model][:, None]
    return signs


@np.errstate(all="ignore")
def by_covariance(plan: Plan) -> Array:
    """The same by group and column, for any score of two classes: by whether the prediction rises
    with the outcome. A loss has no level of chance that would show that."""
    design, signs = plan.design, np.zeros((plan.design.n_groups, len(plan.layout)), int)
    cell, n_cells, found = design.cell(), design.n_groups * design.n_parts, {}
    for number, score in enumerate(plan.layout.scores):
        job, task = plan.jobs[score.job], score.task
        if (
            task.n_classes != 2
            or task.outcome is None
            or len(task.predictions) > 1
            or not job.is_native
        ):
            continue
        if (key := (task.outcome, task.predictions)) not in found:
            y, x = job.outcomes[task.outcome], job.predictions[task.predictions[0]]
            copies = ~np.isnan(y) * (1.0 if design.frequency is None else design.frequency)
            y = np.nan_to_num(y) * copies
            terms = (copies, y, x * copies, x * y, x * x * copies)
            n, of_y, of_x, of_both, squares = (np.bincount(cell, one, n_cells) for one in terms)
            correlation = (n * of_both - of_x * of_y) / np.sqrt(
                (n * squares - of_x**2) * of_y * (n - of_y)
            )
            z = correlation * np.sqrt(n)
            found[key] = (1 * (z > _SURE) - (z < -_SURE)).reshape(design.n_groups, -1)
        columns = plan.layout.score == number
        signs[:, columns] = found[key][:, plan.layout.part[columns]]
    return signs


@np.errstate(all="ignore")
def _of_queries(study: Study, plan: Plan, score: Score) -> Array:
    """By group, a sign test of whether a query's relevant rows outscore its other returned ones.
    The metric itself cannot tell, since it sees only the top."""
    job, task = plan.jobs[score.job], score.task
    design, columns = job.design, [job.predictions[at] for at in task.predictions]
    if design.fold is not None and len(columns) == 1 and task.outcome is not None:
        scores, relevance, query = columns[0], job.outcomes[task.outcome], design.fold
        group = design.group()
    else:
        design, outcome = study.design, study.dataset.outcome
        if design.n_rows != job.design.n_rows:
            return np.zeros(design.n_groups, int)
        scores, relevance = np.concatenate(columns), np.concatenate([x.floats() for x in outcome])
        query, group = (
            np.tile(x, len(columns)) for x in (np.arange(design.n_rows), design.group())
        )
    n_queries, is_returned = int(query.max()) + 1, scores > -np.inf
    side = (2 * query.astype(np.intp) + (relevance > 0))[is_returned]
    totals, sizes = (np.bincount(side, one, 2 * n_queries) for one in (scores[is_returned], None))
    others, relevant = (totals / sizes).reshape(-1, 2).T
    leans = 1 * (relevant > others) - (relevant < others)
    of_query = np.zeros(n_queries, np.intp)
    of_query[query] = group
    lead, count = (np.bincount(of_query, one, design.n_groups) for one in (leans, np.abs(leans)))
    return np.sign(lead).astype(int) * (lead**2 > _SURE**2 * count)
