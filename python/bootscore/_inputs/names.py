"""Which column of a prediction is whose: the classes or horizons that the columns' names hold."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from .clock import in_days, is_duration
from .column import Column
from .labels import listed, to_label
from .numerals import is_number, parse

type Words = tuple[str, ...]

#: Numbers, words (camel case splits them) and the signs that tell "A+" from "A-", or "<5" from "5".
_WORD = re.compile(
    r"(?<![^\W_])-\d+(?:\.\d+)?|\d+(?:\.\d+)?|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|[+#<>=]|-$"
)
_SYNONYMS = {0: ("false", "no", "neg", "negative"), 1: ("true", "yes", "pos", "positive")}
_CHANCE = {
    "p",
    "pr",
    "prob",
    "proba",
    "probs",
    "probability",
    "pred",
    "predicted",
    "score",
    "class",
}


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
    is_timed = is_duration(names[0]) and all(map(is_number, labels))
    held = _held(own if is_timed else names, labels)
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
            f"names say otherwise; name each after its own, or {remedy}"
        )
    return by_position


def labels_in(columns: Sequence[Column]) -> list[Any]:
    """What is left of each name without the words that all share: "cat" of "prob_cat"."""
    names = [column.name for column in columns]
    if not all(column.is_named for column in columns):
        return list(range(len(columns)))
    if all(map(is_duration, names)):
        return [parse(day) for day in in_days(names)]
    if not all(isinstance(name, str | tuple) for name in names):
        return [to_label(name) for name in names]
    texts = [_text(name) for name in names]
    words = [list(_WORD.finditer(text)) for text in texts]
    before, after = _shared([tuple(word[0] for word in one) for one in words])
    own = [one[before : len(one) - after] for one in words]
    if not all(own) or not (before or after):
        return [to_label(name) for name in names]
    return [parse(text[one[0].start() : one[-1].end()]) for text, one in zip(texts, own)]


def names_the_other(column: Column, negative: Any, positive: Any) -> bool:
    """Whether a lone column says that it is the chance of the class that is not positive."""
    if not column.is_named:
        return False
    words = _words(column.name)
    rest = tuple(word for word in words if word not in _CHANCE)
    if not isinstance(negative, str):
        # Not by its number, since "p0" is as often the first of several models.
        return negative in _SYNONYMS and len(rest) == 1 and rest[0] in _SYNONYMS[negative]
    if len(negative) == 1:
        return rest == _words(negative) and rest != words

    def length_at_end(label: Any) -> int:
        own = _words(label)
        return len(own) * (own in (rest[-len(own) :], words[-len(own) :]))

    return length_at_end(negative) > length_at_end(positive)


def _contradicts(own: list[Any], held: list[Any], labels: list[Any]) -> bool:
    if all(map(is_number, own)):
        values = labels if all(map(is_number, labels)) else range(len(labels))
        if _ranking(own) != _ranking(values):
            return True
        return own != list(range(1, len(own) + 1)) and any(label is not None for label in held)
    if any(found not in (None, label) for found, label in zip(held, labels)):
        return True
    guessed = [_abbreviated(name, labels) for name in own]
    return set(guessed) == set(labels) and guessed != labels


def _abbreviated(name: Any, labels: list[Any]) -> Any:
    """The one label that starts with the name, or with which it starts: "H" for "home"."""
    stem, spellings = _joined(_words(name)), [_joined(_words(label)) for label in labels]
    alike = [
        label
        for label, spelling in zip(labels, spellings)
        if stem.startswith(spelling) or spelling.startswith(stem)
    ]
    return alike[0] if len(alike) == 1 else None


def _ranking(values: Sequence[Any]) -> list[int]:
    return sorted(range(len(values)), key=values.__getitem__)


def _held(names: list[Hashable], labels: list[Any]) -> list[Any]:
    """The label that each name is, or holds among its words; None for the rest."""
    wanted = set(labels)
    exact = [label if (label := to_label(name)) in wanted else None for name in names]
    if wanted <= set(exact):
        return exact
    spellings, words = _spellings(labels), [_words(name) for name in names]
    before, after = _shared(words)
    found = [_longest(one, range(before, len(one) - after), spellings) for one in words]
    if any(label is not None for label in found):
        return found
    # Names without word breaks, such as "pcat" and "pdog".
    joined = ["".join(one) for one in words]
    before, after = _shared(joined)
    stems = [text[before : len(text) - after] for text in joined]
    return [spellings.get(stem) if stem.isalpha() and len(stem) > 1 else None for stem in stems]


def _spellings(labels: list[Any]) -> dict[str, Any]:
    """Each way to write a label, in full or without the words that all labels share."""
    words = [_words(label) for label in labels]
    before, after = _shared(words) if len(labels) > 1 else (0, 0)
    meanings: dict[str, set[Any]] = {}
    for label, full in zip(labels, words):
        synonyms = _SYNONYMS[label] if set(labels) <= {0, 1} else ()
        for spelling in (_joined(full), _joined(full[before : len(full) - after]), *synonyms):
            meanings.setdefault(spelling, set()).add(label)
    return {spelling: one.pop() for spelling, one in meanings.items() if spelling and len(one) == 1}


def _longest(words: Words, own: range, spellings: dict[str, Any]) -> Any:
    """The label spelt by the longest run of words that meets those which other names lack."""
    for length in range(len(words), 0, -1):
        starts = range(len(words) - length + 1)
        runs = (
            words[at : at + length]
            for at in starts
            if not own or own.start - length < at < own.stop
        )
        found = {spellings[spelling] for run in runs if (spelling := _joined(run)) in spellings}
        if found:
            return found.pop() if len(found) == 1 else None
    return None


def _text(name: Any) -> str:
    return " ".join(map(str, name)) if isinstance(name, tuple) else str(name)


def _words(name: Any) -> Words:
    words = _WORD.findall(_text(name))
    return tuple(str(parse(word)) if word[-1].isdigit() else word.casefold() for word in words)


def _joined(words: Words) -> str:
    """Word breaks do not count, except between numbers."""
    return "".join(word + " " * word[-1].isdigit() for word in words)


def _shared(sequences: Sequence[Any]) -> tuple[int, int]:
    """How many items all share at their start, and how many more at their end."""
    before = _n_alike(sequences)
    return before, _n_alike([one[before:][::-1] for one in sequences])


def _n_alike(sequences: Sequence[Any]) -> int:
    return sum(1 for _ in takewhile(lambda items: len(set(items)) == 1, zip(*sequences)))
