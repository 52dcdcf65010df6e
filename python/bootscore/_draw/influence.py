"""DeLong's terms: each row's influence on an AUC."""

from dataclasses import dataclass

import numpy as np

from .._design import Design
from .._plan.layout import Layout
from .._plan.plan import Plan
from .._ranks import midranks_with_marked
from .._types import Array, Floats


@dataclass(frozen=True, eq=False)
class Influence:
    """By score and row, terms whose products sum, within a cell, to the scores' covariance."""

    terms: list[Floats]
    positive: Array
    cell: Array
    design: Design
    layout: Layout

    @classmethod
    def of(cls, plan: Plan) -> "Influence":
        design, cell, terms = plan.design, plan.design.cell(), []
        for score in plan.layout.scores:
            job, task = plan.jobs[score.job], score.task
            assert task.outcome is not None
            positive = job.outcomes[task.outcome] == 1
            terms.append(_terms(positive, job.predictions[task.predictions[0]], cell, design))
        return cls(terms, positive, cell, design, plan.layout)

    def variance(self) -> Floats:
        by_score = [self._products(number, number) for number in range(len(self.terms))]
        return np.stack(by_score, axis=-1)[:, self.layout.part, self.layout.score]

    def rarer_class(self) -> Floats:
        """Its rows, by group and column."""
        shape = (self.design.n_groups, self.design.n_parts, 2)
        sizes = np.bincount(2 * self.cell + self.positive, minlength=np.prod(shape))
        return sizes.reshape(shape).min(axis=-1)[:, self.layout.part].astype(np.float64)

    def covariance(self, a: Array, b: Array) -> Floats:
        """By group and pair of columns. Two parts share no rows."""
        score, part = self.layout.score, self.layout.part
        covariance = np.zeros((self.design.n_groups, len(a)))
        for pair in np.flatnonzero(part[a] == part[b]):
            covariance[:, pair] = self._products(score[a[pair]], score[b[pair]])[:, part[a[pair]]]
        return covariance

    def _products(self, first: int, second: int) -> Floats:
        shape = (self.design.n_groups, self.design.n_parts)
        products = self.terms[first] * self.terms[second]
        return np.bincount(self.cell, products, shape[0] * shape[1]).astype(float).reshape(shape)


def _terms(positive: Array, scores: Floats, cell: Array, design: Design) -> Floats:
    below, positives_below = midranks_with_marked(scores, positive, cell)
    placement = np.where(positive, below - positives_below, -positives_below)
    class_in_cell = 2 * cell + positive
    sizes = np.bincount(class_in_cell, minlength=2 * design.n_groups * design.n_parts)
    rivals = sizes.reshape(-1, 2)[:, ::-1].ravel()
    with np.errstate(all="ignore"):
        means = np.bincount(class_in_cell, placement, len(sizes)) / sizes
        return (placement - means[class_in_cell]) / (rivals * np.sqrt(sizes * (sizes - 1.0)))[
            class_in_cell
        ]
