"""Threads, forks, Ctrl-C and memory. Bounds on time only tell an answer from a hang."""

import sys
import threading
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

import bootscore as bs
from bootscore import _core
from bootscore._base.limits import cgroup_limits
from bootscore._parallel.workers import Workers
from bootscore._plan import budget
from support import binary_sample, python, quiet

pytestmark = quiet
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, signals and RLIMIT_AS")

PRELUDE = """
import os, resource, signal, threading, time
import numpy as np, bootscore as bs
def sample(n):
    rng = np.random.default_rng(0)
    y = rng.random(n) < 0.3
    return y, y + rng.normal(size=n)
def usual():
    return bs.auc_ci(*sample(5000), seed=0, n_jobs=2).low
expected = usual()
"""


def usual(seed):
    return bs.compare(*binary_sample(2000), n_resamples=2000, seed=seed).low


def test_python_threads_and_joblib_workers_agree():
    expected = [usual(seed) for seed in range(16)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(usual, range(16))) == expected
    y, a, b = binary_sample(2000)
    calls = (joblib.delayed(bs.compare)(y, a, b, n_resamples=2000, seed=seed) for seed in range(4))
    assert [result.low for result in joblib.Parallel(2)(calls)] == expected[:4]


def test_the_interpreter_is_released():
    y, a, _ = binary_sample(50_000)
    worker = threading.Thread(
        target=bs.auc_ci, args=(y, a), kwargs={"n_resamples": 30_000, "n_jobs": 1}
    )
    worker.start()
    seen = 0
    while worker.is_alive():
        frame = sys._current_frames().get(worker.ident)
        seen += frame is not None and frame.f_code.co_name == "_run"
        worker.join(0.002)
    assert seen > 10


@linux
def test_a_forked_child_works():
    code = """
if os.fork() == 0:
    signal.alarm(60)
    os._exit(usual() != expected)
print(os.wait()[1])
"""
    assert python(PRELUDE + code).strip() == "0"


@linux
@pytest.mark.parametrize(("n", "n_jobs"), [(20_000, 1), (500_000, 2)])
def test_ctrl_c_ends_a_call_and_the_next_is_right(n, n_jobs):
    code = f"""
signal.signal(signal.SIGINT, signal.default_int_handler)
y, s = sample({n})
threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
signal.alarm(30)
try:
    bs.ci(y, 1 / (1 + np.exp(-s)), "calibration_slope", n_resamples=2_000_000, n_jobs={n_jobs})
except KeyboardInterrupt:
    print(usual() == expected)
"""
    assert python(PRELUDE + code).strip() == "True"


@linux
def test_under_a_memory_cap_a_call_is_done_or_refused():
    code = """
import psutil
y, s = sample(2_000_000)
calls = [
    lambda: bs.auc_ci(y, s, n_resamples=64, n_jobs=8),
    lambda: bs.ci(y, s, "spearman", n_resamples=64),
    lambda: bs.permutation_test(y, s, -s, n_resamples=64),
    lambda: bs.ci(None, s[:20_000], "mean", by=np.arange(20_000) // 2),
]
for room in (30, 120, 300, 600):
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + (room << 20), -1))
    for call in calls:
        try:
            call()
            print("done")
        except bs.TooLargeError:
            print("refused")
print(usual() == expected)
"""
    outcomes = python(PRELUDE + code).split()
    assert (outcomes[0], outcomes[-5], outcomes[-2], outcomes[-1]) == (
        "refused",
        "done",
        "refused",
        "True",
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda: bs.auc_ci(*[np.broadcast_to(np.int8(1), 10**9)] * 2),
        lambda: bs.compare(None, np.arange(10**4), metric="mean", between=np.arange(10**4)),
        lambda: bs.ci(None, np.arange(10**5), "mean", by=np.arange(10**5) // 2, n_resamples=10**7),
    ],
)
def test_requests_past_a_limit_are_refused(call):
    with pytest.raises(bs.TooLargeError):
        call()


