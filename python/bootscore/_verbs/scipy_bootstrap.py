"""`bootstrap`, in place of `scipy.stats.bootstrap`."""

import contextlib
import numbers
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.limits import TooLargeError
from .._calibrate.methods import METHODS
from .._infer.intervals import Inference, Intervals
from .._inputs.indexes import Indexes
from .._inputs.options import Options, to_seed
from .._inputs.positive import positive_label
from .._pipeline import answer
from .._questions.scipy_interval import AsInScipy
from .._study import Call
from ..metrics import mean, median
from ..metrics._metric import Metric
from ..metrics._sklearn import recognise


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
    call = _native_call(data, statistic, paired, axis) if _are_usual(arguments) else None
    if call is not None:
        try:
            return _natively(call, arguments)
        except TooLargeError:
            raise
        except ValueError:
            if call.y_true is not None and not _has_value(statistic, data):
                raise
    # SciPy takes some input that the native metrics refuse, and has its own words for the rest.
    return stats.bootstrap(**arguments)


def _has_value(statistic: Callable[..., Any], data: Any) -> bool:
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(ValueError, TypeError):
        return len(data[0]) > 1 and bool(np.isfinite(statistic(*data)))
    return False


def _are_usual(arguments: dict[str, Any]) -> bool:
    def is_count(value: Any, least: float) -> bool:
        return isinstance(value, numbers.Real) and float(value).is_integer() and not value < least

    def is_among(name: str, *choices: str) -> bool:
        return isinstance(arguments[name], str) and arguments[name].lower() in choices

    earlier, level = arguments["bootstrap_result"], arguments["confidence_level"]
    return (
        is_among("alternative", "two-sided", "less", "greater")
        and is_among("method", "percentile", "basic", "bca")
        and (isinstance(level, numbers.Real) and 0 < float(level) < 1)
        and (earlier is None or hasattr(earlier, "bootstrap_distribution"))
        and is_count(arguments["n_resamples"], 1 if earlier is None else 0)
        and (arguments["batch"] is None or is_count(arguments["batch"], 1))
        and is_count(arguments["axis"], -np.inf)
        and arguments["paired"] in (True, False)
        and arguments["vectorized"] in (True, False, None)
    )


class _Native(NamedTuple):
    metric: Metric
    y_true: Any
    columns: list[Any]
    #: Those of the result.
    shape: tuple[int, ...] = ()
    dtype: Any = np.float64


def _natively(native: _Native, arguments: dict[str, Any]) -> Any:
    metric, y_true, columns = native.metric, native.y_true, native.columns
    alternative, n_resamples = arguments["alternative"].lower(), int(arguments["n_resamples"])
    alpha = (1 - float(arguments["confidence_level"])) * (1 if alternative == "two-sided" else 2)
    options = Options(
        n_resamples=max(1, n_resamples),
        seed=_seed(arguments),
        pos_label=None if y_true is None else positive_label(metric, y_true),
    )
    earlier = getattr(arguments["bootstrap_result"], "bootstrap_distribution", ())
    question = AsInScipy(
        Inference(METHODS[arguments["method"].lower()], alpha, keep_replicates=True),
        np.reshape(earlier, (1, len(columns), -1)).astype(np.float64),
        n_resamples,
    )
    call = Call(
        y_true, {"data": dict(enumerate(columns)) if native.shape else columns[0]}, metric, options
    )
    return _result(answer(question, call), native, alternative)


def _native_call(data: Any, statistic: Any, paired: bool, axis: int) -> _Native | None:
    if not isinstance(data, tuple | list | np.ndarray):
        return None
    if statistic is np.mean or statistic is np.median:
        if len(data) != 1:
            return None
        sample = np.asarray(data[0])
        if np.ma.is_masked(data[0]) or sample.dtype.kind not in "biuf" or not sample.size:
            return None
        if not -sample.ndim <= axis < sample.ndim or sample.shape[int(axis)] < 2:
            return None
        sample = np.moveaxis(sample, int(axis), -1)
        rows = list(sample.reshape(-1, sample.shape[-1]))
        dtype = sample.dtype if sample.dtype.kind == "f" else np.float64
        return _Native(
            mean() if statistic is np.mean else median(), None, rows, sample.shape[:-1], dtype
        )
    if (metric := recognise(statistic)) is None or len(data) != 2:
        return None
    if not paired:
        raise ValueError(
            f"{metric.label} scores each prediction against its own outcome, so pass paired=True; "
            "without it the two arrays are resampled apart"
        )
    indexes = Indexes()
    for number, sample in enumerate(data):
        if isinstance(sample, pd.Series | pd.DataFrame):
            indexes.check(sample.index, f"data[{number}]")
    is_plain = np.ndim(data[0]) == 1 and (axis == 0 or (axis == -1 and np.ndim(data[1]) == 1))
    return _Native(metric, data[0], [data[1]]) if is_plain else None


def _seed(arguments: dict[str, Any]) -> int:
    """As in SciPy, `random_state` seeds a `RandomState`, and `rng` a `Generator`."""
    source = arguments.get("rng", arguments.get("random_state"))
    if source is None or source is np.random:
        # `numpy.random.seed` then fixes the result.
        return int(np.random.randint(2**53, dtype=np.int64))  # noqa: NPY002
    if not isinstance(source, np.random.RandomState | np.random.Generator):
        source = (
            np.random.default_rng(source) if "rng" in arguments else np.random.RandomState(source)
        )
    return to_seed(source)


def _result(intervals: Intervals, call: _Native, alternative: str) -> Any:
    # SciPy documents these classes, but exports them from no public module.
    from scipy.stats._common import ConfidenceInterval
    from scipy.stats._resampling import BootstrapResult

    def shaped(values: Any) -> Any:
        return np.broadcast_to(values, len(call.columns)).astype(call.dtype).reshape(call.shape)[()]

    low = -np.inf if alternative == "less" else intervals.low
    high = np.inf if alternative == "greater" else intervals.high
    return BootstrapResult(
        confidence_interval=ConfidenceInterval(shaped(low), shaped(high)),
        bootstrap_distribution=np.asarray(intervals.replicates)
        .astype(call.dtype)
        .reshape(*call.shape, -1),
        standard_error=shaped(intervals.standard_error),
    )
