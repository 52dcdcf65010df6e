"""`permutation_test_score`, in place of scikit-learn's."""

import copy
from typing import Any, Literal

import numpy as np

from .._base.types import Floats
from .._inputs.options import check_choice, check_count
from .._parallel.progress import progress_bar
from .._parallel.workers import Workers
from .rows import is_pairwise

#: Permutations to a piece of work, at most. A piece's folds are scored in one native call.
_PIECE = 10


def permutation_test_score(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    cv: Any = None,
    n_permutations: int = 100,
    n_jobs: int | None = None,
    random_state: Any = 0,
    verbose: int = 0,
    scoring: Any = None,
    params: dict[str, Any] | None = None,
    permute: Literal["labels", "features_within_class"] = "labels",
    progress: bool | None = None,
) -> tuple[np.floating[Any], Floats, np.floating[Any]]:
    """`sklearn.model_selection.permutation_test_score`, with the same values for a `random_state`.

    Args:
        permute: Ojala and Garriga's two tests. "labels" asks whether the estimator found a link
            with the outcome. "features_within_class" shuffles each column within each class, and
            asks whether it gains from the dependence between features.
        progress: As in `ci`; `verbose` turns it on too.

    Returns:
        The cross-validated score, the score of each permutation, and the p-value.

    Example:
        >>> import bootscore as bs
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> X, y = load_iris(return_X_y=True)
        >>> float(bs.permutation_test_score(GaussianNB(), X, y, n_permutations=19)[2])
        0.05
    """
    from sklearn.base import is_classifier
    from sklearn.utils import check_random_state

    from .cross_validation import CrossValidation

    check_count("n_permutations", n_permutations)
    check_choice("permute", permute, ("labels", "features_within_class"))
    if permute != "labels" and (not is_classifier(estimator) or is_pairwise(estimator)):
        raise ValueError(
            "permute='features_within_class' needs a classifier of features, not a regressor or a "
            "precomputed kernel"
        )
    workers, rng = Workers.of(n_jobs, default=1), check_random_state(random_state)
    with progress_bar(True if verbose else progress) as bar:
        validation = CrossValidation(estimator, X, y, groups, cv, scoring, params or {}, permute)
        size = max(1, min(_PIECE, n_permutations // (4 * max(workers.count, workers.cluster_size))))
        pieces = []
        for start in range(0, n_permutations, size):
            # A piece takes the generator's state, and not its permutations, which could be large.
            pieces.append((copy.deepcopy(rng), min(size, n_permutations - start)))
            for _ in range(pieces[-1][1]):
                validation.orders(rng)
        null = np.concatenate(
            workers.spread(CrossValidation.permuted_scores, validation, pieces, bar)
        )
    if np.isnan(null).any():
        raise ValueError(
            f"the score is NaN for {np.isnan(null).sum()} permutations; use a stratified cv, or "
            "fewer folds"
        )
    return validation.score, null, (np.sum(null >= validation.score) + 1.0) / (n_permutations + 1)
