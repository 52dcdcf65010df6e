"""What one more unit does to each column."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._core import COPIES
from .._records import Arrays
from .._types import ROUNDING, Array, Floats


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

    @classmethod
    def of(
        cls, tried: Floats, marks: Floats, has_classes: Array, is_quantile: Array, has_edges: bool
    ) -> WithOneMore:
        """From each column's trials and marks, which `rust/core/src/probes/` describes."""
        are_free, edges = marks[..., :-2] == 1, marks[..., -2:]
        n_corners = 2 * are_free.shape[-1]
        corners, rest = tried[..., :n_corners].reshape(*are_free.shape, 2), tried[..., n_corners:]
        if has_classes.all():
            return cls(corners, are_free, rest)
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
        return cls(corners, are_free, np.where(has_classes[:, None], rest, np.nan))

    @classmethod
    def of_contrast(
        cls,
        sides: tuple[WithOneMore, WithOneMore],
        estimates: tuple[Floats, Floats],
        combine: Callable[[Floats, Floats], Floats],
        share_rows: bool,
    ) -> WithOneMore:
        """The unit joins both sides if they share their rows, and otherwise either."""
        (a, b), (of_a, of_b) = sides, (estimate[..., None] for estimate in estimates)
        shape = (*of_a.shape[:2], -1)
        if share_rows:
            in_a = np.where(np.isnan(a.corners), of_a[..., None], a.corners)
            in_b = np.where(np.isnan(b.corners), of_b[..., None], b.corners)
            opposed = np.where((a.are_free & b.are_free)[..., None], in_b[..., ::-1], in_b)
            pairs = [(in_a, in_b), (in_a, opposed), (a.relabelled, b.relabelled)]
        else:
            pairs = [(a.corners.reshape(shape), of_b), (of_a, b.corners.reshape(shape))]
        values = [
            combine(*(side.reshape(*shape[:2], side[0, 0].size) for side in pair)) for pair in pairs
        ]
        return cls(a.corners[:, :, :0], a.are_free[:, :, :0], np.concatenate(values, axis=-1))

    def effects(self, estimate: Floats, is_contrast: bool) -> Floats:
        """The most that the value falls, and the most that it rises."""
        # A score's own interval must not depend on whether it is compared.
        values = self.relabelled if is_contrast else self.corners.reshape(*estimate.shape, -1)
        changes = (values - estimate[..., None]) / COPIES
        effects = np.array(
            [-np.fmin.reduce(changes, -1, initial=0), np.fmax.reduce(changes, -1, initial=0)]
        )
        return np.where(effects > ROUNDING * np.abs(estimate), effects, 0.0)
