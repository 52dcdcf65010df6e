"""Ship a candidate only if, in every region, it is at most a margin worse than today's model."""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit

import bootscore as bs

MARGIN = 0.01

rng = np.random.default_rng(0)
n = 60_000
customer = rng.integers(0, 15_000, n)
log_odds = rng.normal(-1.5, 1, 15_000)[customer] + rng.normal(size=n)
df = pd.DataFrame(
    {
        "customer": customer,
        "region": np.array(["east", "north", "south", "west"])[customer % 4],
        "churned": rng.random(n) < expit(log_odds),
        "current": expit(log_odds + rng.normal(0, 0.6, n)),
        "candidate": expit(log_odds + rng.normal(0, 0.5, n)),
    }
)

report = bs.compare(
    "churned",
    "candidate",
    "current",
    ["auc", "brier"],
    data=df,
    by="region",
    cluster="customer",
    seed=0,
)
print(report)
if not report.no_worse(MARGIN):
    sys.exit(f"\nHold: the data do not rule out a loss of more than {MARGIN} in some region.")
print(f"\nShip: no region is worse by more than {MARGIN}.")
