"""The plan of a shuffle test: what may move, and which arrangements count as distinct."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .._base.types import Array
from .._design.design import Design, nests
from .._inputs.column import Column
from .._inputs.keys import combine
from .._inputs.options import Side
from .._schemes.shuffle import Shuffle
from .._study import Study
from .layout import Layout
from .plan import Plan
from .scores import Scorer


def plan_shuffles(study: Study) -> Plan:
    _check(study)
    scorer, design = Scorer(study, moves_outcomes=True), study.design
    layout = Layout.of(scorer.add_all(study.models), n_parts=1)
    outcome, blocks = _outcome(study), _blocks(study)
    strata = [] if design.stratum is None else [design.stratum]
    moving = [column.values for column in outcome] + (blocks if study.follow_up else [])
    if (weight := design.weight) is not None:
        ones = np.ones(design.n_rows)
        stays = _side_of_weights(study, blocks + strata) == "prediction"
        moving.append(ones if stays else weight)
        design = replace(design, weight=moving[-1], staying_weight=weight if stays else ones)
    scheme = Shuffle(int(study.options.n_resamples), design.within_groups(*moving))
    if design.cluster is not None:
        block = combine(np.zeros(design.n_rows, np.int64), *blocks)
        scheme, blocks = replace(scheme, blocks=block), [_contents(design, block)]
    jobs = scorer.jobs(scheme, _confined(design, blocks + strata))
    return Plan.of(jobs, layout, scorer.notes)


def _check(study: Study) -> None:
    if {"refits", "cross fits"} & study.kinds_of_fit:
        raise ValueError(
            "permutation_test cannot take refit or cross_fit; use permutation_test_score, which "
            "refits"
        )
    if "imputations" in study.kinds_of_fit:
        raise ValueError(
            "permutation_test cannot take Imputations, since the outcome helps to impute; use ci"
        )
    if study.design.time is not None or study.design.level is not None:
        raise ValueError(
            "a shuffle would break the dependence that Blocks or Crossed describes; use ci, and "
            "see whether the interval excludes chance"
        )
    has_outcome = study.dataset.outcome or study.follow_up
    for metric in (leaf for one in study.metrics for leaf in one.leaves):
        if metric.takes in ("values", "totals", "texts") or not has_outcome:
            raise ValueError(
                f"{metric.label} has no outcome to shuffle; pass b to test a difference"
            )


def _side_of_weights(study: Study, confines: list[Array]) -> Side:
    """No test of the data can tell it reliably, and the wrong one rejects true nulls."""
    design, side = study.design, study.options.weights_follow
    if side is None and not nests(design.within_groups(design.group(), *confines), design.weight):
        raise ValueError(
            "a shuffle must know what sample_weight follows. Pass weights_follow='outcome' if the "
            "weights depend on it alone, as class-balancing ones do, or on neither side; or "
            "'prediction' if rows were sampled by their score. If they follow both, pass the "
            "strata that were sampled at different rates as strata=, or use ci"
        )
    return side or "prediction"


def _outcome(study: Study) -> list[Column]:
    if (follow_up := study.follow_up) is None:
        return study.dataset.outcome
    return [Column(None, "", values, None, None) for values in (follow_up.time, follow_up.status)]


def _blocks(study: Study) -> list[Array]:
    """Rows trade only with rows that agree in these, whether or not they go by cluster."""
    design, follow_up = study.design, study.follow_up
    blocks = [] if design.fold is None or design.cluster is not None else [design.fold]
    if follow_up is not None and follow_up.stratum is not None:
        blocks.append(follow_up.stratum)
    if follow_up is not None and follow_up.covariates is not None:
        blocks += [column.to_numpy() for _, column in follow_up.covariates.items()]
    return blocks


def _confined(design: Design, confines: list[Array]) -> Design:
    return replace(design, stratum=design.within_groups(*confines) if confines else None)


def _contents(design: Design, codes: Array) -> Array:
    """For each row, a 64-bit hash of its cluster's codes, in any order."""
    cluster, hashes = design.cluster, pd.util.hash_array(np.arange(codes.max() + 1) + 1)[codes]
    assert cluster is not None
    if design.frequency is not None:
        hashes *= design.frequency.astype(np.uint64)
    sums = np.zeros(int(cluster.max()) + 1, np.uint64)
    np.add.at(sums, cluster, hashes)
    return sums[cluster]
