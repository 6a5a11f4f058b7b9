"""The integral of a nearly Gaussian density, by Gauss–Hermite rules along its own axes."""

from collections.abc import Callable
from functools import cache
from itertools import product

import numpy as np

from codelength.numerics.arrays import Floats

# The larger rule's error is well below its difference from the smaller.
_ORDERS, _TOLERANCE = (8, 5), 2e-3


@cache
def _rules(size: int) -> tuple[Floats, Floats]:
    """The points of both rules together, and a row of weights for each."""
    points, weights = [], []
    for order in _ORDERS:
        scores, shares = np.polynomial.hermite_e.hermegauss(order)
        points.append(np.array(list(product(scores, repeat=size))))
        weights.append(np.prod(list(product(shares * np.exp(scores**2 / 2), repeat=size)), 1))
    rows = [np.append(weights[0], 0 * weights[1]), np.append(0 * weights[0], weights[1])]
    return np.concatenate(points).T, np.array(rows)


def hermite_integral(log_density: Callable[..., Floats], centre: Floats, axes: Floats) -> Floats:
    """Its log; NaN where the two rules disagree. The arguments are shaped as a `Mode`'s."""
    points, weights = _rules(len(centre))
    logs = np.fmax(log_density(*(centre[:, None] + (axes @ points).transpose(1, 2, 0))), -1e300)
    top = logs.max(0)
    fine, coarse = np.log(weights @ np.exp(logs - top))
    total = fine + top + np.log(np.abs(np.linalg.det(axes)))
    return np.where(np.abs(fine - coarse) < _TOLERANCE, total, np.nan)
