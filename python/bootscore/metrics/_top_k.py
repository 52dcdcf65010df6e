"""Top-k accuracy."""

from functools import partial

import numpy as np

from .._inputs.options import check_count
from .._types import Floats
from ._catalogue import SHARE, Labels, check_labels, entry, labelled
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
        transform=partial(_in_top, k),
        is_proportion=True,
    )


def _in_top(k: int, scores: list[Floats]) -> list[Floats]:
    """For each class, whether a row would be right if it were of that class."""
    top = np.argsort(scores, axis=0, kind="stable")[-k:]
    is_in_top = np.zeros(np.shape(scores))
    np.put_along_axis(is_in_top, top, 1.0, axis=0)
    return list(is_in_top)
