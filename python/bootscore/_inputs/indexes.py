"""Rows match by position, unless pandas' indexes show that they should not."""

import numpy as np
import pandas as pd

#: Indexes that share this much of their labels are taken to name the same rows.
_MOSTLY = 0.9


class Indexes:
    def __init__(self) -> None:
        self._seen: list[tuple[pd.Index, str]] = []

    def check(self, index: pd.Index, title: str) -> None:
        if any(index is other or index.equals(other) for other, _ in self._seen):
            return
        for other, other_title in self._seen:
            if _are_misaligned(index, other):
                raise ValueError(
                    f"{title} and {other_title} have index labels in common, but in different "
                    "orders; align them with reindex, or pass .to_numpy() to match rows by position"
                )
        self._seen.append((index, title))


def _are_misaligned(first: pd.Index, second: pd.Index) -> bool:
    if (first.nlevels, len(first)) != (second.nlevels, len(second)):
        return False
    in_second, in_first = first.isin(second), second.isin(first)
    shared = min(in_second.mean(), in_first.mean())
    if shared < _MOSTLY or (shared < 1 and (_is_default(first) or _is_default(second))):
        return False
    either = np.flatnonzero(in_second | in_first)
    return not first[either].equals(second[either])


def _is_default(index: pd.Index) -> bool:
    """Such an index is often new, and then says nothing about which row is which."""
    return index.equals(pd.RangeIndex(len(index)))
