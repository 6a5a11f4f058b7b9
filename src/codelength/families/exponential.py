"""The exponential family of Schmidt and Makalic's paper."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from codelength.data.batch import Batch
from codelength.data.support import NON_NEGATIVE
from codelength.distributions.law import HazardLaw, Law
from codelength.families.base.family import Estimate, scipy_stats
from codelength.families.base.scale import ScaleFamily
from codelength.families.base.series_form import SeriesForm
from codelength.numerics.arrays import Floats


@dataclass
class ExponentialLaw(HazardLaw):
    rate: Floats
    support = NON_NEGATIVE

    def log_density(self, x: Floats) -> Floats:
        return np.log(self.rate) - self.rate * x

    def log_survival(self, x: Floats) -> Floats:
        return -self.rate * x

    def at_hazard(self, hazard: Floats) -> Floats:
        return hazard / self.rate

    def mean(self) -> Floats:
        return 1 / self.rate


@dataclass
class LomaxLaw(HazardLaw):
    """The paper's (6): the next value after n events in a total time."""

    n: Floats
    total: Floats
    support = NON_NEGATIVE

    def log_density(self, x: Floats) -> Floats:
        return np.log(self.n / (self.total + x)) + self.log_survival(x)

    def log_survival(self, x: Floats) -> Floats:
        return -self.n * np.log1p(x / self.total)

    def at_hazard(self, hazard: Floats) -> Floats:
        return self.total * np.expm1(hazard / self.n)

    def mean(self) -> Floats:
        return self.total / (self.n - 1)


class Exponential(ScaleFamily):
    """Waiting times at a constant `rate`: h = 1, T = x and η = −rate."""

    title = "exponential"
    series_form = SeriesForm("gamma", 1.0)
    parameters = ("rate",)
    support = NON_NEGATIVE
    takes_censoring = True
    unbounded_reason = "every value is 0, so its rate would be infinite"

    def log_base(self, x: Floats) -> Floats:
        return np.zeros_like(x)

    def law(self, **params: Floats) -> Law:
        return ExponentialLaw(params["rate"])

    def to_scipy(self, **params: float) -> Any:
        return scipy_stats().expon(scale=1 / params["rate"])

    def estimate(self, batch: Batch) -> Estimate:
        n, mean, _ = batch.statistics(self)
        if batch.running is not None:
            mean = mean + batch.running.total(batch.running.values) / n
        rate = 1 / mean
        return Estimate({"rate": rate}, n * (np.log(rate) - 1), ExponentialLaw(rate), mean == 0)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        return LomaxLaw(batch.n, batch.n / estimate.params["rate"])
