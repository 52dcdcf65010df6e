"""An outcome that differs between imputed data sets."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..metrics._metric import Metric
from .column import Column
from .conversion import to_column
from .labels import Labels
from .long import Long
from .predictions import Imputations, Model, read_several
from .reader import Reader
from .survival import Survival, is_record_array

_CENSORED = (
    "y_true cannot be both censored and imputed; pass one Survival, which allows for censoring "
    "itself, and Imputations as the prediction"
)


class ImputedOutcome:
    def __init__(self, given: Imputations, reader: Reader, metrics: list[Metric]) -> None:
        for metric in metrics:
            if metric.takes in ("texts", "relevance"):
                raise ValueError(
                    f"{metric.label} cannot take Imputations as y_true; score each in its own call"
                )
        parts = given.columns if isinstance(given.columns, list | tuple) else [given.columns]
        if any(isinstance(one, Survival) or is_record_array(one) for one in parts):
            raise TypeError(_CENSORED)
        members = read_several(reader, given, "y_true")
        if (widest := max(map(len, members))) > 1:
            raise ValueError(
                f"y_true: each of the Imputations must be one column, not {widest}; pass classes "
                "as labels, and score a multilabel outcome label by label"
            )
        self.columns = [column for (column,) in members]

    @classmethod
    def of(cls, y_true: Any, reader: Reader, metrics: list[Metric]) -> ImputedOutcome | None:
        if isinstance(y_true, Survival) and any(
            isinstance(one, Imputations) for one in vars(y_true).values()
        ):
            raise TypeError(_CENSORED)
        return cls(y_true, reader, metrics) if isinstance(y_true, Imputations) else None

    @staticmethod
    def check_beside(argument: Any, role: str) -> None:
        if isinstance(argument, Long):
            raise TypeError(
                f"{role} cannot be a Long when y_true is Imputations; pivot the table, so that "
                "each model has a column"
            )

    def paired(self, model: Model, role: str) -> Model:
        """With a member for each imputation, which for a fixed prediction are all the same."""
        count, members = len(self.columns), model.members
        title = role if model.name == role else f"{role} ({model.name!r})"
        if model.kind == "fixed":
            repeated = {need: own * count for need, own in members.items()}
            return replace(model, kind="imputations", members=repeated)
        if model.kind != "imputations":
            raise ValueError(
                f"{title} holds {model.kind}, which cannot be paired with the Imputations in "
                "y_true; pass one prediction, or Imputations with one for each imputed outcome"
            )
        if (own := max(map(len, members.values()))) != count:
            raise ValueError(
                f"y_true has {count} imputations but {title} has {own}; they are paired in order, "
                "so pass as many of each"
            )
        return model

    def labels_of(self, column: Column) -> Labels:
        """One imputation's, among the classes of all, since it may lack a rare one."""
        codes = self._labels.codes.reshape(len(self.columns), -1)
        return replace(self._labels, codes=codes[self.columns.index(column)])

    @cached_property
    def _labels(self) -> Labels:
        stacked = np.concatenate([column.raw() for column in self.columns])
        return Labels.of(to_column(stacked, "y_true", "y_true", keep_blanks=True))