def test_many_calls_leak_nothing():
    # A fresh process, so that other tests' threads and heaps do not count.
    code = """
import gc, sys, psutil
y, a = sample(100)
def footprint(calls):
    for _ in range(calls):
        bs.auc_ci(y, a, n_resamples=640)
    gc.collect()
    rss = psutil.Process().memory_info().rss
    return np.array([rss, sys.getallocatedblocks(), sys.getrefcount(a)])
before = footprint(500)
print(*footprint(10_000) - before)
"""
    memory, blocks, references = map(int, python(PRELUDE + code).split())
    assert memory < 4 << 20
    assert blocks < 1000
    assert references < 1


def test_the_default_number_of_threads(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    cores = Workers.of(None).count
    assert Workers.of(-1).count == cores <= joblib.cpu_count()
    assert Workers.of(-2).count == max(1, cores - 1)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert (Workers.of(None).count, Workers.of(3).count) == (1, 3)


def test_many_cores_do_not_multiply_a_large_tile(monkeypatch):
    asked, run = [], _core.run
    monkeypatch.setattr(
        _core,
        "run",
        lambda plan, request, threads, bar: (
            asked.append(threads) or run(plan, request, threads, bar)
        ),
    )
    monkeypatch.setattr(budget, "TILE_BUDGET", 5 * 64 * 1000)
    for n in (100, 1000, 10_000):
        bs.auc_ci(*binary_sample(n)[:2], n_resamples=64, n_jobs=32)
    assert asked == [32, 5, 2]


def test_joblibs_configuration_limits_the_threads():
    with joblib.parallel_config(n_jobs=1):
        assert (Workers.of(None).count, Workers.of(3).count) == (1, 3)


def test_the_multiprocessing_back_end():
    code = """
import joblib
with joblib.parallel_config(backend="multiprocessing"):
    there = bs.ci(None, np.arange(50), np.sum, seed=0, n_jobs=2)
print(there == bs.ci(None, np.arange(50), np.sum, seed=0, n_jobs=1))
"""
    assert python(PRELUDE + code).strip() == "True"


def test_warning_filters_reach_other_processes():
    def noisy(values):
        if len(set(values)) < len(values):
            warnings.warn("repeats", FutureWarning, stacklevel=1)
        return 0.0

    with warnings.catch_warnings():
        warnings.filterwarnings("error", "repeats", FutureWarning)
        with pytest.raises(FutureWarning):
            bs.ci(None, np.arange(50), noisy, n_resamples=200, n_jobs=2)


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/slurm/job/step", {"slurm/job/step/memory.max": "max", "slurm/job/memory.max": "5"}),
        ("4:memory:/job\n3:cpu:/other", {"memory/job/memory.limit_in_bytes": "5"}),
        ("0::/../outside", {"memory.max": "5"}),
    ],
)
def test_a_limit_on_any_enclosing_control_group_counts(tmp_path, membership, files):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert min(cgroup_limits(tmp_path)) == 5


@pytest.mark.parametrize("adjust", ["holm", "max_t"])
def test_pairs_need_no_memory_for_their_replicates(adjust, monkeypatch):
    # The check for room would count, though it touches no page.
    monkeypatch.setattr(budget, "check_memory", lambda *_: None)
    monkeypatch.setattr(budget, "fits", lambda _: True)
    models = dict(enumerate(np.random.default_rng(0).random((100, 30))))
    options = {"metric": "mean", "adjust": adjust, "n_resamples": 4000, "seed": 0}
    tracemalloc.start()
    lean = bs.compare(a=models, keep_replicates=False, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(lean) * 4000 * 8 / 2
    assert lean[-1].low == bs.compare(a=models[98], b=models[99], **options).low


def test_a_refusal_does_not_advise_what_was_done():
    with pytest.raises(bs.TooLargeError, match="lower n_resamples") as refusal:
        bs.ci(
            None,
            dict.fromkeys(range(5000), np.ones(4)),
            "mean",
            n_resamples=10**7,
            keep_replicates=False,
        )
    assert "keep_replicates" not in str(refusal.value)
