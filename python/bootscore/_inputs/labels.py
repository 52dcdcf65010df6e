"""Class labels: which values are the same, and in what order they come."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._base.types import Array, Floats
from .column import Column
from .numerals import is_number, parse

_CONVENTIONS = ([0, 1], [-1, 1])


@dataclass(frozen=True)
class Labels:
    """A column as codes into its sorted distinct labels, with numbers in text read as numbers."""

    title: str
    codes: Array
    classes: list[Any]
    #: Whether the labels are texts that sort otherwise than the numbers they stand for.
    order_is_ambiguous: bool = False

    @classmethod
    def of(cls, column: Column) -> Labels:
        if column.levels is None:
            ones = column.values == 1
            n_ones = np.count_nonzero(ones)
            if 0 < n_ones < len(ones) and n_ones == np.count_nonzero(column.values):
                return cls(column.title, ones.view(np.uint8), [0, 1])
            distinct, codes = np.unique(column.values, return_inverse=True)
            return cls(column.title, codes, distinct.tolist())
        column.check_flat()
        parsed = [to_label(level) for level in column.levels]
        classes = in_order(set(parsed))
        check_spellings(classes, column.title)
        position = {label: code for code, label in enumerate(classes)}
        codes = np.array([position[label] for label in parsed], np.intp)
        by_text = codes[sorted(range(len(codes)), key=lambda at: str(column.levels[at]))]  # type: ignore[index]
        return cls(column.title, codes[column.values], classes, bool((np.diff(by_text) < 0).any()))

    def numbered(self, classes: Sequence[Any]) -> Floats:
        """Each row's position in `classes`."""
        position = {label: float(code) for code, label in enumerate(classes)}
        if unknown := [label for label in self.classes if label not in position]:
            raise ValueError(f"{self.title} holds {listed(unknown)}, which labels= leaves out")
        places = [position[label] for label in self.classes]
        if places == list(range(len(places))):
            return self.codes.astype(np.float64)
        return np.array(places)[self.codes]


def to_label(value: Any) -> Any:
    """Text is a number only as Python would write it: "007" and "250.10" are codes."""
    number = parse(value)
    if isinstance(value, str) and not isinstance(number, str | bool):
        return number if value.strip() in (str(number), f"{number}.0") else value
    return number


def two_classes(classes: list[Any], pos_label: Any, title: str) -> list[Any]:
    """The negative and the positive label. A class that never occurs may be None."""
    if len(classes) > 2:
        raise ValueError(
            f"{title} has {len(classes)} labels ({listed(classes)}) where two are needed; correct "
            "them. For several classes, pass a column for each (as a 2-D array, or a dict's "
            "value), or labels to a metric such as metrics.f1(average='macro')"
        )
    pair = next((pair for pair in _CONVENTIONS if set(classes) <= set(pair)), None)
    if pos_label is None:
        if pair is None:
            raise ValueError(
                f"{title} has the labels {listed(classes)}; say which is positive with pos_label="
            )
        return list(pair)
    positive, known = to_label(pos_label), pair or classes
    if not pd.api.types.is_hashable(positive) or positive not in set(known):
        raise ValueError(
            f"pos_label={pos_label!r} is not among the labels of {title}: {listed(classes)}"
        )
    return [next((label for label in known if label != positive), None), positive]


def in_order(labels: Iterable[Any]) -> list[Any]:
    labels = list(labels)
    return [labels[at] for at in sort_order(labels)]


def sort_order(labels: Sequence[Any]) -> list[int]:
    """Numbers first, then each other type in its own order, or as text if it has none."""
    try:
        return sorted(range(len(labels)), key=lambda at: _sort_key(labels[at], lambda own: own))
    except TypeError:
        return sorted(range(len(labels)), key=lambda at: _sort_key(labels[at], str))


def _sort_key(label: Any, comparable: Callable[[Any], Any]) -> tuple[str, Any]:
    if isinstance(label, tuple):
        return "tuple", tuple(_sort_key(part, comparable) for part in label)
    if is_number(label):
        return "", label
    # pandas' dates and durations derive from Python's, and sort among them.
    return type(label).__mro__[-2].__name__, comparable(label)


def check_spellings(labels: Iterable[Any], title: str) -> None:
    """Refuse labels that differ only in case or spaces: they may be one label, or two."""
    labels = list(labels)
    with contextlib.suppress(TypeError):
        # Ids are many, and mostly in one case with no spaces.
        joined = "".join(labels)
        if (
            joined.isascii()
            and joined in (joined.lower(), joined.upper())
            and joined.split() == [joined]
        ):
            return
    seen: dict[str, str] = {}
    for text in labels:
        if (
            isinstance(text, str)
            and (other := seen.setdefault(text.strip().casefold(), text)) != text
        ):
            raise ValueError(
                f"{title} has {other!r} and {text!r}, which differ only in case or spaces, among "
                f"{listed(labels)}. If they are the same, tidy them with .str.strip().str.lower(); "
                "if they are distinct, pass integer codes, as from pandas.factorize(column)[0]"
            )


def listed(labels: Sequence[Any], most: int = 8) -> str:
    return ", ".join(map(repr, labels[:most])) + (", …" if len(labels) > most else "")
