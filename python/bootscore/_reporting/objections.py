"""Why a result, though it has limits, must pass no gate. Arrays are by row of a report."""

from .._base.types import Array, Floats
from .._plan.layout import Layout
from .._study import Study
from .reasons import Reasons

_OMITTED = (
    "rows or samples for which a model has no prediction were passed over, and it may have failed "
    "on the hard ones. Give each failure a row with no value, and pass nan_policy='worst'. If they "
    "should not count, drop those rows, or average the samples, before the call"
)
_REVERSED = (
    "a side ranks worse than chance, and of two reversed scores the worse wins. Check pos_label "
    "and the column of predict_proba, and negate ranks and distances"
)
_LOW_LEVEL = "its confidence_level is under one half; for tests at 5%, pass 0.95"


def to_scores(study: Study, layout: Layout, undefined: Reasons) -> Array | None:
    is_lacking = None
    if (omissions := study.dataset.omissions) is not None:
        # What one model lacks is dropped for all.
        of_any = omissions.own().sum(axis=1, keepdims=True).repeat(len(study.models), axis=1)
        is_lacking = _by_row(study, layout, of_any)
    return _objections(study, undefined, {_OMITTED: is_lacking})


def to_contrasts(
    study: Study,
    sides: tuple[Layout, Layout],
    orientations: tuple[Array, Array],
    undefined: Reasons,
    has_baseline: bool,
) -> Array | None:
    """Rows that a baseline lacks too favour neither side."""
    is_lacking = None
    if (omissions := study.dataset.omissions) is not None:
        others = slice(-1, None) if has_baseline else slice(None)
        counts = omissions.own() if study.dataset.between else omissions.beside(others)
        of_a, of_b = (_by_row(study, side, counts) for side in sides)
        is_lacking = of_a if has_baseline else of_a | of_b
    # Against a side that is surely better than chance, a reversed one simply loses.
    is_reversed = orientations[0] + orientations[1] < 0
    return _objections(study, undefined, {_OMITTED: is_lacking, _REVERSED: is_reversed})


def _by_row(study: Study, layout: Layout, counts: Floats) -> Array:
    """Whether there are any, from counts by cell and model."""
    by_part = counts.reshape(study.design.n_groups, study.design.n_parts, -1)
    return by_part[:, layout.part, layout.model(len(study.models))].ravel() > 0


def _objections(study: Study, undefined: Reasons, found: dict[str, Array | None]) -> Array | None:
    """An undefined row needs none, since it fails."""
    objections, is_defined = Reasons.none(len(undefined.rows)), ~undefined.rows
    if study.options.confidence_level < 0.5:
        found = found | {_LOW_LEVEL: is_defined}
    for text, where in found.items():
        if where is not None:
            objections = objections.adding(text, where & is_defined)
    return objections.texts if objections else None
