"""Finds the columns that arguments stand for, and keeps their rows in step."""

import difflib
from collections.abc import Hashable, Mapping, Set
from typing import Any

import numpy as np
import pandas as pd

from .._limits import MAX_ROWS, check_limit, check_memory
from .._types import Array
from .column import Column, to_column

#: Roughly what checking and encoding one column takes, per row.
_BYTES_PER_VALUE = 24


class Reader:
    def __init__(self, data: Any, keep_blanks: bool) -> None:
        self.columns: list[Column] = []
        self._keep_blanks = keep_blanks
        self._index: tuple[pd.Index, str] | None = None
        self._table = None if data is None else _as_table(data)
        if data is not None and self._table is None:
            raise TypeError(
                f"data must be a pandas, Polars or Arrow table, not {type(data).__name__}; "
                "collect a lazy table first"
            )

    @property
    def n_rows(self) -> int | None:
        if self._table is not None:
            return len(self._table)
        return len(self.columns[0].values) if self.columns else None

    def keep(self, rows: Array) -> None:
        for column in self.columns:
            column.keep(rows)

    def names(self, argument: Any) -> list[Hashable] | None:
        """The argument as a list of column names, if that is what it is."""
        if isinstance(argument, pd.Index) and len(argument) != self.n_rows:
            argument = list(argument)
        if self._table is None or not isinstance(argument, list | tuple) or not len(argument):
            return None
        if isinstance(argument, tuple) and self._has(argument):
            return None
        could_be_values = len(argument) == self.n_rows
        if all(self._has(item) for item in argument):
            if not could_be_values or len(set(argument)) == len(argument):
                return list(argument)
        elif not could_be_values and all(isinstance(item, str) for item in argument):
            return list(argument)
        return None

    def column(self, argument: Any, role: str) -> Column:
        if self.names(argument) is not None and len(argument) > 1:
            raise ValueError(f"{role} takes one column, not {argument!r}")
        columns = self.matrix(argument, role)
        if len(columns) != 1:
            raise ValueError(f"{role} takes one column, not {len(columns)}")
        return columns[0]

    def keys(self, argument: Any, role: str) -> list[Column]:
        """Any number of key columns, which as in `groupby` may be a list of names and arrays."""
        if argument is None or (isinstance(argument, list) and not argument):
            return []
        if (
            isinstance(argument, list)
            and len(argument) != self.n_rows
            and np.ndim(argument[-1]) + np.ndim(argument[0])
        ):
            return [self.column(one, role) for one in argument]
        return self.matrix(argument, role)

    def matrix(self, argument: Any, role: str) -> list[Column]:
        """One or more columns: a name, a list of names, an array or a frame."""
        if (names := self.names(argument)) is not None:
            return [self._named(name, role) for name in names]
        if isinstance(argument, str) or self._has(argument):
            return [self._named(argument, role)]
        if isinstance(argument, pd.Index | pd.api.extensions.ExtensionArray):
            values = argument.to_flat_index() if isinstance(argument, pd.Index) else argument
            return [
                self._add(pd.Series(values), getattr(argument, "name", None), role, has_index=False)
            ]
        if isinstance(argument, pd.Series):
            return [self._add(argument, argument.name, role)]
        if isinstance(argument, pd.DataFrame):
            sources: list[tuple[Hashable, Any]] = list(argument.items())
        elif (foreign := _as_foreign(argument)) is not None:
            series = foreign.iter_columns() if hasattr(foreign, "columns") else [foreign]
            sources = [(column.name or None, column) for column in series]
        else:
            array = self._as_array(argument, role)
            sources = [(None, array)] if array.ndim == 1 else [(None, column) for column in array.T]
        if not sources:
            raise ValueError(f"{role} has no columns")
        return [self._add(source, name, role) for name, source in sources]

    def _has(self, name: Any) -> bool:
        if self._table is None or not pd.api.types.is_hashable(name):
            return False
        return (
            np.isscalar(name) or isinstance(name, tuple | pd.Timestamp)
        ) and name in self._table.columns

    def _named(self, name: Any, role: str) -> Column:
        if self._table is None:
            raise ValueError(
                f"{role} is the name {name!r}, so pass the table as data=, or pass an array"
            )
        if not self._has(name):
            known = [str(column) for column in self._table.columns]
            near = difflib.get_close_matches(str(name), known, 8, 0.6) or known[:8]
            raise ValueError(
                f"{role}: data has no column {name!r}; it has {', '.join(map(repr, near))}"
            )
        source = self._table[name]
        if isinstance(source, pd.DataFrame):
            raise ValueError(
                f"{role}: data has {source.shape[1]} columns named {name!r}; rename them"
            )
        return self._add(source, name, role)

    def _as_array(self, argument: Any, role: str) -> Array:
        if isinstance(argument, Mapping | Set) or not hasattr(argument, "__len__"):
            if self._table is not None and np.isscalar(argument):
                self._named(argument, role)
            raise TypeError(
                f"{role} must be a column name or an array, not {type(argument).__name__}"
            )
        try:
            array = argument if np.ma.isMaskedArray(argument) else np.asarray(argument)
        except ValueError:
            raise ValueError(f"{role} has rows of unequal length") from None
        if array.dtype.kind in "US":
            # NumPy would turn a NaN among texts into the text "nan".
            array = array.astype(object) if array is argument else np.array(argument, object)
        if array.ndim not in (1, 2) or array.dtype.kind in "cV":
            raise ValueError(
                f"{role} must be a real array of one or two dimensions, not {array.dtype} of shape "
                f"{array.shape}"
            )
        self._check_length(len(array), role)
        return array

    def _add(self, source: Any, name: Hashable, role: str, has_index: bool = True) -> Column:
        title = role if name is None else f"column {name!r} ({role})"
        self._check_length(len(source), title)
        if has_index and isinstance(source, pd.Series):
            self._check_index(source.index, title)
        self.columns.append(
            to_column(source, role if name is None else name, title, self._keep_blanks)
        )
        return self.columns[-1]

    def _check_length(self, length: int, title: str) -> None:
        check_limit(length, MAX_ROWS, f"rows in {title}", "score a sample, or segment by segment")
        check_memory(_BYTES_PER_VALUE * length, "score a sample, or segment by segment")
        if self.n_rows not in (None, length):
            other = "data" if self._table is not None else self.columns[0].title
            raise ValueError(
                f"{title} has {length:,} rows but {other} has {self.n_rows:,}; their lengths must "
                "be equal (pass several models as a dict)"
            )

    def _check_index(self, index: pd.Index, title: str) -> None:
        if self._index is None:
            in_table = isinstance(self._table, pd.DataFrame)
            self._index = (self._table.index, "data") if in_table else (index, title)  # type: ignore[union-attr]
        first, other = self._index
        if index is first or index.equals(first):
            return
        if index.nlevels == first.nlevels and index.isin(first).all() and first.isin(index).all():
            raise ValueError(
                f"{title} and {other} have the same index labels in different orders; align them "
                "with reindex, or pass .to_numpy() to match rows by position"
            )


def _as_table(data: Any) -> Any:
    if isinstance(data, pd.DataFrame):
        return data
    if hasattr(data, "column_names"):
        return _ArrowColumns(data)
    table = _as_foreign(data)
    return table if hasattr(table, "columns") else None


class _ArrowColumns:
    """An Arrow table by column, since narwhals refuses one with any repeated name."""

    def __init__(self, table: Any) -> None:
        self._table, self.columns = table, table.column_names

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, name: str) -> Any:
        if self.columns.count(name) > 1:
            raise ValueError(
                f"data has {self.columns.count(name)} columns named {name!r}; rename them"
            )
        column = self._table[name]
        return _as_foreign(column) if _is_foreign(column) else np.array(column, object)


def _is_foreign(native: Any) -> bool:
    return type(native).__module__.partition(".")[0] in ("polars", "pyarrow")


def _as_foreign(native: Any) -> Any:
    """A Polars or Arrow series or table through narwhals; None for anything else."""
    if not _is_foreign(native):
        return None
    import narwhals as nw

    if hasattr(native, "buffers"):
        import pyarrow as pa

        native = pa.chunked_array([native])
    wrapped = nw.from_native(native, eager_only=True, allow_series=True, pass_through=True)
    return None if wrapped is native else wrapped
