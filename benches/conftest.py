"""Times whole calls and prints ratios. A missed target is printed, and never fails a run."""

import os

# One thread for every library, before any is imported.
for variable in ("OMP", "OPENBLAS", "RAYON", "NUMBA"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"
os.environ["POLARS_MAX_THREADS"] = "1"

import warnings
from collections import defaultdict

import pytest

import bootscore as bs

TABLES = defaultdict(list)


@pytest.fixture(autouse=True)
def _without_cautions():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bs.ResamplingWarning)
        yield


@pytest.fixture
def timed(benchmark):
    """The best time of a whole call, and its result."""
    from timing import rounds_for

    def run(call):
        result = benchmark.pedantic(call, rounds=rounds_for(call))
        return benchmark.stats.stats.min, result

    return run


@pytest.fixture
def record(request):
    """Add a figure to the summary, under the test's docstring."""

    def add(case, value, unit="x", at_least=None, at_most=None, note=""):
        target = ""
        if at_least is not None:
            target = f"target {at_least}{unit} or more" + "  MISSED" * bool(value < at_least)
        if at_most is not None:
            target = f"target {at_most}{unit} or less" + "  MISSED" * bool(value > at_most)
        TABLES[request.function.__doc__].append(
            f"  {case:<52}{value:>10,.2f}{unit:<3} {note:<22} {target}".rstrip()
        )

    return add


def pytest_terminal_summary(terminalreporter):
    for title, lines in TABLES.items():
        terminalreporter.write_line("\n".join(["", title, *lines]))
