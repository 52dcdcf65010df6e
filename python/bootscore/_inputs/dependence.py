"""Values of `cluster=` and `strata=` that say more than which rows share a key."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from .._base.types import Array, ColumnLike
from .chronology import chronological
from .column import Column
from .options import Options, check_count
from .reader import Reader


@dataclass(frozen=True, eq=False)
class Blocks:
    """Rows in time, which depend on their neighbours; a value of `cluster`.

    Rows with one time are a unit, and runs of consecutive units are drawn. Gaps between times
    do not count.

    Args:
        time: A column of numbers, dates or periods, in any order of rows; or several, from the
            coarsest to the finest, such as `["year", "month"]`. Text must be ISO 8601, or a
            number with no leading zero. Ordered categories keep their order.
        length: The units in a run. By default it is chosen from the data, by Politis and White's
            rule on each unit's influence on the scores, and the summary states it.

    Example:
        >>> import bootscore as bs, numpy as np
        >>> errors = np.convolve(np.random.default_rng(0).normal(size=1000), np.ones(5), "same")
        >>> result = bs.ci(None, errors, "mean", cluster=bs.Blocks(np.arange(1000)), seed=0)
        >>> result.diagnostics.block_length > 5
        True
    """

    time: ColumnLike
    length: int | None = None

    def __post_init__(self) -> None:
        if self.length is not None:
            check_count("the length of Blocks", self.length)


@dataclass(frozen=True, eq=False)
class Crossed:
    """Two factors that are both samples, such as readers and cases; a value of `cluster`.

    Each is a column, or a list of columns that make one key. Their order does not matter, and
    not every pair need occur. One may be `Blocks`, which makes a panel of series in time.

    Example:
        >>> import bootscore as bs, numpy as np
        >>> rng, (prompt, question) = np.random.default_rng(0), np.indices((30, 200)).reshape(2, -1)
        >>> score = rng.normal(size=30)[prompt] + rng.normal(size=6000)
        >>> result = bs.ci(None, score, "mean", cluster=bs.Crossed(prompt, question), seed=0)
        >>> round(result.standard_error, 1)
        0.2
    """

    first: ColumnLike
    second: ColumnLike


@dataclass(frozen=True, eq=False)
class TwoPhase:
    """Rows that were sampled from a cohort within the values of a column; a value of `strata`.

    All cases and some controls are such a sample. In each value, `sample_weight` must sum to the
    cohort's count. The interval allows for the cohort being a sample too.

    Example:
        >>> import bootscore as bs, numpy as np
        >>> y, weight = np.arange(400) < 100, np.repeat([1, 10], [100, 300])
        >>> result = bs.ci(None, y, "mean", strata=bs.TwoPhase(y), sample_weight=weight, seed=0)
        >>> print(f"{result:.3f}")
        0.032 (0.026 to 0.042)
    """

    column: ColumnLike


class Dependence(NamedTuple):
    #: In a panel, its times.
    cluster: list[Column]
    #: The other factor of a `Crossed`.
    crossed: list[Column]
    blocks: Blocks | None


def read_dependence(reader: Reader, cluster: Any) -> Dependence:
    if isinstance(cluster, Blocks):
        return Dependence(read_factor(reader, cluster.time, "time"), [], cluster)
    if not isinstance(cluster, Crossed):
        return Dependence(reader.keys(_plain(cluster, "cluster"), "cluster"), [], None)
    factors = [(cluster.first, "first"), (cluster.second, "second")]
    one, other = sorted(factors, key=lambda factor: not isinstance(factor[0], Blocks))
    crossed = partial(read_factor, reader, *other)
    if isinstance(one[0], Blocks):
        return read_dependence(reader, one[0])._replace(crossed=crossed())
    return Dependence(read_factor(reader, *one), crossed(), None)


def read_strata(reader: Reader, options: Options) -> list[Column]:
    if not isinstance(strata := options.strata, TwoPhase):
        return reader.keys(_plain(strata, "strata"), "strata")
    if options.is_shuffle:
        raise ValueError(
            "a shuffle cannot take TwoPhase; if the rows were sampled by their outcome, leave "
            "strata out and pass weights_follow='outcome', and otherwise pass the plain column"
        )
    if isinstance(options.cluster, Blocks | Crossed):
        raise ValueError("TwoPhase cannot take Blocks or Crossed; pass cluster= a plain column")
    return read_factor(reader, strata.column, "strata")


def _plain(argument: Any, role: str) -> Any:
    items = argument[:9] if isinstance(argument, list | tuple) else [argument]
    if any(isinstance(one, Blocks | Crossed | TwoPhase) for one in items):
        raise TypeError(
            f"{role} takes columns here. Blocks or Crossed must be the whole of cluster=, or "
            "Blocks one factor of Crossed; TwoPhase must be the whole of strata="
        )
    return argument


def read_factor(reader: Reader, argument: Any, role: str) -> list[Column]:
    if not (columns := reader.keys(_plain(argument, role), role)):
        raise ValueError(f"{role} needs a column")
    return columns


def places_in_time(columns: list[Column]) -> Array:
    """Codes that rise with time. Of several columns the first is the coarsest."""
    places, *others = (chronological(column, is_field=len(columns) > 1) for column in columns)
    for finer in others:
        places = pd.factorize(places * (int(finer.max()) + 1) + finer, sort=True)[0]
    return places
