"""A small group seldom holds a value from the long tail, and so looks better than a large one. In
a statistic of several groups, each allows for the tail that they show together."""

from dataclasses import replace

import numpy as np

from .._base.records import Named
from .._base.special import special
from .._base.types import Floats
from .._draw.draws import Draws
from .._draw.jackknife import influence_of

#: Under this skewness a gamma law is normal, but for its rounding errors.
_LEAST_SKEW = 0.01


def with_borrowed_tails(derived: Draws, inputs: list[Draws], slopes: list[Floats]) -> Draws:
    """Adds "borrowed": the statistic when one group has one more unit, from that tail."""
    if derived.beside.get("jackknife") is None:
        return derived
    sizes = [one.sources["units"].count for one in inputs]
    # The moments of a unit's influence, times its group's size.
    second, third = np.zeros((2, *derived.estimate.shape))
    for one, size in zip(inputs, sizes):
        influence, error, _ = influence_of(one)
        second += (size * error) ** 2 / sum(sizes)
        third += (size * error) ** 3 * (influence**3).sum(axis=-1) / sum(sizes)
    skewness, sd = third / second**1.5, np.sqrt(second)
    moves = [
        slope * np.sign(skewness) * sd * _top_mean(np.abs(skewness), 1 / size) / size / 2
        for slope, size in zip(slopes, sizes)
    ]
    borrowed = derived.estimate[..., None] + np.stack(moves, axis=-1)
    return replace(derived, beside=Named(**dict(derived.beside.items()), borrowed=borrowed))


def _top_mean(skewness: Floats, share: Floats) -> Floats:
    """Of that top share of a gamma law with this skewness, in standard deviations from its mean."""
    shape = 4 / np.maximum(skewness, _LEAST_SKEW) ** 2
    start = special().gammainccinv(shape, share)
    return np.sqrt(shape) * (special().gammaincc(shape + 1, start) / share - 1)
