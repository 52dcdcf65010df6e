"""The options that all verbs share, checked."""

import numbers
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

import numpy as np

from .._base.limits import MAX_RESAMPLES, check_limit
from .._base.types import Array, ColumnLike, Seed

type Method = Literal[
    "expanded", "percentile", "basic", "bca", "normal", "jackknife", "delong", "wilson"
]
type Adjust = Literal["holm", "max_t", "fdr_bh"] | None
type Alternative = Literal["two-sided", "greater", "less", "better"]
type Draw = Literal["auto", "units"]
type Side = Literal["outcome", "prediction"]
type NanPolicy = Literal["raise", "worst", "omit"]

N_RESAMPLES = 9999
#: Seeds that we make stay exact as floats, and so survive a frame or a JSON file.
SEED_BITS = 53


@dataclass(frozen=True)
class Options:
    data: Any = None
    n_resamples: int = N_RESAMPLES
    confidence_level: float = 0.95
    method: Method = "expanded"
    seed: Seed = None
    resamples: Any = None
    cluster: ColumnLike = None
    strata: ColumnLike = None
    sample_weight: ColumnLike = None
    weights_follow: Side | None = None
    frequency: ColumnLike = None
    by: ColumnLike = None
    between: ColumnLike = None
    average_over: ColumnLike = None
    pos_label: Any = None
    nan_policy: NanPolicy = "raise"
    adjust: Adjust = "holm"
    simultaneous: bool = False
    draw: Draw = "auto"
    keep_replicates: bool = True
    n_jobs: int | None = None
    progress: bool | None = None
    #: Whether the verb moves outcomes, and draws no rows.
    is_shuffle: bool = False

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Options:
        """The options among a verb's arguments."""
        return cls(**{name: value for name, value in arguments.items() if name in _NAMES})

    def __post_init__(self) -> None:
        check_count("n_resamples", self.n_resamples)
        check_share("confidence_level", self.confidence_level)
        check_choice("method", self.method, get_args(Method.__value__))
        check_choice("nan_policy", self.nan_policy, get_args(NanPolicy.__value__))
        check_choice("weights_follow", self.weights_follow, (*get_args(Side.__value__), None))
        if self.weights_follow is not None and self.sample_weight is None:
            raise ValueError("weights_follow is about sample_weight, which is not given")
        check_choice("draw", self.draw, get_args(Draw.__value__))
        check_choice("adjust", self.adjust, ("holm", "max_t", "fdr_bh", None))
        check_choice("keep_replicates", self.keep_replicates, (True, False))
        check_choice("simultaneous", self.simultaneous, (True, False))
        check_choice("progress", self.progress, (True, False, None))
        if self.adjust == "max_t" and self.by is not None:
            raise ValueError("adjust='max_t' needs joint replicates, which by= lacks; use 'holm'")
        if self.resamples is not None:
            drawn_by = ("cluster", "strata", "by", "frequency")
            self.refuse("resamples", drawn_by, "the resamples are already drawn")

    def columns(self) -> list[ColumnLike]:
        keys = [self.cluster, self.strata, self.by, self.between, self.average_over]
        return [*keys, self.sample_weight, self.frequency]

    def refuse(self, option: str, others: Sequence[str], remedy: str) -> None:
        for other in others:
            if getattr(self, other) is not None:
                raise ValueError(f"{option} cannot be combined with {other}: {remedy}")

    def given_resamples(self, n_rows: int) -> Array | None:
        if self.resamples is None:
            return None
        shape = f"a 2-D integer array with one resample of {n_rows:,} row numbers in each row"
        try:
            rows = np.asarray(self.resamples)
        except ValueError:
            raise ValueError(f"resamples must be {shape}; its rows differ in length") from None
        if (
            rows.ndim != 2
            or rows.shape[1] != n_rows
            or not len(rows)
            or rows.dtype.kind not in "iu"
        ):
            raise ValueError(f"resamples must be {shape}, not {rows.dtype} of shape {rows.shape}")
        if rows.min() < 0 or rows.max() >= n_rows:
            raise ValueError(
                f"resamples holds row numbers from {rows.min()} to {rows.max()}, but the rows used "
                f"are numbered 0 to {n_rows - 1}"
            )
        if self.n_resamples not in (N_RESAMPLES, len(rows)):
            raise ValueError(
                f"n_resamples={self.n_resamples} but resamples has {len(rows)}; leave it out"
            )
        return rows.astype(np.uint32, order="C")


_NAMES = frozenset(field.name for field in fields(Options))


def to_seed(seed: Seed) -> int:
    if seed is None:
        return secrets.randbits(SEED_BITS)
    if isinstance(seed, np.random.Generator):
        return int(seed.integers(1 << SEED_BITS))
    if isinstance(seed, np.random.RandomState):
        return int(seed.randint(1 << SEED_BITS, dtype=np.int64))
    if not is_integer(seed):
        raise TypeError(f"seed must be an integer, a NumPy generator or None, not {seed!r}")
    if not 0 <= int(seed) < 1 << 64:
        raise ValueError(f"seed must be from 0 to 2**64 - 1, not {seed}")
    return int(seed)


def is_integer(value: Any) -> bool:
    return isinstance(value, numbers.Integral) and not isinstance(value, bool)


def check_count(name: str, value: Any) -> None:
    if not is_integer(value):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if value < 1:
        raise ValueError(f"{name} must be at least 1, not {value}")
    check_limit(value, MAX_RESAMPLES, f"as {name}", "ask for fewer")


def check_number(name: str, value: Any) -> float:
    if not isinstance(value, numbers.Real) or isinstance(value, bool | np.timedelta64):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if value != value:
        raise ValueError(f"{name} must be a number, not NaN")
    return float(value)


def check_share(name: str, value: Any, *, zero: bool = False, one: bool = False) -> float:
    share = check_number(name, value)
    if not (0 < share < 1 or (zero and share == 0) or (one and share == 1)):
        span = f"{'[' if zero else '('}0, 1{']' if one else ')'}"
        raise ValueError(f"{name} must be a fraction between 0 and 1, in {span}, not {value!r}")
    return share


def check_choice(name: str, value: Any, choices: Sequence[Any]) -> None:
    if not isinstance(value, str | bool | np.bool_ | None) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
