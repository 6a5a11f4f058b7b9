"""The exponential family of Schmidt and Makalic's paper."""

import numpy as np

from codelength.data.batch import Batch
from codelength.data.support import NON_NEGATIVE
from codelength.distributions.exponential import ExponentialLaw, LomaxLaw
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.link import Link
from codelength.families.base.parameters import Positive
from codelength.families.base.parametrisation import Params
from codelength.families.base.scale import ScaleFamily
from codelength.families.base.series_form import SeriesForm
from codelength.numerics.arrays import Floats


class Exponential(ScaleFamily):
    """Waiting times at a constant `rate`: h = 1, T = x and η = −rate."""

    title = "exponential"
    series_form = SeriesForm("gamma", 1.0)
    rate = Positive()
    link = Link("log", "rate")
    support = NON_NEGATIVE
    unbounded_reason = "every value is 0, so its rate would be infinite"

    def log_base(self, x: Floats) -> Floats:
        return np.zeros_like(x)

    def linked(self, level: Floats, spread: Floats) -> Params:
        return {"rate": np.exp(-level)}

    def law(self, **params: Floats) -> Law:
        return ExponentialLaw(params["rate"])

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().expon(scale=1 / params["rate"])

    def serves(self, batch: Batch) -> bool:
        return not batch.rest.bounded

    def estimate(self, batch: Batch) -> Estimate:
        n, mean, _ = batch.statistics(self)
        for ages, sign in ((batch.running, 1), (batch.rest.entries, -1)):
            if ages:
                mean = mean + sign * ages.total(ages.values) / n
        rate = 1 / mean
        return Estimate({"rate": rate}, n * (np.log(rate) - 1), ExponentialLaw(rate), mean <= 0)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        return LomaxLaw(batch.n + estimate.added_failures, batch.n / estimate.params["rate"])
