"""Measures coverage, width and false rejections on simulated and real populations.

Prints the tables of docs/coverage.md, and writes every setting's figures to --csv.
"""

import argparse
import contextlib
import warnings
import zlib
from functools import partial

import joblib
import numpy as np
import pandas as pd

import bootscore as bs
import dependence_study
import design_study
import metric_study
import populations
import real_populations
import training_study
from standards import against, beside_the_standard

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
    if compared is None or "standard" in compared:
        row |= against(limits["default"], standard_limits(analyse), truth)
    sizes = {}
    for name, (low, high) in limits.items():
        # A method that gives no interval where the default does has missed.
        miss = np.maximum(np.maximum(low - truth, truth - high), 0)[usable]
        row[name], width = np.mean(miss <= 1e-12), (high - low)[usable]
        sizes[name] = np.nanmean([width, width + 40 * miss], axis=1)
    with np.errstate(all="ignore"):
        for name, size in sizes.items():
            row[f"{name} width"], row[f"{name} score"] = size / sizes["percentile"]
    is_missed = (default.low > truth + 1e-12) | (default.high < truth - 1e-12)
    is_warned = default.warning.str.contains("few (?:ind|ext)|bound|tenth")
    return row | {
        "missed": is_missed.sum(),
        "warned": (is_warned & is_missed).sum(),
        "all warned": is_warned.mean(),
    }


def standard_limits(analyse):
    """By the first formula that serves. The jackknife is the t interval, CR3 or JKn."""
    for method in ("delong", "wilson", "jackknife"):
        with contextlib.suppress(ValueError):
            return analyse(method=method)[["low", "high"]].to_numpy().T
    return np.nan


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
    print_standards(found)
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
    print(f"Warnings in large settings: {100 * found[found.is_large]['all warned'].mean():.1f}%\n")


def print_real(found):
    def summary(rows):
        scores = rows["default score"]
        return pd.Series(
            {
                "settings": len(rows),
                "default": spread(rows.default),
                "under 92%": (rows.default < 0.92).sum(),
                "under 85%": (rows.default < 0.85).sum(),
                "percentile": spread(rows.percentile),
                "bca": spread(rows.bca),
                "width": f"{rows['default width'].median():.2f}",
                "score": f"{np.exp(np.log(scores[np.isfinite(scores)]).mean()):.2f}",
            }
        )

    print(markdown(found.groupby("family", sort=False).apply(summary).reset_index()))
    print_standards(found)
    short = found[found.default < 0.92]
    print(f"Misses that are warned of, under 92%: {short.warned.sum() / short.missed.sum():.0%}\n")
    print(markdown(short[["setting", "default", "percentile", "bca", "missed", "warned"]].round(3)))


def print_standards(found):
    def cells(rows):
        own = {"settings": len(rows), "default": spread(rows.default)}
        return pd.Series(own | beside_the_standard(rows))

    print("Beside the best special method\n")
    print(markdown(found.groupby("family", sort=False).apply(cells).reset_index()))


def print_designs(found):
    print_standards(found)
    print(markdown(found.round(3)))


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
    on_real = partial(measure, compared=["percentile", "bca", "standard"])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=1000, help="data sets for each setting")
    parser.add_argument("--resamples", type=int, default=999)
    studies = {
        "tests": (false_rejections, populations.nulls, print_rejections),
        "simulated": (measure, populations.settings, print_coverage),
        "designs": (design_study.measure, design_study.settings, print_designs),
        "metrics": (design_study.measure, metric_study.settings, print_designs),
        "dependence": (design_study.measure, dependence_study.settings, print_designs),
        "many-tests": (design_study.measure, design_study.thousands_of_tests, print_designs),
        "training": (training_study.measure, training_study.settings, print_designs),
        "tuned": (on_real, real_populations.tuned, print_real),
        "held-out": (on_real, real_populations.held_out, print_real),
    }
    parser.add_argument("--only", choices=studies)
    parser.add_argument("--csv", help="a file for every setting's figures")
    options, tables = parser.parse_args(), []
    for name, (function, settings, show) in studies.items():
        if options.only in (None, name):
            print(f"## {name}\n")
            calls = (
                joblib.delayed(function)(setting, options.sets, options.resamples)
                for setting in settings()
            )
            found = joblib.Parallel(-1, batch_size=1, verbose=1)(calls)
            rows = [row for one in found for row in (one if isinstance(one, list) else [one])]
            tables.append(pd.DataFrame(rows))
            if options.csv:
                pd.concat(tables).to_csv(options.csv, index=False)
            show(tables[-1])


if __name__ == "__main__":
    main()
