"""The plans of permutation tests: what may move, and which arrangements count as distinct."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .._design import Design, combine
from .._inference.ranks import midranks
from .._inference.units import differs
from .._inputs.column import Column
from .._inputs.encoded import Encoded
from .._replicates.plan import Plan, Request
from .._replicates.scores import Score, add_scores
from .._replicates.study import Study
from .._types import Array
from .shuffled_weights import weight_roles


@dataclass(frozen=True)
class Test:
    #: The numbers of its model and metric.
    place: int
    a: Score
    b: Score | None
    encoded: Encoded


@dataclass(frozen=True)
class Trial:
    """Tests that share a plan and its arrangements."""

    plan: Plan
    request: Request
    tests: list[Test]

    def take(self, groups: range) -> "Trial":
        return Trial(
            self.plan.take(groups), self.request.take(self.plan.design.rows_of(groups)), self.tests
        )


def _test(place: int, a: Score, b: Score | None, encoded: Encoded) -> Test:
    # Without its columns, which a cluster would otherwise be sent whole with every batch.
    return Test(place, a, b, replace(encoded, outcome=None, predictions=[]))


def shuffles(study: Study) -> tuple[list[Trial], Array]:
    """The trials, and by group whether its weights allow no shuffle."""
    if "refits" in study.kinds:
        raise ValueError(
            "permutation_test cannot take refits; use permutation_test_score, which refits"
        )
    for metric in study.metrics:
        if metric.takes in ("values", "totals", "texts") or not (
            study.dataset.outcome or study.follow_up
        ):
            raise ValueError(
                f"{metric.label} has no outcome to shuffle; pass b to test a difference"
            )
    plans, tests = study.new_plans(), []
    combinations = [
        (model, metric) for model in study.dataset.models["a"] for metric in study.metrics
    ]
    for place, (model, metric) in enumerate(combinations):
        tests += [
            _test(place, score, None, encoded)
            for score, encoded in add_scores(plans, study.encoder, model, metric)
        ]
    design, request, follow_both = _exchangeable(study)
    return [
        Trial(
            replace(plan, design=design), request, [test for test in tests if test.a.plan == number]
        )
        for number, plan in enumerate(plans)
        if plan.tasks
    ], follow_both


def _exchangeable(study: Study) -> tuple[Design, Request, Array]:
    """A design whose strata hold the units that may trade outcomes, and the request to do so."""
    design, follow_up, dataset = study.design, study.follow_up, study.dataset
    # Rows trade only with rows that agree in these, whether or not they go by cluster.
    blocks = [] if design.fold is None or design.cluster is not None else [design.fold]
    outcome = dataset.outcome
    if follow_up is not None and dataset.survival is not None:
        blocks += [] if follow_up.stratum is None else [follow_up.stratum]
        if follow_up.covariates is not None:
            blocks += [column.to_numpy() for _, column in follow_up.covariates.items()]
        outcome = [
            Column(None, "", values, None, None) for values in (follow_up.time, follow_up.status)
        ]
    strata = [] if design.stratum is None else [design.stratum]
    travelling = [column.values for column in outcome] + (blocks if follow_up else [])
    follow_both = np.zeros(design.n_groups, bool)
    if design.weight is not None:
        predictions = [
            columns
            for model in dataset.models["a"]
            for members in model.members.values()
            for columns in members[:1]
            if columns
        ]
        roles = weight_roles(design, outcome, predictions, blocks + strata)
        stays, follow_both = roles.stay[design.group()], roles.follow_both
        moving, staying = np.where(stays, 1.0, design.weight), np.where(stays, design.weight, 1.0)
        design = replace(design, weight=moving, staying_weight=staying)
        travelling.append(moving)
    block = None
    if design.cluster is not None:
        block = combine(np.zeros(design.n_rows, np.int64), *blocks)
        blocks = [_contents(design.cluster, block)]
    stratum = design.within_groups(*blocks, *strata) if blocks or strata else None
    count = study.n_resamples
    request = Request("shuffle", count, 0, count, design.within_groups(*travelling), block)
    return replace(design, stratum=stratum), request, follow_both


def _contents(cluster: Array, codes: Array) -> Array:
    """For each row, a 64-bit hash of its cluster's codes, in any order."""
    sums = np.zeros(int(cluster.max()) + 1, np.uint64)
    np.add.at(sums, cluster, pd.util.hash_array(codes.astype(np.uint64) + np.uint64(1)))
    return sums[cluster]


def swaps(study: Study) -> list[Trial]:
    if study.kinds != {"fixed"}:
        raise ValueError("a swap test cannot take Runs or refits; use compare")
    if len(study.dataset.models["b"]) > 1:
        raise ValueError("b must be one model, against which each model in a is tested")
    trials = []
    combinations = [
        (model, metric) for model in study.dataset.models["a"] for metric in study.metrics
    ]
    for place, (model, metric) in enumerate(combinations):
        own, other = study.new_plans(), study.new_plans()
        of_a, of_b = (
            add_scores(own, study.encoder, model, metric),
            add_scores(other, study.encoder, study.dataset.models["b"][0], metric),
        )
        first, second = own[of_a[0][0].plan], other[of_b[0][0].plan]
        if [one.shape for one in first.predictions] != [one.shape for one in second.predictions]:
            raise ValueError(
                f"a and b must have the same number of columns to be swapped for {metric.label}"
            )
        if metric.uses_only_order:
            for plan in (first, second):
                plan.predictions = _ranks(
                    plan.predictions, study.design, pooled=metric.average == "micro"
                )
        changed = differs(first.predictions, second.predictions).astype(np.uint32)
        tests = [
            _test(place, a, b.shifted(first.width), encoded)
            for (a, encoded), (b, _) in zip(of_a, of_b)
        ]
        trials.append(
            Trial(
                _stacked(first, second),
                Request("swap", study.n_resamples, 0, study.n_resamples, changed),
                tests,
            )
        )
    if study.options.adjust == "max_t":
        # Joint arrangements need one list of the units that matter.
        changed = np.array([trial.request.codes for trial in trials]).max(axis=0)
        trials = [replace(trial, request=replace(trial.request, codes=changed)) for trial in trials]
    return trials


def _ranks(columns: list[Array], design: Design, pooled: bool) -> list[Array]:
    cell = design.group() if design.fold is None else design.fold
    if pooled:
        values = np.column_stack(columns).ravel()
        ranks = midranks(values, np.zeros(len(values), bool), np.repeat(cell, len(columns)))[0]
        return list(ranks.reshape(-1, len(columns)).T.copy())
    return [midranks(column, np.zeros(len(column), bool), cell)[0] for column in columns]


def _stacked(first: Plan, second: Plan) -> Plan:
    """Both plans as one, in which the halves of the predictions are each other's partners."""
    moved = [
        replace(
            task,
            outcome=None if task.outcome is None else task.outcome + len(first.outcomes),
            predictions=tuple(column + len(first.predictions) for column in task.predictions),
        )
        for task in second.tasks
    ]
    return replace(
        first,
        outcomes=first.outcomes + second.outcomes,
        predictions=first.predictions + second.predictions,
        tasks=first.tasks + moved,
        width=first.width + second.width,
    )
