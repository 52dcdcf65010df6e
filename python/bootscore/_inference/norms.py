"""Scores that are the size of some signed gaps. Noise gives them a size even if every true gap is
0, so their replicates cannot reach down to the truth."""

import numpy as np

from .._draw.draws import SignedGaps
from .._types import Floats
from .distribution import Distribution

_HALVINGS = 7
#: The chance that noise has added more than is allowed for.
_DOUBT = 0.25


def true_size(gaps: SignedGaps, stretch: Floats, share: Floats) -> Floats:
    """By group: the size at which gaps like these, with the replicates' errors, would look as
    large as the data's in only that share of data sets."""
    size, errors = gaps.size(gaps.on_the_data)[:, 0], stretch[:, None, None] * gaps.errors

    def reach(shrunk: Floats) -> Floats:
        sizes = gaps.size(shrunk[:, None, None] * gaps.on_the_data + errors)
        return Distribution(sizes).quantile(1 - share)

    # The errors add no more than their own size, so the answer is not below this.
    shrunk = np.clip(np.nan_to_num(1 - reach(np.zeros(len(size))) / size), 0, 1)
    step = 1 - shrunk
    for _ in range(_HALVINGS):
        step = step / 2
        shrunk = np.where(reach(shrunk + step) < size, shrunk + step, shrunk)
    return shrunk * size


def added_by_noise(gaps: SignedGaps) -> Floats:
    """By group, to the size of the gaps."""
    size = gaps.size(gaps.on_the_data)[:, 0]
    return size - true_size(gaps, np.ones(len(size)), np.full(len(size), _DOUBT))
