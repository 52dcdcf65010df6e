"""Writes reference.md from the docstrings."""

import inspect
import re
import textwrap
from pathlib import Path

import bootscore as bs

SECTIONS = {
    "Verbs": ["auc_ci", "ci", "compare", "permutation_test", "curve"],
    "Outcomes and predictions": ["Survival", "Long", "Runs", "Imputations", "Refits", "CrossFit"],
    "Designs": ["Blocks", "Crossed", "Groups"],
    "Drop-ins": ["bootstrap", "permutation_test_score"],
    "Training": ["cross_fit", "refit", "bootstrap_validate", "importance"],
    "Results": [
        "Estimate",
        "Comparison",
        "PermutationResult",
        "Band",
        "Report",
        "Validation",
        "Diagnostics",
    ],
}


def signature(name, thing):
    parameters = inspect.signature(thing).parameters.values()
    plain = [one.replace(annotation=one.empty) for one in parameters if one.name != "self"]
    return f"{name}{inspect.Signature(plain)}"


def prose(thing):
    text, _, example = inspect.cleandoc(thing.__doc__).partition("Example:\n")
    text = re.sub(r"^    (\w+): ", r"- `\1`: ", text, flags=re.M)
    text = re.sub(r"^        ", "  ", text, flags=re.M)
    text = re.sub(r"^(Args|Attributes):\n", "", text, flags=re.M)
    text = re.sub(r"^Returns:\n +", "Returns: ", text, flags=re.M)
    return text.strip() + (f"\n\n```pycon\n{textwrap.dedent(example)}\n```" if example else "")


def methods(kind):
    """The public ones. Those that it shares with `Estimate` are shown there alone."""
    for name, code in inspect.getmembers(kind, inspect.isfunction):
        is_shared = kind is not bs.Estimate and code is getattr(bs.Estimate, name, None)
        if code.__module__.startswith("bootscore") and not name.startswith("_") and not is_shared:
            yield name, code


def entry(name, thing, with_signature=True):
    parts = [f"### `{name}`"]
    if with_signature:
        parts.append(
            f"```text\n{textwrap.fill(signature(name, thing), 100, subsequent_indent='    ')}\n```"
        )
    parts.append(prose(thing))
    own = list(methods(thing)) if inspect.isclass(thing) else []
    parts += [
        f"**`{signature(method, code)}`**: {prose(code)}" for method, code in own if code.__doc__
    ]
    return "\n\n".join(parts)


def reference():
    parts = [
        "# Reference",
        "`make reference` writes this page from the docstrings. `df.resample.VERB(...)` is "
        "`bs.VERB(..., data=df)`.",
    ]
    for title, names in SECTIONS.items():
        parts.append(f"## {title}")
        parts += [
            entry(
                name, getattr(bs, name), title != "Results" and name not in ("Refits", "CrossFit")
            )
            for name in names
        ]
    parts += ["## Metrics", prose(bs.metrics)]
    factories = {name: getattr(bs.metrics, name) for name in bs.metrics.__all__ if name != "Metric"}
    brief = {name: one for name, one in factories.items() if "\n" not in one.__doc__}
    rows = [f"| `{signature(name, one)}` | {one.__doc__} |" for name, one in brief.items()]
    parts.append("\n".join(["| Metric | Meaning |", "| --- | --- |", *rows]))
    parts += [entry(name, one) for name, one in factories.items() if name not in brief]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), encoding="utf-8")
