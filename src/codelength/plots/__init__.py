"""Every picture. Importing a module here imports Matplotlib, but importing this does not."""

from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from collections.abc import Sequence

    import numpy as np
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

Panels: TypeAlias = "Axes | Sequence[Axes] | NDArray[np.object_]"
"""Matplotlib's axes, or several of them."""


Chart = Literal["survival", "hazard", "weibull"]
"""The share surviving, the rate of failure, or the share failed on Weibull paper."""
