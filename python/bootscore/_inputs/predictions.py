"""Predictions: of one fit, of several training runs, or of refits on resamples."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from .._types import Array, ColumnLike
from .column import Column
from .reader import Reader

Kind: TypeAlias = Literal["fixed", "runs", "repeats", "refits"]


@dataclass(frozen=True, eq=False)
class Runs:
    """One method's predictions from several training runs, such as seeds.

    The metric is its mean over the runs, and runs are resampled as well as rows.

    Args:
        columns: A list of column names or predictions, or a frame or 2-D array with a column for
            each run. Two `Runs` of equal length are resampled together, run by run.

    Example:
        >>> import bootscore as bs, numpy as np
        >>> scores = np.random.default_rng(0).normal(0.7, 0.1, size=(200, 25))
        >>> round(bs.ci(y_pred=bs.Runs(scores), metric="mean", seed=0).estimate, 2)
        0.7
    """

    columns: ColumnLike


@dataclass(frozen=True, eq=False)
class Repeats:
    """Predictions over which a metric is averaged. Unlike runs, they are held fixed."""

    predictions: list[Array]


@dataclass(frozen=True, eq=False)
class Refits:
    """Predictions of the fit on all training rows and of refits on resamples; made by `refit`.

    Attributes:
        predictions: What `predict` gave: first for the full fit, then for each refit, with None for
            a failed one.
        scores: The same from `predict_proba` or `decision_function`, a column for each of the
            sorted classes; None for a regressor.
        classes: Those classes.
        seed: The seed of the training resamples.
        index: The index of `X_test`, if it had one. It is checked against the outcome's.
    """

    predictions: tuple[Array | None, ...] = field(repr=False)
    scores: tuple[Array | None, ...] | None = field(repr=False)
    classes: Array | None
    seed: int
    index: pd.Index | None = field(default=None, repr=False)

    @property
    def n_refits(self) -> int:
        return len(self.predictions) - 1

    @property
    def n_failed(self) -> int:
        """How many refits failed. Their replicates are undefined."""
        return sum(prediction is None for prediction in self.predictions)

    @property
    def bagged(self) -> Array:
        """The refits' average prediction; for two classes, the later one's probability. A
        classifier that gives only labels votes."""
        members = [one for one in (self.scores or self.predictions)[1:] if one is not None]
        if self.scores is None and self.classes is not None:
            return pd.DataFrame(members).mode().iloc[0].to_numpy()
        mean = np.mean(members, axis=0)
        return mean[:, 1] if self.scores is not None and mean.shape[1] == 2 else mean


@dataclass(frozen=True, eq=False)
class Model:
    name: Hashable
    kind: Kind
    #: The columns of each run, or of the full fit and then each refit (None if it failed).
    members: list[list[Column] | None]
    #: For a refitted classifier, its predicted labels; `members` then holds its scores.
    labels: list[list[Column] | None] | None = None


def read_models(reader: Reader, argument: Any, role: str) -> tuple[list[Model], bool]:
    """The models in an argument, and whether it was a list or dict of them."""
    if isinstance(argument, Mapping):
        if not argument:
            raise ValueError(f"{role} holds no models")
        return [
            _read(reader, one, f"{role}[{name!r}]", name) for name, one in argument.items()
        ], True
    if (names := reader.names(argument)) is not None:
        if len(set(names)) < len(names):
            raise ValueError(f"{role} names a column twice: {names!r}")
        return [_read(reader, name, role, name) for name in names], True
    return [_read(reader, argument, role, None)], False


def _read(reader: Reader, argument: Any, role: str, name: Hashable) -> Model:
    def read_all(members: Any) -> list[list[Column] | None]:
        return [None if one is None else reader.matrix(one, role) for one in members]

    label = role if name is None else name
    if isinstance(argument, Refits):
        if argument.index is not None:
            reader.check_index(argument.index, f"the X_test of {role}")
        if argument.scores is None:
            return Model(label, "refits", read_all(argument.predictions))
        scores = (
            None if one is None else pd.DataFrame(one, columns=argument.classes)
            for one in argument.scores
        )
        return Model(label, "refits", read_all(scores), read_all(argument.predictions))
    if isinstance(argument, Repeats):
        return Model(label, "repeats", read_all(argument.predictions))
    if isinstance(argument, Runs):
        columns = argument.columns
        listed = isinstance(columns, list | tuple | pd.Index) and len(columns) != reader.n_rows
        runs = read_all(columns) if listed else [[one] for one in reader.matrix(columns, role)]
        if len(runs) < 2 or None in runs:
            raise ValueError(f"{role}: Runs needs the predictions of at least two runs")
        return Model(label, "runs", list(runs))
    columns = reader.matrix(argument, role)
    return Model(
        columns[0].name if name is None and len(columns) == 1 else label, "fixed", [columns]
    )
