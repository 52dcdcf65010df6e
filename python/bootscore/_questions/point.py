"""What is a score, on each of several sets of rows? For callers that do their own resampling."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .._base.records import Arrays
from .._base.types import Array, Floats
from .._draw.draws import Draws
from .._inputs.options import Options
from .._inputs.predictions import Model
from .._pipeline import answer, investigate
from .._plan.layout import Layout
from .._plan.plan import Plan
from .._plan.scores import Scorer
from .._schemes.base import Scheme
from .._schemes.bootstrap import Bootstrap
from .._schemes.counted import Counted
from .._study import Call, Study
from ..metrics._metric import Metric


def point_scores(
    y_true: Any, prediction: Any, metric: Metric, sizes: Array, pos_label: Any
) -> Floats:
    """The metric on consecutive sets of rows; NaN where it is undefined or has no rows."""
    scores = np.full(len(sizes), np.nan)
    group = np.repeat(np.arange(len(sizes)), sizes)
    found = scores_of(y_true, prediction, metric, Options(by=group, pos_label=pos_label))
    scores[sizes > 0] = found.values[:, 0, 0]
    return scores


def scores_of(
    y_true: Any, prediction: Any, metric: Metric, options: Options, counts: Array | None = None
) -> Scores:
    """On the rows, and then with each column of `counts` as their numbers of copies. The rows of a
    group of `by` are adjacent."""
    options = replace(options, seed=0, n_jobs=1, progress=False)
    scheme = Bootstrap(0) if counts is None else Counted(counts.shape[1], counts.astype(np.uint8))
    return answer(_Scoring(scheme), Call(y_true, {"the prediction": prediction}, metric, options))


def on_the_data(study: Study, model: Model, metrics: list[Metric]) -> Floats:
    """By group and column, the scores of one of a study's models on other metrics."""
    options = replace(study.options, n_jobs=1, progress=False)
    study = replace(study, metrics=metrics, options=options)
    return investigate(_Scoring(Bootstrap(0), model), study)[1].values[..., 0]


class Scores(NamedTuple):
    #: By group, column and weighting.
    values: Floats
    layout: Layout


@dataclass(frozen=True, eq=False)
class _Values(Arrays):
    values: Floats


@dataclass(frozen=True)
class _Scoring:
    scheme: Scheme
    #: By default, all.
    model: Model | None = None

    def plan(self, study: Study) -> Plan:
        scorer = Scorer(study)
        layout = Layout.of(
            scorer.add_all(study.models if self.model is None else [self.model]), n_parts=1
        )
        return Plan.of(scorer.jobs(self.scheme), layout)

    def infer(self, plan: Plan, draws: Draws, threads: int) -> _Values:
        return _Values(np.concatenate([draws.estimate[..., None], draws.replicates], axis=-1))

    def report(self, study: Study, plan: Plan, findings: _Values) -> Scores:
        return Scores(findings.values, plan.layout)
