"""Is the new sales forecast better? Errors of neighbouring days are alike, so days go in blocks."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import bootscore as bs

# Three simulated years. Each forecast errs for a week or so in one direction.
rng = np.random.default_rng(0)
df = pd.DataFrame({"day": pd.date_range("2023-01-01", periods=1095)})
df["sales"] = 200 + 30 * (df.day.dt.day_of_week >= 5) + rng.normal(0, 5, len(df))
shared, of_old, of_new = lfilter([1], [1, -0.85], rng.normal(size=(3, len(df))))
df["old"] = df.sales + 3 * shared + 4.0 * of_old
df["new"] = df.sales + 3 * shared + 3.5 * of_new

days = bs.Blocks("day")
by_blocks = df.resample.compare("sales", "new", "old", "mae", cluster=days, seed=0)
by_rows = df.resample.compare("sales", "new", "old", "mae", seed=0)
print(by_blocks, end="\n\n")
print(f"Independent days would give an interval of {by_rows.low:.2f} to {by_rows.high:.2f}.")

ratio = df.resample.compare("sales", "new", "old", "mae", contrast="ratio", cluster=days, seed=0)
print(f"The new error is {ratio.estimate:.0%} of the old ({ratio.low:.0%} to {ratio.high:.0%}).")
print(f"Days needed to detect a change of 5%: {ratio.sample_size(difference=0.05):,}")
