"""One column of a user's data, whatever library and type it came in."""

import numbers
from collections.abc import Hashable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from .._types import Array, Floats

#: Past this, squares and their sums could overflow.
_LARGEST = 1e100


@dataclass(eq=False)
class Column:
    """Numbers as they came; anything else as codes into `levels`. Never written to."""

    #: The column's own name, or failing that the argument's.
    name: Hashable
    #: How messages refer to it.
    title: str
    values: Array
    levels: Array | None
    missing: Array | None
    #: An ordered categorical's categories.
    order: list[Any] | None = None
    _floats: Floats | None = field(default=None, repr=False)

    def keep(self, rows: Array) -> None:
        self.values = self.values[rows]
        self.missing = None if self.missing is None else self.missing[rows]
        if self.levels is not None:
            self.values, used = pd.factorize(self.values)
            self.levels = self.levels[used]

    def copy(self, rows: Array) -> "Column":
        column = Column(self.name, self.title, self.values, self.levels, self.missing)
        column.keep(rows)
        return column

    def raw(self) -> Array:
        return self.values if self.levels is None else self.levels[self.values]

    def floats(self) -> Floats:
        """The values as numbers. The same array every time, so that metrics share its sort."""
        if self._floats is None:
            if (
                self.values.dtype == np.float64
                and self.values.flags.aligned
                and self.values.flags.contiguous
            ):
                self._floats = self.values
            elif self.levels is None:
                with np.errstate(over="ignore"):
                    self._floats = self.values.astype(np.float64)
            else:
                self._floats = np.array([self._number(value) for value in self.levels])[self.values]
        return self._floats

    def finite(self) -> Floats:
        values = self.floats()
        if len(values) and not -_LARGEST <= values.min() <= values.max() <= _LARGEST:
            worst = values[np.abs(values).argmax()]
            raise ValueError(
                f"{self.title} holds {worst}, but must be finite and within ±{_LARGEST}; "
                "rescale it or remove such rows"
            )
        return values

    def scores(self) -> Floats:
        """Numbers in the same order and with the same ties, even if floats cannot hold them."""
        values = self.floats()
        wide = self.values.dtype.kind in "iu" and np.abs(values).max(initial=0) >= 2**53
        if self.levels is None and (wide or self.values.dtype.itemsize > 8):
            return np.unique(self.values, return_inverse=True)[1].astype(np.float64)
        return values

    def _number(self, value: Any) -> float:
        number = parse(value)
        if isinstance(number, float) or (isinstance(number, int) and abs(number) < 2**1023):
            return float(number)
        raise ValueError(
            f"{self.title} must hold numbers, but holds {value!r}; convert it first "
            "(for decimal commas, read the file with decimal=',')"
        )


def parse(value: Any) -> Any:
    """The number that a value or its text stands for, or else the value itself."""
    if isinstance(value, np.generic) and not isinstance(value, np.datetime64 | np.timedelta64):
        value = value.item()
    number = value
    if isinstance(value, str):
        number = {"true": True, "false": False}.get(value.strip().lower(), value)
        if number is value:
            try:
                number = float(value)
            except ValueError:
                return value
    elif isinstance(value, numbers.Real | Decimal) and not isinstance(value, int):
        number = float(value)
    if isinstance(number, float):
        if number != number:
            return value
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return number


def to_column(source: Any, name: Hashable, title: str, keep_blanks: bool) -> Column:
    """Read a one-dimensional pandas, Polars, Arrow or NumPy array."""
    kind: Any = getattr(source, "dtype", None)
    if isinstance(kind, np.dtype) and (not kind.isnative or kind == np.float16):
        # pandas hashes neither.
        source = source.astype(np.float32 if kind.char == "e" else kind.newbyteorder("="))
    present, missing = _split_missing(source)
    if present.ndim != 1:
        raise TypeError(f"{title} must hold one number or label in each row, not nested values")
    levels = None
    if not _is_numeric(present):
        try:
            codes, distinct = pd.factorize(present)
        except TypeError as error:
            raise TypeError(
                f"{title} must hold one number or label in each row ({error})"
            ) from None
        levels = _as_objects(distinct)
        inferred = pd.Series(levels, copy=False).infer_objects()
        if _is_numeric(inferred):
            present, levels = inferred.to_numpy()[codes], None
        else:
            present = codes
    values = np.asarray(present)
    if missing is not None:
        values = np.zeros(len(missing), values.dtype)
        values[~missing] = present
        if levels is not None:
            values[missing], levels = len(levels), np.append(levels, [None])
    if levels is not None and not keep_blanks:
        blank = np.array([isinstance(level, str) and not level.strip() for level in levels], bool)
        if blank.any():
            missing = blank[values] if missing is None else blank[values] | missing
    # Of the kinds that have categories, only pandas' may lack an order.
    is_ordered = hasattr(kind, "categories") and getattr(kind, "ordered", True)
    return Column(
        name, title, values, levels, missing, list(kind.categories) if is_ordered else None
    )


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
        is_zoned = getattr(source.dtype, "time_zone", None)
        values = np.array(present.to_list(), object) if is_zoned else present.to_numpy()
        if present is source:
            return _split_missing(values)
        return _without_nulls(source.is_null().to_numpy(), values)
    return (source[~missing], missing) if missing.any() else (source, None)


def _without_nulls(null: Array, others: Array) -> tuple[Any, Array | None]:
    present, not_a_number = _split_missing(others)
    if not_a_number is not None:
        null = null.copy()
        null[~null] = not_a_number
    return present, null if null.any() else None


def _is_numeric(values: Any) -> bool:
    return isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf"


def _as_objects(distinct: Any) -> Array:
    # Through an index, so that dates become timestamps and not integers.
    return pd.Index(distinct, tupleize_cols=False).to_numpy(object)
