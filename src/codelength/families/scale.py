"""One-parameter families whose statistic T has a gamma distribution of known shape."""

import math

import numpy as np
from scipy import special

from codelength.families.batch import Batch
from codelength.families.family import Estimate, Ranges
from codelength.families.gamma_laws import GammaLaw
from codelength.families.toolkit import ExponentialFamily
from codelength.numerics.arrays import Floats
from codelength.numerics.special import exp_gap, gamma_volume, log_ratio


class ScaleFamily(ExponentialFamily):
    """A(η) = −shape·log(−η), so −η is the rate of T. By default T(x) = x."""

    shape = 1.0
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
        return self.shape * np.exp(special.gammaln(order) - order * np.log(-eta))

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

    def range_regret(self, n: Floats, ranges: Ranges) -> Floats:
        one, other = self.to_natural(**ranges)
        return np.log(abs(np.log(one / other))) - gamma_volume(n * self.shape)
