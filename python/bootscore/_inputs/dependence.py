"""Values of `cluster=` for rows that depend on each other in more ways than by sharing a key."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from .._base.types import Array, ColumnLike
from .chronology import chronological
from .column import Column
from .options import check_count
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
    not every pair need occur.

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


def read_factor(reader: Reader, argument: Any, role: str) -> list[Column]:
    if not (columns := reader.keys(argument, role)):
        raise ValueError(f"{role} needs a column")
    return columns


def places_in_time(columns: list[Column]) -> Array:
    """Codes that rise with time. Of several columns the first is the coarsest."""
    places, *others = (chronological(column, is_field=len(columns) > 1) for column in columns)
    for finer in others:
        places = pd.factorize(places * (int(finer.max()) + 1) + finer, sort=True)[0]
    return places
