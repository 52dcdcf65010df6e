"""How results pickle: as a numbered state of plain values and arrays that names no private class.

A private record is stored as a dict under a tag. Tags and field names are the format, so changing
one needs a new `FORMAT`, a migration, and a new file in `tests/data/`.
"""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from . import format2
from .records import Named, objects

FORMAT = 3
#: The key under which a stored record has its tag.
TAG = "$record"

_CLASSES: dict[str, Any] = {}
_TAGS: dict[type, str] = {}


def stored_as[Record](tag: str) -> Callable[[type[Record]], type[Record]]:
    """Let results hold this dataclass."""

    def register(record: type[Record]) -> type[Record]:
        assert tag not in _CLASSES, tag
        _CLASSES[tag], _TAGS[record] = record, tag
        return record

    return register


stored_as("named")(Named)


class Storable:
    """The base of the public frozen dataclasses that users store."""

    def __init_subclass__(cls) -> None:
        # So that pickles, and messages, give its public name.
        cls.__module__ = "bootscore"

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)

    def __getstate__(self) -> dict[str, Any]:
        return {"format": FORMAT, "fields": {name: plain(one) for name, one in vars(self).items()}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "format" not in state:
            from .format1 import migrate

            state = migrate(type(self).__name__, state)
        if state["format"] == 2:
            state = format2.migrate(state)
        if state["format"] > FORMAT:
            raise ValueError(
                f"a later bootscore stored this, in format {state['format']}; upgrade to open it"
            )
        vars(self).update({name: _restored(one) for name, one in state["fields"].items()})
        self.__post_init__()


def plain(value: Any) -> Any:
    if _holds(value, lambda first: type(first) in _TAGS):
        return _each_once(plain, value)
    if type(value) not in _TAGS:
        return value
    if getattr(value, "IS_STORED_FLAT", False):
        fields = dict(value.leaves())
    elif isinstance(value, Named):
        fields = dict(value.items())
    else:
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return {TAG: _TAGS[type(value)]} | {name: plain(one) for name, one in fields.items()}


def _restored(value: Any) -> Any:
    if _holds(value, _is_record):
        return _each_once(_restored, value)
    if not _is_record(value):
        return value
    if (record := _CLASSES.get(value[TAG])) is None:
        raise ValueError(f"a later bootscore stored this {value[TAG]!r}; upgrade to open it")
    fields = {name: _restored(one) for name, one in value.items() if name != TAG}
    return (
        record.from_leaves(fields) if getattr(record, "IS_STORED_FLAT", False) else record(**fields)
    )


def _is_record(value: Any) -> bool:
    return isinstance(value, dict) and TAG in value


def _holds(value: Any, test: Callable[[Any], bool]) -> bool:
    return (
        isinstance(value, np.ndarray) and value.dtype == object and any(map(test, value.flat[:1]))
    )


def _each_once(convert: Callable[[Any], Any], records: Any) -> Any:
    """A column repeats a few records, which stay shared."""
    converted = {key: convert(one) for key, one in {id(one): one for one in records}.items()}
    return objects(converted[id(one)] for one in records)
