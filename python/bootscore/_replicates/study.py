"""A call's checked input and design, from which its plans are made."""

from collections.abc import Mapping
from typing import Any

from .._design import build_design
from .._inputs.dataset import Dataset
from .._inputs.encoding import Encoder
from .._inputs.options import Options, to_seed
from .._inputs.suitability import check_suitable
from .._inputs.survival import Survival, is_record_array
from ..metrics._metric import Metric
from ..metrics._sklearn import for_input
from .follow_up import FollowUp
from .plan import Plan, Request
from .workers import Workers


class Study:
    def __init__(
        self, y_true: Any, predictions: Mapping[str, Any], metrics: list[Metric], options: Options
    ) -> None:
        y_true = Survival(y_true) if is_record_array(y_true) else y_true
        check_suitable(y_true, metrics, options)
        self.options = options
        self.workers = Workers.of(options.n_jobs)
        self.dataset = Dataset(y_true, predictions, metrics, options)
        widest = max(model.width for models in self.dataset.models.values() for model in models)
        self.metrics = [
            for_input(metric, len(self.dataset.outcome), widest, options.pos_label)
            for metric in metrics
        ]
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
        self.n_resamples = int(options.n_resamples) if self.given is None else len(self.given)
        if options.is_analytic:
            self.n_resamples = 0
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
