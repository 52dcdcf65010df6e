"""Top-k accuracy."""

from functools import partial

import numpy as np

from .._inputs.options import check_count
from .._types import Array
from ._catalogue import SHARE, Labels, check_labels, entry, labelled, of_classes
from ._kernel import Kernel
from ._metric import Metric


@entry
def top_k_accuracy(k: int, *, labels: Labels = None) -> Metric:
    """The share of rows whose class is among their `k` highest scores. Ties go to later classes."""
    check_count("k", k)
    return Metric(
        labelled("top_k_accuracy", k=k),
        "class_scores",
        SHARE,
        Kernel.of("mean_of_true_class"),
        labels=check_labels(labels),
        for_classes=partial(_in_top, k),
        is_proportion=True,
    )


def _in_top(k: int, scores: Array, classes: Array) -> list[Array]:
    """Whether a row would be right if it were of that class."""
    if len(classes) == scores.shape[1]:
        ranks = np.argsort(np.argsort(scores, axis=1, kind="stable"), axis=1)
        return [rank >= scores.shape[1] - k for rank in of_classes(ranks, classes)]
    in_top = []
    for own, chosen in zip(of_classes(scores, classes), classes):
        n_ahead = np.count_nonzero(scores > own[:, None], axis=1)
        near = np.flatnonzero(n_ahead < k)
        is_later = np.arange(scores.shape[1]) > chosen[near, None]
        n_ahead[near] += np.count_nonzero((scores[near] == own[near, None]) & is_later, axis=1)
        in_top.append(n_ahead < k)
    return in_top
