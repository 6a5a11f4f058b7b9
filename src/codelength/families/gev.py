"""The generalised extreme-value family."""

from collections.abc import Mapping

import numpy as np

from codelength.data.points import Points
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base import tail_shape
from codelength.families.base.location_scale import LocationScale
from codelength.families.base.parameters import Parameter, Positive, Real
from codelength.families.base.tail_shape import expanded, log_shape_prior, reduced
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.special import log_complement


class GEV(LocationScale):
    """P(X ≤ x) = exp(−(1 + shape·(x − location)/scale)^(−1/shape)): the limit of maxima.

    `shape` is positive for a heavy tail, and so is minus SciPy's `c`.
    """

    title = "gev"
    location, scale, shape = Real(), Positive(), Parameter(-1.0)
    not_jeffreys, unbounded_reason = tail_shape.NOT_JEFFREYS, tail_shape.NO_FINITE_FIT
    moving_support = predicts_unbounded = True

    def logpdf(self, x: Floats, location: Floats, scale: Floats, shape: Floats) -> Floats:
        score = reduced((x - location) / scale, shape)
        return np.fmax(-(1 + shape) * score - np.exp(-score) - np.log(scale), -np.inf)

    def logcdf(self, x: Floats, location: Floats, scale: Floats, shape: Floats) -> Floats:
        return -np.exp(-reduced((x - location) / scale, shape))

    def logsf(self, x: Floats, location: Floats, scale: Floats, shape: Floats) -> Floats:
        return log_complement(-reduced((x - location) / scale, shape))

    def ppf(self, p: Floats, location: Floats, scale: Floats, shape: Floats) -> Floats:
        return location + scale * expanded(-np.log(-np.log(p)), shape)

    def expectation(self, location: Floats, scale: Floats, shape: Floats) -> Floats:
        tiny = np.abs(shape) < 1e-8
        rate = np.where(tiny, np.euler_gamma, special.gammaln(1 - shape) / np.where(tiny, 1, shape))
        return np.where(shape < 1, location + scale * expanded(rate, shape), np.inf)

    def start(self, data: Points) -> Mapping[str, Floats | float]:
        median, spread = data.centre_and_spread()
        # A Gumbel holds every value, and this wide it leaves none far down its steep side.
        scale = np.maximum(1.27 * spread, (median - data.values.min(0)) / 4)
        return {"location": median - 0.37 * scale, "scale": scale, "shape": 0.0}

    def log_prior(
        self, location: Floats, scale: Floats, shape: Floats, *, predictive: bool
    ) -> Floats:
        over_shape = log_shape_prior(shape)
        if not predictive:
            # Past 2, a code's few artificial values would not stop the scale from falling to 0.
            over_shape = over_shape + 2 * np.log(np.maximum(1 - shape * shape / 4, 0.0))
        return super().log_prior(scale=scale, predictive=predictive) + over_shape

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().genextreme(-params["shape"], params["location"], params["scale"])
