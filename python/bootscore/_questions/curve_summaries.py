"""The figures that stand beside a curve: its area, or its slope and the spread of its risks."""

from dataclasses import replace

import numpy as np

from .._base.types import Floats
from .._design.design import Design
from .._pipeline import investigate
from .._plan.plan import Plan
from .._reporting.reasons import Reasons
from .._results.rows import Areas, Calibrations
from .._study import Study
from ..metrics import auc, average_precision, calibration_intercept, calibration_slope
from .estimates import Estimation
from .point import on_the_data

_AREAS = {"roc": auc, "precision_recall": average_precision}
_N_BINS = 50


def areas_of(question: Estimation, study: Study, reasons: Reasons) -> Areas | None:
    """The same question of the area, so that a legend agrees with `ci` under the same seed."""
    if (area := _AREAS.get(study.metrics[0].name)) is None:
        return None
    inference = replace(question.inference, simultaneous=False, keep_replicates=False)
    _, found = investigate(replace(question, inference=inference), replace(study, metrics=[area()]))
    intervals = found.intervals.by_row()
    return Areas(intervals.estimate, intervals.low, intervals.high).map(reasons.blank)


def calibrations_of(study: Study, plan: Plan) -> Calibrations | None:
    if study.metrics[0].name != "calibration":
        return None
    by_score = [
        [
            plan.jobs[score.job].predictions[terms[0].task.predictions[0]]
            for terms in score.members
            if terms
        ]
        for score in plan.layout.scores
    ]
    largest = max(risks.max() for members in by_score for risks in members)
    counts = np.stack([_histograms(plan.design, one, largest) for one in by_score], axis=1)
    line = np.full((2, *counts.shape[:2]), np.nan)
    for model, own in zip(study.models, np.split(np.arange(len(by_score)), len(study.models))):
        # A risk of 0 or 1 has no log odds.
        if all(0 < risks.min() <= risks.max() < 1 for at in own for risks in by_score[at]):
            found = on_the_data(study, model, [calibration_slope(), calibration_intercept()])
            line[:, :, own] = np.split(found, 2, axis=1)
    slope, intercept = line.reshape(2, -1)
    counts = counts.reshape(-1, _N_BINS)
    return Calibrations(slope, intercept, counts, np.full(len(counts), largest))


def _histograms(design: Design, members: list[Floats], largest: float) -> Floats:
    """By group and bin, the rows of an average member."""
    first_bin, n_bins = _N_BINS * design.group().astype(np.intp), _N_BINS * design.n_groups
    counts = np.zeros(n_bins)
    for risks in members:
        bins = np.minimum(risks / (largest or 1) * _N_BINS, _N_BINS - 1).astype(np.intp)
        counts += np.bincount(first_bin + bins, design.frequency, n_bins)
    return counts.reshape(-1, _N_BINS) / len(members)
