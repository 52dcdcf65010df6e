"""Ranks, with limits that hold for all of them at once."""

from dataclasses import dataclass, replace

import numpy as np

from .._base.distribution import Distribution
from .._base.records import Arrays
from .._base.types import ROUNDING, Array, Floats
from .._calibrate.methods.expanded import Expanded
from .._derive.difference import Difference
from .._derive.statistic import Derived
from .._draw.draws import Draws
from .._plan.census import Bounds
from ..metrics._values import no_direction
from .max_t import Tested, max_t

#: About what the replicates of a batch of contests take.
_BATCH_BYTES = 8 << 20


@dataclass(frozen=True, eq=False)
class Ranks(Arrays):
    rank: Floats
    rank_low: Floats
    rank_high: Floats
    share_first: Floats


def rank_rows(by_row: Draws, contest: Array, alpha: float) -> Ranks:
    """Rows with one value of `contest` are rivals."""
    sizes, scales = np.bincount(contest), by_row.traits.scale
    ranks, by_contest = np.empty((4, len(contest))), np.argsort(contest, kind="stable")
    for scale in set(scales):
        own = by_contest[scales[by_contest] == scale]
        for size in np.unique(sizes[contest[own]]):
            rivals = own[sizes[contest[own]] == size].reshape(-1, size)
            step = max(1, _BATCH_BYTES // (size * by_row.replicates[0].nbytes))
            for rows in np.split(rivals, range(step, len(rivals), step)):
                ranks[:, rows] = _ranks(merits(by_row.take(rows), "ranking"), alpha)
    return Ranks(*ranks)


def merits(draws: Draws, asker: str) -> Draws:
    """Columns of one metric, turned so that higher is better."""
    if not (scale := draws.traits.scale.flat[0]).has_direction:
        raise no_direction(asker)
    low, high = draws.bounds.low, draws.bounds.high
    if scale.ideal is not None:
        return draws.transformed(
            scale.merit, Bounds(np.full_like(low, -np.inf), np.zeros_like(low))
        )
    if scale.higher_is_better:
        return draws
    turned = draws.transformed(np.negative, Bounds(-high, -low))
    return replace(turned, noise=None if draws.noise is None else draws.noise[..., ::-1])


@np.errstate(all="ignore")
def adjusted_p_values(differences: Derived) -> Floats:
    """Those of `compare(adjust="max_t")`."""

    def tested(block: slice) -> Tested:
        sampling = Expanded(differences.draws(block), threads=1)
        return Tested.of(sampling, sampling.p_value(0.0))

    blocks = map(tested, differences.blocks())
    return max_t(Tested.join(blocks, len(differences), axis=1), differences)


@np.errstate(all="ignore")
def _ranks(merit: Draws, alpha: float) -> Floats:
    """The fields of `Ranks`, by contest and model. A model that is undefined stays out."""
    estimate, is_absent = merit.estimate, np.isnan(merit.estimate)
    lead = estimate[:, :, None] - estimate[:, None]
    lead[np.abs(lead) <= ROUNDING * np.abs(estimate[:, :, None])] = 0
    is_clear, (a, b) = np.zeros(lead.shape, bool), np.triu_indices(estimate.shape[1], 1)
    if len(a):
        p_values = adjusted_p_values(Derived(merit, Difference(), np.array([a, b])))
        is_clear[:, a, b] = is_clear[:, b, a] = p_values < alpha
    is_clear &= lead > 0
    n_present = np.count_nonzero(~is_absent, axis=1)[:, None]
    ranks = [1 + (lead > 0).sum(axis=1), 1 + is_clear.sum(axis=1), n_present - is_clear.sum(axis=2)]
    return np.where(is_absent, np.nan, [*ranks, _share_first(merit, is_absent)])


def _share_first(merit: Draws, is_absent: Array) -> Floats:
    """Ties share the place. A replicate in which a rival is undefined does not count."""
    sampling = Expanded(merit, threads=1)
    calibrated = sampling.replicates.mean[..., None] + sampling.errors()
    is_stretched = sampling.is_corrected[..., None] & np.isfinite(calibrated)
    replicates = np.where(is_stretched, calibrated, merit.replicates)
    present = np.where(is_absent[..., None], -np.inf, replicates)
    is_first = (present == present.max(axis=1, keepdims=True)) & ~is_absent[..., None]
    return Distribution(is_first / is_first.sum(axis=1, keepdims=True)).mean
