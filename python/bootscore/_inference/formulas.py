"""Wilson's and DeLong's intervals, which need no replicates. Arrays are by group and column."""

import numpy as np

from .._design import Design
from .._inputs.encoded import Encoded
from .._types import Array, Fields, Floats
from .intervals import normal_limits, normal_p_value, wilson_limits
from .ranks import midranks
from .summary import correlation


def add_wilson(fields: Fields, alpha: float) -> None:
    estimate, trials = fields["estimate"], fields["r"]
    fields["standard_error"] = np.sqrt(estimate * (1 - estimate) / trials)
    _set_limits(fields, wilson_limits(estimate.ravel(), trials.ravel(), alpha))


def add_delong(
    design: Design,
    encodings: list[Encoded],
    fields: Fields,
    gaps: Fields,
    pairs: tuple[Array, Array] | None,
    alpha: float,
) -> None:
    cell = design.cell()
    terms = [_influence(design, cell, encoded) for encoded in encodings]

    def root_sum_of_squares(terms: Floats) -> Floats:
        return np.sqrt(np.bincount(cell, terms * terms, design.n_groups * design.n_parts))

    errors = np.column_stack([root_sum_of_squares(one) for one in terms]).reshape(
        design.n_groups, -1
    )
    fields["standard_error"] = errors
    if pairs is not None:
        a, b = pairs
        if design.part is None:
            gap_errors = np.column_stack(
                [root_sum_of_squares(terms[one] - terms[other]) for one, other in zip(a, b)]
            )
        else:
            gap_errors = np.hypot(errors[:, a], errors[:, b])
        gaps["standard_error"], gaps["p_value"] = (
            gap_errors,
            normal_p_value(gaps["estimate"], gap_errors),
        )
        gaps["correlation"] = correlation(errors[:, a], errors[:, b], gap_errors)
        gaps["win_rate"] = np.full(gap_errors.shape, np.nan)
    for one in filter(None, (fields, gaps)):
        _set_limits(
            one, normal_limits(one["estimate"].ravel(), one["standard_error"].ravel(), alpha)
        )


def _influence(design: Design, cell: Array, encoded: Encoded) -> Floats:
    """Terms whose squares sum, within a cell, to the AUC's variance. So do a difference's."""
    positive = np.asarray(encoded.outcome) == 1
    below, positives_below = midranks(encoded.predictions[0], positive, cell)
    kind = 2 * cell + positive
    sizes = np.bincount(kind, minlength=2 * design.n_groups * design.n_parts)
    rivals = sizes.reshape(-1, 2)[:, ::-1].ravel()
    placement = np.where(positive, below - positives_below, -positives_below)
    means = np.bincount(kind, placement, len(sizes)) / sizes
    return (placement - means[kind]) / (rivals * np.sqrt(sizes * (sizes - 1.0)))[kind]


def _set_limits(fields: Fields, limits: Floats) -> None:
    limits = limits.reshape(2, *fields["estimate"].shape)
    fields["low"], fields["high"] = np.clip(limits, fields["lowest"], fields["highest"])
