"""The Pareto family, which is an exponential family only once its minimum is fixed."""

from collections.abc import Sequence

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.data.support import POSITIVE, Support
from codelength.distributions.exponential import ExponentialLaw, UnknownStartLaw
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.distributions.transformed import TransformedLaw
from codelength.distributions.transforms import Log, LogAbove, Transform
from codelength.families.base.closed_forms import ClosedForms, Estimate, log_statistics
from codelength.families.base.family import Family, Known
from codelength.families.base.parameters import Positive
from codelength.families.base.parametrisation import Parametrisation, Params
from codelength.families.base.transformed import Transformed
from codelength.families.exponential import Exponential
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.scores import INNER, OUTER, gamma_quantiles
from codelength.numerics.special import gamma_volume, log_ratio


def _mean(shape: Floats, minimum: Floats) -> Floats:
    return minimum * shape / np.maximum(shape - 1, 0.0)


class _ShapeAndGap(Parametrisation):
    """The log of the shape, and of how far the log of the minimum is below the least row's."""

    keeps_digits = False

    def __init__(self, family: Family, shape: Floats, ceiling: Floats) -> None:
        self.family, self.shape, self.ceiling = family, shape, ceiling

    def member(self, *at: Floats) -> tuple[Params, Law]:
        shape = self.shape * np.exp(at[0])
        params = {"shape": shape, "minimum": self.ceiling * np.exp(-np.exp(at[1] - 2) / shape)}
        return params, self.family.law(**params)

    def log_prior(self, *at: Floats, predictive: bool) -> Floats:
        return at[1] - 2 - (at[0] if predictive else 0 * at[0])


class Pareto(ClosedForms):
    """P(X > x) = (minimum/x)^shape. `Pareto(minimum=1)` fixes the minimum.

    With the minimum free, the prior is flat in the shape and in log(minimum).
    """

    title = "pareto"
    shape, minimum = Positive(), Positive()
    has_corners = moving_support = fits_at_edge = True
    support = POSITIVE
    not_jeffreys = "its support moves with the minimum, so it has no Fisher information"

    def fixing(self, **known: float) -> Family:
        return KnownMinimumPareto(**known) if "minimum" in known else super().fixing(**known)

    def log_prior(self, shape: Floats, minimum: Floats, *, predictive: bool) -> Floats:
        return -np.log(minimum * shape if predictive else minimum)

    def parametrisation(self, batch: Batch, data: Points) -> Parametrisation:
        return _ShapeAndGap(self, self.origin(batch, data)["shape"], batch.least_upper())

    def spread_cost(self, gaps: Sequence[Floats], params: Params) -> Floats:
        return -(params["shape"] + 1) * gaps[0]

    def law(self, **params: Floats) -> Law:
        return TransformedLaw(
            ExponentialLaw(params["shape"]), Log(params["minimum"]), _mean(**params)
        )

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().pareto(params["shape"], scale=params["minimum"])

    def statistics(self, points: Points) -> Statistics:
        return log_statistics(points)

    def estimate(self, batch: Batch) -> Estimate:
        n, mean, (log_gap,) = batch.statistics(self)
        least = batch.extent.least
        shape = 1 / (log_ratio(mean, least) - log_gap)
        params = {"shape": shape, "minimum": least}
        return Estimate(params, n * (np.log(shape / mean) + log_gap - 1), self.law(**params))

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        return gamma_volume(size) - np.log(size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        # Under a prior of 1/shape, as in any location and scale family, the limits are exact.
        shape, least = estimate.params.values()
        return TransformedLaw(UnknownStartLaw(batch.n, batch.n / shape), Log(least), np.inf * shape)

    def posterior_grid(self, batch: Batch, estimate: Estimate) -> Params:
        n, params = batch.n, estimate.params
        shape = params["shape"] * (n - 1) / n * gamma_quantiles(n - 1, OUTER)
        minimum = params["minimum"] * special.ndtr(INNER) ** (1 / (n * shape))
        return {"shape": shape, "minimum": minimum}


class KnownMinimumPareto(Transformed, Known):
    """log(x/minimum) is exponential."""

    base = Exponential()
    unbounded_reason = "every value equals the minimum, so its shape would be infinite"

    def __init__(self, minimum: float) -> None:
        super().__init__(Pareto(), minimum=minimum)
        self.minimum, self.support = minimum, Support(minimum)
        self.has_corners = self.moving_support = self.fits_at_edge = False

    def log_prior(self, shape: Floats, *, predictive: bool) -> Floats:
        return -np.log(shape)

    def change(self, unit: Floats) -> Transform:
        return LogAbove(np.asarray(self.minimum), self.support)

    def from_base(self, unit: Floats, **params: Floats) -> dict[str, Floats]:
        return {"shape": params["rate"]}

    def to_base(self, **params: Floats) -> tuple[Floats, dict[str, Floats]]:
        return np.asarray(self.minimum), {"rate": params["shape"]}

    def to_natural(self, **params: Floats) -> Floats:
        return -params["shape"]

    def expectation(self, shape: Floats) -> Floats:
        return _mean(shape, np.asarray(self.minimum))
