"""A *score* is one model, metric and horizon. It is made from the values of one or more tasks."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from .._design import Design, derive_seed
from .._inputs.encoding import Encoded, Encoder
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
    #: For each member (None if its fit failed), the terms of a weighted sum of tasks' values.
    members: list[list[tuple[float, slice]] | None]

    def shifted(self, offset: int) -> "Score":
        """The same score, after `offset` more values have been put before its own."""
        members = [
            terms and [(share, slice(at.start + offset, at.stop + offset)) for share, at in terms]
            for terms in self.members
        ]
        return replace(self, members=members)

    def read(self, values: Floats) -> Floats:
        """Each member's value, from the plan's by group, part, value and replicate."""
        members = [self._member(terms, values) for terms in self.members]
        return members[0][None] if len(members) == 1 else np.stack(members)

    def _member(self, terms: list[tuple[float, slice]] | None, values: Floats) -> Floats:
        if terms is None:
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
                f"from_totals: the function must return one value for each of {n} rows of totals, not shape {result.shape}"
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
    """Add the tasks of one model and metric. Gives each score, and its first member's encoding."""
    follow_up = plans[0].follow_up
    horizons = () if follow_up is None else follow_up.horizons
    members = model.labels if model.labels is not None and metric.takes_labels else model.members
    # A mean over folds of a function of totals is no function of the totals.
    in_python = metric.takes == "anything" or (
        metric.function is not None and plans[0].design.fold is not None
    )

    def add(number: int, horizon: int | None) -> tuple[slice, Encoded]:
        columns = members[number] or []
        if (
            horizon is not None
            and len(horizons) > 1
            and not (metric.takes == "risks" and len(columns) == 1)
        ):
            if len(columns) != len(horizons):
                raise ValueError(
                    f"{len(horizons)} horizons need {len(horizons)} columns of risks, but {model.name!r} has "
                    f"{len(columns)}; pass a 2-D array, or a dict such as {{'model': [column, ...]}}"
                )
            columns = [columns[horizon]]
        if metric.wants_scores and model.labels is not None and len(columns) == 2:
            columns = columns[1:]
        encoded = encoder.encode(metric, columns)
        function = metric.function if in_python else None
        if function is not None and encoded.kernel == "totals":
            function = partial(_total_and_apply, function)
            encoded = replace(encoded, predictions=[np.column_stack(encoded.predictions)], width=1)
        schedule = {}
        if model.kind == "refits":
            schedule = (
                {"period": len(members) - 1, "phase": number - 1}
                if number
                else {"period": int(with_jackknife)}
            )
        return plans[in_python].add(
            encoded, horizon=horizon, function=function, **schedule
        ), encoded

    def score(horizon: int | None, shares: dict[int | None, float]) -> tuple[Score, Encoded]:
        added = [
            None if columns is None else [add(number, one) for one in shares]
            for number, columns in enumerate(members)
        ]
        terms = [
            one and [(share, place) for share, (place, _) in zip(shares.values(), one)]
            for one in added
        ]
        assert added[0] is not None
        first = added[0][-1][1]
        return Score(
            model.name, _as_encoded(metric, first), horizon, model.kind, int(in_python), terms
        ), first

    if follow_up is None:
        return [score(None, {None: 1.0})]
    if metric.integrates:
        return [score(None, _trapezoid(horizons))]
    return [score(number, {number: 1.0}) for number in range(len(horizons))]


def _as_encoded(metric: Metric, encoded: Encoded) -> Metric:
    """What a metric turns out to be on this data."""
    if metric.name == "brier" and len(encoded.predictions) > 1:
        return replace(metric, scale=Scale(0, 2, False))
    if (
        metric.name == "mean"
        and ((encoded.predictions[0] == 0) | (encoded.predictions[0] == 1)).all()
    ):
        return replace(
            metric, scale=replace(metric.scale, low=0, high=1), is_share=True, is_proportion=True
        )
    return metric


def _trapezoid(horizons: tuple[float, ...]) -> dict[int | None, float]:
    order = np.argsort(horizons)
    gaps = np.diff(np.take(horizons, order), prepend=min(horizons), append=max(horizons))
    shares = (gaps[:-1] + gaps[1:]) / (2 * gaps.sum())
    return dict(zip(order.tolist(), shares.tolist()))
