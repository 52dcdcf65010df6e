"""What is a score, on each of several sets of rows? For callers that do their own resampling."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._contrasts.base import Contrasts
from .._draw.draws import Draws
from .._inputs.options import Options
from .._pipeline import answer
from .._plan.layout import Layout
from .._plan.plan import Plan
from .._plan.scores import Scorer
from .._records import Arrays
from .._schemes.bootstrap import Bootstrap
from .._study import Call, Study
from .._types import Array, Floats
from ..metrics._metric import Metric


def point_scores(
    y_true: Any, prediction: Any, metric: Metric, sizes: Array, pos_label: Any
) -> Floats:
    """The metric on consecutive stretches of rows; NaN where it is undefined or has no rows."""
    stretch = np.repeat(np.arange(len(sizes)), sizes)
    options = Options(by=stretch, pos_label=pos_label, seed=0, n_jobs=1, progress=False)
    scores = np.full(len(sizes), np.nan)
    scores[sizes > 0] = answer(
        _Scoring(), Call(y_true, {"the prediction": prediction}, metric, options)
    )
    return scores


@dataclass(frozen=True, eq=False)
class _Scores(Arrays):
    estimate: Floats


class _Scoring:
    contrast = None

    def plan(self, study: Study) -> Plan:
        scorer = Scorer(study)
        layout = Layout.of(scorer.add_all(study.models), n_parts=1)
        return Plan.of(scorer.jobs(Bootstrap(0)), layout)

    def infer(self, draws: Draws, contrasts: Contrasts | None, threads: int) -> _Scores:
        return _Scores(draws.estimate)

    def report(self, study: Study, plan: Plan, findings: _Scores) -> Floats:
        return findings.estimate.ravel()
