"""Type aliases that several stages share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Floats = NDArray[np.float64]
type Seed = int | np.integer[Any] | np.random.Generator | np.random.RandomState | None
#: A column's name, or its values as an array, list or series.
type ColumnLike = Any

#: Values this close, relative to their size, differ by rounding alone.
ROUNDING = 64 * float(np.finfo(np.float64).eps)
