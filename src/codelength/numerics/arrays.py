"""Names for array types, and a quick test of a mask."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def anywhere(mask: Bools) -> bool:
    """`mask.any()`, twenty times sooner on the tiny masks that a small ranking is full of."""
    return 1 in mask.tobytes()


def totals_at(places: NDArray[np.integer], weights: Floats, size: int) -> Floats:
    """The sum of the weights at each of `size` places."""
    return np.bincount(places, weights, size).astype(float, copy=False)
