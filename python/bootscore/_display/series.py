"""What tells the rows of a plot apart, and what they have in common. They are `named`."""

from collections.abc import Sequence
from typing import Any

from .._results.base import Row
from .._results.estimate import Comparison
from .canvas import style
from .titles import detail
from .words import THE_MODEL, contrast_of, listing, sides


def names_and_common(rows: Sequence[Row], with_horizon: bool = True) -> tuple[list[str], str]:
    """Each row by what sets it apart, or else by its model; and the rest, for a heading."""
    models = [str(row.model) for row in rows]
    parts = [
        [listing(row.group) for row in rows],
        models,
        [_gap(row) for row in rows],
        [detail(row, with_horizon) for row in rows],
    ]
    varying = [part for part in parts if len(set(part)) > 1] or [models]
    common = [part[0] for part in parts if not any(part is one for one in varying)]
    names = [", ".join(filter(None, pieces)) for pieces in zip(*varying)]
    if varying[0] is parts[-1]:
        names = [name.removeprefix("for ") for name in names]
    return names, ", ".join(one for one in common if one and one != THE_MODEL)


def styles(rows: Sequence[Row], with_horizon: bool = True) -> list[dict[str, Any]]:
    """If there are several models in each of several settings, colour tells the settings apart and
    the line the models."""
    models = _numbered([str(row.model) for row in rows])
    settings = _numbered([f"{row.group} {_gap(row)} {detail(row, with_horizon)}" for row in rows])
    if any(models) and any(settings):
        return list(map(style, settings, models))
    return [style(number, number) for number in map(max, models, settings)]


def _numbered(names: list[str]) -> list[int]:
    distinct = list(dict.fromkeys(names))
    return list(map(distinct.index, names))


def _gap(row: Row) -> str:
    if not isinstance(row, Comparison) or row.provenance.between is None:
        return ""
    return f"{sides(row)[0]} {contrast_of(row).sign_in_words} {row.names[1]}"
