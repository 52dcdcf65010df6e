"""Records of arrays, which are sliced, joined and flattened as wholes."""

import dataclasses
import functools
import typing
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, ClassVar, Self, cast

import numpy as np

from .types import Array


class Arrays:
    """A frozen dataclass whose fields are arrays, other such records, or None where they do not
    apply. The arrays share their first axes: group and column, or the rows of a report."""

    #: Whether it is stored as its leaves, whose names must then differ.
    IS_STORED_FLAT: ClassVar[bool] = False

    def map(self, change: Callable[[Array], Array]) -> Self:
        changed = object.__new__(type(self))
        fields = vars(changed)
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                fields[name] = change(value)
            else:
                fields[name] = value.map(change) if isinstance(value, Arrays) else value
        return changed

    def take(self, first_axis: int | range | slice | Array) -> Self:
        if isinstance(first_axis, range):
            first_axis = slice(first_axis.start, first_axis.stop)
        return self.map(lambda values: values[first_axis])

    def columns(self, columns: slice | Array) -> Self:
        return self.map(lambda values: values[:, columns])

    def by_row(self) -> Self:
        """From arrays by group and column to arrays by row of a report."""
        return self.map(
            lambda x: x[0] if len(x) == 1 else x.reshape(len(x) * x.shape[1], *x.shape[2:])
        )

    def leaves(self) -> list[tuple[str, Array]]:
        """Every array within, by its own field's name."""
        found = []
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                found.append((name, value))
            elif isinstance(value, Arrays):
                found += value.leaves()
        return found

    def at(self, row: int) -> dict[str, Any]:
        """One row's values, as the keywords of a result."""
        return {name: x.item(row) if x.ndim == 1 else x[row] for name, x in self.leaves()}

    @classmethod
    def from_leaves(cls, leaves: Mapping[str, Array]) -> Self:
        """The reverse of `leaves`. Raises KeyError for a missing one that is not optional."""
        fields: dict[str, Any] = {}
        for name, (record, is_optional) in _field_kinds(cast(Hashable, cls)).items():
            try:
                fields[name] = leaves[name] if record is None else record.from_leaves(leaves)
            except KeyError:
                if not is_optional:
                    raise
                fields[name] = None
        return cls(**fields)

    @classmethod
    def join(cls, parts: Iterable[Self], length: int, axis: int = 0) -> Self:
        """The parts one after another. Only one is held at a time, beside the whole."""
        whole, start = None, 0
        for part in parts:
            size = part.leaves()[0][1].shape[axis]
            if size == length:
                return part
            if whole is None:
                whole = part.map(lambda x: np.empty(_resized(x.shape, axis, length), x.dtype))
            for (_, target), (_, source) in zip(whole.leaves(), part.leaves(), strict=True):
                target.swapaxes(0, axis)[start : start + size] = source.swapaxes(0, axis)
            start += size
        assert whole is not None
        return whole


class Named[Value](Arrays):
    """Arrays, or records of them, under names that their makers choose."""

    def __init__(self, **values: Value) -> None:
        vars(self).update(values)

    def __getitem__(self, name: str) -> Value:
        return vars(self)[name]

    def get(self, name: str) -> Value | None:
        return vars(self).get(name)

    def items(self) -> Iterable[tuple[str, Value]]:
        return vars(self).items()


def _resized(shape: tuple[int, ...], axis: int, length: int) -> tuple[int, ...]:
    return (*shape[:axis], length, *shape[axis + 1 :])


@functools.cache
def _field_kinds(record: Any) -> dict[str, tuple[type[Arrays] | None, bool]]:
    """For each field: its class if it is a record itself, and whether it may be None."""
    kinds, hints = {}, typing.get_type_hints(record)
    for field in dataclasses.fields(record):
        options = [hints[field.name], *typing.get_args(hints[field.name])]
        inner = [one for one in options if type(one) is type and issubclass(one, Arrays)]
        kinds[field.name] = (inner[0] if inner else None, type(None) in options)
    return kinds


def objects(values: Iterable[Any]) -> Array:
    """A one-dimensional array, even of tuples."""
    return np.fromiter(values, object)
