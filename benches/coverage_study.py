"""Measures coverage, width and false rejections on the populations of `populations.py`.

Prints the tables of docs/coverage.md, and writes every setting's figures to --csv.
"""

import argparse
import warnings
import zlib

import joblib
import numpy as np
import pandas as pd
from scipy.optimize import elementwise

import bootscore as bs
import populations

#: A figure misses its target only by more than this many Monte Carlo errors.
ERRORS = 2.5


def data_of(setting, sets):
    return setting.draw(np.random.default_rng(zlib.crc32(setting.name.encode())), sets)


def within_error(target, sets):
    return ERRORS * np.sqrt(target * (1 - target) / sets)


def measure(setting, sets, n_resamples, true_rows=3_000_000, compared=None):
    """One setting's coverage and mean width by method, over the data sets that have an interval."""
    warnings.simplefilter("ignore", bs.ResamplingWarning)
    truth, data = populations.true_value(setting, true_rows), data_of(setting, sets)

    def analyse(**options):
        options |= {"by": "set", "n_jobs": 1, "n_resamples": n_resamples, "keep_replicates": False}
        return populations.analyse(setting, data, **options).to_frame()

    default = analyse()
    usable = default.low.notna().to_numpy()
    limits = {"default": default[["low", "high"]].to_numpy().T}
    others = {
        "percentile": {"method": "percentile"},
        "at 90%": {"confidence_level": 0.9},
        "at 99%": {"confidence_level": 0.99},
        "bca": {"method": "bca"},
    } | ({"delong": {"method": "delong"}} if setting.family == "AUC" else {})
    for name, options in others.items():
        if compared is None or name in compared:
            limits[name] = analyse(**options)[["low", "high"]].to_numpy().T
    if setting.family == "AUC":
        limits["Hanley-McNeil"] = hanley_mcneil(
            default.estimate.to_numpy(), data.groupby("set").y.agg(["sum", "size"]).to_numpy()
        )
    if setting.family == "heavy tails":
        losses = data.error.to_numpy().reshape(sets, -1) ** (1 + (setting.call["metric"] == "mse"))
        limits["bootstrap-t"] = np.array([bootstrap_t(one) for one in losses]).T

    row = {
        "family": setting.family,
        "setting": setting.name,
        "target": setting.target,
        "is_large": setting.is_large,
        "sets": usable.sum(),
    }
    for name, (low, high) in limits.items():
        row[name] = np.mean((low <= truth) & (truth <= high), where=usable)
        row[f"{name} width"] = np.nanmean((high - low)[usable]) / np.mean(
            np.diff(limits["percentile"], axis=0)[0, usable]
        )
    return row


def hanley_mcneil(estimate, counts):
    """Newcombe's interval: the AUCs that are within 1.96 of their own Hanley-McNeil SEs."""

    def excess(auc, estimate, positives, rows):
        mean_size = rows / 2 - 1
        variance = (
            auc
            * (1 - auc)
            * (1 + mean_size * ((1 - auc) / (2 - auc) + auc / (1 + auc)))
            / (positives * (rows - positives))
        )
        return (auc - estimate) ** 2 - 1.959964**2 * variance

    inside = np.clip(estimate, 1e-9, 1 - 1e-9)
    with np.errstate(all="ignore"):
        return np.array(
            [
                elementwise.find_root(excess, ends, args=(inside, *counts.T)).x
                for ends in [(0, inside), (inside, 1)]
            ]
        )


def bootstrap_t(values, count=499):
    """The studentised bootstrap, the usual best answer for a skewed mean."""
    drawn = np.random.default_rng(0).choice(values, (count, len(values)))
    return values.mean() - values.std() * np.quantile(
        (drawn.mean(1) - values.mean()) / drawn.std(1), [0.975, 0.025]
    )


def false_rejections(null, sets, n_resamples):
    """The share of data sets in which a test, or any test of a family, rejects at 5%."""
    warnings.simplefilter("ignore", bs.ResamplingWarning)
    data, options = (
        data_of(null, sets),
        {"n_resamples": n_resamples, "n_jobs": 1, "keep_replicates": False},
    )
    verb = bs.permutation_test if null.family.startswith(("shuffle", "swap")) else bs.compare
    if "adjust" in null.call:
        p_values = [
            verb(**null.call, data=rows, seed=seed, **options).to_frame().p_adjusted.min()
            for seed, rows in data.groupby("set")
        ]
    else:
        p_values = verb(**null.call, data=data, by="set", seed=0, **options).to_frame().p_value
    p_values = pd.Series(p_values).dropna()
    return {
        "family": null.family,
        "setting": null.name,
        "sets": len(p_values),
        "rejected": (p_values <= 0.05).mean(),
    }


def markdown(frame):
    rows = [frame.columns, ["---"] * frame.shape[1], *frame.to_numpy()]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows) + "\n"


def spread(values):
    return f"{100 * values.mean():.1f} ({100 * values.min():.1f})" if values.notna().any() else ""


def print_coverage(found):
    families = found.groupby("family", sort=False)
    coverage = families[["default", "percentile", "bca", "delong", "at 90%", "at 99%"]].agg(spread)
    print("Coverage in percent: mean (worst)\n")
    print(markdown(pd.concat([families.size().rename("settings"), coverage], axis=1).reset_index()))
    widths = families[["default width", "bca width", "delong width"]].median()
    widths["default, large, worst"] = found[found.is_large].groupby("family")["default width"].max()
    print("Width over the percentile interval's: median\n")
    print(markdown(widths.map("{:.2f}".format).replace("nan", "").reset_index()))
    short = found.default < found.target - within_error(found.target, found.sets)
    print("Settings that miss a target\n")
    missed = found[short | (found.is_large & (found["default width"] > 1.05))]
    print(
        markdown(
            missed[
                [
                    "family",
                    "setting",
                    "default",
                    "default width",
                    "percentile",
                    "bca",
                    "bootstrap-t",
                ]
            ].round(3)
        )
    )
    print("AUC near 1\n")
    near = found[(found.family == "AUC") & found.setting.str.match(r"(10|30) positives.*0\.98?$")]
    print(
        markdown(
            near[
                ["setting", "default", "default width", "Hanley-McNeil", "Hanley-McNeil width"]
            ].round(3)
        )
    )


def print_rejections(found):
    print("False rejections at 5%, in percent\n")
    print(
        markdown(
            (100 * found.set_index("family").rejected)
            .groupby("family", sort=False)
            .agg(["size", "mean", "max"])
            .round(1)
            .reset_index()
        )
    )
    print("Tests that miss the target\n")
    print(markdown(found[found.rejected > 0.06 + within_error(0.06, found.sets)].round(3)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=2000, help="data sets for each setting")
    parser.add_argument("--resamples", type=int, default=1999)
    parser.add_argument("--only", choices=["coverage", "tests"])
    parser.add_argument("--csv", help="a file for every setting's figures")
    options, tables = parser.parse_args(), []
    for name, function, settings, show in [
        ("tests", false_rejections, populations.nulls(), print_rejections),
        ("coverage", measure, populations.settings(), print_coverage),
    ]:
        if options.only in (None, name):
            calls = (
                joblib.delayed(function)(setting, options.sets, options.resamples)
                for setting in settings
            )
            tables.append(pd.DataFrame(joblib.Parallel(-1, batch_size=1, verbose=1)(calls)))
            if options.csv:
                pd.concat(tables).to_csv(options.csv, index=False)
            show(tables[-1])


if __name__ == "__main__":
    main()
