"""The half-normal family: the size of a normal value of mean 0."""

from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base.power_of_gamma import PowerOfGamma
from codelength.families.gamma import KnownShapeGamma


class HalfNormal(PowerOfGamma):
    """(x/scale)² is gamma, of shape ½ and rate ½."""

    title = "half_normal"
    base = KnownShapeGamma(0.5)
    power, shape, unit_rate = 2.0, 0.5, 0.5

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().halfnorm(scale=params["scale"])
