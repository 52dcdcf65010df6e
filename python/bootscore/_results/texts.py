"""Users' names as texts, of which no two names share one."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd


def key_text(key: Any) -> str:
    """A value of a grouping column."""
    if isinstance(key, tuple):
        return ", ".join(map(key_text, key))
    if pd.isna(key):
        return "missing"
    if isinstance(key, float):
        return str(key).removesuffix(".0")
    return key if isinstance(key, str) else str(key).removesuffix(" 00:00:00")


def _quoted(key: Any) -> str:
    if isinstance(key, tuple):
        return ", ".join(map(_quoted, key))
    return repr(str(key)) if isinstance(key, str) else key_text(key)


def distinct(
    names: Iterable[Any],
    plain: Callable[[Any], str] = key_text,
    exact: Callable[[Any], str] = _quoted,
) -> list[str]:
    """Each one's `plain` text, or its `exact` one where two would look alike: 1 and '1'."""
    # Not by equality, since NaN is unequal to itself.
    keyed = [(repr(name), name) for name in names]
    by_key = dict(keyed)
    texts = {key: plain(name) for key, name in by_key.items()}
    for form in (exact, repr):
        looks = {key: " ".join(text.split()) for key, text in texts.items()}
        counts = Counter(looks.values())
        texts |= {key: form(by_key[key]) for key, look in looks.items() if counts[look] > 1}
    return [texts[key] for key, _ in keyed]


def pair_texts(
    pairs: Iterable[tuple[Any, Any]], sign: str, plain: Callable[[Any], str] = key_text
) -> list[str]:
    """Quotes tell 'a - b' - 'c' from 'a' - 'b - c'."""
    texts, join = distinct((name for pair in pairs for name in pair), plain), f" {sign} ".join
    return distinct(zip(texts[::2], texts[1::2]), join, lambda pair: join(map(repr, pair)))
