"""The whole sample's strata, of which a group of `by` is only a domain."""

from dataclasses import replace

import numpy as np

from .._base.limits import MAX_COPIES
from .._inputs.dataset import Dataset
from .._inputs.keys import combine, key_at, keys, title_of
from .design import Design


def as_survey(design: Design, dataset: Dataset) -> Design:
    stratum = combine(*(keys(column)[0] for column in dataset.strata))
    if dataset.cluster:
        unit = combine(stratum, *(keys(column, are_ids=True)[0] for column in dataset.cluster))
        of_unit = np.zeros(int(unit.max()) + 1, np.intp)
        of_unit[unit] = stratum
        size = np.bincount(of_unit).astype(np.float64)
    else:
        size = np.bincount(stratum, design.frequency).astype(np.float64)
    design = replace(design, stratum_size=size[stratum])
    if not dataset.is_two_phase:
        return design
    assert design.weight is not None
    copies = np.ones(design.n_rows) if design.frequency is None else design.frequency
    mean_weight = np.bincount(stratum, design.weight * copies) / np.bincount(stratum, copies)
    in_cohort = np.rint(size * mean_weight)
    if (is_wrong := (in_cohort < size) | (in_cohort > MAX_COPIES)).any():
        row = int(is_wrong[stratum].argmax())
        raise ValueError(
            "with TwoPhase, sample_weight must sum to the cohort's counts, but its mean is "
            f"{mean_weight[stratum[row]]:.3g} where {title_of(dataset.strata)} is "
            f"{key_at(dataset.strata, row)}; pass one over the share sampled, not rescaled"
        )
    return replace(design, in_cohort=in_cohort[stratum], cohort=float(in_cohort.sum()))
