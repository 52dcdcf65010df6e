"""Dependence in time, from the influence of consecutive periods."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._base.records import Named
from .._base.types import Array, Floats
from .._design.design import Design
from .._draw.draw import Drawer
from .._draw.draws import Draws
from .._draw.jackknife import influence_of
from .._inputs.keys import in_words
from .._parallel.batches import in_batches
from .._parallel.progress import Progress
from .._parallel.workers import Workers
from .._plan.budget import reserve
from .._plan.census import Times, first_rows
from .._plan.plan import Needs, Plan
from .._plan.resampling import plan_resampling
from .._schemes.jackknife import NO_SET
from .._study import Study
from ..metrics._values import mean
from .base import Source, Spread

#: The most periods whose influence is found. Each is one time, or a few in a row.
_PERIODS = 1024
#: So many insignificant autocorrelations in a row end the dependence.
_QUIET = 5
#: A series of n times gets the cube root of n cosines, and at least so many.
FEWEST_COSINES = 4
#: A chosen length leaves each stratum so many blocks.
_FEWEST_BLOCKS = 4


@dataclass(frozen=True, eq=False)
class Time(Source):
    """Blocks cut what links them, and miss a season that is longer. So they give the replicates'
    shape, and the series' slowest cosines give the variance."""

    name, order, shrinks_with_units, freedom_is_of_units = "time", 10, True, False

    block_length: Array
    n_times: Array
    #: Those of a column's own series, if the times are divided.
    n_own: Array

    @classmethod
    def is_in(cls, plan: Plan) -> bool:
        return plan.design.time is not None

    @classmethod
    def of(cls, plan: Plan) -> Self:
        assert plan.census.times is not None
        times, is_divided = plan.census.times, plan.design.stratum is not None
        return cls(
            times.block_length, times.n_times, plan.census.n_units if is_divided else times.n_times
        )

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
        influence, error, _ = influence_of(draws)
        assert draws.jackknife_strata is not None
        period = _period(self.n_times, influence.shape[-1])
        length = np.rint(self.block_length / period).clip(1)
        found = _long_run(np.nan_to_num(influence), draws.jackknife_strata[:, 0], length, period)
        # Blocks that are shorter than a period show less than its influence does.
        is_finer = (self.block_length < period) & ~draws.traits.is_quantile
        in_blocks = np.fmin(found.in_blocks, np.where(is_finer, spread.drawn / error**2, np.nan))
        is_known = (found.variance > 0) & (in_blocks > 0)
        n_times = draws.sources["units"].effective_size * self.block_length
        freedom = np.minimum(found.variance**2 / found.squares, np.maximum(n_times - 1, 1))
        return replace(
            spread,
            variance=np.where(is_known, spread.drawn * found.variance / in_blocks, spread.variance),
            freedom=np.where(is_known, freedom, spread.freedom),
        )

    def obstacles(self) -> dict[str, Array]:
        is_short = self.n_own < 2 * self.block_length
        return {"the times make fewer than two blocks; shorten those": is_short}


class _LongRun(NamedTuple):
    """By group and column, as shares of the variance that independent times would have."""

    variance: Floats
    #: Satterthwaite's denominator for it.
    squares: Floats
    #: The variance that the blocks show.
    in_blocks: Floats


def _long_run(influence: Floats, strata: Array, length: Floats, period: Array) -> _LongRun:
    """Equal-weighted cosines (Müller 2007; Lazarus, Lewis, Stock and Watson 2018). Each stratum is
    a series of its own."""
    from scipy.fft import dct

    found = np.zeros((3, *influence.shape[:2]))
    alike: dict[bytes, list[int]] = {}
    for group, own in enumerate(strata):
        alike.setdefault(own.tobytes(), []).append(group)
    for groups in alike.values():
        own, stratum = influence[groups], strata[groups[0]]
        for number in np.unique(stratum[stratum != NO_SET]):
            series = own[..., stratum == number]
            if (n := series.shape[-1]) < 2:
                continue
            count = np.clip(np.rint(np.cbrt(n * period[groups])), FEWEST_COSINES, None)
            count = np.minimum(count, n - 1)
            slowest = np.arange(1, n) <= count[..., None]
            variance = n * (dct(series, norm="ortho")[..., 1:] ** 2 * slowest).sum(axis=-1) / count
            in_blocks = _in_blocks(series, np.minimum(length[groups], n))
            found[:, groups] += [variance, variance**2 / count, in_blocks]
    return _LongRun(*found)


def _in_blocks(series: Floats, length: Floats) -> Floats:
    """The variance of a centred series' sum, in circular blocks: its spectrum by Fejér's kernel."""
    n, length = series.shape[-1], length[..., None]
    angle = np.pi * np.arange(1, n // 2 + 1) / n
    kernel = (np.sin(length * angle) / np.sin(angle)) ** 2 / length
    kernel[..., : (n - 1) // 2] *= 2
    return (np.abs(np.fft.rfft(series)[..., 1:]) ** 2 * kernel).sum(axis=-1) / n


def _period(n_times: Array, n_periods: int) -> Array:
    """The times in a period, by group."""
    return (-(-n_times[:, :1] // n_periods)).clip(1)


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
        period = _period(n_times, influence.shape[-1])
        return cls(np.fft.irfft(power)[..., :_PERIODS], np.maximum(n_periods, 2), period)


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
    length = np.minimum(found.block_length, _longest_blocks(study.design)).astype(np.uint32)
    return replace(study, design=replace(study.design, block_length=length))


def _longest_blocks(design: Design) -> Array:
    """By group. A block as long as its stratum would hold that fixed."""
    longest = np.full(design.n_groups, design.n_rows)
    if design.stratum is not None and design.cluster is not None:
        first = first_rows(design.cluster)
        n_times = np.bincount(design.stratum[first])[design.stratum[first]]
        np.minimum.at(longest, design.group()[first], n_times // _FEWEST_BLOCKS)
    return longest.clip(1)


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
