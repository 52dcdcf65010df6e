"""A call's checked input and design, from which its plans are made."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol, Self, TypeVar

import numpy as np
import pandas as pd

from .. import _core
from .._design import build_design
from .._inputs.column import Column, parse
from .._inputs.dataset import Dataset
from .._inputs.encoding import Encoder
from .._inputs.labels import keys
from .._inputs.options import Options, to_seed
from .._inputs.survival import CENSORED, Survival, SurvivalColumns
from .._limits import MAX_REPORT_ROWS, TILE_BUDGET, check_limit, check_memory, fits
from .._types import Array, Fields
from ..metrics._metric import Metric
from .engine import PIECES_PER_THREAD
from .plan import FollowUp, Plan, Request
from .progress import Progress
from .workers import Workers


class Divisible(Protocol):
    def take(self, groups: range) -> Self: ...


Batch = TypeVar("Batch", bound=Divisible)
Shared = TypeVar("Shared")

#: Groups are analysed in batches whose replicates take about this much memory.
_BATCH_BYTES = 16 << 20


class Study:
    def __init__(
        self, y_true: Any, predictions: Mapping[str, Any], metrics: list[Metric], options: Options
    ) -> None:
        _check_outcome(y_true, metrics, options)
        self.metrics, self.options = metrics, options
        self.workers = Workers.of(options.n_jobs)
        self.dataset = Dataset(y_true, predictions, metrics, options)
        self.given = options.given_resamples(self.dataset.n_rows)
        self.kinds = {model.kind for models in self.dataset.models.values() for model in models}
        if self.given is not None and options.seed is not None and "runs" not in self.kinds:
            raise ValueError(
                "seed cannot be combined with resamples: the resamples are already drawn"
            )
        if options.is_analytic and self.kinds != {"fixed"}:
            raise ValueError(
                f"method={options.method!r} cannot take Runs or refits; use the default method"
            )
        self.n_resamples = (
            0
            if options.is_analytic
            else int(options.n_resamples)
            if self.given is None
            else len(self.given)
        )
        self.design, self.part_keys = build_design(self.dataset, to_seed(options.seed))
        self.encoder = Encoder(self.dataset, options.pos_label)
        self.follow_up = self.dataset.survival and self._follow_up(self.dataset.survival)

    def new_plans(self) -> tuple[Plan, Plan]:
        """One for native tasks, and one for Python functions."""
        alone = not self.dataset.keys
        return Plan(self.design, self.follow_up, raises=alone), Plan(self.design, raises=alone)

    def bootstrap(self) -> Request:
        if self.given is None:
            return Request("bootstrap", self.n_resamples, 0, self.n_resamples)
        return Request("given", self.n_resamples, 0, self.n_resamples, self.given.ravel())

    def reserve(self, plans: Sequence[Plan], rows_per_group: int, sides: int = 1) -> None:
        """Refuse a call that is too large, and use no more threads than have room for a tile."""
        design, n_rows = self.design, self.design.n_groups * rows_per_group
        check_limit(
            n_rows, MAX_REPORT_ROWS, "rows in a report", "compare fewer groups or models in a call"
        )
        largest = sides * int(design.sizes.max())
        scratch = max(metric.scratch_bytes for metric in self.metrics)
        if self.follow_up is not None:
            scratch += (
                8
                * _core.LANES
                * (1 if self.follow_up.model is None else 4 * len(self.follow_up.horizons))
            )
        per_thread = largest * (_core.LANES + scratch)
        columns = max(len(plan.outcomes) + len(plan.predictions) for plan in plans)
        passes = max(sum(len(task.predictions) + 1 for task in plan.tasks) for plan in plans)
        data = 8 * columns * design.n_rows + largest * (48 + 12 * columns + 12 * passes)
        in_flight = 3 * (rows_per_group + design.n_parts * sum(plan.width for plan in plans))
        kept = n_rows if self.options.keep_replicates and design.n_groups > 1 else 0
        shared = data + 8 * self.n_resamples * (in_flight + kept) + 400 * n_rows
        shared += 4 * _BATCH_BYTES * (design.n_groups > 1)
        check_memory(
            shared + per_thread,
            "pass keep_replicates=False, lower n_resamples, or score fewer rows or models in a call",
        )
        threads = min(self.workers.count, max(2, TILE_BUDGET // max(1, per_thread)))
        while threads > 1 and not fits(shared + threads * per_thread):
            threads -= 1
        if threads < self.workers.count:
            self.workers = replace(self.workers, count=threads)

    def in_batches(
        self,
        analyse: Callable[[Shared, Batch, Workers, Progress], Fields],
        shared: Shared,
        whole: Batch,
        values_per_group: int,
        progress: Progress,
    ) -> Fields:
        """`analyse` a few groups at a time, and join its arrays, whose first axis is the group."""
        n_groups, cluster_size = self.design.n_groups, self.workers.cluster_size
        size = max(1, _BATCH_BYTES // (8 * values_per_group * max(1, self.n_resamples)))
        # With fewer groups than that, the cluster is better used on each group's replicates.
        on_cluster = cluster_size and n_groups >= PIECES_PER_THREAD * cluster_size
        if on_cluster:
            size = min(size, n_groups // (PIECES_PER_THREAD * cluster_size))
        batches = [range(start, min(start + size, n_groups)) for start in range(0, n_groups, size)]
        if len(batches) == 1:
            return analyse(shared, whole, self.workers, progress)
        results: Iterator[Fields]
        if on_cluster:
            results = iter(
                self.workers.spread(
                    _alone, (analyse, shared), [whole.take(one) for one in batches], progress
                )
            )
        else:
            rows = [
                self.design.offsets[one.stop] - self.design.offsets[one.start] for one in batches
            ]
            results = (
                analyse(shared, whole.take(one), self.workers, stretch)
                for one, stretch in zip(batches, progress.split(rows))
            )
        joined: Fields = {}
        for groups, fields in zip(batches, results):
            for name, values in fields.items():
                if name not in joined:
                    joined[name] = np.empty((n_groups, *values.shape[1:]), values.dtype)
                joined[name][groups.start : groups.stop] = values
            progress(groups.stop / n_groups)
        return joined

    def _follow_up(self, survival: SurvivalColumns) -> FollowUp:
        columns = [survival.landmark] if isinstance(survival.landmark, Column) else []
        covariates = None
        if survival.model is None:
            columns += survival.censor_by
        else:
            if self.design.weight is not None:
                raise ValueError("censoring_model cannot take sample_weight; use censor_by alone")
            names = [one.name for one in survival.censor_by]
            covariates = pd.DataFrame(dict(enumerate(map(_covariate, survival.censor_by))))
            covariates.columns = names if len(set(names)) == len(names) else covariates.columns
        stratum = (
            self.design.within_groups(*(keys(column)[0] for column in columns)) if columns else None
        )
        return FollowUp(
            survival.times(),
            survival.status(),
            stratum,
            survival.horizons,
            survival.model,
            covariates,
        )

    def last_usable_times(self) -> tuple[Array, Array]:
        """For each cell: the time at which a censoring curve reaches 0, and the last one before it."""
        assert self.follow_up is not None
        design, time = self.design, self.follow_up.time
        codes = [
            one for one in (design.part, design.fold, self.follow_up.stratum) if one is not None
        ]
        curve, cell = design.within_groups(np.zeros(design.n_rows, np.int64), *codes), design.cell()
        last = np.zeros(int(curve.max()) + 1)
        np.maximum.at(last, curve, time)
        closes = (time == last[curve]) & (self.follow_up.status == CENSORED)
        end, usable = (
            np.full(design.n_groups * design.n_parts, np.inf),
            np.zeros(design.n_groups * design.n_parts),
        )
        np.minimum.at(end, cell[closes], time[closes])
        np.maximum.at(usable, cell[time < end[cell]], time[time < end[cell]])
        return end, usable


def _alone(shared: tuple[Callable[..., Fields], Any], batch: Any) -> Fields:
    return shared[0](shared[1], batch, Workers(), Progress())


def _covariate(column: Column) -> Array:
    is_numeric = column.levels is None or all(
        isinstance(parse(level), int | float) for level in column.levels
    )
    return column.finite() if is_numeric else column.raw()


def _check_outcome(y_true: Any, metrics: list[Metric], options: Options) -> None:
    """Refuse metrics that do not suit the kind of outcome."""
    survival = y_true if isinstance(y_true, Survival) else None
    for metric in metrics:
        if survival is None:
            if metric.takes == "risks" or metric.integrates:
                raise ValueError(
                    f"{metric.label} needs a censored outcome: pass Survival(time, event) as y_true"
                )
            if y_true is None and metric.needs_outcome:
                raise ValueError(f"{metric.label} needs the outcome, y_true")
        elif (
            not (metric.takes_classes or metric.takes == "risks") or metric.average or metric.labels
        ):
            raise ValueError(
                f"{metric.label} cannot score a Survival outcome; use a built-in binary metric or a concordance"
            )
        elif survival.horizon is None and metric.takes != "risks":
            raise ValueError(f"{metric.label} needs a horizon: pass Survival(..., horizon=...)")
        elif metric.integrates and np.size(survival.horizon) < 2:  # type: ignore[arg-type]
            raise ValueError("integrated_brier needs a list of two or more horizons")
        elif metric.name == "uno_c" and survival.censoring_model is not None:
            raise ValueError(
                "uno_c cannot take a censoring_model; use censor_by alone, or harrell_c"
            )
    if y_true is not None and all(metric.takes in ("values", "totals") for metric in metrics):
        raise ValueError(
            f"{metrics[0].label} takes per-row values and no outcome; leave y_true out"
        )
    if options.pos_label is not None and (
        y_true is None
        or survival is not None
        or not any(metric.takes_classes or metric.takes == "anything" for metric in metrics)
    ):
        raise ValueError(
            "pos_label has no meaning here: it needs a column of class labels as y_true (for Survival, use cause=)"
        )
