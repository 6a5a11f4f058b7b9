"""The Weibull distribution, and its predictive when the scale is integrated out."""

from dataclasses import dataclass

import numpy as np

from codelength.data.support import POSITIVE
from codelength.distributions.law import HazardLaw
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.special import log_complement, log_ratio, softplus


@dataclass
class WeibullLaw(HazardLaw):
    """The scale is unit·e^shift, which may be far outside the range of a float."""

    shape: Floats
    unit: Floats
    shift: Floats | float = 0.0
    support = POSITIVE

    def _log_hazard(self, x: Floats) -> Floats:
        return self.shape * (log_ratio(x, self.unit) - self.shift)

    def log_density(self, x: Floats) -> Floats:
        log_hazard = self._log_hazard(x)
        log_density: Floats = np.log(self.shape) - np.log(x) + log_hazard - np.exp(log_hazard)
        return log_density

    def log_survival(self, x: Floats) -> Floats:
        return -np.exp(self._log_hazard(x))

    def log_cdf(self, x: Floats) -> Floats:
        return log_complement(self._log_hazard(x))

    def at_hazard(self, hazard: Floats) -> Floats:
        return self.unit * np.exp(self.shift + np.log(hazard) / self.shape)

    def mean(self) -> Floats:
        return self.unit * np.exp(self.shift + special.gammaln(1 + 1 / self.shape))


@dataclass
class BurrLaw(HazardLaw):
    """The next value after n events at a known shape; `log_total` is log Σ(x/unit)^shape."""

    shape: Floats
    n: Floats
    unit: Floats
    log_total: Floats
    support = POSITIVE

    def _logit(self, x: Floats) -> Floats:
        return self.shape * log_ratio(x, self.unit) - self.log_total

    def log_density(self, x: Floats) -> Floats:
        logit = self._logit(x)
        log_factor: Floats = np.log(self.n * self.shape) - np.log(x)
        return log_factor + logit - (self.n + 1) * softplus(logit)

    def log_survival(self, x: Floats) -> Floats:
        return -self.n * softplus(self._logit(x))

    def at_hazard(self, hazard: Floats) -> Floats:
        logit = np.log(np.expm1(hazard / self.n))
        return self.unit * np.exp((logit + self.log_total) / self.shape)

    def mean(self) -> Floats:
        power = 1 / self.shape
        log_mean = power * self.log_total + special.betaln(self.n - power, 1 + power)
        return np.where(self.n > power, self.unit * self.n * np.exp(log_mean), np.inf)
