"""A *score* is one model, metric and horizon. It is made from the values of one or more tasks."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from .._design import Design, derive_seed
from .._inputs.column import Column
from .._inputs.encoded import Encoded
from .._inputs.encoding import Encoder
from .._inputs.names import match
from .._inputs.numerals import parse
from .._inputs.predictions import Kind, Model
from .._types import Array, Floats
from ..metrics._metric import Metric, Scale
from .plan import Plan, Request, arrangements


@dataclass(frozen=True, eq=False)
class Score:
    model: Hashable
    metric: Metric
    #: Its horizon's number; None without one, and for an integral over all.
    horizon: int | None
    kind: Kind
    #: Which plan holds the tasks: 0 for native ones and 1 for functions.
    plan: int
    #: For each member, the terms of a weighted sum of tasks' values; none if its fit failed.
    members: list[list[tuple[float, slice]]]

    def shifted(self, offset: int) -> "Score":
        """The same score, after `offset` more values have been put before its own."""
        members = [
            [(share, slice(at.start + offset, at.stop + offset)) for share, at in terms]
            for terms in self.members
        ]
        return replace(self, members=members)

    def read(self, values: Floats) -> Floats:
        """Each member's value, from the plan's by group, part, value and replicate."""
        members = [self._member(terms, values) for terms in self.members]
        return members[0][None] if len(members) == 1 else np.stack(members)

    def _member(self, terms: list[tuple[float, slice]], values: Floats) -> Floats:
        if not terms:
            return np.full_like(values[:, :, : self.metric.width], np.nan)
        if len(terms) > 1:
            return np.sum([share * values[:, :, place] for share, place in terms], axis=0)
        own = values[:, :, terms[0][1]]
        if self.plan == 0 and self.metric.function is not None:
            totals = np.moveaxis(own, 2, -1)
            return _of_totals(self.metric.function, totals.reshape(-1, totals.shape[-1])).reshape(
                own[:, :, :1].shape
            )
        return own

    def estimate(self, estimates: Floats) -> Floats:
        members = self.read(estimates[..., None])[..., 0]
        return members.mean(axis=0) if self.kind in ("runs", "repeats") else members[0]

    def replicates(self, values: Floats, design: Design, request: Request) -> Floats:
        members = self.read(values)
        if self.kind == "fixed" or (self.kind == "refits" and request.scheme == "jackknife"):
            return members[0]
        if self.kind == "refits":
            turn = 1 + np.arange(request.stop) % (len(members) - 1)
            return np.take_along_axis(members, turn.reshape(1, 1, 1, 1, -1), axis=0)[0]
        if self.kind == "repeats" or request.scheme not in ("bootstrap", "given"):
            return members.mean(axis=0)
        counts = np.stack(
            [_run_counts(int(seed), len(members), request) for seed in design.seeds], axis=1
        )
        return np.where(counts > 0, counts * members, 0).sum(axis=0) / len(members)


def _run_counts(seed: int, n_runs: int, request: Request) -> Array:
    runs = Design(np.array([0, n_runs]), np.array([derive_seed(seed, "runs")], np.uint64))
    return arrangements(runs, Request("bootstrap", request.stop, 0, request.stop)).T[:, None, None]


def _of_totals(function: Callable[..., Any], totals: Floats) -> Floats:
    values = np.full(len(totals), np.nan)
    defined = ~np.isnan(totals[:, 0])
    if defined.any():
        with np.errstate(all="ignore"):
            result = np.asarray(function(totals[defined]), np.float64)
        if result.shape != (n := int(defined.sum()),) and result.shape != (n, 1):
            raise ValueError(
                f"from_totals: the function must return one value for each of {n} rows of totals, "
                f"not shape {result.shape}"
            )
        values[defined] = np.where(np.isfinite(result), result, np.nan).ravel()
    return values


def _total_and_apply(
    function: Callable[..., Any], rows: Floats, sample_weight: Floats | None = None
) -> float:
    totals = rows.sum(axis=0) if sample_weight is None else sample_weight @ rows
    return float(_of_totals(function, totals[None])[0])


def add_scores(
    plans: tuple[Plan, Plan],
    encoder: Encoder,
    model: Model,
    metric: Metric,
    with_jackknife: bool = False,
) -> list[tuple[Score, Encoded]]:
    """Add the tasks of one model and metric. Gives each score, with its encoding."""
    horizons = () if plans[0].follow_up is None else plans[0].follow_up.horizons
    members = model.members[metric.response]
    # A mean over folds of a function of totals is no function of the totals.
    has_folds = plans[0].design.fold is not None
    in_python = metric.takes == "anything" or (metric.function is not None and has_folds)

    def add(number: int, horizon: int | None) -> tuple[slice, Encoded]:
        columns, note = _columns(model, members[number] or [], metric, horizon, horizons)
        encoded = encoder.encode(metric, columns)
        encoded = encoded if note is None else replace(encoded, note=note)
        function = metric.function if in_python else None
        if function is not None and encoded.kernel == "totals":
            function = partial(_total_and_apply, function)
            encoded = replace(encoded, predictions=[np.column_stack(encoded.predictions)], width=1)
        period, phase = 1, 0
        if model.kind == "refits":
            period, phase = (len(members) - 1, number - 1) if number else (int(with_jackknife), 0)
        place = plans[in_python].add(
            encoded, horizon=horizon, function=function, period=period, phase=phase
        )
        return place, encoded

    def score(horizon: int | None, shares: dict[int | None, float]) -> tuple[Score, Encoded]:
        added = [
            [add(number, one) for one in shares if columns]
            for number, columns in enumerate(members)
        ]
        terms = [
            [(share, place) for share, (place, _) in zip(shares.values(), one)] for one in added
        ]
        encoded = added[0][-1][1]
        is_multiclass_brier = metric.name == "brier" and len(encoded.predictions) > 1
        own = replace(metric, scale=Scale(0, 2, False)) if is_multiclass_brier else metric
        if metric.takes == "values" or metric.integrates:
            # The range of a mean, and where two integrals differ, are for all the columns to tell.
            encoded = replace(
                encoded, predictions=[part.predictions[0] for one in added for _, part in one]
            )
        return Score(model.name, own, horizon, model.kind, int(in_python), terms), encoded

    if metric.integrates:
        return [score(None, _trapezoid(horizons))]
    return [score(number, {number: 1.0}) for number in range(len(horizons)) or [None]]


def _columns(
    model: Model,
    columns: list[Column],
    metric: Metric,
    number: int | None,
    horizons: tuple[float, ...],
) -> tuple[list[Column], str | None]:
    """The columns of a prediction that one task reads, and a note if their position decided."""
    # A marker may serve every horizon, but a risk is for one.
    is_marker = len(columns) == 1 and metric.takes not in ("probabilities", "odds")
    if (
        number is None
        or is_marker
        or len(horizons) == 1 == len(columns)
        or columns[0].names_its_class
    ):
        return columns, None
    labels = [parse(horizon) for horizon in horizons]
    matching = match(columns, labels, "pass an array in the order of horizon=", is_stated=False)
    if matching.is_by_position and len(horizons) == 1:
        return columns, None
    if matching.is_by_position and len(columns) != len(horizons):
        raise ValueError(
            f"{len(horizons)} horizons need {len(horizons)} columns of risks, but {model.name!r} "
            f"has {len(columns)}; pass a 2-D array, or a dict such as {{'model': [column, ...]}}"
        )
    return [matching.columns[number]], matching.describe("horizons")


def _trapezoid(horizons: tuple[float, ...]) -> dict[int | None, float]:
    order = np.argsort(horizons)
    gaps = np.diff(np.take(horizons, order), prepend=min(horizons), append=max(horizons))
    shares = (gaps[:-1] + gaps[1:]) / (2 * gaps.sum())
    return dict(zip(order.tolist(), shares.tolist()))
