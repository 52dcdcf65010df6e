"""Whether, in a shuffle, sample weights move with the outcomes or stay with the predictions.

They may move if, given the outcome, they say nothing of the prediction, as class-balancing weights
do. They may stay if, given the prediction, they say nothing of the outcome, as when flagged rows
were oversampled. Weights that follow both allow no shuffle that holds its size.
"""

from dataclasses import dataclass

import numpy as np

from .._design import Design
from .._inputs.column import Column
from .._inputs.keys import combine
from .._inputs.numerals import is_number, parse
from .._ranks import midranks
from .._special import special
from .._types import Array, Floats

#: Weights follow a side if a test of that has a p-value below 2/n, kept within these: the
#: test has little power on few rows.
_LEVELS = (0.002, 0.05)
#: They move with the outcomes unless the test of that has a p-value below this.
_DOUBT = 0.2
_COARSE_BINS = 4
#: With a frequency, the tests take so many of a group's copies.
_MOST_COPIES = 20_000
FOLLOW_BOTH = (
    "the sample weights follow both the outcome and the prediction, so no shuffle holds its size; "
    "pass the strata that were sampled at different rates as strata=, or use ci()"
)


@dataclass(frozen=True)
class WeightRoles:
    """By group."""

    stay: Array
    follow_both: Array


@dataclass(frozen=True)
class _Side:
    """An outcome or a prediction, in bins."""

    coarse: Array
    fine: Array


def weight_roles(
    design: Design, outcome: list[Column], predictions: list[list[Column]], confines: list[Array]
) -> WeightRoles:
    """`confines` are the codes within which outcomes trade."""
    given = design.weight
    assert given is not None
    if design.frequency is not None:
        rows, design = _sample_of_copies(design, design.frequency)
        outcome, *predictions = (
            [one.copy(rows) for one in side] for side in (outcome, *predictions)
        )
        return weight_roles(design, outcome, predictions, [codes[rows] for codes in confines])
    group = design.group()
    weight, strata = midranks(given, group), combine(group, *confines)
    of_outcome = _binned(outcome, design)
    may_move, may_stay = np.ones((2, design.n_groups))
    for columns in predictions:
        of_prediction = _binned(columns if len(columns) == 1 else _most_likely(columns), design)
        views = [of_prediction, *(_binned([one], design) for one in columns if len(columns) > 1)]
        p_values = [_independence(weight, view, of_outcome, strata, design) for view in views]
        may_move = np.minimum(may_move, len(views) * np.min(p_values, axis=0))
        may_stay = np.minimum(
            may_stay, _independence(weight, of_outcome, of_prediction, strata, design)
        )
    level = np.clip(2 / np.maximum(design.sizes, 1), *_LEVELS) / len(predictions)
    return WeightRoles(
        stay=may_move < np.minimum(may_stay, _DOUBT),
        follow_both=np.maximum(may_move, may_stay) < level,
    )


def _sample_of_copies(design: Design, frequency: Floats) -> tuple[Array, Design]:
    """Evenly spaced ones."""
    group, n_copies = design.group(), design.n_copies
    so_far = frequency.cumsum() - (n_copies.cumsum() - n_copies)[group]
    share = np.minimum(1, np.maximum(design.sizes, _MOST_COPIES) / np.maximum(n_copies, 1))[group]
    times = (np.rint(share * so_far) - np.rint(share * (so_far - frequency))).astype(np.intp)
    rows = np.arange(design.n_rows).repeat(times)
    return rows, design.at(rows, np.searchsorted(rows, design.offsets), frequency=None)


def _independence(
    weight: Floats, tested: _Side, given: _Side, strata: Array, design: Design
) -> Floats:
    """By group, a chi-squared test's p-value that the weights ignore one side, given the other."""
    group, n_groups = design.group(), design.n_groups
    peers, panel = combine(strata, given.fine), combine(group, given.coarse)
    n_peers = np.bincount(peers)[peers]
    residual = weight - np.bincount(peers, weight)[peers] / n_peers
    spare = np.bincount(panel, 1 - 1 / n_peers)
    variance = (np.bincount(panel, residual**2) / np.maximum(spare, 1))[panel]
    varies = variance > 1e-9
    cell = combine(panel, tested.coarse)
    n_cell, n_panel = np.bincount(cell)[cell], np.bincount(panel)[panel]
    cell_mean = np.bincount(cell, residual)[cell] / n_cell
    statistic: Array = np.bincount(
        group, varies * cell_mean**2 / np.where(varies, variance, 1), n_groups
    )
    if design.cluster is not None:
        standardised = varies * residual / np.sqrt(np.where(varies, variance, 1))
        clustered, alone = (
            _scatter(standardised, unit, panel, cell, design)
            for unit in (design.cluster, np.arange(len(cell)))
        )
        # Rao and Scott's correction.
        statistic = statistic / np.maximum(clustered / np.maximum(alone, 1e-9), 1)
    freedom = np.bincount(group, varies * (1 / n_cell - 1 / n_panel), n_groups).round()
    return np.where(freedom > 0, special().chdtrc(np.maximum(freedom, 1), statistic), 1.0)


def _scatter(residual: Floats, unit: Array, panel: Array, cell: Array, design: Design) -> Array:
    """By group, the squares of what each unit adds to a cell beyond that cell's share."""

    def totals(codes: Array, values: Floats) -> Array:
        return np.bincount(codes, values)[codes]

    share = np.bincount(cell)[cell] / np.bincount(panel)[panel]
    in_cell, in_panel = (totals(combine(unit, codes), residual) for codes in (cell, panel))
    squared_shares = totals(panel, share) / np.bincount(panel)[panel]
    terms = residual * (in_cell + in_panel * (squared_shares - 2 * share))
    return np.bincount(design.group(), terms, design.n_groups)


def _binned(columns: list[Column], design: Design) -> _Side:
    group = design.group()
    size, coarse, fine = design.sizes[group], [], []
    for column in columns:
        if column.levels is not None and not all(
            is_number(parse(one)) for one in column.levels[:9]
        ):
            codes = np.zeros(len(group), np.int64) if column.is_nested else column.values
            coarse.append(codes)
            fine.append(codes)
            continue
        values = column.values.astype(np.float64) if column.levels is None else column.floats()
        share = midranks(values, group) / size
        coarse.append((share * _COARSE_BINS).astype(np.int64))
        fine.append((share * _COARSE_BINS * np.ceil(np.sqrt(size) / _COARSE_BINS)).astype(np.int64))
    return _Side(combine(*coarse), combine(*fine))


def _most_likely(columns: list[Column]) -> list[Column]:
    """Of a column for each class, which is the largest, and its value."""
    values = np.array([column.values for column in columns])
    names = np.array([f"column {at}" for at in range(len(columns))], object)
    return [
        Column(None, "", values.argmax(axis=0), names, None),
        Column(None, "", values.max(axis=0), None, None),
    ]
