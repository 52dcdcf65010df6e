"""A nightly evaluation, locally and on a Dask cluster with as many cores.

A million rows, 500 segments, ten models and two metrics; each model against a baseline.
"""

import time
import warnings

import joblib
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster
from scipy.special import expit

import bootscore as bs


def evaluation(n, segments):
    rng = np.random.default_rng(0)
    y = rng.random(n) < 0.3
    models = {f"model_{k}": expit((1 + k / 50) * y - 1.3 + rng.normal(size=n)) for k in range(10)}
    return pd.DataFrame({"y": y, "segment": rng.integers(0, segments, n), **models})


def job(df):
    started, (baseline, *models) = time.perf_counter(), df.columns[2:]
    # Not the default n_jobs: starting a LocalCluster sets OMP_NUM_THREADS=1 in this process too.
    report = df.resample.compare(
        "y",
        models,
        baseline,
        ["auc", "brier"],
        by="segment",
        keep_replicates=False,
        seed=0,
        n_jobs=-1,
    )
    return time.perf_counter() - started, report


def main():
    warnings.simplefilter("ignore", bs.ResamplingWarning)
    cores = joblib.cpu_count()
    cluster = LocalCluster(
        n_workers=cores, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster):
        print(
            f"{cores} cores\n{'rows':>10} {'segments':>9} {'local':>8} {'cluster':>8} "
            f"{'overhead':>9}"
        )
        with joblib.parallel_config(backend="dask"):
            job(evaluation(12_000, 6))
        for n, segments in [(20_000, 10), (100_000, 50), (1_000_000, 500)]:
            df = evaluation(n, segments)
            local, expected = job(df)
            with joblib.parallel_config(backend="dask"):
                remote, report = job(df)
            assert report == expected
            print(f"{n:>10,} {segments:>9} {local:>7.2f}s {remote:>7.2f}s {remote - local:>8.2f}s")


if __name__ == "__main__":
    main()
