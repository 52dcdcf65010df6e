"""The fields and the setting that the reports of all verbs share."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .._inputs.column import Column
from .._inputs.encoded import Encoded
from .._inputs.keys import title_of
from .._replicates.scores import Score
from .._replicates.study import Study
from .._results.base import Setting
from .._types import Array, Fields, Floats


def objects(values: Iterable[Any]) -> Array:
    """A one-dimensional array, even of tuples."""
    return np.fromiter(values, object)


def flatten(fields: Fields, n_groups: int, per_group: int) -> Fields:
    """From arrays by group and column, which may be broadcast, to arrays by row of the report."""
    flat, shape = {}, (n_groups, per_group)
    for name, values in fields.items():
        if values.size == 1 == n_groups * per_group and values.ndim < 3:
            flat[name] = values.ravel()
        elif values.shape[:2] == shape:
            flat[name] = values.reshape(n_groups * per_group, *values.shape[2:])
        else:
            flat[name] = np.broadcast_to(values, shape).flatten()
    return flat


def group_fields(study: Study) -> Fields:
    seeds = study.design.seeds
    if not study.is_seeded:
        seeds = np.array([np.nan])
    elif seeds[0] < 1 << 63:
        seeds = seeds.astype(np.int64)
    by_group = {
        "group": np.arange(study.design.n_groups),
        "seed": seeds,
        "n_omitted": study.dataset.n_omitted,
    }
    return {name: values[:, None] for name, values in by_group.items()}


def score_fields(study: Study, scores: Sequence[Score]) -> Fields:
    times = () if study.follow_up is None else study.follow_up.horizons
    horizons = [np.inf if score.horizon is None else times[score.horizon] for score in scores]
    return {
        "model": objects(score.model for score in scores),
        "metric": objects(score.metric.label for score in scores),
        "scale": objects(score.metric.scale for score in scores),
        "horizon": np.array([horizon if horizon < np.inf else np.nan for horizon in horizons]),
    }


def pair_fields(a: Array, b: Array) -> Fields:
    return {"a": a, "b": b, "model": objects(f"{one} - {other}" for one, other in zip(a, b))}


def setting_of(study: Study, encodings: Iterable[Encoded], **more: Any) -> Setting:
    dataset, survival = study.dataset, study.dataset.survival

    def name(columns: Sequence[Column]) -> Any:
        names = tuple(column.name for column in columns)
        return names if len(names) > 1 else next(iter(names), None)

    censoring = None
    if survival is not None:
        columns = ", ".join(str(column.name) for column in survival.censor_by)
        censoring = "reverse Kaplan-Meier" + f" within {columns}" * bool(columns)
        if survival.model is not None:
            censoring = f"{type(survival.model).__name__} on {columns}"
    notes = [encoded.note for encoded in encodings]
    if survival is not None:
        notes.append(survival.describe(in_groups=bool(dataset.keys)))
    if called := [metric.label for metric in study.metrics if metric.takes == "anything"]:
        notes.append(f"Computed in Python on each resample: {', '.join(called)}.")
    return Setting(
        cluster=name(dataset.cluster),
        strata=tuple(column.name for column in dataset.strata),
        sample_weight=dataset.sample_weight and dataset.sample_weight.name,
        average_over=name(dataset.average_over),
        between=name(dataset.between),
        given_resamples=study.given is not None,
        runs="runs" in study.kinds,
        refits="refits" in study.kinds,
        censoring=censoring,
        seed=study.seed if study.is_seeded else None,
        omitted=tuple(dataset.omitted_by_column.items()),
        n_before_landmark=int(dataset.n_before_landmark.sum()),
        notes=tuple(dict.fromkeys(filter(None, notes))),
        **more,
    )


def explain_undefined(study: Study, scores: Sequence[Score], estimates: Floats) -> Array | None:
    """Why each estimate (by cell and score) is NaN, or "" if it is not; None if none is."""
    undefined = np.isnan(estimates)
    if not undefined.any():
        return None
    columns = study.dataset.average_over
    where = f" in some group of {title_of(columns)}" if columns else ""
    survival = study.dataset.survival
    also = ", or the censoring model fails" * (survival is not None and survival.model is not None)
    reasons = np.where(
        undefined,
        objects(
            f"{one.metric.label} is undefined{where}: {one.metric.undefined}{also}"
            for one in scores
        ),
        "",
    )
    if study.follow_up is not None and study.follow_up.model is None:
        (end, usable), follow_up = study.follow_up.last_usable_times(study.design), study.follow_up
        within = " within a value of censor_by or landmark" * (follow_up.stratum is not None)
        reach = np.array(
            [
                -1 if one.metric.takes == "risks" else follow_up.horizon_time(one.horizon)
                for one in scores
            ]
        )
        for cell, score in zip(*np.nonzero(undefined & (end[:, None] <= reach))):
            reasons[cell, score] = (
                f"follow-up cannot support the horizon {reach[score]:g}{within}: it ends with a "
                f"censoring at {end[cell]:g}. Choose a horizon below that; the largest usable "
                f"observed time is {usable[cell]:g}"
            )
    empty = np.bincount(study.design.cell(), minlength=len(estimates)) == 0
    reasons[empty] = "there are no rows in this group"
    return reasons


def refuse_undefined(study: Study, reasons: Array | None, is_report: bool) -> None:
    """A lone result cannot be undefined, nor can every row of a report without groups."""
    has_groups = study.dataset.keys or study.dataset.between
    if reasons is not None and (not is_report or (not has_groups and (reasons != "").all())):
        raise ValueError(next(reason for reason in reasons if reason))


def wants_report(study: Study, several_metrics: bool) -> bool:
    dataset = study.dataset
    several_horizons = dataset.survival is not None and dataset.survival.several_horizons
    return bool(
        several_metrics or several_horizons or dataset.listed or dataset.keys or dataset.between
    )
