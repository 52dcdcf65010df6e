"""Which column of risks is for which horizon."""

import re
from collections.abc import Sequence

import numpy as np

from .clock import in_days, is_duration
from .column import Column
from .labels import listed
from .names import Matching, are_counted, labels_in, match
from .numerals import is_number, parse

_REMEDY = "pass an array in the order of horizon="
#: Each unit's days, and how a name may spell it.
_UNITS = {
    1 / 86400: "secs?|seconds?",
    1 / 1440: "mins?|minutes?",
    1 / 24: "h|hrs?|hours?",
    1.0: "d|days?",
    7.0: "w|wks?|weeks?",
    365.25 / 12: "m|mos?|months?",
    365.25: "y|yrs?|years?",
}
#: Room for a month of 30 days or a year of 52 weeks.
_SLACK = 1.03

#: A number, and the days in its unit.
type Span = tuple[float, float]


def match_horizons(columns: list[Column], horizons: Sequence[float], are_days: bool) -> Matching:
    """As `match`, but names such as "risk_6m" may be in another unit than the horizons."""
    labels, spans = [parse(horizon) for horizon in horizons], [_spans(one) for one in columns]
    if len(columns) > 1:
        shared = set.intersection(*spans)
        spans = [one - shared for one in spans]
    if not any(spans) or len(columns) < len(horizons):
        matching = match(columns, labels, _REMEDY, is_stated=False)
        if not matching.is_by_position or _may_be_in_one_unit(labels_in(columns), horizons):
            return matching
        found = set()
    else:
        units = [1.0] if are_days else _UNITS
        by_unit = {unit: _places(spans, [unit * one for one in horizons]) for unit in units}
        # Names that hold the horizons' very numbers come first.
        as_named = {by_unit.get(unit) for one in spans for _, unit in one} - {None}
        found = {places for places in as_named or by_unit.values() if places}
    if len(found) != 1:
        raise ValueError(
            f"the columns {listed([column.name for column in columns])} should be one for each of "
            f"the horizons {listed(labels)} in {'days' if are_days else 'any unit'}, but their "
            f"names say otherwise; name each after its own, or {_REMEDY}"
        )
    return Matching([columns[at] for at in found.pop()], labels)


def _spans(column: Column) -> set[Span]:
    """Those in its name, as in "risk_6m" or "month_6"."""
    if not column.is_named:
        return set()
    if is_duration(column.name):
        return {(float(in_days([column.name])[0]), 1.0)}
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(column.name)).lower()

    def find(pattern: str) -> set[Span]:
        return {
            (float(number), unit)
            for unit, spellings in _UNITS.items()
            for number in re.findall(pattern.format(spellings), name)
        }

    # Before its number a unit is no single letter, as in "y1"; and "year_2020" is a date.
    return find(r"(\d+(?:\.\d+)?)[ _-]?(?:{})(?![a-z])") or find(
        r"(?<![a-z])(?=[a-z][a-z])(?:{})[ _-]?(\d{{1,3}}(?:\.\d+)?)(?!\d)"
    )


def _places(spans: list[set[Span]], days: list[float]) -> tuple[int, ...] | None:
    """The column that is nearest to each horizon, if each has one of its own within the slack."""
    places = []
    for day in days:
        ratios = [
            min((max(n * unit / day, day / (n * unit)) for n, unit in one if n), default=np.inf)
            for one in spans
        ]
        if min(ratios) > _SLACK or ratios.count(min(ratios)) > 1:
            return None
        places.append(ratios.index(min(ratios)))
    return tuple(places) if len(set(places)) == len(places) else None


def _may_be_in_one_unit(own: list[float], horizons: Sequence[float]) -> bool:
    """Bare numbers in names either count the columns, or are in proportion to the horizons."""
    if len(own) != len(horizons) or len(own) < 2 or not all(map(is_number, own)):
        return True
    units = np.array(own, float) / horizons
    return are_counted(own) or bool(units.max() <= _SLACK * units.min())
