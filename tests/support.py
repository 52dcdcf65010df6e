"""Data and helpers that several test modules share."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

ROOT = Path(__file__).parent.parent
#: Values from R. Their data are under other licences, so they are kept outside the project.
REFERENCE = ROOT.parent / "shared" / "reference"

quiet = pytest.mark.filterwarnings("ignore::bootscore.ResamplingWarning")


def reference(name):
    if not REFERENCE.exists():
        pytest.skip("R's reference values are absent")
    return pd.read_csv(REFERENCE / f"{name}.csv"), json.loads(
        (REFERENCE / f"{name}.json").read_text()
    )


def sksurv(module):
    """scikit-survival has no build for the newest Python."""
    return pytest.importorskip(f"sksurv.{module}")


def binary_sample(n, seed=0):
    """An outcome, and the risks of a better and a worse model."""
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < 0.4).astype(int)
    noise = rng.normal(size=(2, n))
    return y, expit(1.5 * y - 1 + noise[0]), expit(0.7 * y - 0.7 + (noise[0] + noise[1]) / 2)


def censored_sample(n, seed=0, causes=1):
    """Whole-number times with many ties, the status, and a risk."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    event, censoring = rng.exponential(8 * np.exp(-0.8 * x)), rng.exponential(15, n)
    status = (event <= censoring) * rng.integers(1, causes + 1, n)
    return (
        np.ceil(np.minimum(event, censoring)),
        status,
        expit(x + rng.normal(size=n) / 2).round(2).clip(0.01, 0.99),
    )


def python(code, **options):
    """Run code in a fresh interpreter, and return what it prints."""
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def in_a_test(design, b):
    """A shuffle must be told what its weights follow."""
    is_weighted_shuffle = b is None and "sample_weight" in design
    return design | ({"weights_follow": "outcome"} if is_weighted_shuffle else {})
