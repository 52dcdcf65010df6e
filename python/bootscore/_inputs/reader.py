"""Finds the columns that arguments stand for, and keeps their rows in step."""

import difflib
import math
from collections.abc import Hashable, Mapping, Set
from typing import Any

import numpy as np
import pandas as pd

from .._base.limits import MAX_ROWS, check_limit, check_memory
from .._base.types import Array
from .column import MANY_COLUMNS, Column, columns_of
from .conversion import may_be_rounded, to_column
from .indexes import Indexes
from .labels import listed
from .tables import as_foreign, to_table

#: Roughly what checking and encoding one column takes, per row.
_BYTES_PER_VALUE = 24


class Reader:
    def __init__(self, data: Any = None, arguments: Any = (), keep_blanks: bool = False) -> None:
        """`arguments` are all that will be read, so that a lazy table is read once."""
        self.columns: list[Column] = []
        self._keep_blanks, self._indexes = keep_blanks, Indexes()
        self._table = None if data is None else to_table(data, arguments)
        if self._table is not None and self._table.index is not None:
            self._indexes.check(self._table.index, "data")

    @property
    def n_rows(self) -> int | None:
        if self._table is not None and self._table.n_rows is not None:
            return self._table.n_rows
        return len(self.columns[0].values) if self.columns else None

    def names(self, argument: Any) -> list[Hashable] | None:
        """The argument as a list of column names, if that is what it is."""
        if self._table is None or not isinstance(argument, list | tuple | pd.Index):
            return None
        if not len(argument) or (isinstance(argument, tuple) and self.has(argument)):
            return None
        could_be_values = len(argument) == self.n_rows
        if all(self.has(item) for item in argument):
            if could_be_values and len(set(argument)) < len(argument):
                return None
            if could_be_values and not all(isinstance(item, str | tuple) for item in argument):
                raise ValueError(
                    f"{listed(list(argument))} may be names of columns, or a value for each row; "
                    "pass values as a NumPy array, or give the columns names in text"
                )
            return list(argument)
        if not could_be_values and all(isinstance(item, str) for item in argument):
            # A name may be misspelt, unless a dict's rows are yet to be counted and none is right.
            return list(argument) if self.n_rows or any(map(self.has, argument)) else None
        return None

    def column(self, argument: Any, role: str) -> Column:
        if self.names(argument) is not None and len(argument) > 1:
            raise ValueError(f"{role} takes one column, not {argument!r}")
        columns = self.matrix(argument, role)
        if len(columns) != 1:
            raise ValueError(f"{role} takes one column, not {len(columns)}")
        return columns[0]

    def optional(self, argument: Any, role: str) -> Column | None:
        return None if argument is None else self.column(argument, role)

    def keys(self, argument: Any, role: str) -> list[Column]:
        """Any number of key columns, which as in `groupby` may be a list of names and arrays."""
        if argument is None or (isinstance(argument, list) and not argument):
            return []
        if isinstance(argument, list) and any(np.ndim(end) for end in (argument[0], argument[-1])):
            if len(argument) != self.n_rows:
                return [self.column(one, role) for one in argument]
            if np.shape(argument[0]) == (self.n_rows,):
                raise ValueError(
                    f"{role} is square, so its items may be rows or columns; pass a data frame"
                )
        return self.matrix(argument, role)

    def matrix(self, argument: Any, role: str) -> list[Column]:
        """One or more columns: a name, a list of names, an array or a frame."""
        if (names := self.names(argument)) is not None:
            return [column for name in names for column in self._named(name, role)]
        if isinstance(argument, str) or self.has(argument):
            return self._named(argument, role)
        if hasattr(argument, "toarray"):
            n_bytes = math.prod(argument.shape) * argument.dtype.itemsize
            check_memory(2 * n_bytes, f"pass {role} as booleans, or with fewer columns")
            argument = argument.toarray()
        if _is_wide_and_whole(argument):
            self._check_length(len(argument), role)
            self.columns += (columns := columns_of(argument, role))
            return columns
        return [self._add(source, name, role) for name, source in self._split(argument, role)]

    def check_index(self, index: pd.Index, title: str) -> None:
        self._check_length(len(index), title)
        self._indexes.check(index, title)

    def _split(self, values: Any, role: str) -> list[tuple[Hashable, Any]]:
        """The columns of an array, series or frame, each with its name if it has one."""
        if isinstance(values, pd.Series | pd.DataFrame):
            self.check_index(values.index, role)
        sources: list[tuple[Hashable, Any]]
        if isinstance(values, pd.Index):
            sources = [(values.name, pd.Series(values.to_flat_index()))]
        elif isinstance(values, pd.api.extensions.ExtensionArray):
            sources = [(None, pd.Series(values))]
        elif isinstance(values, pd.Series):
            sources = [(values.name, values)]
        elif isinstance(values, pd.DataFrame):
            sources = list(values.items())
        elif (foreign := as_foreign(values)) is not None:
            series = foreign.iter_columns() if hasattr(foreign, "columns") else [foreign]
            sources = [(column.name or None, column) for column in series]
        else:
            array = self._as_array(values, role)
            sources = [(None, array)] if array.ndim == 1 else [(None, column) for column in array.T]
        if not sources:
            raise ValueError(f"{role} has no columns")
        return sources

    def has(self, name: Any) -> bool:
        if self._table is None or not pd.api.types.is_hashable(name):
            return False
        could_be_name = np.isscalar(name) or isinstance(name, tuple | pd.Timestamp | pd.Timedelta)
        return could_be_name and name in self._table.names

    def _named(self, name: Any, role: str) -> list[Column]:
        """One column; or in a dict, all those of the array that has this name."""
        if self._table is None:
            raise ValueError(
                f"{role} is the name {name!r}, so pass the table as data=, or pass an array"
            )
        if not self.has(name):
            known = [str(column) for column in self._table.names]
            near = difflib.get_close_matches(str(name), known, 8, 0.6) or known[:8]
            raise ValueError(
                f"{role}: data has no column {name!r}; it has {', '.join(map(repr, near))}"
            )
        if (repeats := self._table.count(name)) > 1:
            raise ValueError(f"{role}: data has {repeats} columns named {name!r}; rename them")
        sources = self._split(self._table.column(name), _title(name, role))
        if len(sources) == 1:
            sources = [(name, sources[0][1])]
        return [self._add(source, own_name, role) for own_name, source in sources]

    def _as_array(self, argument: Any, role: str) -> Array:
        if isinstance(argument, Mapping | Set | str) or not hasattr(argument, "__len__"):
            if self._table is not None and np.isscalar(argument) and not self.has(argument):
                self._named(argument, role)
            raise TypeError(
                f"{role} must be a column name or an array, not {type(argument).__name__}"
            )
        try:
            array = argument if np.ma.isMaskedArray(argument) else np.asarray(argument)
        except ValueError:
            # Rows of unequal length.
            array = np.fromiter(argument, object)
        if array is not argument and (array.dtype.kind in "US" or _lost_digits(argument, array)):
            # NumPy turns a NaN among texts into "nan", and the integers beside one into floats.
            array = np.array(argument, object)
        elif array.dtype.kind in "US":
            array = array.astype(object)
        if array.ndim not in (1, 2) or array.dtype.kind in "cV":
            raise ValueError(
                f"{role} must be a real array of one or two dimensions, not {array.dtype} of shape "
                f"{array.shape}"
            )
        self._check_length(len(array), role)
        return array

    def _add(self, source: Any, name: Hashable, role: str) -> Column:
        title = _title(name, role)
        self._check_length(len(source), title)
        column = to_column(source, role if name is None else name, title, self._keep_blanks)
        column.is_named = name is not None
        self.columns.append(column)
        return column

    def _check_length(self, length: int, title: str) -> None:
        check_limit(length, MAX_ROWS, f"rows in {title}", "score a sample, or segment by segment")
        check_memory(_BYTES_PER_VALUE * length, "score a sample, or segment by segment")
        if self.n_rows not in (None, length):
            knows_length = self._table is not None and self._table.n_rows is not None
            other = "data" if knows_length else self.columns[0].title
            raise ValueError(
                f"{title} has {length:,} rows but {other} has {self.n_rows:,}; their lengths must "
                "be equal (pass several models as a dict)"
            )


def _is_wide_and_whole(argument: Any) -> bool:
    """Whether it is a matrix with no gaps, whose columns would be slow to check one by one."""
    return (
        type(argument) is np.ndarray
        and argument.dtype in (np.float32, np.float64, np.int64, np.int32, np.int8, np.uint8, bool)
        and argument.ndim == 2
        and argument.shape[1] > MANY_COLUMNS
        and not np.isnan(argument.min(initial=0))
    )


def _title(name: Hashable, role: str) -> str:
    return role if name is None else f"column {name!r} ({role})"


def _lost_digits(argument: Any, array: Array) -> bool:
    return isinstance(argument, list | tuple) and may_be_rounded(array)
