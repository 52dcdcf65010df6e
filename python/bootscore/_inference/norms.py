"""The lower limit of a score that sums the sizes of signed gaps. Noise gives such a score a size
even if every true gap is 0, so its replicates cannot reach down to the truth."""

import numpy as np

from .._draw.draws import SignedGaps
from .._types import Floats
from .distribution import Distribution

_HALVINGS = 7


def lowest_norm(gaps: SignedGaps, stretch: Floats, share: Floats) -> Floats:
    """By group: the size at which gaps like these, with the replicates' errors, would look as
    large as the data's in only that share of data sets."""
    size, errors = np.abs(gaps.on_the_data).sum(axis=(1, 2)), stretch[:, None, None] * gaps.errors

    def reach(shrunk: Floats) -> Floats:
        sizes = np.abs(shrunk[:, None, None] * gaps.on_the_data + errors).sum(axis=1)
        return Distribution(sizes).quantile(1 - share)

    # The errors add no more than their own size, so the answer is not below this.
    shrunk = np.fmax(1 - reach(np.zeros(len(size))) / size, 0)
    step = 1 - shrunk
    for _ in range(_HALVINGS):
        step = step / 2
        shrunk = np.where(reach(shrunk + step) < size, shrunk + step, shrunk)
    return shrunk * size
