"""Top-k accuracy."""

from functools import partial

import numpy as np

from .._base.types import Array
from .._inputs.options import check_count
from ._catalogue import SHARE, Labels, check_labels, entry, labelled, of_classes
from ._kernel import Kernel
from ._metric import Metric


@entry
def top_k_accuracy(k: int, *, labels: Labels = None) -> Metric:
    """The share of rows whose class is among their `k` highest scores. Ties share the places."""
    return top_k(k, labels=labels, shares_ties=True)


def top_k(k: int, *, labels: Labels = None, shares_ties: bool) -> Metric:
    """Unless they are shared, ties go to later classes, as in scikit-learn."""
    check_count("k", k)
    return Metric(
        labelled("top_k_accuracy", k=k),
        "class_scores",
        SHARE,
        Kernel.of("mean_of_true_class"),
        labels=check_labels(labels),
        for_classes=partial(_in_top, k, shares_ties),
        is_proportion=True,
    )


def _in_top(k: int, shares_ties: bool, scores: Array, classes: Array) -> list[Array]:
    """A row's chance of being right if it were of that class."""
    n_classes = scores.shape[1]
    if len(classes) == n_classes and not shares_ties:
        ranks = np.argsort(np.argsort(scores, axis=1, kind="stable"), axis=1)
        return [rank >= n_classes - k for rank in of_classes(ranks, classes)]
    if len(classes) == n_classes:
        last = np.sort(scores, axis=1)[:, [-min(k, n_classes)]]
        is_ahead, is_tied = scores > last, scores == last
        share = (k - is_ahead.sum(axis=1, keepdims=True)) / is_tied.sum(axis=1, keepdims=True)
        return of_classes(np.where(is_tied, share.clip(max=1), is_ahead), classes)
    in_top = []
    for own, chosen in zip(of_classes(scores, classes), classes):
        n_places = k - np.count_nonzero(scores > own[:, None], axis=1)
        near, chance = np.flatnonzero(n_places > 0), np.zeros(len(scores))
        is_tied = scores[near] == own[near, None]
        if shares_ties:
            chance[near] = np.minimum(n_places[near] / is_tied.sum(axis=1), 1)
        else:
            is_later = np.arange(n_classes) > chosen[near, None]
            chance[near] = (is_tied & is_later).sum(axis=1) < n_places[near]
        in_top.append(chance)
    return in_top
