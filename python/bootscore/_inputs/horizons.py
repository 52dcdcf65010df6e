"""Which column of risks is for which horizon."""

import re
from collections.abc import Sequence

import numpy as np

from .column import Column
from .labels import listed
from .names import Matching, match
from .numerals import parse

_REMEDY = "pass an array in the order of horizon="
_DAYS = {"d": 1.0, "w": 7.0, "m": 365.25 / 12, "y": 365.25}
_SPAN = re.compile(
    r"(\d+(?:\.\d+)?)[ _-]?(d|days?|w|wks?|weeks?|m|mos?|months?|y|yrs?|years?)(?![a-z])", re.I
)
#: Room for a month of 30 days or a year of 52 weeks.
_SLACK = 1.1


def match_horizons(columns: list[Column], horizons: Sequence[float]) -> Matching:
    """As `match`, but names such as "risk_6m" may be in another unit than the horizons."""
    labels = [parse(horizon) for horizon in horizons]
    spans = [_SPAN.findall(str(column.name)) if column.is_named else [] for column in columns]
    days = np.array([float(one[-1][0]) * _DAYS[one[-1][1][0].lower()] for one in spans if one])
    if not 1 < len(set(days)) == len(columns) == len(horizons):
        return match(columns, labels, _REMEDY, is_stated=False)
    order = np.argsort(days)[np.argsort(np.argsort(horizons))]
    units = days[order] / horizons
    if units.max() > _SLACK * units.min():
        raise ValueError(
            f"the columns {listed([column.name for column in columns])} are not for the horizons "
            f"{listed(labels)} in any unit; name each after its own, or {_REMEDY}"
        )
    return Matching([columns[at] for at in order], labels)
