"""Type aliases that several stages share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Seed: TypeAlias = "int | np.integer[Any] | np.random.Generator | np.random.RandomState | None"
#: A column's name, or its values as an array, list or series.
ColumnLike: TypeAlias = Any

#: Values this close, relative to their size, differ by rounding alone.
ROUNDING = 64 * float(np.finfo(np.float64).eps)
