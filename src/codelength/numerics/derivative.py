"""Derivatives of a smooth function from its values alone."""

from collections.abc import Callable
from functools import cache

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.domain import Domain

_NODES = 21
HIGHEST_ORDER = 8


@cache
def _stencils() -> tuple[Floats, Floats, Floats]:
    """Chebyshev nodes; weights for each derivative at 0; and those for the last coefficients."""
    from numpy.polynomial import chebyshev

    nodes = chebyshev.chebpts1(_NODES)
    fit = np.linalg.inv(chebyshev.chebvander(nodes, _NODES - 1))
    rows = [chebyshev.chebval(0.0, chebyshev.chebder(fit, k)) for k in range(HIGHEST_ORDER + 1)]
    return nodes, np.array(rows), fit[-2:].astype(float)


def derivatives(
    function: Callable[[Floats], Floats], at: Floats, domain: Domain, highest: int
) -> Floats:
    """Those of order 0 to `highest`, along a new first axis. Each order costs about two digits.

    They are those of a polynomial through the function, on as wide an interval as it fits.
    """
    nodes, weights, last = _stencils()
    flat = np.ravel(at)
    radius = np.minimum(np.minimum(flat - domain.low, domain.high - flat), 3 + np.abs(flat)) / 3
    found, pending = np.empty((highest + 1, len(flat))), np.arange(len(flat))
    orders = np.arange(highest + 1)[:, None]
    for _ in range(12):
        values = function(flat[pending] + radius[pending] * nodes[:, None])
        middle = values[_NODES // 2]
        found[:, pending] = weights[: highest + 1] @ (values - middle) / radius[pending] ** orders
        found[0, pending] = middle
        size = np.abs(values)
        # A function that grows steeply would drown its middle in the rounding of its ends.
        level = np.minimum(size.max(0), 100 * size[_NODES // 2 - 1 : _NODES // 2 + 2].max(0))
        fits = np.abs(last @ values).max(0) <= 1e-13 * level + 1e-15
        pending = pending[~fits & np.isfinite(middle)]
        if not len(pending):
            break
        radius[pending] /= 3
    return found.reshape(highest + 1, *np.shape(at))
