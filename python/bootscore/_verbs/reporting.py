"""From an estimation's arrays to reports, with their reasons and warnings."""

from typing import Any

import numpy as np

from .._inference import cautions
from .._inference.multiplicity import adjusted
from .._results.estimate import Comparison, Estimate
from .._results.report import Report
from .._types import Array, Fields
from .estimation import Estimation
from .labelling import (
    explain_undefined,
    flatten,
    group_fields,
    objects,
    pair_fields,
    refuse_undefined,
    score_fields,
    setting_of,
)

_NO_SPARE_UNITS = (
    "an interval needs more units than strata, and at least two: merge strata or add rows"
)
_TOO_FEW_FOR_DELONG = "method='delong' needs at least two rows of each class"
_DRAW_FOLDS = "to draw whole groups of average_over, pass that column as cluster= too"
_UNLIKE_FOLDS = (
    "the sides share only some groups of average_over, so their means are not alike; keep the "
    "groups that both have, or if each side has its own, add the between column to average_over"
)
_VOID_IF_UNDEFINED = (
    "estimate",
    "low",
    "high",
    "standard_error",
    "p_value",
    "p_adjusted",
    "win_rate",
    "correlation",
)


def report_estimates(estimation: Estimation, is_report: bool) -> Any:
    fields, reasons = _estimate_rows(estimation, estimation.run()[0])
    refuse_undefined(estimation.study, reasons, is_report)
    cautions.announce(add_cautions(estimation, fields, reasons), reasons, fields)
    report = _report(Estimate, estimation, fields)
    return report if is_report else report[0]


def report_comparisons(
    estimation: Estimation, a: Array, b: Array, is_report: bool, names: list[Any] | None = None
) -> Any:
    """Column `a[i]` minus column `b[i]` in each group; `names` replaces the models' "a - b"."""
    study, options = estimation.study, estimation.study.options
    sides, gaps = estimation.run((a, b))
    sides, side_reasons = _estimate_rows(estimation, sides)
    of_sides = add_cautions(estimation, sides, side_reasons)

    first_row = np.arange(study.design.n_groups)[:, None] * len(estimation.columns)
    labels = {name: sides[name][a] for name in ("metric", "scale", "horizon", "model")}
    if not study.dataset.between:
        labels |= pair_fields(sides["model"][a], sides["model"][b])
    else:
        labels |= {"a": sides["part"][a], "b": sides["part"][b]}
    if names is not None:
        labels["model"] = objects(names)
    fields = flatten(
        gaps
        | labels
        | common_fields(estimation)
        | {"a_row": first_row + a, "b_row": first_row + b},
        len(first_row),
        len(a),
    )
    reasons = None
    if side_reasons is not None:
        reasons = np.where(
            side_reasons[fields["a_row"]] != "",
            side_reasons[fields["a_row"]],
            side_reasons[fields["b_row"]],
        )
    if study.dataset.between and study.dataset.average_over:
        part = estimation.columns.part
        if (unlike := estimation.columns.units.share_some_folds(part[a], part[b]).ravel()).any():
            reasons = np.full(len(unlike), "", object) if reasons is None else reasons
            reasons[unlike] = _UNLIKE_FOLDS
    reasons = void_rows(estimation, fields, reasons)
    refuse_undefined(study, reasons, is_report)
    if "p_adjusted" not in fields:
        fields["p_adjusted"] = adjusted(fields["p_value"], options.adjust)

    reversed_score = of_sides[cautions.REVERSED]
    found = {cautions.REVERSED: reversed_score[fields["a_row"]] | reversed_score[fields["b_row"]]}
    if study.n_resamples:
        smallest_p = 2 / (study.n_resamples + 1 - fields["n_undefined"])
        found[cautions.UNRESOLVED] = cautions.unresolved(
            smallest_p, fields["p_value"], options.adjust, 1 - options.confidence_level
        )
    cautions.announce(add_cautions(estimation, fields, reasons, found), reasons, fields)
    report = _report(Comparison, estimation, fields, _report(Estimate, estimation, sides))
    return report if is_report else report[0]


def common_fields(estimation: Estimation) -> Fields:
    study = estimation.study
    return group_fields(study) | {
        "method": objects([study.options.method]),
        "confidence_level": np.array([float(study.options.confidence_level)]),
        "n_resamples": np.array([study.n_resamples]),
    }


def _estimate_rows(estimation: Estimation, fields: Fields) -> tuple[Fields, Array | None]:
    study = estimation.study
    reasons = explain_undefined(
        study, estimation.scores, fields["estimate"].reshape(-1, len(estimation.scores))
    )
    labels = {
        name: values[estimation.columns.score]
        for name, values in score_fields(study, estimation.scores).items()
    }
    labels["part"] = study.part_keys[estimation.columns.part]
    if reasons is not None and "failure" in fields:
        failure, reasons = fields["failure"].reshape(reasons.shape), reasons.astype(object)
        reasons = np.where(
            (reasons != "") & (failure != ""), reasons + " (" + failure + ")", reasons
        )
    rows = flatten(fields | labels | common_fields(estimation), *fields["estimate"].shape)
    return rows, void_rows(estimation, rows, None if reasons is None else reasons.ravel())


def void_rows(estimation: Estimation, fields: Fields, reasons: Array | None) -> Array | None:
    """Add the reasons for which a defined estimate has no interval, and blank all such rows."""
    study, lacking = estimation.study, {}
    if study.options.method == "expanded":
        lacking[_NO_SPARE_UNITS] = fields["n_units"] <= fields["n_strata"]
    if study.options.method == "delong":
        lacking[_TOO_FEW_FOR_DELONG] = np.isnan(fields["standard_error"])
    if study.n_resamples and study.given is None:
        remedy = _DRAW_FOLDS if study.dataset.average_over else "more rows are needed"
        reason = f"the metric is undefined in every resample; {remedy}"
        if failure := next(filter(None, fields.get("failure", ())), ""):
            reason = f"the function fails on every resample, first with {failure}"
        lacking[reason] = fields["n_undefined"] == study.n_resamples
    undefined = None if reasons is None else reasons != ""
    for reason, rows in lacking.items():
        if rows.any():
            reasons = np.full(len(rows), "", object) if reasons is None else reasons
            reasons[rows & (reasons == "")] = reason
    if reasons is None or not (void := reasons != "").any():
        return None
    for name in _VOID_IF_UNDEFINED:
        blank = undefined if name == "estimate" else void
        if name in fields and blank is not None:
            fields[name] = np.where(blank, np.nan, fields[name].T).T
    return reasons


def add_cautions(
    estimation: Estimation,
    fields: Fields,
    reasons: Array | None,
    more: dict[cautions.Caution, Array] | None = None,
) -> dict[cautions.Caution, Array]:
    alpha = 1 - float(estimation.study.options.confidence_level)
    found = cautions.of_intervals(fields, estimation.study.n_resamples, alpha) | (more or {})
    fields["warning"], fields["effective_units"] = cautions.annotate(found, reasons), fields["m"]
    return found


def _report(
    kind: type[Estimate], estimation: Estimation, fields: Fields, sides: Report | None = None
) -> Report:
    study = estimation.study
    paired = not study.dataset.between or estimation.columns.units.clusters_span_parts
    setting = setting_of(
        study,
        estimation.encodings,
        paired=bool(paired),
        adjust=study.options.adjust if sides else None,
    )
    return Report(
        kind, setting, fields, study.dataset.keys, study.design.for_drawing(), study.given, sides
    )
