"""The Rayleigh family."""

from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base.power_of_gamma import PowerOfGamma
from codelength.families.exponential import Exponential


class Rayleigh(PowerOfGamma):
    """(x/scale)² is exponential, of rate ½."""

    title = "rayleigh"
    base = Exponential()
    power, unit_rate = 2.0, 0.5

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().rayleigh(scale=params["scale"])
