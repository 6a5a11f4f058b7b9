"""One-parameter families whose statistic T has a gamma distribution of known shape."""

import math
from typing import Any

import numpy as np

from codelength.data.batch import Batch
from codelength.data.statistics import Statistics
from codelength.distributions.gamma import GammaLaw
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.exponential_family import ExponentialFamily, Ranges
from codelength.families.base.limits import chi_square_limits
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.special import exp_gap, gamma_volume, log_ratio
from codelength.numerics.volumes import shifted_volume


class ScaleFamily(ExponentialFamily):
    """A(η) = −shape·log(−η), so −η is the rate of T. By default T(x) = x."""

    shape = 1.0
    power = 1.0
    """The power of the parameter that the rate of T is in proportion to."""
    domain = (-math.inf, 0.0)
    order_free = True
    regret_reach = math.inf
    takes_ranges = True

    def sufficient(self, x: Floats) -> Floats:
        return x

    def to_natural(self, **params: Floats) -> Floats:
        return -params["rate"]

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        return {"rate": -eta}

    def log_partition(self, eta: Floats) -> Floats:
        return -self.shape * np.log(-eta)

    def to_mean(self, eta: Floats) -> Floats:
        return -self.shape / eta

    def from_mean(self, mean: Floats) -> Floats:
        return -self.shape / mean

    def derivative(self, eta: Floats, order: int) -> Floats:
        derivative: Floats = self.shape * np.exp(special.gammaln(order) - order * np.log(-eta))
        return derivative

    def divergence(self, mean: Floats, other: Floats) -> Floats:
        ratio = log_ratio(np.atleast_1d(mean), other)
        return self.shape * exp_gap(ratio).reshape(np.broadcast(mean, other).shape)

    def mean_log(self, eta: Floats) -> Floats:
        """E[log T]."""
        return special.digamma(self.shape) - np.log(-eta)

    def log_conjugate(self, eta: Floats, total: Floats, size: Floats) -> Floats:
        shape = self.shape * size + 1
        density = GammaLaw(shape, shape / total).log_density(np.atleast_1d(-eta))
        return density.reshape(np.broadcast(eta, total, size).shape)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        return gamma_volume(size * self.shape) + 0.5 * math.log(self.shape)

    def log_prior(self, *args: Any, **params: Any) -> Floats:
        params.pop("predictive", None)
        (value,) = params.values()
        log_prior: Floats = math.log(abs(self.power) * math.sqrt(self.shape)) - np.log(value)
        return log_prior

    def parameter_limits(self, n: Floats, best: Floats, tail: float) -> Floats:
        return best * chi_square_limits(n * self.shape, tail) ** (1 / self.power)

    def range_regret(self, n: Floats, ranges: Ranges) -> Floats:
        one, other = self.to_natural(**ranges)
        regret: Floats = np.log(abs(np.log(one / other))) - gamma_volume(n * self.shape)
        return regret

    def singly(self, values: Floats) -> tuple[Floats, tuple[Floats, ...]]:
        return self.sufficient(values), ()

    def first_statistics(self, batch: Batch, plugin: bool) -> Statistics:
        return Statistics(np.ones_like(batch.n), self.fitted_mean(self.estimate(batch)))

    def start_from(self, first: Floats) -> Statistics:
        return Statistics(np.ones(first.shape[1]), self.sufficient(first[0]))

    def log_step(self, past: Statistics, after: Statistics, x: Floats, plugin: bool) -> Floats:
        """The running statistics here are the mean of T alone."""
        a, n, ratio = self.shape, past.n, self.sufficient(x) / past.centre
        if plugin:
            return self.log_base(x) + a * (np.log(a / past.centre) - ratio)
        cost = np.log1p(ratio / n)
        cost *= n + 1
        cost += np.log(past.centre)
        if a == 1:
            return self.log_base(x) - cost
        return self.log_base(x) + a * (math.log(a) - cost) + _rising_excess(a * n, a)


def _rising_excess(x: Floats, a: float) -> Floats:
    """log Γ(x + a) − log Γ(x) − a·log x."""
    if x.min() > 3e4 * max(a, 1) ** (4 / 3):
        return a * (a - 1) / 2 * (1 - (2 * a - 1) / (6 * x)) / x  # the next term is below 1e-14
    return shifted_volume(x, a) - gamma_volume(x) - a * np.log(x)
