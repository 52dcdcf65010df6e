"""The way back from the rows that were drawn to the user's own."""

from dataclasses import dataclass

import numpy as np

from .._base.storage import stored_as
from .._base.types import Array, Floats


@stored_as("origin")
@dataclass(frozen=True, eq=False)
class Origin:
    """The user's rows in order of group, where those that are drawn were merged, sorted or left
    without the rows that have no copies."""

    offsets: Array
    #: The drawn row that stands for each, numbered within its group.
    place: Array
    frequency: Floats | None

    @classmethod
    def of_absent(cls, offsets: Array, frequency: Floats) -> Origin:
        before = np.concatenate([[0], np.cumsum(frequency > 0)])
        place = before[:-1] - before[offsets[:-1]].repeat(np.diff(offsets))
        return cls(offsets, np.where(frequency > 0, place, 0), frequency)

    def take(self, groups: range) -> Origin:
        offsets = self.offsets[groups.start : groups.stop + 1]
        rows = slice(offsets[0], offsets[-1])
        frequency = None if self.frequency is None else self.frequency[rows]
        return Origin(offsets - offsets[0], self.place[rows], frequency)

    def then(self, later: Origin) -> Origin:
        """With the drawn rows merged or sorted once more."""
        rows = later.offsets[:-1].repeat(np.diff(self.offsets)) + self.place
        return Origin(self.offsets, later.place.take(rows, mode="clip"), self.frequency)

    def share_out(self, counts: Array, rng: np.random.Generator | None) -> Array:
        """From one group's drawn counts to those of its own rows. Each draw of a merged row falls
        on any of its copies; without `rng`, as in a cluster, on all of them alike."""
        copies = np.ones(len(self.place)) if self.frequency is None else self.frequency
        if not len(counts):
            return np.zeros(len(copies), np.int64)
        if rng is None:
            times = counts / np.bincount(self.place, copies)
            return (times[self.place] * copies).astype(counts.dtype)
        rows, sizes = np.argsort(self.place, kind="stable"), np.bincount(self.place)
        before, shares = np.concatenate([[0], copies[rows].cumsum()]), np.empty_like(rows)
        start, end = sizes.cumsum() - sizes, sizes.cumsum()
        while len(start):
            # Each run of rows is halved, until it is one row.
            is_one = end - start == 1
            shares[rows[start[is_one]]] = counts[is_one]
            start, end, counts = start[~is_one], end[~is_one], counts[~is_one]
            middle = (start + end) // 2
            of_first, of_both = (before[at] - before[start] for at in (middle, end))
            first = rng.binomial(counts, of_first / np.maximum(of_both, 1))
            start, end, counts = np.hstack([(start, middle, first), (middle, end, counts - first)])
        return shares
