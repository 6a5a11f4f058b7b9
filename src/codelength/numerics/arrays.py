"""Names for array types."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# NumPy's stubs lose the dtype in most arithmetic, so floats are not pinned to float64.
Floats = NDArray[Any]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
