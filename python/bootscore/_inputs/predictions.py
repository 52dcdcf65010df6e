"""Predictions: of one fit, of several training runs, or of refits on resamples."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from .._base.types import Array, ColumnLike
from ..metrics._metric import Metric, Need
from .column import Column
from .fitted import CrossFit, Fitted
from .fitted import Refits as Refits  # 0.1.0 pickled it under this path
from .fold_ranks import can_be_ranked, fold_ranks
from .long import Long
from .order_only import uses_only_order
from .reader import Reader
from .responses import ByClass

type Kind = Literal["fixed", "runs", "imputations", "repeats", "refits", "cross fits"]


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
class Imputations:
    """One model's predictions, or the outcome, in several imputed data sets.

    The metric is its mean over the imputations, and the interval adds their disagreement to the
    variation over rows, by Rubin's rules.

    Args:
        columns: As in `Runs`. The outcome's and all models' imputations are paired in their order,
            and a fixed prediction is scored against each imputed outcome.

    Example:
        >>> import bootscore as bs, numpy as np
        >>> y = np.arange(300) % 2
        >>> scores = y[:, None] + np.random.default_rng(0).normal(size=(300, 20))
        >>> round(bs.auc_ci(y, bs.Imputations(scores), seed=0).estimate, 2)
        0.76
    """

    columns: ColumnLike


@dataclass(frozen=True, eq=False)
class Repeats:
    """Predictions with a column shuffled, over which a metric is averaged."""

    predictions: list[Array | ByClass]
    #: For each of those, the row that gave each row its value.
    donors: list[Array]
    intact: Array | ByClass
    name: str


#: The columns of each run, or of the full fit and then each refit (None if it failed).
type Members = list[list[Column] | None]


@dataclass(frozen=True, eq=False)
class Model:
    name: Hashable
    kind: Kind
    #: For each response that the call's metrics need, and any need that changes it. They differ
    #: only for an estimator's fits.
    members: dict[Need, Members]
    #: Those of `Repeats`, in the rows as they came.
    donors: Sequence[Array] = ()
    #: What made its members, if they are cross-validated.
    cross_fit: CrossFit | None = None
    #: Whether some metric gets their ranks within each fold.
    is_ranked_by_fold: bool = False
    #: The Python functions that get those too.
    functions_of_order: Sequence[Callable[..., Any]] = ()

    @classmethod
    def of(cls, name: Hashable, kind: Kind, members: Members, metrics: list[Metric]) -> Model:
        """Of columns that serve every metric."""
        return cls(name, kind, {Need(metric.response): members for metric in metrics})

    @property
    def width(self) -> int:
        return max(map(len, self.first_members()))

    def members_for(self, metric: Metric) -> Members:
        need = metric.need
        if self.cross_fit is not None:
            is_listed = metric.function is not None and _origin(metric) in self.functions_of_order
            need = need._replace(ranks_rows=is_listed or _ranks_natively(metric, self.cross_fit))
        return self.members.get(need) or self.members[Need(metric.response)]

    def first_members(self) -> list[list[Column]]:
        return [members[0] or [] for members in self.members.values()]


def read_models(
    reader: Reader,
    argument: Any,
    role: str,
    metrics: list[Metric],
    horizons: Sequence[float],
    outcome: Sequence[Column] = (),
) -> tuple[list[Model], bool]:
    """The models in an argument, and whether it was a list or dict of them."""
    if isinstance(argument, Mapping):
        if not argument:
            raise ValueError(f"{role} holds no models")
        return [
            _read(reader, one, f"{role}[{name!r}]", name, metrics, horizons, outcome)
            for name, one in argument.items()
        ], True
    if (names := reader.names(argument)) is not None:
        if len(set(names)) < len(names):
            raise ValueError(f"{role} names a column twice: {names!r}")
        return [_read(reader, name, role, name, metrics, horizons, outcome) for name in names], True
    return [_read(reader, argument, role, None, metrics, horizons, outcome)], False


def _read(
    reader: Reader,
    argument: Any,
    role: str,
    name: Hashable,
    metrics: list[Metric],
    horizons: Sequence[float],
    outcome: Sequence[Column],
) -> Model:
    def read_all(members: Any) -> Members:
        return [None if one is None else _columns(reader, one, role) for one in members]

    label = role if name is None else name
    needs = [Need(metric.response) for metric in metrics]
    if isinstance(argument, Fitted):
        by_need = {metric.need: metric for metric in metrics}
        if argument.index is not None:
            reader.check_index(pd.Index(argument.index), f"the rows that {role} predicts")
        given: dict[Need, Any] = {
            need: argument._for_metric(one, horizons) for need, one in by_need.items()
        }
        plain = {need._replace(ranks_rows=False): read_all(own) for need, own in given.items()}
        if not isinstance(argument, CrossFit):
            return Model(label, "refits", plain)
        ranking = _ranking_metrics(argument, metrics, given, horizons, outcome)
        to_rank = {one.need._replace(ranks_rows=True): given[one.need] for one in ranking}
        ranked = {
            need: read_all(fold_ranks(own, argument.folds, argument.cluster))
            for need, own in to_rank.items()
        }
        functions = list(filter(None, map(_origin, ranking)))
        return Model(label, "cross fits", plain | ranked, (), argument, bool(ranked), functions)
    kind: Kind
    members: Members
    if isinstance(argument, Repeats):
        repeats = dict.fromkeys(needs, read_all([*argument.predictions, argument.intact]))
        return Model(argument.name, "repeats", repeats, argument.donors)
    if isinstance(argument, Long):
        raise TypeError(f"{role} cannot be a Long: that holds all the models, so pass it alone")
    if isinstance(argument, Runs | Imputations):
        kind, members = _kind_of(argument), [*read_several(reader, argument, role)]
    else:
        columns = _columns(reader, argument, role)
        kind, members = "fixed", [columns]
        label = columns[0].name if name is None and len(columns) == 1 else label
    return Model.of(label, kind, members, metrics)


def read_several(reader: Reader, several: Runs | Imputations, role: str) -> list[list[Column]]:
    """The columns of each run or imputation."""
    given, kind = several.columns, _kind_of(several)
    if isinstance(given, list | tuple | pd.Index):
        members = [[] if one is None else _columns(reader, one, role) for one in given]
    else:
        members = [[one] for one in reader.matrix(given, role)]
    if len(members) < 2 or not all(members):
        raise ValueError(f"{role}: {kind.title()} needs the columns of at least two {kind}")
    return members


def _kind_of(several: Runs | Imputations) -> Kind:
    return "runs" if isinstance(several, Runs) else "imputations"


def _origin(metric: Metric) -> Callable[..., Any] | None:
    """Its function as the user gave it, which stays when a twin gives way or gets `pos_label`."""
    return metric.twin or metric.function


def _ranks_natively(metric: Metric, fit: CrossFit) -> bool:
    # Each row of a matrix of relevances is a ranking of its own.
    return metric.need.ranks_rows and not (metric.takes == "relevance" and fit.outcome.ndim > 1)


def _ranking_metrics(
    fit: CrossFit,
    metrics: list[Metric],
    given: dict[Need, Any],
    horizons: Sequence[float],
    outcome: Sequence[Column],
) -> list[Metric]:
    """Those that are to get ranks within folds."""

    def ranks_rows(metric: Metric) -> bool:
        first = given[metric.need][0]
        if metric.response == "labels" and fit.classes is not None:
            return False
        if metric.function is None:
            return _ranks_natively(metric, fit)
        if not isinstance(first, ByClass) and first.dtype.kind not in "iuf":
            return False
        if not horizons:
            return uses_only_order(metric.function, _complete(outcome, fit), first)
        # It gets one horizon at a time, and who had the event by then.
        is_by_horizon = not isinstance(first, ByClass) and first.ndim > 1
        first = first[:, 0] if is_by_horizon else first
        return uses_only_order(metric.function, np.arange(len(fit.outcome)) % 2, first)

    return list(filter(ranks_rows, metrics)) if can_be_ranked(fit.folds, fit.cluster) else []


def _complete(outcome: Sequence[Column], fit: CrossFit) -> Array:
    """The outcome as a function gets it, in the rows that have one."""
    if not outcome:
        return fit.outcome
    gaps = [one.missing for one in outcome if one.missing is not None]
    rows = np.flatnonzero(~np.any([np.zeros(len(outcome[0].values), bool), *gaps], axis=0))
    values = [one.copy(rows).raw() for one in outcome]
    return values[0] if len(values) == 1 else np.column_stack(values)


def _columns(reader: Reader, prediction: Any, role: str) -> list[Column]:
    if not isinstance(prediction, ByClass):
        return reader.matrix(prediction, role)
    columns = reader.matrix(prediction.scores, role)
    for column, label in zip(columns, prediction.classes.tolist()):
        column.name, column.is_named, column.names_its_class = label, True, True
    return columns
