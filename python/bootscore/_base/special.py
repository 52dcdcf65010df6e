"""`scipy.special`, which is imported only when a call needs it."""

import functools
from typing import Any


@functools.cache
def special() -> Any:
    from scipy import special

    return special
