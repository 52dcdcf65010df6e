"""Dependence in time, from the autocovariances of the influence of consecutive periods."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._base.records import Named
from .._base.types import Array, Floats
from .._draw.draw import Drawer
from .._draw.draws import Draws
from .._draw.jackknife import influence_of
from .._inputs.keys import in_words
from .._parallel.batches import in_batches
from .._parallel.progress import Progress
from .._parallel.workers import Workers
from .._plan.budget import reserve
from .._plan.census import Times
from .._plan.plan import Needs, Plan
from .._plan.resampling import plan_resampling
from .._study import Study
from ..metrics._values import mean
from .base import Source, Spread

#: The most periods whose influence is found. Each is one time, or a few in a row.
_PERIODS = 1024
#: So many insignificant autocorrelations in a row end the dependence.
_QUIET = 5


@dataclass(frozen=True, eq=False)
class Time(Source):
    """Blocks cut what links them. That loss falls as one over their length, so blocks of half and
    of twice the length show it."""

    name, order, shrinks_with_units = "time", 10, True

    block_length: Array
    n_times: Array

    @classmethod
    def is_in(cls, plan: Plan) -> bool:
        return plan.design.time is not None

    @classmethod
    def of(cls, plan: Plan) -> Self:
        assert plan.census.times is not None
        return cls(plan.census.times.block_length, plan.census.times.n_times)

    @classmethod
    def needs(cls, needs: Needs) -> Needs:
        return replace(needs, jackknife=_PERIODS)

    @classmethod
    def notes(cls, study: Study, plan: Plan) -> Iterator[str]:
        dataset, lengths = study.dataset, plan.design.block_length
        assert dataset.blocks is not None
        assert lengths is not None
        span = " to ".join(f"{one:,}" for one in sorted({lengths.min(), lengths.max()}))
        chosen = ", a length chosen from the data" * (dataset.blocks.length is None)
        time = in_words(dataset.cluster, "time")
        yield f"Values of {time} are drawn in blocks of {span} in a row{chosen}."

    def calibrate(self, spread: Spread, draws: Draws) -> Spread:
        covariances, _, period = _Series.of(draws, self.n_times)
        length = np.clip(np.rint(self.block_length / period), 1, _PERIODS).astype(np.intp)
        # By length: that times the variance which such blocks give.
        totals = (2 * covariances.cumsum(axis=-1) - covariances[..., :1]).cumsum(axis=-1)
        totals = np.concatenate([np.zeros_like(totals[..., :1]), totals], axis=-1)
        lengths = np.stack([length // 2, length, np.minimum(2 * length, _PERIODS)], axis=-1)
        at_lengths = np.take_along_axis(totals, lengths, axis=-1)
        uncut = np.fmax.reduce(np.diff(at_lengths) / np.diff(lengths), axis=-1)
        return spread.times(np.fmax(uncut * length / at_lengths[..., 1], 1))

    def obstacles(self) -> dict[str, Array]:
        is_short = self.n_times < 2 * self.block_length
        return {"the times make fewer than two blocks; shorten those": is_short}


class _Series(NamedTuple):
    #: By group, column and lag, in periods.
    covariances: Floats
    n_periods: Array
    #: The times in a period, by group.
    period: Array

    @classmethod
    def of(cls, draws: Draws, n_times: Array) -> _Series:
        influence, _, n_periods = influence_of(draws)
        # Twice the longest series, so that no product wraps around.
        power = np.abs(np.fft.rfft(np.nan_to_num(influence), 2 * _PERIODS)) ** 2
        period = -(-n_times[:, :1] // influence.shape[-1])
        return cls(np.fft.irfft(power)[..., :_PERIODS], np.maximum(n_periods, 2), period.clip(1))


def with_block_lengths(study: Study) -> Study:
    """One length serves all of a group's scores, and the differences between them."""
    if study.dataset.blocks is None or study.dataset.blocks.length is not None:
        return study
    # Among ties no one unit moves a quantile, so the mean of its values speaks too.
    has_quantile = any(metric.is_quantile for metric in study.metrics)
    metrics = [*study.metrics, *[mean()] * has_quantile]
    brief = replace(study, metrics=metrics, options=replace(study.options, n_resamples=1))
    plan = plan_resampling(brief, Needs())
    plan = replace(plan, needs=Needs(jackknife=_PERIODS, tails=True))
    n_sides = max(len(study.models), study.design.n_parts)
    found = in_batches(_block_lengths, n_sides, plan, reserve(plan, study.options), Progress())
    return replace(study, design=replace(study.design, block_length=found.block_length))


def _block_lengths(n_sides: int, plan: Plan, workers: Workers, progress: Progress) -> Times:
    draws, times = Drawer(plan, workers, progress).draws(), plan.census.times
    assert times is not None
    assert draws.jackknife_strata is not None
    own = draws.beside["jackknife"]
    by_side = own.reshape(len(own), n_sides, -1, own.shape[-1])
    with np.errstate(all="ignore"):
        differences = (by_side[:, :-1] - by_side[:, -1:]).reshape(len(own), -1, own.shape[-1])
        both = Named(jackknife=np.concatenate([own, differences], axis=1))
        draws = replace(draws, beside=both, jackknife_strata=draws.jackknife_strata[:, :1])
        lengths = _politis_white(_Series.of(draws, times.n_times))
    # The longest, but of a curve's many points not the noisiest.
    share = 1.0 if plan.layout.scores[0].metric.curve is None else 0.8
    length = np.quantile(lengths, share, axis=1, method="higher")
    return Times(length.astype(np.uint32), times.n_times[:, 0])


def _politis_white(series: _Series) -> Array:
    """Their lengths (2004), with Patton's correction (2009), by group and column."""
    covariances, n, period = series
    most_lag = np.ceil(np.sqrt(n)) + _QUIET
    covariances = covariances[..., : math.isqrt(_PERIODS) + 2 * _QUIET + 1]
    limit = 2 * np.sqrt(np.log10(n) / n)[..., None] * covariances[..., :1]
    is_quiet = sliding_window_view(np.abs(covariances) < limit, _QUIET, axis=-1).all(axis=-1)
    first_quiet = np.where(is_quiet.any(axis=-1), is_quiet.argmax(axis=-1), most_lag)
    reach, lag = np.minimum(2 * first_quiet, most_lag), np.arange(covariances.shape[-1])
    flat_top = np.clip(2 * (1 - lag / reach[..., None]), 0, 1) * covariances
    bias, long_run = 2 * (lag * flat_top).sum(axis=-1), 2 * flat_top.sum(axis=-1) - flat_top[..., 0]
    length = np.nan_to_num(np.cbrt(1.5 * n * (bias / long_run) ** 2))
    return period * np.ceil(np.minimum(length, np.minimum(3 * np.sqrt(n), n // 3))).clip(1)
