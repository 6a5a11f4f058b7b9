"""An open interval stretched over the real line, so that searches and rules need no bounds."""

import math
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.special import softplus


class Domain(NamedTuple):
    low: float
    high: float

    def value(self, u: Floats) -> Floats:
        """The point at position `u`. It rises with `u`."""
        low, high = self
        if math.isinf(high):
            return np.sinh(u) if math.isinf(low) else low + np.exp(u)
        return high - np.exp(-u) if math.isinf(low) else low + (high - low) * special.expit(u)

    def position(self, x: Floats) -> Floats:
        low, high = self
        if math.isinf(high):
            return np.arcsinh(x) if math.isinf(low) else np.log(x - low)
        return -np.log(high - x) if math.isinf(low) else np.log((x - low) / (high - x))

    def log_slope(self, u: Floats) -> Floats:
        """The log of the slope of `value`."""
        low, high = self
        if math.isinf(high):
            return np.logaddexp(u, -u) - math.log(2) if math.isinf(low) else u
        return -u if math.isinf(low) else math.log(high - low) - softplus(u) - softplus(-u)
