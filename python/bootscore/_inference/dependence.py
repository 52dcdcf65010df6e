"""Dependence in time, from the autocovariances of the influence of consecutive stretches."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._draw.draws import Draws
from .._plan.resampling import SERIES
from .._types import Array, Floats
from .jackknife import influence_of

#: Twice the longest series, so that no product wraps around.
_PADDED = 2 * SERIES
#: So many insignificant autocorrelations in a row end the dependence.
_QUIET = 5


class _Series(NamedTuple):
    #: By group, column and lag, in stretches.
    covariances: Floats
    n_stretches: Array
    #: The units in a stretch, by group.
    stretch: Array

    @classmethod
    def of(cls, draws: Draws) -> _Series:
        assert draws.census.times is not None
        influence, n_stretches = influence_of(draws)
        power = np.abs(np.fft.rfft(np.nan_to_num(influence), _PADDED)) ** 2
        stretch = -(-draws.census.times.n_times[:, :1] // influence.shape[-1])
        return cls(np.fft.irfft(power)[..., :SERIES], np.maximum(n_stretches, 2), stretch.clip(1))


def block_lengths(draws: Draws) -> Array:
    """Politis and White's (2004), with Patton's correction (2009), by group and column."""
    covariances, n, stretch = _Series.of(draws)
    most_lag = np.ceil(np.sqrt(n)) + _QUIET
    covariances = covariances[..., : math.isqrt(SERIES) + 2 * _QUIET + 1]
    limit = 2 * np.sqrt(np.log10(n) / n)[..., None] * covariances[..., :1]
    is_quiet = sliding_window_view(np.abs(covariances) < limit, _QUIET, axis=-1).all(axis=-1)
    first_quiet = np.where(is_quiet.any(axis=-1), is_quiet.argmax(axis=-1), most_lag)
    reach, lag = np.minimum(2 * first_quiet, most_lag), np.arange(covariances.shape[-1])
    flat_top = np.clip(2 * (1 - lag / reach[..., None]), 0, 1) * covariances
    bias, long_run = 2 * (lag * flat_top).sum(axis=-1), 2 * flat_top.sum(axis=-1) - flat_top[..., 0]
    length = np.nan_to_num(np.cbrt(1.5 * n * (bias / long_run) ** 2))
    return stretch * np.ceil(np.minimum(length, np.minimum(3 * np.sqrt(n), n // 3))).clip(1)


def cut_dependence(draws: Draws) -> Floats:
    """The factor by which blocks understate the standard error, since they cut what links them.

    That loss falls as one over their length, so blocks of half and of twice the length show it.
    """
    assert draws.census.times is not None
    covariances, _, stretch = _Series.of(draws)
    length = np.clip(np.rint(draws.census.times.block_length / stretch), 1, SERIES).astype(np.intp)
    # By length: that times the variance which such blocks give.
    totals = (2 * covariances.cumsum(axis=-1) - covariances[..., :1]).cumsum(axis=-1)
    totals = np.concatenate([np.zeros_like(totals[..., :1]), totals], axis=-1)
    lengths = np.stack([length // 2, length, np.minimum(2 * length, SERIES)], axis=-1)
    at_lengths = np.take_along_axis(totals, lengths, axis=-1)
    uncut = np.fmax.reduce(np.diff(at_lengths) / np.diff(lengths), axis=-1)
    return np.sqrt(np.fmax(uncut * length / at_lengths[..., 1], 1))
