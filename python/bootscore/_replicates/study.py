"""A call's checked input and design, from which its plans are made."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol, Self, TypeVar

import numpy as np

from .. import _core
from .._design import build_design
from .._inputs.dataset import Dataset
from .._inputs.encoding import Encoder
from .._inputs.options import Options, to_seed
from .._inputs.suitability import check_suitable
from .._limits import MAX_REPORT_ROWS, TILE_BUDGET, check_limit, check_memory, fits
from .._types import Fields
from ..metrics._lookup import for_outcome
from ..metrics._metric import Metric
from .engine import PIECES_PER_THREAD
from .follow_up import FollowUp
from .plan import Plan, Request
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
        check_suitable(y_true, metrics, options)
        self.options = options
        self.workers = Workers.of(options.n_jobs)
        self.dataset = Dataset(y_true, predictions, metrics, options)
        self.metrics = [for_outcome(metric, len(self.dataset.outcome)) for metric in metrics]
        self.given = options.given_resamples(self.dataset.n_rows)
        self.kinds = {model.kind for models in self.dataset.models.values() for model in models}
        self.is_seeded = self.given is None or "runs" in self.kinds
        if options.seed is not None and not self.is_seeded:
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
        self.seed = to_seed(options.seed)
        self.design, self.part_keys = build_design(self.dataset, self.seed)
        self.encoder = Encoder(self.dataset, options.pos_label)
        survival = self.dataset.survival
        self.follow_up = None if survival is None else FollowUp.of(survival, self.design)

    def new_plans(self) -> tuple[Plan, Plan]:
        """One for native tasks, and one for Python functions."""
        return Plan(self.design, self.follow_up), Plan(self.design)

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
        if self.follow_up is not None and self.follow_up.stratum is not None:
            # Uno's C sweeps the cases once for each censoring curve.
            sweeps = sum(task.kernel == "uno_c" for plan in plans for task in plan.tasks)
            data += (
                48 * sweeps * largest * (int(self.follow_up.stratum.max()) // design.n_groups + 1)
            )
        in_flight = 3 * (rows_per_group + design.n_parts * sum(plan.width for plan in plans))
        kept = n_rows if self.options.keep_replicates and design.n_groups > 1 else 0
        shared = data + 8 * self.n_resamples * (in_flight + kept) + 400 * n_rows
        shared += 4 * _BATCH_BYTES * (design.n_groups > 1)
        check_memory(
            shared + per_thread,
            "pass keep_replicates=False, lower n_resamples, or score fewer rows or models in a "
            "call",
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


def _alone(shared: tuple[Callable[..., Fields], Any], batch: Any) -> Fields:
    return shared[0](shared[1], batch, Workers(), Progress())
