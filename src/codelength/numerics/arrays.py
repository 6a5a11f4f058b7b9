"""Names for array types, and a quick test of a mask."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# To the type checker, SciPy's functions and much NumPy arithmetic give Any. The union lets a
# formula be returned as it stands, while uses of the result are still checked as an array's.
Floats: TypeAlias = NDArray[Any] | Any
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def anywhere(mask: Bools) -> bool:
    """`mask.any()`, twenty times sooner on the tiny masks that a small ranking is full of."""
    return 1 in mask.tobytes()
