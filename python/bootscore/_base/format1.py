"""From what 0.1.0 pickled, which was each object's attributes, to format 2.

Those pickles name these classes, so each must stay importable: `_design.Design`,
`_inputs.predictions.Refits`, `metrics._metric.Scale`, `_results.base.Setting`, and the results in
their files under `_results`.
"""

from typing import Any

from .records import objects
from .storage import TAG

_ROWS = {
    "Estimate": "estimate rows",
    "Comparison": "comparison rows",
    "PermutationResult": "permutation rows",
    "Band": "band rows",
}
_FORMULAS = {"delong": "DeLong", "wilson": "Wilson"}


def migrate(name: str, old: dict[str, Any]) -> dict[str, Any]:
    fields = dict(old)
    if name == "Refits":
        fields |= {"index": None, "margins": None, "has_probabilities": True}
        fields |= {"risks": None, "times": None, "has_all_times": False}
    elif name == "Report":
        fields = _report(old)
    elif name == "Validation":
        fields |= dict.fromkeys(("estimate", "low", "high", "confidence_level"), float("nan"))
    else:
        fields = _result(name, fields)
    return {"format": 2, "fields": fields}


def _result(name: str, fields: dict[str, Any]) -> dict[str, Any]:
    setting, given = fields.pop("setting"), fields.pop("_given", None)
    is_pair, method = fields.get("names") is not None, fields.get("method")
    fields["provenance"] = _provenance(name, setting, given, is_pair, method, fields["n_resamples"])
    for key, tag in [("scale", "scale"), ("diagnostics", "diagnostics"), ("_design", "design")]:
        if key in fields:
            fields[key] = _record(tag, fields[key])
    return fields


def _report(old: dict[str, Any]) -> dict[str, Any]:
    name, columns = old["kind"].__name__, dict(old["_fields"])
    method, n_resamples = (next(iter(columns.get(key, ())), 0) for key in ("method", "n_resamples"))
    columns["scale"] = objects(_record("scale", scale) for scale in columns["scale"])
    return {
        "provenance": _provenance(
            name, old["setting"], old["_given"], "a" in columns, method, int(n_resamples)
        ),
        "_rows": {TAG: _ROWS[name]} | columns,
        "_keys": old["_keys"],
        "_design": _record("design", old["_design"]),
        "_sides": old["_sides"],
    }


def _provenance(
    name: str, setting: Any, given: Any, is_pair: bool, method: Any, n_resamples: int
) -> dict[str, Any]:
    fields = _record("provenance", setting)
    signature, scheme = fields.pop("signature"), {TAG: "bootstrap", "n_resamples": n_resamples}
    if fields.pop("given_resamples"):
        scheme |= {TAG: "given"} | ({} if given is None else {"rows": given.ravel()})
    if name == "PermutationResult":
        scheme[TAG] = "swap" if is_pair else "shuffle"
    return fields | {
        "scheme": scheme,
        "contrast": {TAG: "difference"} if is_pair else None,
        "formula": _FORMULAS.get(method),
        "notes": (f"sacrebleu: {signature}",) if signature else (),
    }


def _record(tag: str, old: Any) -> dict[str, Any]:
    return {TAG: tag} | vars(old)
