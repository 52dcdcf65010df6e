"""One column of a user's data, whatever library and type it came in."""

import contextlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from .._base.types import Array, Floats
from .numerals import EXACT_FLOATS, is_number, parse

#: Past this, squares and their sums could overflow.
_LARGEST = 1e100
#: A prediction with more columns than this is handled as one matrix where it can be.
MANY_COLUMNS = 16


@dataclass(eq=False)
class Column:
    """Numbers as they came; anything else as codes into `levels`. No array is written to."""

    #: The column's own name, or failing that the argument's.
    name: Hashable
    #: How messages refer to it.
    title: str
    values: Array
    levels: Array | None
    missing: Array | None
    #: An ordered categorical's categories.
    order: list[Any] | None = None
    #: Whether it came as categories, ordered or not, even if those are numbers.
    is_categorical: bool = False
    #: The type of float that it came in, in which it meets thresholds and horizons.
    precision: type[np.floating[Any]] = np.float64
    #: Whether its rows are lists or the like, which only a user's function can take.
    is_nested: bool = False
    #: Whether `name` is its own.
    is_named: bool = True
    #: Whether an estimator gave it as the scores of the class of that name.
    names_its_class: bool = False
    #: The array of which it is a view, and its place there.
    source: tuple[Array, int] | None = None
    #: If each value is a mean of samples that are 0 or 1, how many those are.
    n_binary_samples: Array | None = None
    #: For a prediction, the share of each row's samples that are missing and count as the worst.
    #: Where that is all of them, the value is a placeholder.
    failed: Floats | None = None
    _floats: Floats | None = field(default=None, repr=False, init=False)

    def keep(self, rows: Array) -> None:
        self.values, self.source, self._floats = self.values[rows], None, None
        self.missing = None if self.missing is None else self.missing[rows]
        if self.n_binary_samples is not None:
            self.n_binary_samples = self.n_binary_samples[rows]
        if self.failed is not None:
            self.failed = self.failed[rows]
        if self.levels is not None:
            self.values, used = pd.factorize(self.values)
            self.levels = self.levels[used]

    def copy(self, rows: Array) -> Column:
        column = replace(self)
        column.keep(rows)
        return column

    def become(self, values: Array, levels: Array | None = None) -> None:
        """Take these in place of its own, with none missing."""
        self.values, self.levels, self.missing = values, levels, None
        self.source = self._floats = None
        self.is_nested &= levels is not None

    def raw(self) -> Array:
        if self.levels is not None:
            return self.levels[self.values]
        return self.values if self.precision is np.float64 else self.values.astype(self.precision)

    def check_flat(self) -> None:
        if self.is_nested:
            raise TypeError(
                f"{self.title} must hold one number or label in each row, not nested values; "
                "give each a column, as numpy.stack does"
            )

    def floats(self) -> Floats:
        """The values as numbers. The same array every time, so that metrics share its sort."""
        if self._floats is None:
            self.check_flat()
            if self.levels is None:
                with np.errstate(over="ignore"):
                    self._floats = np.require(self.values, np.float64, ["C", "A"])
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
        if self.order is not None and not any(is_number(parse(one)) for one in self.order):
            return pd.Index(self.order, tupleize_cols=False).get_indexer(self.raw()).astype(float)
        values = self.floats()
        if self.levels is not None:
            if len(np.unique(values)) == len(self.levels):
                return values
            exact = [
                Decimal(repr(one) if isinstance(one, float) else one)
                for one in map(parse, self.levels)
            ]
            return _ranks(np.array(exact, object))[self.values]
        is_wide = self.values.dtype.kind in "iu" and np.abs(values).max(initial=0) >= EXACT_FLOATS
        return _ranks(self.values) if is_wide or self.values.dtype.itemsize > 8 else values

    def meeting(self, marks: Sequence[float]) -> Floats:
        """The numbers, with those that equal a mark in their own precision set to it.

        In single precision a risk of 0.7 is just under the double 0.7, yet at that threshold.
        Of several marks that round alike, the first is taken.
        """
        values = self.floats()
        if self.precision is np.float64:
            return values
        with np.errstate(over="ignore"):
            rounded, first = np.unique(np.array(marks, self.precision), return_index=True)
        nearest = np.searchsorted(rounded, values).clip(max=len(rounded) - 1)
        return np.where(rounded[nearest] == values, np.take(marks, first[nearest]), values)

    def _number(self, value: Any) -> float:
        if isinstance(value, str):
            # Most text is a plain number, and need not be parsed exactly.
            with contextlib.suppress(ValueError):
                if (rounded := float(value)) == rounded:
                    return rounded
        number = parse(value)
        if is_number(number) and not (isinstance(number, int) and abs(number) >= 2**1023):
            return float(number)
        raise ValueError(
            f"{self.title} must hold numbers, but holds {value!r}; convert it first "
            "(read the file with decimal=',' for decimal commas, or na_values= for marks of gaps)"
        )


def columns_of(matrix: Array, role: str) -> list[Column]:
    """Of numbers, none of which is missing."""
    kind = matrix.dtype.type if matrix.dtype.kind == "f" else np.float64
    return [
        Column(role, role, values, None, None, precision=kind, is_named=False, source=(matrix, at))
        for at, values in enumerate(matrix.T)
    ]


def as_matrix(columns: Sequence[Column]) -> Array:
    """Their numbers by row and column, with no copy if they are all of one array's."""
    whole = columns[0].source[0] if columns[0].source else None
    if whole is not None and whole.shape[1] == len(columns):
        sources = enumerate(column.source for column in columns)
        if all(one and one[0] is whole and one[1] == at for at, one in sources):
            return whole
    return np.array([one.values if one.levels is None else one.floats() for one in columns]).T


def _ranks(values: Array) -> Floats:
    return np.unique(values, return_inverse=True)[1].astype(np.float64)


def incomplete(title: str, count: int, remedy: str) -> ValueError:
    return ValueError(
        f"{title} has {count:,} missing value{'s' * (count > 1)}; fill them in, or {remedy}"
    )
