"""From a one-dimensional pandas, Polars, Arrow or NumPy array to a `Column`."""

import re
from collections.abc import Hashable
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from .._base.types import Array
from .arrow import through_pandas
from .column import Column
from .numerals import EXACT_FLOATS, is_number, parse

_DIGITS = re.compile(r"[\d\s./:-]+")


def to_column(source: Any, name: Hashable, title: str, keep_blanks: bool) -> Column:
    source = through_pandas(source)
    kind: Any = getattr(source, "dtype", None)
    if isinstance(kind, np.dtype) and not kind.isnative:
        # pandas cannot hash such bytes.
        source = source.astype(kind.newbyteorder("="))
    present, missing = _split_missing(source)
    column = Column(name, title, *_coded(present), missing)
    column.is_nested = column.levels is not None and not _is_hashable(column.levels)
    if column.values.dtype in (np.float16, np.float32):
        column.precision = column.values.dtype.type
        # Nor can it hash half precision.
        column.values = column.values.astype(np.float32, copy=False)
    if missing is not None:
        _fill_gaps(column, missing)
    if column.levels is not None and not keep_blanks:
        _mark_blanks(column, column.levels)
    column.is_categorical = hasattr(kind, "categories")
    # Of the kinds that have categories, only pandas' may lack an order.
    if column.is_categorical and getattr(kind, "ordered", True):
        column.order = _order(list(kind.categories))
    return column


def _order(categories: list[Any]) -> list[Any] | None:
    """DuckDB makes enums of unordered categories too, and those have "10" before "2"."""
    if not are_alphabetical_digits(categories):
        return categories
    numbers = [parse(one) for one in categories]
    return None if all(map(is_number, numbers)) and numbers != sorted(numbers) else categories


def are_alphabetical_digits(categories: list[Any]) -> bool:
    """Whether they are numbers or dates in text, in the order that any text has by default."""
    are_digits = all(isinstance(one, str) and _DIGITS.fullmatch(one) for one in categories)
    return are_digits and categories == sorted(categories)


def _coded(present: Any) -> tuple[Array, Array | None]:
    """Numbers and None, or codes and their levels."""
    if not hasattr(present, "ndim"):
        return _coded_texts(present)
    if present.ndim == 1 and _is_numeric(present):
        return np.asarray(present), None
    if present.ndim > 1:
        return np.arange(len(present)), np.fromiter(present, object)
    try:
        codes, distinct = pd.factorize(_as_instants(present))
    except TypeError, NotImplementedError:
        return np.arange(len(present)), np.fromiter(present, object)
    # Through an index, so that dates become timestamps and not integers.
    index = pd.Index(distinct, tupleize_cols=False)
    if isinstance(index, pd.CategoricalIndex):
        index = index.categories[index.codes]
    inferred = index.infer_objects() if index.dtype == object else index
    if _is_numeric(inferred) and not (index.dtype == object and may_be_rounded(inferred)):
        return inferred.to_numpy()[codes], None
    return codes, index.to_numpy(object)


def _as_instants(values: Any) -> Any:
    """Python's own times are equal by the clock, which shows an hour twice as summer time ends."""
    if values.dtype != object or not len(values) or not all(map(_has_zone, values)):
        return values
    instants = pd.to_datetime(values, utc=True, cache=False)
    zone = values[0].tzinfo
    return instants.tz_convert(zone) if all(one.tzinfo == zone for one in values) else instants


def _has_zone(value: Any) -> bool:
    return isinstance(value, datetime) and value.tzinfo is not None


def _coded_texts(series: Any) -> tuple[Array, Array]:
    """In the series' own library, so that only the distinct texts become Python's."""
    import narwhals as nw

    rows = series.alias("text").to_frame().with_row_index("row")
    first = rows.select(nw.col("row").min().over("text"))["row"].to_numpy()
    is_first = first == np.arange(len(first))
    return is_first.cumsum()[first] - 1, series[np.flatnonzero(is_first)].to_numpy().astype(object)


def may_be_rounded(values: Any) -> bool:
    """Whether these are floats so large that whole numbers may have lost digits to become them."""
    if values.dtype.kind != "f":
        return False
    sizes = np.abs(np.asarray(values, np.float64))
    return bool(((sizes >= EXACT_FLOATS) & (sizes < np.inf)).any())


def _fill_gaps(column: Column, missing: Array) -> None:
    present, column.values = column.values, np.zeros(len(missing), column.values.dtype)
    column.values[~missing] = present
    if column.levels is not None:
        column.values[missing] = len(column.levels)
        column.levels = np.append(column.levels, [None])


def _mark_blanks(column: Column, levels: Array) -> None:
    if are_texts(levels) and all(map(str.strip, levels.tolist())):
        return
    is_blank = np.array([isinstance(level, str) and not level.strip() for level in levels], bool)
    if is_blank.any():
        blank = is_blank[column.values]
        column.missing = blank if column.missing is None else blank | column.missing


def _split_missing(source: Any) -> tuple[Any, Array | None]:
    """The values that are present, and a mask of the rest if there are any."""
    if isinstance(source, pd.Series):
        if isinstance(source.dtype, np.dtype):
            return _split_missing(np.asarray(source))
        if pd.api.types.is_numeric_dtype(source.dtype):
            # Nullable floats can hold NaN beside their nulls.
            return _without_nulls(np.asarray(source.isna()), np.asarray(source.dropna()))
        source, missing = source.array, np.asarray(source.isna())
    elif isinstance(source, np.ma.MaskedArray):
        source, missing = source.data, np.ma.getmaskarray(source) | pd.isna(source.data)
    elif isinstance(source, np.ndarray):
        if source.dtype.kind in "biu" or source.ndim != 1:
            return source, None
        missing = np.isnan(source) if source.dtype.kind == "f" else pd.isna(source)
    else:
        # A series of narwhals. Converted whole, an Arrow dictionary would lose its nulls.
        present = source.drop_nulls() if source.null_count() else source
        if str(source.dtype) == "String" and len(present):
            return present, None if present is source else source.is_null().to_numpy()
        values = _to_numpy(present)
        if present is source:
            return _split_missing(values)
        return _without_nulls(source.is_null().to_numpy(), values)
    return (source[~missing], missing) if missing.any() else (source, None)


def _to_numpy(series: Any) -> Array:
    kind = series.dtype
    # NumPy has no time zones, no lists and no integers of 128 bits.
    if zone := getattr(kind, "time_zone", None):
        instants = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy()
        return pd.DatetimeIndex(instants, tz="UTC").tz_convert(zone).to_numpy(object)
    if kind.is_nested() or str(kind).endswith("Int128"):
        return np.fromiter(series.to_list(), object)
    values = series.to_numpy()
    if len(values) and isinstance(values[0], pd.DateOffset):
        # SQL's intervals. Months have no fixed length, so only those without any are durations.
        months, days, nanoseconds = np.array(series.to_list()).T
        if not months.any():
            return days.astype("m8[D]") + nanoseconds.astype("m8[ns]")
    return values


def _without_nulls(null: Array, others: Array) -> tuple[Any, Array | None]:
    present, not_a_number = _split_missing(others)
    if not_a_number is not None:
        null = null.copy()
        null[~null] = not_a_number
    return present, null if null.any() else None


def are_texts(levels: Array) -> bool:
    return bool(pd.api.types.infer_dtype(levels, skipna=False) == "string")


def _is_numeric(values: Any) -> bool:
    return isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf"


def _is_hashable(levels: Array) -> bool:
    try:
        are_texts(levels) or hash(tuple(levels))
    except TypeError:
        return False
    return True
