"""The order in time of a column's values, which is never guessed."""

import contextlib
import re
from datetime import date, datetime, time
from typing import Any

import numpy as np
import pandas as pd

from .._base.types import Array
from .column import Column
from .conversion import are_alphabetical_digits
from .keys import keys, sorted_keys
from .labels import listed
from .numerals import parse

#: A leading zero is the sign of a date such as 01022020.
_NUMBER = re.compile(r"[+-]?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?")
_FIELD = re.compile(r"\d\d")
_YEAR_FIRST, _CLOCK = re.compile(r"[1-9]\d{3}"), re.compile(r"\d\d:")


def chronological(column: Column, is_field: bool) -> Array:
    """Codes that rise with time. One field of a date, such as its month, may be "01"."""
    is_ordered = column.order is not None and not are_alphabetical_digits(column.order)
    if column.levels is None or is_ordered:
        return sorted_keys(column)[0]
    codes, values = keys(column)
    times = [_read(one, column.title, is_field) if isinstance(one, str) else one for one in values]
    try:
        kinds = set(map(type, times))
        if len(kinds) > 1 and all(issubclass(kind, date | np.datetime64) for kind in kinds):
            times = list(map(pd.Timestamp, times))
        places = {one: place for place, one in enumerate(sorted(set(times)))}
    except TypeError, ValueError:
        raise ValueError(
            f"{column.title} mixes times that do not compare, such as dates with and without a "
            f"zone, or periods of two lengths: {listed(list(values), 4)}; convert them to one kind"
        ) from None
    if len(places) < len(times) and not isinstance(times[0], date | time):
        raise ValueError(
            f"{column.title} holds texts that are the same number, as are the dates '2020.1' and "
            "'2020.10'; convert it, as with pandas.to_datetime(column, format=...) or to_numeric"
        )
    return np.array([places[one] for one in times], np.intp)[codes]


def _read(text: str, title: str, is_field: bool) -> Any:
    text = text.strip()
    if _NUMBER.fullmatch(text) or (is_field and _FIELD.fullmatch(text)):
        return parse(text)
    with contextlib.suppress(ValueError):
        if _CLOCK.match(text):
            return time.fromisoformat(text)
        if _YEAR_FIRST.match(text):
            return _iso_date(text)
    raise ValueError(
        f"{title} holds text such as {text!r}, whose order in time is unclear: it is neither an "
        "ISO 8601 date nor a number with no leading zero. Convert it, as with "
        "pandas.to_datetime(column, format=...), or to ordered categories"
    )


def _iso_date(text: str) -> datetime:
    """Python reads weeks, and fast; pandas reads months and nanoseconds."""
    if not re.search(r"\.\d{7}", text):
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(text)
    return pd.to_datetime(text, format="ISO8601")
