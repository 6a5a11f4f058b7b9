"""The half-normal family: the size of a normal value of mean 0."""

from typing import Any

from codelength.families.base.family import scipy_stats
from codelength.families.base.transformed import PowerOfGamma
from codelength.families.gamma import KnownShapeGamma


class HalfNormal(PowerOfGamma):
    """(x/scale)² is gamma, of shape ½ and rate ½."""

    title = "half_normal"
    base = KnownShapeGamma(0.5)
    power, shape, unit_rate = 2.0, 0.5, 0.5

    def to_scipy(self, **params: float) -> Any:
        return scipy_stats().halfnorm(scale=params["scale"])
