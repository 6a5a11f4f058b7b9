"""Every picture. Importing a module here imports Matplotlib, but importing this does not."""

from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

Panels: TypeAlias = "Axes | NDArray[np.object_]"
"""Matplotlib's axes, or an array of them."""
