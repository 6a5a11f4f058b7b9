"""The exponential integral, scaled so that it neither overflows nor underflows."""

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special


def _direct(z: Floats) -> Floats:
    near = np.minimum(z, 50.0)
    return np.exp(near) * special.exp1(near)


def e1_shortfall(z: Floats) -> Floats:
    """z + 1 − 1/(e^z·E₁(z)), which is near 1/z."""
    rest = np.zeros_like(z)
    for k in range(12, 0, -1):  # a continued fraction
        rest = k * k / (np.maximum(z, 50.0) + 2 * k + 1 - rest)
    return np.where(z < 50, z + 1 - 1 / _direct(z), rest)


def scaled_e1(z: Floats) -> Floats:
    """e^z·E₁(z), for z > 0."""
    return np.where(z < 50, _direct(z), 1 / (z + 1 - e1_shortfall(z)))[()]
