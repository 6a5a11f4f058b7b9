"""The generalised Pareto family."""

from collections.abc import Mapping

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.support import Support
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base import tail_shape
from codelength.families.base.family import Family, known_value
from codelength.families.base.parameters import Parameter, Positive, Real
from codelength.families.base.parametrisation import Parametrisation, Params
from codelength.families.base.tail_shape import expanded, log_shape_prior, reduced
from codelength.numerics.arrays import Floats


class GeneralizedPareto(Family):
    """P(X > x) = (1 + shape·(x − threshold)/scale)^(−1/shape): the limit of values over a high
    `threshold`, which is known and 0 by default. `shape` is positive for a heavy tail.
    """

    title = "generalized_pareto"
    scale, shape = Positive(), Parameter(-1.0)
    not_jeffreys, unbounded_reason = tail_shape.NOT_JEFFREYS, tail_shape.NO_FINITE_FIT
    moving_support = predicts_unbounded = True

    def __init__(self, threshold: float = 0.0, **known: float | None) -> None:
        super().__init__(**known)
        self.threshold = known_value("threshold", threshold, Real())
        self.support = Support(self.threshold)
        self.known = {"threshold": self.threshold} if threshold else {}

    def logpdf(self, x: Floats, scale: Floats, shape: Floats) -> Floats:
        return (1 + shape) * self.logsf(x, scale, shape) - np.log(scale)

    def logcdf(self, x: Floats, scale: Floats, shape: Floats) -> Floats:
        return np.log(-np.expm1(self.logsf(x, scale, shape)))

    def logsf(self, x: Floats, scale: Floats, shape: Floats) -> Floats:
        return -reduced((x - self.threshold) / scale, shape)

    def ppf(self, p: Floats, scale: Floats, shape: Floats) -> Floats:
        return self.threshold + scale * expanded(-np.log1p(-p), shape)

    def expectation(self, scale: Floats, shape: Floats) -> Floats:
        return self.threshold + scale / np.maximum(1 - shape, 0.0)

    def start(self, data: Points) -> Mapping[str, Floats | float]:
        median, mean = data.quantile(0.5)[0] - self.threshold, data.mean - self.threshold
        return {"scale": np.where(median > 0, 1.4 * median, mean), "shape": 0.1}

    def log_prior(self, scale: Floats, shape: Floats, *, predictive: bool) -> Floats:
        return log_shape_prior(shape) - np.log(scale)

    def parametrisation(self, batch: Batch, data: Points) -> Parametrisation:
        span = np.maximum(batch.greatest_lower() - self.threshold, 0.0)
        return _ShapeAndRoom(self, self.origin(batch, data)["scale"], span)

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().genpareto(params["shape"], self.threshold, params["scale"])


class _ShapeAndRoom(Parametrisation):
    """log(1 + shape), and the log of scale·(scale + shape·span), which is 0 where the distribution
    ends at the greatest value. So the posterior has no edge.
    """

    def __init__(self, family: Family, scale: Floats, span: Floats) -> None:
        self.family, self.scale, self.span = family, scale, span / scale

    def _solved(self, *at: Floats) -> tuple[Params, Floats]:
        """The parameters, and the slope of the scale."""
        shape = np.expm1(at[0])
        half = shape * self.span / 2
        room = (1 + half + np.hypot(half, 1.0)) * np.exp(at[1]) / 2
        root = np.sqrt(half * half + room)
        scale = self.scale * np.where(half > 0, room / (root + half), root - half)
        return {"scale": scale, "shape": shape}, self.scale * room / (2 * root)

    def member(self, *at: Floats) -> tuple[Params, Law]:
        params = self._solved(*at)[0]
        return params, self.family.law(**params)

    def log_prior(self, *at: Floats, predictive: bool) -> Floats:
        params, slope = self._solved(*at)
        return self.family.prior_at(params, predictive) + at[0] + np.log(slope)
