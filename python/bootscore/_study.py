"""Read: from a verb's arguments to checked columns and their design."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ._base.types import Array
from ._design.building import build_design
from ._design.design import Design
from ._design.follow_up import FollowUp
from ._inputs.dataset import Dataset
from ._inputs.encoding import Encoder
from ._inputs.options import Options, to_seed
from ._inputs.predictions import Kind, Model
from ._inputs.suitability import check_suitable, check_takes_weights
from ._inputs.survival import Survival, is_record_array
from ._inputs.twins import for_data
from .metrics._lookup import to_metrics
from .metrics._metric import Metric
from .metrics._sklearn import for_input


@dataclass(frozen=True)
class Call:
    """A verb's arguments, as the user gave them."""

    y_true: Any
    #: By the name of the argument.
    predictions: Mapping[str, Any]
    metric: Any
    options: Options


@dataclass(frozen=True, eq=False)
class Study:
    options: Options
    dataset: Dataset
    metrics: list[Metric]
    #: One for each imputation of the outcome, or else one for all members.
    encoders: list[Encoder]
    design: Design
    follow_up: FollowUp | None
    seed: int
    #: The user's own resamples.
    given: Array | None
    #: Whether anything came as a list or in groups, so that even one result is a report.
    wants_report: bool

    @property
    def models(self) -> list[Model]:
        return self.dataset.all_models

    def encoder_of(self, member: int) -> Encoder:
        return self.encoders[0 if self.dataset.imputed is None else member]

    @property
    def kinds_of_fit(self) -> set[Kind]:
        return {model.kind for model in self.models}

    @property
    def is_seeded(self) -> bool:
        return self.given is None or "runs" in self.kinds_of_fit


def read(call: Call) -> Study:
    options, (metrics, has_several_metrics) = call.options, to_metrics(call.metric)
    y_true = Survival(call.y_true) if is_record_array(call.y_true) else call.y_true
    leaves = [leaf for metric in metrics for leaf in metric.leaves]
    check_suitable(y_true, leaves, options)
    dataset = Dataset(y_true, call.predictions, leaves, options)
    _check_weighted(leaves, dataset, options)
    widest = max(model.width for model in dataset.all_models)
    seed = to_seed(options.seed)
    design = build_design(dataset, seed)
    metrics = [for_data(one, dataset) for one in metrics]
    metrics = [for_input(one, len(dataset.outcome), widest, options.pos_label) for one in metrics]
    metrics = [_with_implied_range(one, dataset) for one in metrics]
    has_several_metrics |= metrics[0].average == "each"
    study = Study(
        options=options,
        dataset=dataset,
        metrics=metrics,
        encoders=[Encoder(one, options.pos_label) for one in dataset.completed()],
        design=design,
        follow_up=None if dataset.survival is None else FollowUp.of(dataset.survival, design),
        seed=seed,
        given=options.given_resamples(dataset.n_rows),
        wants_report=has_several_metrics or dataset.has_several_results,
    )
    if options.seed is not None and not study.is_seeded:
        raise ValueError("seed cannot be combined with resamples: the resamples are already drawn")
    return study


def _check_weighted(metrics: list[Metric], dataset: Dataset, options: Options) -> None:
    """The weights are those of the data, since a cross fit may have brought its own."""
    causes = {
        "sample_weight": dataset.sample_weight,
        "frequency": options.frequency,
        "Survival": dataset.survival,
    }
    for cause in (name for name, given in causes.items() if given is not None):
        for metric in metrics:
            check_takes_weights(metric, cause)


def _with_implied_range(metric: Metric, dataset: Dataset) -> Metric:
    """Values that are all 0 or 1 have that range."""
    if metric.takes != "values" or np.isfinite(metric.range).all() or not dataset.has_binary_values:
        return metric
    low, high = np.clip(metric.range, 0, 1).tolist()
    return replace(metric, scale=replace(metric.scale, low=low, high=high))
