"""`refit`."""

from typing import Any

from .._base.limits import check_memory
from .._base.types import ColumnLike, Seed
from .._inputs.fitted import Refits
from .._inputs.options import check_count, to_seed
from .._parallel.progress import progress_bar
from .._parallel.workers import Workers
from .fitting import Training, on_resample, report_failures
from .outcome import Outcome
from .rows import n_rows, training_design


def refit(
    estimator: Any,
    X: Any,
    y: Any,
    X_test: Any,
    *,
    n_refits: int = 200,
    cluster: ColumnLike = None,
    strata: ColumnLike = None,
    sample_weight: ColumnLike = None,
    seed: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Refits:
    """A prediction for `X_test` whose interval includes the variation from training.

    Pass the result to `ci` or `compare`. Their estimate uses the fit on all of `X`, and replicate b
    uses refit b mod `n_refits`. The whole estimator is fitted again, searches included, and a row's
    copies stay on one side of its inner splits. One `seed` pairs two methods' refits, and sets any
    `random_state` that is None. `cluster`, `strata` and `sample_weight` are for the training rows;
    give those of the test rows to the later call. For a survival estimator,
    `y` is a `Survival` or scikit-survival's record array.

    Example:
        >>> import bootscore as bs
        >>> from sklearn.datasets import make_classification
        >>> from sklearn.naive_bayes import GaussianNB
        >>> X, y = make_classification(400, random_state=0)
        >>> refits = bs.refit(GaussianNB(), X[:200], y[:200], X[200:], n_refits=20, seed=0)
        >>> bs.ci(y[200:], refits, seed=0).low > 0.5
        True
    """
    check_count("n_refits", n_refits)
    seed, workers = to_seed(seed), Workers.of(n_jobs)
    outcome = Outcome.of(y)
    design = training_design(X, outcome.for_fit, cluster, strata, seed, sample_weight)
    times = outcome.times_to_keep((n_refits + 1) * n_rows(X_test))
    training = Training(estimator, X, outcome, design, times=times)
    with progress_bar(progress) as bar:
        full = training.on_all_rows(X_test)
        kept = (full.predictions, full.probabilities, full.margins)
        check_memory(
            n_refits * sum(one.nbytes for one in kept if one is not None), "lower n_refits"
        )
        outcomes = workers.spread(on_resample, (training, X_test), range(n_refits), bar)
    report_failures(outcomes)
    return Refits.of(
        [full, *(None if isinstance(one, str) else one for one in outcomes)], seed, X_test
    )
