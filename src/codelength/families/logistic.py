"""The logistic family."""

import numpy as np

from codelength.families.base.location_scale import LocationScale
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special


class Logistic(LocationScale):
    """P(X > x) = 1/(1 + exp((x − location)/scale))."""

    title = "logistic"
    information = (3 + np.pi**2) / 27
    predictive_has_mean = True

    def logpdf(self, x: Floats, location: Floats, scale: Floats) -> Floats:
        return self.logcdf(x, location, scale) + self.logsf(x, location, scale) - np.log(scale)

    def logcdf(self, x: Floats, location: Floats, scale: Floats) -> Floats:
        return special.log_expit((x - location) / scale)

    def logsf(self, x: Floats, location: Floats, scale: Floats) -> Floats:
        return special.log_expit((location - x) / scale)

    def ppf(self, p: Floats, location: Floats, scale: Floats) -> Floats:
        return location + scale * special.logit(p)

    def expectation(self, location: Floats, scale: Floats) -> Floats:
        return location + 0 * scale
