"""`importance`."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from .._base.records import objects
from .._base.types import Array, ColumnLike, Floats, Seed
from .._derive.difference import Difference
from .._design.design import derive_seed
from .._infer.intervals import Inference
from .._inputs.options import N_RESAMPLES, Adjust, Method, NanPolicy, Options, check_count, to_seed
from .._inputs.predictions import Repeats
from .._inputs.responses import ByClass, check_horizons
from .._parallel.progress import progress_bar
from .._parallel.workers import Workers
from .._pipeline import answer
from .._questions.comparisons import Comparing
from .._results.estimate import Comparison
from .._results.report import Report
from .._results.rows import Names
from .._study import Call, Study, read
from ..metrics._lookup import to_metric
from ..metrics._metric import Metric
from ..metrics._values import no_direction
from .outcome import Outcome
from .responding import respond, survival_times
from .rows import check_columns, column_names, n_rows, with_shuffled

_INTACT = "all columns"


def importance(
    estimator: Any,
    X: Any,
    y: Any,
    metric: Any = "auc",
    *,
    n_repeats: int = 5,
    adjust: Adjust = "holm",
    n_resamples: int = N_RESAMPLES,
    confidence_level: float = 0.95,
    method: Method = "expanded",
    seed: Seed = None,
    cluster: ColumnLike = None,
    strata: ColumnLike = None,
    sample_weight: ColumnLike = None,
    pos_label: Any = None,
    nan_policy: NanPolicy = "raise",
    keep_replicates: bool = True,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Report[Comparison]:
    """The score that a fitted estimator loses on test rows when each column of `X` is shuffled.

    A row's `model` is the column. Its estimate is the mean loss over `n_repeats` shuffles, positive
    if the column helps, and its interval is over test rows, which count both as the takers and as
    the givers of shuffled values. Other arguments are as in `compare`.

    Example:
        >>> import bootscore as bs, numpy as np
        >>> from sklearn.linear_model import LinearRegression
        >>> X = np.random.default_rng(0).normal(size=(400, 3))
        >>> y = X[:, 0] + X[:, 2]
        >>> fitted = LinearRegression().fit(X[:200, :2], y[:200])
        >>> [row.low > 0 for row in bs.importance(fitted, X[200:, :2], y[200:], "mse", seed=0)]
        [True, False]
    """
    options = dataclasses.replace(
        Options.among(locals()),
        seed=(seed := to_seed(seed)),
        data=X if hasattr(X, "columns") else None,
    )
    check_count("n_repeats", n_repeats)
    check_columns(X)
    metric, names, outcome = to_metric(metric), column_names(X), Outcome.of(y)
    if metric.variants:
        raise ValueError("importance takes one threshold, not a list")
    asked = _Asked(estimator, metric, outcome.horizons, outcome.times_to_keep(n_rows(X)))
    if metric.higher_is_better is None:
        raise no_direction("importance")
    if outcome.survival is not None and (times := survival_times(estimator, X)) is not None:
        check_horizons(metric, outcome.horizons, times)
    with progress_bar(progress) as bar:
        intact = asked.of(X)
        givers = _rows_that_count(read(Call(y, {"the prediction": intact}, metric, options)))
        shuffled = Workers.of(n_jobs).spread(
            _shuffled, (asked, X, givers, n_repeats, seed), range(len(names)), bar
        )
    repeats = [Repeats(*one, intact, f"{name} shuffled") for one, name in zip(shuffled, names)]
    predictions = dict(zip([_INTACT, *range(len(names))], [intact, *repeats]))
    question = _Importance(Inference.of(options), Difference(), adjust, tuple(names))
    return answer(question, Call(y, {"the prediction": predictions}, metric, options))


@dataclasses.dataclass(frozen=True)
class _Importance(Comparing):
    columns: tuple[Any, ...]

    def sides(self, study: Study) -> tuple[Array, Array]:
        """In the order that makes a loss positive."""
        intact, shuffled = np.zeros(len(self.columns), np.intp), 1 + np.arange(len(self.columns))
        return (intact, shuffled) if study.metrics[0].higher_is_better else (shuffled, intact)

    def subjects(self, study: Study, names: Names, of_a: Array) -> Array:
        return objects(self.columns).repeat(len(of_a) // len(self.columns))


class _Asked(NamedTuple):
    estimator: Any
    metric: Metric
    horizons: tuple[float, ...]
    times: tuple[Floats, bool] | None

    def of(self, X: Any) -> Array | ByClass:
        responses = respond(self.estimator, X, [self.metric.response], times=self.times)
        return responses.for_metric(self.metric, self.horizons)


def _rows_that_count(study: Study) -> Array:
    """Only these trade values: the others are omitted, or have no weight."""
    rows, weight = study.dataset.rows_used(), study.design.weight
    return rows if weight is None else rows[weight > 0]


def _shuffled(
    shared: tuple[_Asked, Any, Array, int, int], column: int
) -> tuple[list[Array | ByClass], list[Array]]:
    asked, X, givers, n_repeats, seed = shared
    rng = np.random.default_rng(derive_seed(seed, "importance", column))
    orders = [np.arange(n_rows(X)) for _ in range(n_repeats)]
    for order in orders:
        order[givers] = rng.permutation(givers)
    return [asked.of(with_shuffled(X, {column: order})) for order in orders], orders
