"""What one more unit does to each column."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .._base.records import Arrays
from .._base.storage import stored_as
from .._base.types import ROUNDING, Array, Floats
from .._core import COPIES

#: A contrast allows for the worst of so many rows, each with either class.
AMONG = 32


@stored_as("with one more")
@dataclass(frozen=True, eq=False)
class WithOneMore(Arrays):
    """A column's values, by group and column. NaN where a unit was not tried, or gave none."""

    #: By the unit's class and by the end of the predictions. Infinite for an end that the data
    #: cannot bound.
    corners: Floats
    #: By class, whether a unit could have one end in this column and the other in another.
    are_free: Array
    #: For observed rows with either class.
    relabelled: Floats
    #: For rows in clusters, how alike a cluster's predictions are, from 0 to 1; otherwise NaN.
    likeness: Floats | None = None

    @classmethod
    def of(
        cls, tried: Floats, marks: Floats, has_classes: Array, is_quantile: Array, has_edges: bool
    ) -> WithOneMore:
        """From each column's trials and marks, which `rust/core/src/probes/` describes."""
        are_free, edges, likeness = marks[..., :-3] == 1, marks[..., -3:-1], marks[..., -1]
        n_corners = 2 * are_free.shape[-1]
        corners, rest = tried[..., :n_corners].reshape(*are_free.shape, 2), tried[..., n_corners:]
        if has_classes.all():
            return cls(corners, are_free, rest, likeness)
        # Without classes, the jackknife tells more than an observed row, unless the score jumps.
        corners = np.where(
            (are_free | (has_classes | is_quantile)[:, None])[..., None], corners, np.nan
        )
        if has_edges:
            is_at_edge = np.abs(rest[..., :2] - edges) <= ROUNDING * np.abs(edges)
            beyond = np.where(is_at_edge & ~has_classes[:, None], [-np.inf, np.inf], np.nan)
            corners = np.concatenate([corners, beyond[:, :, None]], axis=2)
            are_free = np.concatenate([are_free, np.ones_like(are_free[..., :1])], axis=2)
            rest = rest[..., 2:]
        return cls(corners, are_free, np.where(has_classes[:, None], rest, np.nan), likeness)

    @classmethod
    def of_statistic(
        cls,
        inputs: Sequence[WithOneMore],
        estimates: Sequence[Floats],
        apply: Callable[..., Floats],
        share_rows: bool,
    ) -> WithOneMore:
        """The unit joins all inputs if they share their rows, and otherwise any one of them."""
        own, shape = [one[..., None] for one in estimates], (*estimates[0].shape, -1)
        corners = [
            np.where(np.isnan(one.corners), estimate[..., None], one.corners)
            for one, estimate in zip(inputs, own)
        ]
        if share_rows:
            # Where any row could have either end, one input may have it and the others not.
            are_free = np.all([one.are_free for one in inputs], axis=0)[..., None]
            turned = [np.where(are_free, one[..., ::-1], one) for one in corners]
            trials = [corners, *(_but(corners, at, turned[at]) for at in range(1, len(inputs)))]
            relabelled = apply(*(one.relabelled for one in inputs))
        else:
            trials = [_but(own, at, one) for at, one in enumerate(corners)]
            relabelled = inputs[0].relabelled[..., :0]
        values = [apply(*(x.reshape(*shape[:2], x[0, 0].size) for x in one)) for one in trials]
        by_end = np.concatenate(values, axis=-1)
        by_end = by_end.reshape(*shape[:2], by_end.shape[-1] // 2, 2)
        likeness = [one.likeness for one in inputs if one.likeness is not None]
        most_alike = np.fmax.reduce(likeness) if likeness else None
        return cls(by_end, np.zeros(by_end.shape[:-1], bool), relabelled, most_alike)

    def transformed(self, change: Callable[[Floats], Floats]) -> WithOneMore:
        return replace(self, corners=change(self.corners), relabelled=change(self.relabelled))

    def effects(self, estimate: Floats, is_derived: bool) -> Floats:
        """The most that the value falls, and the most that it rises."""
        changes = self.corners.reshape(*estimate.shape, -1) - estimate[..., None]
        effects = np.array([np.fmax.reduce(sign * changes, -1, initial=0) for sign in (-1, 1)])
        # A score's own interval must not depend on whether it is compared.
        if is_derived and self.relabelled.size:
            by_row = self.relabelled.reshape(*estimate.shape, -1, 2) - estimate[..., None, None]
            of_rows = np.array([np.fmax.reduce(sign * by_row, -1) for sign in (-1, 1)])
            # Rows that move nothing do not count, since idle trials look the same.
            of_rows[:, (np.abs(by_row) <= ROUNDING * np.abs(estimate[..., None, None])).all(-1)] = (
                np.nan
            )
            effects = np.fmax(effects, _usual_largest(of_rows))
        effects /= COPIES
        return np.where(effects > ROUNDING * np.abs(estimate), effects, 0.0)


def _but(values: list[Floats], place: int, other: Floats) -> list[Floats]:
    return [*values[:place], other, *values[place + 1 :]]


def _usual_largest(values: Floats) -> Floats:
    """The mean, over all sets of `AMONG` of the defined values, of their largest. Unlike the
    largest of all, that hardly depends on which rows were tried."""
    n_defined = np.count_nonzero(~np.isnan(values), axis=-1, keepdims=True)
    falling = -np.sort(-np.fmax(values, 0))
    # The chance that each value is the largest of a set, given that no earlier one is in it.
    is_in = np.minimum(AMONG / np.maximum(n_defined - np.arange(values.shape[-1]), 1), 1)
    chances = -np.diff(np.cumprod(1 - is_in, axis=-1), prepend=1)
    return (chances * falling).sum(axis=-1, where=chances > 0)
