"""The Bernoulli family."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from codelength.families.batch import Batch
from codelength.families.family import Estimate, Family, scipy_stats
from codelength.families.law import Law
from codelength.families.support import Support
from codelength.numerics.arrays import Floats
from codelength.numerics.special import factorial_volume, half_gamma_volume

ZERO_OR_ONE = Support(0.0, 1.0, discrete=True)


@dataclass
class BernoulliLaw(Law):
    p: Floats
    support = ZERO_OR_ONE

    def log_density(self, x: Floats) -> Floats:
        return special.xlogy(x, self.p) + special.xlog1py(1 - x, -self.p)

    def tail(self, x: Floats, upper: bool) -> Floats:
        return np.where(x < 1, self.p if upper else 1 - self.p, float(not upper))

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return (rng.random(shape) < self.p).astype(float)

    def mean(self) -> Floats:
        return self.p

    def bulk(self) -> tuple[Floats, Floats]:
        return self.p, np.sqrt(self.p * (1 - self.p))


class Bernoulli(Family):
    """Values that are 1 with chance `p`, and otherwise 0."""

    title = "bernoulli"
    parameters = ("p",)
    support = ZERO_OR_ONE
    proper_prior = True

    def law(self, **params: Floats) -> Law:
        return BernoulliLaw(params["p"])

    def to_scipy(self, **params: float) -> Any:
        return scipy_stats().bernoulli(params["p"])

    def estimate(self, batch: Batch) -> Estimate:
        n, p, _ = batch.statistics(self)
        law = BernoulliLaw(p)
        return Estimate({"p": p}, n * law.log_density(p), law)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        ones = size * estimate.params["p"]
        return half_gamma_volume(ones) + half_gamma_volume(size - ones) - factorial_volume(size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        return BernoulliLaw((batch.n * estimate.params["p"] + 0.5) / (batch.n + 1))
