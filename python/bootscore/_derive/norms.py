"""Scores that are the size of some signed deviations. Noise gives them a size even if every true
one is 0, so their replicates cannot reach down to the truth."""

from dataclasses import replace

import numpy as np

from .._base.distribution import Distribution
from .._base.types import Floats
from .._draw.draws import Deviations, Draws

_HALVINGS = 7
#: The chance that noise has added more than a contrast allows for.
NOISE_SHARE = 0.25


def true_size(deviations: Deviations, widening: Floats, share: Floats) -> Floats:
    """By group: the size at which deviations like these, with the replicates' errors, would look as
    large as the data's in only that share of data sets."""
    own, errors = deviations.on_the_data, widening[:, None, None] * deviations.errors
    size = deviations.size(own)[:, 0]

    def reach(shrunk: Floats) -> Floats:
        sizes = deviations.size(shrunk[:, None, None] * own + errors)
        return Distribution(sizes).quantile(1 - share)

    # The errors add no more than their own size, so the answer is not below this.
    shrunk = np.clip(np.nan_to_num(1 - reach(np.zeros(len(size))) / size), 0, 1)
    step = 1 - shrunk
    for _ in range(_HALVINGS):
        step = step / 2
        shrunk = np.where(reach(shrunk + step) < size, shrunk + step, shrunk)
    return shrunk * size


@np.errstate(all="ignore")
def with_noise(draws: Draws) -> Draws:
    """For what is to be derived from them."""
    if not draws.deviations:
        return draws
    noise, ones = np.zeros((*draws.estimate.shape, 2)), np.ones(len(draws.estimate))
    for column, deviations in draws.deviations.items():
        # A mean of norms over folds or runs has more noise than the norm of the mean deviations.
        size = np.fmax(draws.estimate[:, column], deviations.size(deviations.on_the_data)[:, 0])
        noise[:, column, 0] = size - true_size(deviations, ones, NOISE_SHARE * ones)
    return replace(draws, noise=noise)
