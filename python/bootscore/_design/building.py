"""From a call's columns to its design."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from .._base.types import Array
from .._inputs.column import Column
from .._inputs.dataset import Dataset
from .._inputs.dependence import places_in_time
from .._inputs.keys import combine, key_at, keys, title_of
from .._inputs.numerals import parse
from .design import Design, derive_seed, first_straddler, nests


def build_design(dataset: Dataset, seed: int) -> Design:
    design = Design(dataset.offsets, _group_seeds(seed, dataset.keys))

    def codes(columns: Sequence[Column]) -> Array | None:
        by_column = [keys(column, are_ids=columns is not dataset.strata)[0] for column in columns]
        if len(by_column) == design.n_groups == 1:
            return by_column[0].astype(np.uint32)
        return design.within_groups(*by_column) if columns else None

    stratum, fold, level = map(codes, (dataset.strata, dataset.average_over, dataset.crossed))
    factor, time, length = dataset.cluster, None, None
    if dataset.blocks is None:
        cluster = codes(factor)
    else:
        time = _from_zero(places_in_time(factor), design)
        cluster = design.within_groups(time)
        length = np.full(design.n_groups, dataset.blocks.length or 1, np.uint32)
    if cluster is not None and level is not None:
        if nests(cluster, level) or nests(level, cluster):
            raise ValueError(
                f"{title_of(factor)} and {title_of(dataset.crossed)} do not cross"
                f"{' in each group of by' * bool(dataset.keys)}: one lies within the other, so "
                f"pass {'the outer one' if time is None else 'Blocks'} alone as cluster="
            )
        if time is None and _claim(level, fold, stratum) > _claim(cluster, fold, stratum):
            cluster, level, factor = level, cluster, dataset.crossed
    if (
        cluster is not None
        and stratum is not None
        and (row := first_straddler(cluster, stratum)) is not None
    ):
        if time is not None:
            raise ValueError(
                f"a value of {title_of(factor)} spans several strata; in time those must be "
                "periods, so leave strata out"
            )
        both = [column.name for column in (*dataset.strata, *factor)]
        raise ValueError(
            f"cluster {key_at(factor, row)} of {title_of(factor)} spans several strata. If the "
            f"clusters are numbered within their strata, pass cluster={both}; otherwise stratify "
            "by a property of the cluster"
        )
    if time is not None and stratum is not None and not _are_periods(stratum, time, design):
        raise ValueError(
            f"the values of {title_of(dataset.strata)} alternate in time, so drawing within them "
            "would break the blocks; leave strata out, or use periods such as before and after"
        )
    if time is not None and (period := _periods(dataset.part, time, design)) is not None:
        stratum = design.within_groups(period, *[] if stratum is None else [stratum])
    design = Design(
        design.offsets,
        design.seeds,
        dataset.weights(),
        cluster,
        stratum,
        dataset.part,
        len(dataset.part_keys),
        fold,
        folds_are_drawn=nests(fold, cluster) and (level is None or nests(fold, level)),
        fold_weight=dataset.group_weights(),
        skips_undefined=bool(dataset.groups and dataset.groups.skip_undefined),
        time=time,
        block_length=length,
        level=level,
        frequency=dataset.copies(),
    )
    if dataset.survey is not None:
        design = replace(design, **dataset.survey._asdict())
    return _of_queries(design, dataset) if dataset.has_queries else design


def _of_queries(design: Design, dataset: Dataset) -> Design:
    """A ranking has no use for its rows' weights, so they are their query's."""
    fold, weight, title = design.fold, design.weight, title_of(dataset.average_over)
    assert fold is not None
    if design.cluster is not None and not design.folds_are_drawn:
        raise ValueError(f"queries are drawn whole, so each of {title} must lie in one cluster")
    if weight is None:
        return design
    if (row := first_straddler(fold, weight)) is not None:
        raise ValueError(
            "sample_weight weights whole queries, but differs within "
            f"{key_at(dataset.average_over, row)} "
            f"of {title}; give each one weight"
        )
    query = fold if design.part is None else combine(fold, design.part)
    share = (
        1 / np.bincount(query, design.frequency)[query]
        if design.fold_weight is None
        else design.fold_weight
    )
    return replace(design, weight=None, fold_weight=weight * share)


def _claim(factor: Array, fold: Array | None, stratum: Array | None) -> tuple[bool, bool, int]:
    """Of two crossed factors, the clusters are the one that is not averaged over, or else is
    stratified, or else has more values: cases, not readers."""
    return not nests(fold, factor), nests(factor, stratum), int(factor.max())


def _are_periods(stratum: Array, time: Array, design: Design) -> bool:
    in_time = stratum[np.lexsort([time, design.group()])]
    return bool(np.count_nonzero(in_time[1:] != in_time[:-1]) == stratum.max())


def _periods(part: Array | None, time: Array, design: Design) -> Array | None:
    """The sides of a gap, in the groups in which each is a series of its own: a run of times, or
    for one side what lies before and after. In other groups 0; None if there are no such."""
    if part is None:
        return None
    group = design.group()
    order = np.lexsort([time, group])
    starts = np.flatnonzero((np.diff(part[order]) != 0) & (np.diff(group) == 0)) + 1
    is_within_a_time = time[order[starts]] == time[order[starts - 1]]
    n_changes, n_shared = (
        np.bincount(group[starts], one, design.n_groups) for one in (None, is_within_a_time)
    )
    n_sides = np.bincount(
        group[np.unique(design.within_groups(part), return_index=True)[1]], None, design.n_groups
    )
    are_periods = (n_changes <= n_sides) & (n_shared == 0)
    return part * are_periods[group] if are_periods.any() else None


def _from_zero(places: Array, design: Design) -> Array:
    """With no gaps within each group."""
    group = design.group()
    ranks = np.unique(group * (int(places.max()) + 1) + places, return_inverse=True)[1]
    lowest = np.full(design.n_groups, len(ranks))
    np.minimum.at(lowest, group, ranks)
    return (ranks - lowest[group]).astype(np.uint32)


def _group_seeds(seed: int, by: dict[Hashable, Array]) -> Array:
    if not by:
        return np.array([seed], np.uint64)
    # By the key's text, so that 1, 1.0 and "1" draw alike.
    texts = [[str(parse(key)) for key in column.tolist()] for column in by.values()]
    return np.array([derive_seed(seed, *key) for key in zip(*texts)], np.uint64)
