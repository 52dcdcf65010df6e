"""Threads, memory, growth with size, and the cost of starting."""

import compileall
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import bootscore as bs
from bootscore import _core
from timing import B, best, table

PRELUDE = f"""
import sys, time, warnings
sys.path.insert(0, {str(Path(__file__).parent)!r})
import numpy as np, bootscore as bs
from timing import once, table
warnings.simplefilter("ignore")
"""
PEAK = """
bs.auc_ci([0, 1] * 9, range(18))
def megabytes(field):
    return int(next(line for line in open("/proc/self/status") if field in line).split()[1]) / 1024
def measure(call):
    open("/proc/self/clear_refs", "w").write("5")
    before = megabytes("VmRSS")
    print(once(call)[0], megabytes("VmHWM") - before)
"""


def start(code):
    return subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def numbers(process):
    return np.array(process.communicate()[0].split(), float)


JOBS = {
    "AUC, 100,000 rows": (10**5, "df.resample.auc_ci('y', 'a', n_jobs=threads)"),
    "AUC, 1,000,000 rows": (10**6, "df.resample.auc_ci('y', 'a', n_jobs=threads)"),
    "1,000 groups of 100 rows": (
        10**5,
        "df.resample.auc_ci('y', 'a', by=df.index % 1000, n_jobs=threads)",
    ),
    "swap test": (10**5, "df.resample.permutation_test('y', 'a', 'b', n_jobs=threads)"),
    "censored AUC": (
        10**5,
        "df.resample.ci(bs.Survival('time', 'status', horizon=1), 'a', n_jobs=threads)",
    ),
}


@pytest.mark.parametrize("job", JOBS)
def test_two_threads(record, job):
    """Two threads, as a share of what two one-thread processes do side by side"""
    n, call = JOBS[job]

    def side_by_side(threads, processes):
        code = f"""
df, threads = table({n}), {threads}
{call}
print(flush=True); input()
print(min(once(lambda: {call})[0] for _ in range(4)))
"""
        running = [start(PRELUDE + code) for _ in range(processes)]
        for process in running:
            process.stdout.readline()
        for process in running:
            print(file=process.stdin, flush=True)
        return sum(1 / numbers(process)[0] for process in running)

    record(job, 100 * side_by_side(2, 1) / side_by_side(1, 2), "%", at_least=90)


GROWTH = {
    "AUC to 10,000,000 rows": (
        10**7,
        "y, a = df.y.to_numpy(), df.a.to_numpy()",
        "bs.auc_ci(y, a, n_jobs=2)",
    ),
    "AUC to 100,000 groups of 50": (
        5 * 10**6,
        "group = df.index // 50",
        "df.resample.auc_ci('y', 'a', by=group, n_resamples=999, keep_replicates=False, n_jobs=2)",
    ),
    **{
        f"{metric} to 1,000,000 subjects": (
            10**6,
            "outcome = bs.Survival('time', 'status', horizon=1)",
            f"df.resample.ci(outcome, 'a', {metric!r}, n_resamples=2000, n_jobs=2)",
        )
        for metric in ("brier", "auc", "harrell_c")
    },
}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("job", GROWTH)
def test_growth(record, job):
    """Growth from a tenth of the size, as a multiple of linear, on two threads"""
    n, setup, call = GROWTH[job]
    code = f"{PRELUDE}{PEAK}df = table(%d)\n{setup}\nmeasure(lambda: {call})"
    small, large = (numbers(start(code % size)) for size in (n // 10, n))
    for name, growth, note in zip(
        ["time", "memory"], large / small / 10, [f"{large[0]:.1f} s", f"{large[1]:,.0f} MB"]
    ):
        record(f"{job}: {name}", growth, at_most=1.5, note=note)
    record(
        f"{job}: peak bytes a row", large[1] * 2**20 / n, "", at_most=250 if n == 10**7 else None
    )


@pytest.mark.skipif(sys.platform != "linux", reason="sends a signal")
def test_ctrl_c(record):
    """Seconds from Ctrl-C to KeyboardInterrupt at 10,000,000 rows: the worst of six moments"""
    code = """
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
df = table(10**7)
for delay in (0.02, 0.1, 0.3, 0.6, 1.2, 2.5):
    threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
    started = time.perf_counter()
    try:
        df.resample.auc_ci("y", "a", n_jobs=2)
    except KeyboardInterrupt:
        print(time.perf_counter() - started - delay)
    time.sleep(2)
"""
    record("auc_ci", numbers(start(PRELUDE + code)).max(), " s", at_most=0.5)


def test_start_up(record):
    """Seconds to start, after import pandas"""
    # As pip does when it installs a package.
    compileall.compile_dir(bs.__path__[0], quiet=1)
    code = """
import pandas, time
times = [time.perf_counter()]
import bootscore
times.append(time.perf_counter())
bootscore.auc_ci([0, 1] * 50, range(100))
print(times[1] - times[0], time.perf_counter() - times[1])
"""
    imported, first_call = np.min([numbers(start(code)) for _ in range(5)], axis=0)
    record("import bootscore", imported, " s", at_most=0.1)
    record("first call", first_call, " s")


@pytest.mark.parametrize("n", [10**4, 10**5, 10**6])
def test_floor(timed, record, n):
    """AUC's time over that of its random bits alone (four a row and resample)"""
    y, a = table(n).y.to_numpy(), table(n).a.to_numpy()
    seconds, _ = timed(lambda: bs.auc_ci(y, a, seed=0))
    record(
        f"{n:,} rows",
        seconds / best(lambda: _core.random_bits(n * B // 2))[0],
        note=f"{seconds * 1e9 / n / B:.3f} ns each",
    )
