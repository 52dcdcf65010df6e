"""The error for a `Long` with several rows for one model and item. They may be different items,
repeated answers or training runs, which only the user can tell."""

from typing import Any

import numpy as np

from .keys import combine, keys
from .labels import listed
from .long import Long
from .reader import Reader
from .tables import to_table


def repeated_rows(long: Long, data: Any, example: str, are_scores: bool) -> ValueError:
    names = [] if data is None else _columns_that_differ(long, data)
    differ = f", and such rows differ in {listed(names)}" if names else ""
    scored = "" if are_scores else " with each answer's score and a metric such as 'mean_score'"
    return ValueError(
        f"{example}{differ}. If they are different items, add the column that tells them apart to "
        f"item=; if they are repeated answers, pass samples=True{scored}; if they are training "
        "runs, name their column as run=. Drop any that are mere copies"
    )


def _columns_that_differ(long: Long, data: Any) -> list[Any]:
    """The table is read again, since of a lazy one the call read only what it named."""
    table = to_table(data, [])
    names = [name for name in table.names if table.count(name) == 1]
    reader = Reader(data, names)
    own = [
        column
        for role, argument in {"model": long.model, "item": long.item, "run": long.run}.items()
        for column in reader.keys(argument, role)
    ]
    cell = combine(*(keys(column)[0] for column in own))
    one_row = np.empty(int(cell.max()) + 1, np.intp)
    one_row[cell] = np.arange(len(cell))
    scored = {column.name for column in reader.matrix(long.value, "value")}
    return [
        name
        for name in names
        if name not in scored
        and any(
            not one.is_nested and (one.values != one.values[one_row[cell]]).any()
            for one in reader.matrix(name, "data")
        )
    ]
