"""From format 2 to format 3."""

from typing import Any


def migrate(state: dict[str, Any]) -> dict[str, Any]:
    fields = dict(state["fields"])
    if "provenance" in fields:
        old = fields["provenance"] = dict(fields["provenance"])
        # It did not record whether b was named, so comparisons of models keep their gates.
        old["has_baseline"] = old.pop("has_reference", False) or old.get("between") is None
    return {"format": 3, "fields": fields}
