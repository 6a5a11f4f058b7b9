"""The law of a changed variable."""

from dataclasses import dataclass

import numpy as np

from codelength.data.support import Support
from codelength.distributions.law import Law
from codelength.distributions.transforms import Transform
from codelength.numerics.arrays import Floats


@dataclass
class TransformedLaw(Law):
    """The law of x, when y follows `base`. Its mean has no general formula, so it is given."""

    base: Law
    change: Transform
    expectation: Floats

    @property
    def support(self) -> Support:
        return self.change.support

    def log_density(self, x: Floats) -> Floats:
        return self.base.logpdf(self.change.forward(x)) + self.change.log_slope(x)

    def tail(self, x: Floats, upper: bool) -> Floats:
        return self.base.beyond(self.change.forward(x), upper == self.change.increasing)

    def log_survival(self, x: Floats) -> Floats:
        return self.base.log_beyond(self.change.forward(x), self.change.increasing)

    def log_cdf(self, x: Floats) -> Floats:
        return self.base.log_beyond(self.change.forward(x), not self.change.increasing)

    def quantile(self, p: Floats, upper: bool) -> Floats:
        return self.change.backward(self.base.quantile(p, upper == self.change.increasing))

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return self.change.backward(self.base.sample(rng, shape))

    def mean(self) -> Floats:
        return self.expectation

    def bulk(self) -> tuple[Floats, Floats]:
        centre, spread = self.base.bulk()
        x = self.change.backward(centre)
        return x, spread * np.exp(-self.change.log_slope(x))
