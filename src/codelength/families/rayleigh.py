"""The Rayleigh family."""

from typing import Any

from codelength.families.base.family import scipy_stats
from codelength.families.base.transformed import PowerOfGamma
from codelength.families.exponential import Exponential


class Rayleigh(PowerOfGamma):
    """(x/scale)² is exponential, of rate ½."""

    title = "rayleigh"
    base = Exponential()
    power, unit_rate = 2.0, 0.5
    takes_censoring = True

    def to_scipy(self, **params: float) -> Any:
        return scipy_stats().rayleigh(scale=params["scale"])
