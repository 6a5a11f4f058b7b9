"""The log-logistic family."""

import numpy as np

from codelength.families.base.location_scale import LogLocationScale
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special


class LogLogistic(LogLocationScale):
    """P(X > x) = 1/(1 + (x/scale)^shape), so `scale` is the median."""

    title = "log_logistic"
    information = (3 + np.pi**2) / 27

    def logpdf(self, x: Floats, shape: Floats, scale: Floats) -> Floats:
        return np.log(shape / x) + self.logcdf(x, shape, scale) + self.logsf(x, shape, scale)

    def logcdf(self, x: Floats, shape: Floats, scale: Floats) -> Floats:
        log_cdf: Floats = special.log_expit(shape * (np.log(x) - np.log(scale)))
        return log_cdf

    def logsf(self, x: Floats, shape: Floats, scale: Floats) -> Floats:
        return self.logcdf(x, -shape, scale)

    def ppf(self, p: Floats, shape: Floats, scale: Floats) -> Floats:
        return scale * np.exp(special.logit(p) / shape)

    def expectation(self, shape: Floats, scale: Floats) -> Floats:
        return np.where(shape > 1, scale / np.sinc(1 / shape), np.inf)
