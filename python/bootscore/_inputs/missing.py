"""What `nan_policy` does with missing values. A model that fails on a row must not gain by it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .._base.types import Array, Floats
from .column import Column, incomplete
from .options import NanPolicy
from .predictions import Model


def remedy_for(is_baseline: bool) -> str:
    """For missing predictions, to follow "fill them in, or"."""
    if is_baseline:
        return (
            "pass nan_policy='worst' if the baseline really failed on them. If it was not run on "
            "them, that would flatter the candidate, so pass nan_policy='omit'"
        )
    return (
        "pass nan_policy='worst' to score each as the worst that it could be, if the metric has a "
        "worst. Pass nan_policy='omit' only if the misses have nothing to do with how hard a row "
        "is, since it drops those rows for all models"
    )


def check_complete(column: Column, missing: Array, policy: NanPolicy) -> int:
    """For an outcome or a key. Gives the number of rows to omit."""
    if (count := int(np.count_nonzero(missing))) and policy != "omit":
        remedy = (
            "pass nan_policy='omit' to drop those rows"
            if policy == "raise"
            else "if no model failed on them, drop those rows before the call; nan_policy='worst' "
            "is for predictions alone"
        )
        raise incomplete(column.title, count, remedy)
    return count


def fits_of(model: Model) -> list[list[Column]]:
    """The columns of each of its runs or fits, once."""
    fits = (one for members in model.members.values() for one in members if one)
    return list({id(one): one for one in fits}.values())


def any_of(masks: Iterable[Array | None]) -> Array | None:
    found = None
    for mask in masks:
        found = found if mask is None else mask if found is None else found | mask
    return found


def lacking(column: Column) -> Array | None:
    """The rows with no prediction, or without some of its samples."""
    return column.missing if column.failed is None else column.failed > 0


def hold_places(columns: list[Column], is_scored: Array, outcome: Sequence[Column]) -> None:
    """Give one fit's incomplete rows the values of a complete one, so that checks of labels and
    ranges see only what the model gave. Those that are scored are marked as failed."""
    if (missing := any_of(column.missing for column in columns)) is None:
        return
    for column in columns:
        failed = (missing if column.failed is None else column.failed) * is_scored
        if not missing.all():
            column.keep(np.where(missing, missing.argmin(), np.arange(len(missing))))
            column.missing = None
        elif len(columns) == len(outcome) == 1 and outcome[0].levels is not None:
            column.become(outcome[0].values, outcome[0].levels)
        else:
            column.become(np.full(len(missing), 1 / len(columns)))
        column.failed = failed.astype(np.float64) if failed.any() else None


class Blanks:
    """The missing values in the rows that count."""

    def __init__(
        self,
        columns: list[Column],
        references: list[Column],
        models: list[Model],
        counts: Array,
        is_due: Array,
    ) -> None:
        """`is_due` says by model and row whether it should have a prediction."""
        others = {one: rows & counts for one in columns if (rows := lacking(one)) is not None}
        if references:
            # A row needs only one of them.
            of_each = [others.pop(one, np.zeros_like(counts)) for one in references]
            others[references[0]] = np.all(of_each, axis=0)
        self._of_models: dict[Column, Array] = {}
        is_lacking = np.zeros(is_due.shape, bool)
        for number, model in enumerate(models):
            for column in (one for fit in fits_of(model) for one in fit if one in others):
                is_lacking[number] |= (rows := others.pop(column) & is_due[number])
                if column.missing is not None:
                    self._of_models[column] = rows & column.missing
        self._others = others
        # A row that lacks its outcome too may have come with a failed model's own file.
        is_telling = ~np.any([~counts, *others.values()], axis=0) | ~is_lacking.all(axis=0)
        #: By model and row, whether it lacks a prediction where all else, or another model's, is.
        self.is_lacking = is_lacking & is_telling

    def omitted(self, policy: NanPolicy) -> dict[Column, Array]:
        """The rows that each column loses."""
        for column, rows in self._others.items():
            check_complete(column, rows, policy)
        return self._others | self._of_models if policy == "omit" else {}


@dataclass(frozen=True, eq=False)
class Omissions:
    """The rows in which a missing prediction, or a missing sample, was passed over."""

    #: By model and such row.
    is_lacking: Array
    #: By such row, its group and part as one number.
    cell: Array
    n_cells: int

    def own(self) -> Floats:
        """By cell and model, the rows that it lacked."""
        return self._count(self.is_lacking)

    def beside(self, others: slice = slice(None)) -> Floats:
        """Those of them that one of these models had."""
        return self._count(self.is_lacking & ~self.is_lacking[others].all(axis=0))

    def _count(self, rows: Array) -> Floats:
        return np.transpose([np.bincount(self.cell, one, self.n_cells) for one in rows])
