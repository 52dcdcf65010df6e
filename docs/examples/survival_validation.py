"""Validate two risk models at three horizons, on a simulated cohort with loss to follow-up."""

import numpy as np
import pandas as pd

import bootscore as bs

rng = np.random.default_rng(0)
n, horizons = 1500, [1, 3, 5]
age, marker, centre = rng.normal(size=n), rng.normal(size=n), rng.integers(0, 2, n)
event = rng.exponential(10 * np.exp(-0.6 * age - 0.6 * marker))
# One centre loses its patients sooner.
lost = rng.exponential(np.where(centre, 6, 20))
df = pd.DataFrame({"years": np.minimum(event, lost), "died": event <= lost, "centre": centre})


def risks(log_hazard):
    """A column for each horizon: the risk of the event by then, not the chance of surviving."""
    return 1 - np.exp(-np.outer(np.exp(log_hazard) / 10, horizons))


models = {"with marker": risks(0.6 * age + 0.6 * marker), "age alone": risks(0.6 * age + 0.1)}
outcome = bs.Survival("years", "died", horizon=horizons, censor_by="centre")

print(df.resample.ci(outcome, models, ["auc", "brier", "calibration_slope"], seed=0), end="\n\n")
gains = df.resample.compare(outcome, models, metric=["auc", "uno_c", "integrated_brier"], seed=0)
print(gains, end="\n\n")
at_five = gains[2].a.diagnostics
print(
    f"By year 5: {at_five.n_events} events, {at_five.n_censored} censored, and weights worth "
    f"{at_five.effective_n:.0f} subjects."
)
