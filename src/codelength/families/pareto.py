"""The Pareto family, which is an exponential family only once its minimum is fixed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from codelength.data.batch import Batch, Points, Statistics
from codelength.data.support import POSITIVE, REAL, Support
from codelength.distributions.law import HazardLaw, Law
from codelength.families.base.family import (
    Estimate,
    Family,
    known_value,
    log_statistics,
    scipy_stats,
)
from codelength.families.base.transformed import Log, Transform, Transformed, TransformedLaw
from codelength.families.exponential import Exponential, ExponentialLaw
from codelength.numerics.arrays import Floats
from codelength.numerics.special import gamma_volume, log_ratio


def _mean(shape: Floats, minimum: Floats) -> Floats:
    return minimum * shape / np.maximum(shape - 1, 0.0)


@dataclass
class UnknownStartLaw(HazardLaw):
    """The next exponential value, counted from the least of n whose excesses sum to `total`."""

    n: Floats
    total: Floats
    support = REAL

    def _decay(self, x: Floats) -> Floats:
        return np.log1p(np.where(x < 0, -self.n * x, x) / self.total)

    def log_density(self, x: Floats) -> Floats:
        n = self.n
        return np.log(n * (n - 1) / (n + 1) / self.total) - n * self._decay(x)

    def log_survival(self, x: Floats) -> Floats:
        n, beyond = self.n, (1 - self.n) * self._decay(x)
        return np.where(x < 0, np.log1p(-np.exp(beyond) / (n + 1)), beyond - np.log1p(1 / n))

    def at_hazard(self, hazard: Floats) -> Floats:
        n, start = self.n, np.log1p(1 / self.n)
        below = -np.expm1(np.log(-np.expm1(-hazard) * (n + 1)) / (1 - n)) / n
        return self.total * np.where(hazard < start, below, np.expm1((hazard - start) / (n - 1)))

    def mean(self) -> Floats:
        n = self.n
        return np.where(n > 2, self.total * (n - 1) / (n * (n - 2)), np.nan)

    def bulk(self) -> tuple[Floats, Floats]:
        return self.total / self.n, self.total / self.n


class Pareto(Family):
    """P(X > x) = (minimum/x)^shape. `Pareto(minimum=1)` fixes the minimum.

    With the minimum free, the prior is flat in the shape and in log(minimum).
    """

    title = "pareto"
    parameters = ("shape", "minimum")
    support = POSITIVE
    not_jeffreys = "its support moves with the minimum, so it has no Fisher information"

    def __new__(cls, *, minimum: float | None = None) -> Any:
        return super().__new__(cls) if minimum is None else KnownMinimumPareto(minimum)

    def law(self, **params: Floats) -> Law:
        return TransformedLaw(
            ExponentialLaw(params["shape"]), Log(params["minimum"]), _mean(**params)
        )

    def to_scipy(self, **params: float) -> Any:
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


@dataclass
class LogAbove(Log):
    """y = log(x/unit), for x from a fixed unit upwards."""

    support: Support = POSITIVE


class KnownMinimumPareto(Transformed):
    """log(x/minimum) is exponential."""

    title = "pareto"
    parameters = ("shape",)
    base = Exponential()
    unbounded_reason = "every value equals the minimum, so its shape would be infinite"

    def __init__(self, minimum: float) -> None:
        super().__init__()
        self.minimum = known_value("minimum", minimum)
        self.known, self.support = {"minimum": self.minimum}, Support(self.minimum)

    def change(self, unit: Floats) -> Transform:
        return LogAbove(np.asarray(self.minimum), self.support)

    def from_base(self, unit: Floats, **params: Floats) -> dict[str, Floats]:
        return {"shape": params["rate"]}

    def to_base(self, **params: Floats) -> tuple[Floats, dict[str, Floats]]:
        return np.asarray(self.minimum), {"rate": params["shape"]}

    def to_natural(self, **params: Floats) -> Floats:
        return -params["shape"]

    def mean(self, **params: Floats) -> Floats:
        return _mean(params["shape"], self.minimum)

    def to_scipy(self, **params: float) -> Any:
        return Pareto().to_scipy(minimum=self.minimum, **params)
