"""Sorted replicates and their summaries."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from bootscore._base import distribution
from support import quiet

pytestmark = quiet


def test_threads_describe_every_row(monkeypatch):
    monkeypatch.setattr(distribution, "_WORTH_THREADS", 400)
    replicates = np.random.default_rng(0).normal(size=(9, 50))
    found = distribution.Distribution(replicates, threads=2)
    assert_allclose(found.sd, replicates.std(axis=1, ddof=1))
    assert_array_equal(found.quantile(np.full(9, 0.3)), np.quantile(replicates, 0.3, axis=1))
