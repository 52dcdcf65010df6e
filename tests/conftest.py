import os

os.environ.setdefault("MPLBACKEND", "Agg")

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from hypothesis import HealthCheck, settings

from support import binary_sample

settings.register_profile(
    "quick",
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("quick"), max_examples=3000, derandomize=False
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture
def df():
    """Ordinary data: two models, three sites, four visits to a patient."""
    y, a, b = binary_sample(600)
    rng = np.random.default_rng(1)
    patient = np.arange(600) // 4
    site = np.array(["north", "east", "west"])[patient % 3]
    columns = {
        "y": y,
        "a": a,
        "b": b,
        "patient": patient,
        "site": site,
        "w": rng.uniform(0.5, 2, 600),
        "fold": rng.integers(0, 3, 600),
    }
    return pd.DataFrame(columns).sample(frac=1, random_state=0)


@pytest.fixture(scope="module")
def client():
    """A real Dask cluster of worker processes on loopback."""
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        yield client
