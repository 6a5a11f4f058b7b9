"""The Rayleigh family."""

from typing import Any

from codelength.families.exponential import Exponential
from codelength.families.family import scipy_stats
from codelength.families.transformed import PowerOfGamma


class Rayleigh(PowerOfGamma):
    """(x/scale)² is exponential, of rate ½."""

    title = "rayleigh"
    base = Exponential()
    power, unit_rate = 2.0, 0.5
    takes_censoring = True

    def to_scipy(self, **params: float) -> Any:
        return scipy_stats().rayleigh(scale=params["scale"])
