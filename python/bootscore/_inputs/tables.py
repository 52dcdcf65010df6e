"""Any kind of table, as its columns by name."""

import dataclasses
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .arrow import as_ordered


@dataclass(frozen=True)
class Table:
    #: With any repeats.
    names: Collection[Hashable]
    column: Callable[[Any], Any]
    #: None if only the columns can tell.
    n_rows: int | None
    index: pd.Index | None = None

    def count(self, name: Hashable) -> int:
        if isinstance(self.names, pd.Index):
            return np.arange(len(self.names))[self.names.get_loc(name)].size
        return list(self.names).count(name)


def to_table(data: Any, arguments: Any) -> Table:
    """Of a lazy table, only the columns that `arguments` name are read."""
    if isinstance(data, pd.DataFrame):
        return _of_pandas(data)
    if isinstance(data, Mapping):
        return Table(data.keys(), data.__getitem__, None)
    if isinstance(data, np.ndarray) and data.dtype.names:
        return Table(data.dtype.names, data.__getitem__, len(data))
    if hasattr(data, "column_names"):
        # Not through narwhals, which refuses an Arrow table with any repeated name.
        return Table(data.column_names, data.__getitem__, len(data))
    import narwhals as nw

    frame = nw.from_native(data, pass_through=True)
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        raise TypeError(
            "data must be a table, such as pandas', Polars', Arrow's or DuckDB's, or a dict of "
            f"columns, not {type(data).__name__}"
        )
    schema = frame.collect_schema()
    names = schema.names()
    if isinstance(frame, nw.LazyFrame):
        # In one go, since a query may give its rows in another order each time.
        wanted = set(_texts(arguments))
        frame = frame.select([name for name in names if name in wanted] or names[:1]).collect()

    def column(name: Any) -> Any:
        series = frame[name]
        has_lost_order = schema[name] == nw.Enum and series.implementation.is_pyarrow()
        return as_ordered(series.to_native()) if has_lost_order else series.to_native()

    return Table(names, column, len(frame))


def _of_pandas(frame: pd.DataFrame) -> Table:
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if not levels:
        return Table(frame.columns, frame.__getitem__, len(frame), frame.index)

    def column(name: Any) -> Any:
        return frame.index.get_level_values(name) if name in levels else frame[name]

    return Table([*frame.columns, *levels], column, len(frame), frame.index)


def _texts(argument: Any) -> Iterator[str]:
    """Every text within an argument that could be a column's name."""
    if isinstance(argument, str):
        yield argument
    elif isinstance(argument, Mapping):
        yield from _texts(list(argument.values()))
    elif dataclasses.is_dataclass(argument):
        yield from _texts(vars(argument))
    elif isinstance(argument, list | tuple | pd.Index):
        for item in argument:
            yield from _texts(item)


def as_foreign(native: Any) -> Any:
    """A Polars or Arrow series or table through narwhals; None for anything else."""
    if type(native).__module__.partition(".")[0] not in ("polars", "pyarrow", "narwhals"):
        return None
    import narwhals as nw

    if hasattr(native, "buffers"):
        import pyarrow as pa

        native = pa.chunked_array([native])
    wrapped = nw.from_native(native, eager_only=True, allow_series=True, pass_through=True)
    return wrapped if isinstance(wrapped, nw.Series | nw.DataFrame) else None
