"""`bootstrap`, in place of `scipy.stats.bootstrap`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._inference import cautions
from .._inference.summary import summarise
from .._inputs.options import Options, check_choice, check_count, check_share, to_seed
from .._replicates.study import Study
from .._types import Array, Fields
from ..metrics import mean, median
from ..metrics._lookup import recognise
from ..metrics._metric import Metric
from .estimation import Estimation
from .labelling import explain_undefined, flatten, refuse_undefined
from .point import positive_label


def bootstrap(
    data: Any,
    statistic: Callable[..., Any],
    *,
    n_resamples: Any = 9999,
    batch: int | None = None,
    vectorized: bool | None = None,
    paired: bool = False,
    axis: int = 0,
    confidence_level: float = 0.95,
    alternative: str = "two-sided",
    method: Any = "BCa",
    bootstrap_result: Any = None,
    rng: Any = None,
    random_state: Any = None,
) -> Any:
    """`scipy.stats.bootstrap`, with its arguments, defaults and result.

    A metric of scikit-learn, `numpy.mean` or `numpy.median` runs natively, with results equal to
    SciPy's in distribution. Undefined replicates are then NaN, left out and warned about. Anything
    else goes to SciPy.

    Example:
        >>> import bootscore as bs, numpy as np
        >>> result = bs.bootstrap((np.arange(100.0),), np.mean, rng=0)
        >>> round(float(result.standard_error))
        3
    """
    arguments = dict(locals())
    from scipy import stats

    if rng is not None and random_state is not None:
        raise TypeError("pass rng or random_state, not both")
    del arguments["rng" if random_state is not None else "random_state"]
    native = _native_call(data, statistic, paired, axis)
    if native is None:
        return stats.bootstrap(**arguments)
    metric, y_true, columns, shape = native

    check_choice(
        "alternative", alternative := str(alternative).lower(), ("two-sided", "less", "greater")
    )
    method = method.lower() if isinstance(method, str) else method
    check_choice("method", method, ("percentile", "basic", "bca"))
    alpha = (1 - check_share("confidence_level", confidence_level)) * (
        1 if alternative == "two-sided" else 2
    )
    # SciPy takes a whole float, such as 1e4, as a count.
    n_resamples = (
        int(n_resamples)
        if isinstance(n_resamples, float) and n_resamples.is_integer()
        else n_resamples
    )
    if bootstrap_result is None or n_resamples != 0:
        check_count("n_resamples", n_resamples)
    if batch is not None:
        check_count("batch", batch)
    if bootstrap_result is not None and not hasattr(bootstrap_result, "bootstrap_distribution"):
        raise ValueError("bootstrap_result must be the result of an earlier call")

    pos_label = None if y_true is None else positive_label(metric, statistic, y_true)
    options = Options(
        n_resamples=max(1, n_resamples),
        method=method,
        seed=_seed(random_state if rng is None else rng),
        pos_label=pos_label,
    )
    study = Study(
        y_true, {"data": dict(enumerate(columns)) if shape else columns[0]}, [metric], options
    )
    if study.design.n_rows < 2:
        raise ValueError("each sample in data must have two or more observations")
    estimation = Estimation(study, study.dataset.models["data"])
    fields = flatten(estimation.run()[0], 1, len(columns))
    reasons = explain_undefined(study, estimation.scores, fields["estimate"][None])
    refuse_undefined(study, None if reasons is None else reasons.ravel(), False)

    replicates = fields["replicates"][:, :n_resamples]
    if bootstrap_result is not None:
        replicates = np.hstack(
            [np.reshape(bootstrap_result.bootstrap_distribution, (len(columns), -1)), replicates]
        )
    # SciPy knows no range to clip to.
    fields |= {"lowest": np.full(len(columns), -np.inf), "highest": np.full(len(columns), np.inf)}
    with np.errstate(all="ignore"):
        fields = summarise(fields["estimate"], replicates, fields, method, alpha)
    found = {
        cautions.UNDEFINED: fields["n_undefined"] > 0,
        cautions.ZERO_WIDTH: fields["standard_error"] == 0,
    }
    cautions.announce(
        found, None, fields | {"n_resamples": np.full(len(columns), replicates.shape[1])}
    )
    return _result(fields, replicates, shape, alternative)


def _native_call(
    data: Any, statistic: Any, paired: bool, axis: int
) -> tuple[Metric, Any, list[Any], tuple[int, ...]] | None:
    """The metric, outcome, predictions and shape of the result, if the call can run natively."""
    if not isinstance(data, tuple | list | np.ndarray):
        return None
    if statistic is np.mean or statistic is np.median:
        if len(data) != 1 or not (sample := np.asanyarray(data[0])).ndim or not sample.size:
            return None
        if sample.dtype.kind not in "biuf" or not np.isfinite(sample).all():
            return None
        sample = np.moveaxis(sample, axis, -1)
        return (
            mean() if statistic is np.mean else median(),
            None,
            list(sample.reshape(-1, sample.shape[-1])),
            sample.shape[:-1],
        )
    if (metric := recognise(statistic)) is None or len(data) != 2:
        return None
    if not paired:
        raise ValueError(
            f"{metric.label} scores each prediction against its own outcome, so pass paired=True; "
            "without it the two arrays are resampled apart"
        )
    is_plain = np.ndim(data[0]) == 1 and (axis == 0 or (axis == -1 and np.ndim(data[1]) == 1))
    return (metric, data[0], [data[1]], ()) if is_plain else None


def _seed(rng: Any) -> int:
    if rng is None:
        # As in SciPy, `numpy.random.seed` then fixes the result.
        return int(np.random.randint(2**53, dtype=np.int64))  # noqa: NPY002
    return to_seed(rng if isinstance(rng, np.random.RandomState) else np.random.default_rng(rng))


def _result(fields: Fields, replicates: Array, shape: tuple[int, ...], alternative: str) -> Any:
    # SciPy documents these classes, but exports them from no public module.
    from scipy.stats._common import ConfidenceInterval
    from scipy.stats._resampling import BootstrapResult

    low = np.full(shape, -np.inf) if alternative == "less" else fields["low"].reshape(shape)
    high = np.full(shape, np.inf) if alternative == "greater" else fields["high"].reshape(shape)
    return BootstrapResult(
        confidence_interval=ConfidenceInterval(low[()], high[()]),
        bootstrap_distribution=replicates.reshape(*shape, -1),
        standard_error=fields["standard_error"].reshape(shape)[()],
    )
