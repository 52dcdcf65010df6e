"""A Dask cluster gives the results of one machine."""

import os
import signal

import joblib
import numpy as np
import pytest
import sklearn
from numpy.testing import assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

import bootscore as bs
from support import quiet

pytestmark = [quiet, pytest.mark.xdist_group("cluster")]


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize(
    "call",
    [
        lambda df: (
            df.resample.compare("y", "a", "b", cluster="patient", method="bca", seed=0).replicates
        ),
        lambda df: (
            df.resample.ci("y", ["a", "b"], "brier", by="patient", n_resamples=99, seed=0)
            .to_frame()
            .high
        ),
        lambda df: (
            df.resample.auc_ci(
                "y", "a", resamples=np.random.default_rng(0).integers(0, 600, (200, 600))
            ).replicates
        ),
        lambda df: (
            df.resample.permutation_test("y", "a", "b", "brier", by="patient", seed=0)
            .to_frame()
            .p_value
        ),
        lambda df: df.resample.permutation_test("y", "a", by="site", seed=0)[2].null_distribution,
        lambda df: (
            df.resample.ci(
                "y", "a", lambda y, p: (y * p).mean(), n_resamples=200, seed=0
            ).replicates
        ),
        lambda df: bs.refit(GaussianNB(), df[["a"]], df.y, df[["a"]], n_refits=4, seed=0).bagged,
        lambda df: bs.permutation_test_score(
            LogisticRegression(), df[["a"]], df.y, n_permutations=4
        )[1],
    ],
)
def test_the_cluster_does_the_work_and_gives_the_same_bits(client, df, call):
    before = tasks_run(client)
    with joblib.parallel_config(backend="dask"):
        remote = call(df)
    assert tasks_run(client) > before + 2
    assert_array_equal(remote, call(df))


def test_data_goes_to_each_worker_once(client):
    def transfers():
        return sum(
            client.run(lambda dask_worker: dask_worker.state.transfer_incoming_count_total).values()
        )

    x, before, tasks = np.random.default_rng(0).normal(size=200_000), transfers(), tasks_run(client)
    with joblib.parallel_config(backend="dask"):
        bs.ci(None, x, "mean", seed=0)
    # One worker has it from the scheduler, and the other from that worker.
    assert (transfers() - before, tasks_run(client) - tasks) == (1, 7)


def test_a_killed_worker_loses_nothing(client, df, tmp_path):
    own_pid, marker = os.getpid(), tmp_path / "killed"

    def deadly(y, p):
        if os.getpid() != own_pid and y.sum() == fatal and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return (y * p).mean()

    fatal = None
    local = df.resample.ci("y", "a", deadly, n_resamples=2000, seed=0, n_jobs=1)
    fatal = max(local.counts(b) @ df.y for b in range(1000, 1100))
    with joblib.parallel_config(backend="dask"):
        remote = df.resample.ci("y", "a", deadly, n_resamples=2000, seed=0)
    assert marker.exists()
    assert_array_equal(remote.replicates, local.replicates)
    client.wait_for_workers(2)


def test_calls_from_inside_tasks_stay_there(client, df):
    def call(seed):
        return bs.ci(
            df.y, df.a, ["auc", lambda y, p: (y * p).mean()], n_resamples=200, seed=seed, n_jobs=2
        )

    with joblib.parallel_config(backend="dask"):
        remote = joblib.Parallel(-1, timeout=60)(map(joblib.delayed(call), range(4)))
    assert remote == [call(seed) for seed in range(4)]


def test_one_job_stays_off_the_cluster(client, df):
    before = tasks_run(client)
    with joblib.parallel_config(backend="dask"):
        df.resample.ci("y", "a", ["auc", lambda y, p: 0], n_resamples=200, n_jobs=1)
    assert tasks_run(client) == before


def test_workers_may_have_another_scikit_learn(client, df, monkeypatch):
    settings = sklearn.get_config() | {"a_later_option": True}
    monkeypatch.setattr(sklearn, "get_config", lambda: settings)
    client.run(lambda: __import__("sklearn") and None)
    with joblib.parallel_config(backend="dask"):
        remote = df.resample.auc_ci("y", "a", seed=0)
    assert remote == df.resample.auc_ci("y", "a", seed=0)
