"""From format 2 to format 3."""

from typing import Any

_SOURCES = ("runs", "imputations", "cross_fits", "refits")


def migrate(state: dict[str, Any]) -> dict[str, Any]:
    fields = dict(state["fields"])
    if "provenance" in fields:
        old = fields["provenance"] = dict(fields["provenance"])
        # It did not record whether b was named, so comparisons of models keep their gates.
        old["has_baseline"] = old.pop("has_reference", False) or old.get("between") is None
        found = [name for name in _SOURCES if old.pop(name, False)]
        old["sources"] = (*found, *["second_factor"] * (old.get("crossed") is not None))
    return {"format": 3, "fields": fields}
