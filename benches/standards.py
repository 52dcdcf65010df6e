"""Our limits beside those of the best special method."""

import numpy as np

#: Width and power count only where the standard itself covers so often.
COVERS = 0.925


def against(ours, standard, truth):
    """Limits are by side and data set. The power is ours against the false values that the standard
    rejects in 80% of the data sets."""
    has_both = ~np.isnan(ours + standard).any(axis=0)
    if not has_both.any():
        return {}
    ours, standard = (
        np.stack([truth - low, high - truth])[:, has_both] for low, high in (ours, standard)
    )
    false_values = np.quantile(standard, 0.8, axis=1, keepdims=True)
    with np.errstate(all="ignore"):
        width = np.nanmedian(ours.sum(axis=0) / standard.sum(axis=0))
    covered = np.mean(standard.min(axis=0) >= -1e-12)
    return {"standard": covered, "width": width, "power": np.mean(ours <= false_values)}


def beside_the_standard(rows):
    """A family's cells of a table."""
    rows = rows.reindex(columns=["standard", "width", "power"]).dropna(subset="standard")
    fair = rows[rows.standard >= COVERS]
    return {
        "standard": f"{100 * rows.standard.mean():.1f} ({100 * rows.standard.min():.1f})"
        * bool(len(rows)),
        "width": f"{fair.width.median():.2f} ({fair.width.max():.2f})" * bool(len(fair)),
        "power": f"{100 * fair.power.median():.0f}".replace("nan", ""),
    }
