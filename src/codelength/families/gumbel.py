"""The Gumbel family, of maxima."""

import numpy as np

from codelength.data.points import Points
from codelength.families.base.location_scale import LocationScale
from codelength.families.base.parametrisation import Params
from codelength.numerics.arrays import Floats
from codelength.numerics.special import log_complement


class Gumbel(LocationScale):
    """P(X ≤ x) = exp(−exp(−(x − location)/scale))."""

    title = "gumbel"
    information = np.pi**2 / 6
    predictive_has_mean = True

    def start(self, data: Points) -> Params:
        # The best location for the moments' scale, or a low outlier would make the start hopeless.
        scale, least = 0.78 * data.sd, data.values.min(0)
        mean = data.average(np.exp((least - data.values) / scale))
        return {"location": least - scale * np.log(mean), "scale": scale}

    def logpdf(self, x: Floats, location: Floats, scale: Floats) -> Floats:
        score = (x - location) / scale
        return -score - np.exp(-score) - np.log(scale)

    def logcdf(self, x: Floats, location: Floats, scale: Floats) -> Floats:
        return -np.exp((location - x) / scale)

    def logsf(self, x: Floats, location: Floats, scale: Floats) -> Floats:
        return log_complement((location - x) / scale)

    def ppf(self, p: Floats, location: Floats, scale: Floats) -> Floats:
        return location - scale * np.log(-np.log(p))

    def expectation(self, location: Floats, scale: Floats) -> Floats:
        return location + np.euler_gamma * scale
