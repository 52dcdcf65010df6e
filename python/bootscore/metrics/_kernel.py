"""A native pass with its settings: a variant of `Kernel` in `rust/core/src/metrics/kernel.rs`."""

import json
from dataclasses import dataclass
from typing import Any

_ENCODER = json.JSONEncoder(default=lambda kernel: json.loads(kernel.json), allow_nan=False)


@dataclass(frozen=True)
class Kernel:
    #: As serde reads the variant. Rust refuses unknown names and settings, and wrong types.
    json: str

    @classmethod
    def of(cls, name: str, /, **settings: Any) -> Kernel:
        return cls(_ENCODER.encode({name: settings} if settings else name))
