"""Which column of a prediction is whose: the classes or horizons that the columns' names hold."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from .column import Column
from .labels import listed, sort_order, to_label
from .numerals import is_number, parse

#: In lower case, with numbers, "true" and "false" read as they are in a column.
type Words = tuple[Any, ...]

#: Numbers, words (camel case splits them) and the signs that tell "A+" from "A-", or "<5" from "5".
_WORD = re.compile(
    r"(?<![^\W_])-\d+(?:\.\d+)?|\d+(?:\.\d+)?|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|[+#<>=]|-$"
)
_PROBABILITY = ("p", "pred", "prob", "proba", "probability")


@dataclass(frozen=True)
class Matching:
    """Columns in the order of their labels."""

    columns: list[Column]
    labels: list[Any]
    is_by_position: bool = False

    def describe(self, what: str) -> str | None:
        """For a summary, if position decided."""
        if not self.is_by_position or not 1 < len(self.columns) == len(self.labels):
            return None
        pairs = [
            f"{column.name if column.is_named else place} = {label}"
            for place, (column, label) in enumerate(zip(self.columns, self.labels))
        ]
        shown = ", ".join(pairs if len(pairs) <= 12 else [*pairs[:10], "...", pairs[-1]])
        return f"Columns were matched to {what} by position: {shown}."


def match(columns: list[Column], labels: list[Any], remedy: str, is_stated: bool) -> Matching:
    """By name if the names hold every label; the other columns then follow, as further labels.
    Otherwise by position, which names must not contradict unless the user stated the order."""
    by_position = Matching(columns, labels, is_by_position=True)
    if len(columns) < 2 or not all(column.is_named for column in columns):
        return by_position
    names = [column.name for column in columns]
    own = labels_in(columns)
    # Columns are numbered from 0 by default, whichever classes they stand for.
    is_numbered = own == list(range(len(own))) and not columns[0].names_its_class
    if is_numbered and (is_stated or 0 not in labels or names == own):
        return by_position
    # V1, V2, V3 may stand for 0, 1, 2 just as well, until the label 3 shows otherwise.
    is_counted = own == list(range(1, len(own) + 1)) and names != own
    if is_counted and len(labels) < len(own) and len(own) not in labels:
        return by_position
    held = _held(names, labels)
    place = {label: at for at, label in enumerate(held) if label is not None}
    if len(place) == len(labels) == len(held) - held.count(None):
        others = sorted(
            (at for at, label in enumerate(held) if label is None), key=lambda at: str(own[at])
        )
        return Matching(
            [columns[at] for at in (*(place[label] for label in labels), *others)],
            [*labels, *(names[at] if own[at] in place else own[at] for at in others)],
        )
    if columns[0].names_its_class:
        unknown = [label for label in labels if label not in place]
        raise ValueError(
            f"the estimator has no scores for {listed(unknown)}; it knows {listed(names)}"
        )
    if not is_stated and len(columns) == len(labels) and _contradicts(own, held, labels):
        raise ValueError(
            f"by position the columns {listed(names)} would stand for {listed(labels)}, but their "
            f"names say otherwise, or sort in another order; name each after its own, or {remedy}"
        )
    return by_position


def labels_in(columns: Sequence[Column]) -> list[Any]:
    """What is left of each name without the words that all share: "cat" of "prob_cat"."""
    names = [column.name for column in columns]
    if not all(column.is_named for column in columns):
        return list(range(len(columns)))
    if not all(isinstance(name, str | tuple) for name in names):
        return [to_label(name) for name in names]
    texts = [_text(name) for name in names]
    words = [list(_WORD.finditer(text)) for text in texts]
    before, after = _shared([tuple(word[0] for word in one) for one in words])
    own = [one[before : len(one) - after] for one in words]
    if not all(own) or not (before or after):
        return [to_label(name) for name in names]
    return [parse(text[one[0].start() : one[-1].end()]) for text, one in zip(texts, own)]


def names_the_other(column: Column, negative: Any) -> bool:
    """Whether a lone column is named "no" or "no_prob", or its name ends in "prob_no"."""
    if not column.is_named or negative is None:
        return False
    # Not by its number, since "p0" is as often the first of several models.
    if is_number(negative) and "false" not in _text(column.name).casefold():
        return False
    words, label = _words(column.name), _words(negative)
    if words == label:
        # Nor by one letter alone: "b" is as often the second.
        return len(_text(column.name)) > 1
    return any(
        words == (*label, word) or words[-len(label) - 1 :] == (word, *label)
        for word in _PROBABILITY
    )


def are_counted(own: list[Any]) -> bool:
    """Whether names only number their columns, from 0 or from 1."""
    return own in (list(range(len(own))), list(range(1, len(own) + 1)))


def _contradicts(own: list[Any], held: list[Any], labels: list[Any]) -> bool:
    """Whether a name holds another place's label, or the names sort unlike the labels."""
    if len(set(own)) == 1:
        return False
    are_numbers = all(map(is_number, own))
    if are_numbers and not all(map(is_number, labels)):
        return own != sorted(own)
    if sort_order([_words(name) for name in own]) != sort_order([_words(one) for one in labels]):
        return True
    if are_numbers:
        return own != list(range(1, len(own) + 1)) and any(label is not None for label in held)
    return any(found not in (None, label) for found, label in zip(held, labels))


def _held(names: list[Hashable], labels: list[Any]) -> list[Any]:
    """The label that each name is, or holds among its words; None for the rest."""
    wanted = set(labels)
    exact = [label if (label := to_label(name)) in wanted else None for name in names]
    if wanted <= set(exact):
        return exact
    spellings: dict[Words, list[Any]] = {}
    for label in labels:
        spellings.setdefault(_words(label), []).append(label)
    words = [_words(name) for name in names]
    before, after = _shared(words)
    return [_longest(one, range(before, len(one) - after), spellings) for one in words]


def _longest(words: Words, own: range, spellings: dict[Words, list[Any]]) -> Any:
    """The label spelt by the longest run of words that meets those which other names lack."""
    for length in range(len(words), 0, -1):
        found = {
            label
            for at in range(len(words) - length + 1)
            if not own or own.start - length < at < own.stop
            for label in spellings.get(words[at : at + length], ())
        }
        if found:
            return found.pop() if len(found) == 1 else None
    return None


def _text(name: Any) -> str:
    return " ".join(map(str, name)) if isinstance(name, tuple) else str(name)


def _words(name: Any) -> Words:
    return tuple(parse(word.casefold()) for word in _WORD.findall(_text(name)))


def _shared(sequences: Sequence[Any]) -> tuple[int, int]:
    """How many items all share at their start, and how many more at their end."""
    before = _n_alike(sequences)
    return before, _n_alike([one[before:][::-1] for one in sequences])


def _n_alike(sequences: Sequence[Any]) -> int:
    return sum(1 for _ in takewhile(lambda items: len(set(items)) == 1, zip(*sequences)))
