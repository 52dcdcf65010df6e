"""Keys of groups and clusters: which values are the same, and in what order they come."""

import contextlib
from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from .._base.types import Array
from .column import Column
from .conversion import are_texts
from .labels import check_spellings, listed, sort_order, to_label
from .numerals import parse


def keys(column: Column, are_ids: bool = False) -> tuple[Array, Array]:
    """Codes in order of first appearance, and their values. 1 and "1" are one key; "01" is not."""
    if column.levels is None:
        codes, values = pd.factorize(column.values)
        _check_unrounded(column, values, are_ids)
        return codes, values
    column.check_flat()
    if column.missing is None and are_texts(column.levels):
        check_spellings(column.levels.tolist(), column.title)
        return column.values, column.levels
    texts = [level if isinstance(level, str) else str(parse(level)) for level in column.levels]
    merged, distinct = pd.factorize(np.array(texts, object))
    absent = np.zeros(len(column.values), bool) if column.missing is None else column.missing
    check_spellings(
        (text for text, level in zip(texts, column.levels) if level is not None and text.strip()),
        column.title,
    )
    first = np.unique(merged, return_index=True)[1] if len(distinct) < len(texts) else slice(None)
    codes, used = pd.factorize(np.where(absent, 0, merged[column.values]))
    return codes, column.levels[first][used]


def _check_unrounded(column: Column, distinct: Array, are_ids: bool) -> None:
    """Refuse floats that skip whole numbers if they are ids, or so close that they must be."""
    if distinct.dtype.kind != "f":
        return
    first_gap = 2.0 ** (np.finfo(column.precision).nmant + 1)
    large = np.sort(distinct[np.isfinite(distinct) & (np.abs(distinct) > first_gap)])
    with np.errstate(over="ignore"):
        spacing = np.abs(np.spacing(large.astype(column.precision)))
        crowded = are_ids | (np.diff(large, prepend=-np.inf) <= spacing)
    if crowded.any():
        raise ValueError(
            f"{column.title} holds ids such as {large[crowded][0]:.0f} as floats, which cannot "
            "keep such long numbers apart; read the column from its source as integers or text"
        )


def sorted_keys(column: Column) -> tuple[Array, Array]:
    """Codes into the sorted keys. A missing key is one of its own, and comes last."""
    codes, values = keys(column)
    if column.missing is not None:
        present = pd.unique(codes[~column.missing])
        position = np.zeros(len(values), np.intp)
        position[present] = np.arange(len(present))
        codes, values = position[codes], values[present]
    if column.order is not None:
        order = np.argsort(pd.Index(column.order, tupleize_cols=False).get_indexer(values))
    elif column.levels is None:
        order = np.argsort(values)
    else:
        order = np.array(sort_order([parse(value) for value in values]), np.intp)
    codes, values = (np.argsort(order)[codes] if len(order) else codes), values[order]
    if column.missing is not None and column.missing.any():
        codes = np.where(column.missing, len(values), codes)
        values = np.append(values.astype(object), [np.nan])
    return codes, values


def sorted_combinations(columns: Sequence[Column]) -> tuple[Array, list[Array]]:
    """Codes into the sorted combinations that occur, and each column's key in each of those."""
    combined, keys_by_column = np.zeros(len(columns[0].values), np.int64), list[Array]()
    for column in columns:
        codes, values = sorted_keys(column)
        combined, pairs = pd.factorize(combined * len(values) + codes, sort=True)
        earlier, own = np.divmod(pairs, len(values))
        keys_by_column = [*(one[earlier] for one in keys_by_column), values[own]]
    return combined, keys_by_column


def title_of(columns: Sequence[Column]) -> str:
    return " with ".join(column.title for column in columns)


def names_of(columns: Sequence[Column]) -> str:
    return " and ".join(str(column.name) for column in columns)


def in_words(columns: Sequence[Column], unnamed: str) -> str:
    """A column without a name bears its argument's."""
    return names_of(columns) if all(column.is_named for column in columns) else unnamed


def key_at(columns: Sequence[Column], row: int) -> str:
    return ", ".join(repr(column.raw()[row : row + 1].tolist()[0]) for column in columns)


def find_key(wanted: Any, among: Sequence[Any], role: str, what: str) -> int:
    """Its place. As in a column, 1 and "1" are one key."""

    def plain(key: Any) -> Any:
        return tuple(map(plain, key)) if isinstance(key, tuple | list) else str(to_label(key))

    if isinstance(wanted, str | date | np.datetime64) and isinstance(among[0], pd.Timestamp):
        with contextlib.suppress(ValueError):
            wanted = pd.Timestamp(wanted)
    texts = [plain(key) for key in among]
    if plain(wanted) not in texts:
        raise ValueError(f"{role}={wanted!r:.60} is not among {what}: {listed(list(among))}")
    return texts.index(plain(wanted))


def combine(*codes: Array) -> Array:
    """One code for each combination of values, in order of first appearance."""
    combined = pd.factorize(codes[0])[0]
    for more in codes[1:]:
        more, distinct = pd.factorize(more)
        combined = pd.factorize(combined * len(distinct) + more)[0]
    return combined.astype(np.uint32)
