"""Timers and inputs that the benchmarks share."""

import importlib.util
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

B = 9999


def once(call):
    started = time.perf_counter()
    result = call()
    return time.perf_counter() - started, result


def rounds_for(call, seconds=1.0):
    """Warms the call up, and gives the rounds that fit in the time."""
    return int(np.clip(seconds / once(call)[0], 1, 300))


def best(call):
    return min((once(call) for _ in range(rounds_for(call))), key=lambda run: run[0])


def extrapolated(call, seconds=1.5):
    """A slow peer's time for B resamples, from as many as fit in the time; and that run's result.

    Its fixed cost is measured apart, and counted once.
    """
    call(2)
    fixed, count = once(lambda: call(2))[0], 8
    while True:
        taken, result = once(lambda count=count: call(count))
        if count == B or taken > max(seconds, 3 * fixed):
            return fixed + (taken - fixed) * (B - 2) / (count - 2), result, count
        count = min(B, 3 * count)


def agrees(ours, centre, spread, count):
    """Whether a peer's `count` replicates, with that centre and SD, could be ours."""
    sd = np.nanstd(ours)
    return (
        abs(centre - np.nanmean(ours)) < 5 * sd * np.sqrt(1 / count + 1 / len(ours)) + 0.1 * sd
        and abs(np.log(spread / sd)) < 4.5 / np.sqrt(count) + 0.03
    )


@cache
def expert_loop():
    """The hand-tuned numba loop, which is kept outside the project."""
    path = Path(__file__).parents[2] / "shared" / "expert_loop.py"
    if not path.exists():
        pytest.skip("the numba loop is absent")
    sys.dont_write_bytecode = True
    spec = importlib.util.spec_from_file_location("expert_loop", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@cache
def table(n):
    """30% positives, two models, a continuous target, a censored one, and design columns."""
    rng = np.random.default_rng(n)
    y = (rng.random(n) < 0.3).astype(int)
    a, b = expit(np.array([[1.3], [1.0]]) * y - 1.4 + rng.normal(size=(2, n)))
    event, lost = rng.exponential(1 / (0.2 + a)), rng.exponential(3, n)
    return pd.DataFrame(
        {
            "y": y,
            "a": a,
            "b": b,
            "called": (a > 0.4).astype(int),
            "target": a + rng.normal(size=n) / 4,
            "time": np.minimum(event, lost),
            "status": (event < lost).astype(int),
            "subject": rng.integers(0, n // 4, n),
            "site": rng.integers(0, 5, n),
            "weight": rng.uniform(0.5, 2, n),
        }
    )
