"""The number that a value or its text stands for, with none of its digits lost."""

import math
import numbers
from decimal import Decimal
from typing import Any

import numpy as np

#: From here on, floats no longer hold every whole number.
EXACT_FLOATS = 2**53

_TRUTHS = {"true": True, "false": False}


def parse(value: Any) -> Any:
    """An int if it is whole, a float if one prints as it does, or a decimal; else the value."""
    if isinstance(value, np.generic) and not isinstance(value, np.datetime64 | np.timedelta64):
        value = value.item()
    if isinstance(value, int | np.timedelta64) or not isinstance(
        value, str | numbers.Real | Decimal
    ):
        return value
    if isinstance(value, str) and (word := value.strip().lower()) in _TRUTHS:
        return _TRUTHS[word]
    try:
        rounded = float(value)
    except ValueError:
        return value
    if math.isnan(rounded):
        return value
    if isinstance(value, str | Decimal) and 0 < abs(rounded) < math.inf:
        exact = Decimal(value)
        if exact == int(exact):
            return int(exact)
        return rounded if Decimal(repr(rounded)) == exact else exact
    return int(rounded) if rounded.is_integer() and abs(rounded) < EXACT_FLOATS else rounded


def is_number(parsed: Any) -> bool:
    return isinstance(parsed, int | float | Decimal)
