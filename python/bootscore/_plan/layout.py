"""What each column of values is."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._base.records import objects
from .._base.types import Array
from ..metrics._metric import Metric
from .fits import Fits
from .job import Task


class Term(NamedTuple):
    share: float
    task: Task


@dataclass(frozen=True)
class Asides:
    """Native tasks that describe the data behind a score."""

    weights: Task | None = None
    follow_up: Task | None = None
    prevalence: Task | None = None
    x: Task | None = None


@dataclass(frozen=True, eq=False)
class Score:
    """One model, metric and horizon."""

    model: Hashable
    metric: Metric
    #: Its horizon's number; None without one, and for an integral over all.
    horizon: int | None
    fits: Fits
    #: The key of the job that holds its tasks.
    job: int
    #: For each member, the terms of a weighted sum of tasks' values; none if its fit failed.
    members: list[list[Term]]
    asides: Asides
    #: The classes that `labels=` or the prediction's columns show to exist.
    n_known_classes: int
    #: Those of `Metric.deviations`.
    deviations: Score | None = None

    @property
    def task(self) -> Task:
        """That of its first member, at its last horizon."""
        return self.members[0][-1].task.leaves[0]

    @property
    def held_tasks(self) -> list[int]:
        """The numbers of those that make up its estimate."""
        tasks = (leaf for terms in self.members for term in terms for leaf in term.task.leaves)
        return [task.number for task in tasks if task.schedule.counts_when_held]


@dataclass(frozen=True, eq=False)
class Layout:
    """A group's columns are its parts, each with every score, each with every point."""

    scores: Sequence[Score]
    #: By column, the number of its score, of its part, and of its point or class.
    score: Array
    part: Array
    point: Array

    @classmethod
    def of(cls, scores: Sequence[Score], n_parts: int) -> Layout:
        of_part = [at for at, score in enumerate(scores) for _ in range(score.metric.width)]
        points = [at for score in scores for at in range(score.metric.width)]
        parts = np.arange(n_parts).repeat(len(of_part))
        return cls(scores, np.array(of_part * n_parts), parts, np.array(points * n_parts))

    def __len__(self) -> int:
        return len(self.score)

    @property
    def is_quantile(self) -> Array:
        return self.by_metric(lambda metric: metric.is_quantile)

    @property
    def labels(self) -> Array | None:
        """By column, its class; None if no score has one for each."""
        each = [score.metric.each for score in self.scores]
        if not any(each):
            return None
        return objects(
            each[score][at] if each[score] else None for score, at in zip(self.score, self.point)
        )

    def model(self, n_models: int) -> Array:
        """By column, the number of its model."""
        return self.score // (len(self.scores) // n_models)

    def take(self, columns: Array | slice) -> Layout:
        return Layout(self.scores, self.score[columns], self.part[columns], self.point[columns])

    def by_metric(self, test: Callable[[Metric], bool]) -> Array:
        return self.by_column([test(score.metric) for score in self.scores], bool)

    def by_column(self, by_score: Sequence[object], dtype: type = object) -> Array:
        values: Array = np.fromiter(by_score, dtype, len(self.scores))
        return values[self.score]
