"""The progress bar."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

#: By default a bar appears once a call has run this many seconds.
PATIENCE = 2.0


class _Bar:
    def __init__(self, wanted: bool | None) -> None:
        self._wanted, self._started = wanted, time.monotonic()
        self._tqdm: Any = None

    def show(self, done: float) -> None:
        if self._tqdm is None:
            if not (
                self._wanted or (time.monotonic() - self._started >= PATIENCE and _is_watched())
            ):
                return
            from tqdm.auto import tqdm

            layout = "{desc} {percentage:3.0f}%|{bar}| {remaining} left"
            self._tqdm = tqdm(
                total=1.0, initial=done, desc="bootscore", bar_format=layout, leave=False
            )
        self._tqdm.update(max(0.0, min(done, 1.0) - self._tqdm.n))

    def close(self) -> None:
        if self._tqdm is not None:
            self._tqdm.close()


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


@dataclass(frozen=True)
class Progress:
    """A span of a bar. Call it with the share of that span which is done."""

    bar: _Bar | None = None
    start: float = 0.0
    span: float = 1.0

    def __call__(self, done: float) -> None:
        if self.bar is not None:
            self.bar.show(self.start + self.span * done)

    def split(self, costs: Sequence[float]) -> list[Progress]:
        scale, start, spans = self.span / (sum(costs) or 1), self.start, []
        for cost in costs:
            spans.append(Progress(self.bar, start, cost * scale))
            start += cost * scale
        return spans


@contextmanager
def progress_bar(wanted: bool | None) -> Iterator[Progress]:
    bar = _Bar(wanted)
    progress = Progress(None if wanted is not None and not wanted else bar)
    try:
        progress(0.0)
        yield progress
    finally:
        bar.close()
