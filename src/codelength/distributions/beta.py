"""The beta distribution."""

from dataclasses import dataclass

import numpy as np

from codelength.data.support import Support
from codelength.distributions.gamma import GammaLaw
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.incomplete import incomplete_beta
from codelength.numerics.special import exp_gap, gamma_volume

SHARES = Support(0.0, 1.0, open=True)


def logit_moves(centre: Floats, shift: Floats) -> tuple[Floats, Floats]:
    """The logs of the factors on `centre` and on 1 − `centre`, when its logit moves by `shift`."""

    def move(own: Floats, other: Floats, shift: Floats) -> Floats:
        change = other * np.expm1(-shift)
        return -np.where(change > -0.5, np.log1p(change), np.log(own + other * np.exp(-shift)))

    return move(centre, 1 - centre, shift), move(1 - centre, centre, -shift)


@dataclass
class BetaLaw(Law):
    """a + b is `size`, and the logit of the mean is that of `centre` plus `shift`."""

    centre: Floats
    size: Floats
    shift: Floats
    support = SHARES

    def shapes(self) -> tuple[Floats, Floats]:
        logit = special.logit(self.centre) + self.shift
        return self.size * special.expit(logit), self.size * special.expit(-logit)

    def log_density(self, x: Floats) -> Floats:
        (a, b), centre = self.shapes(), self.centre
        apart = np.log1p((x - centre) / (centre * (1 - x)))
        apart = np.where(np.abs(apart) < 1, apart, special.logit(x) - special.logit(centre))
        up, down = logit_moves(x, self.shift - apart)
        volume = gamma_volume(self.size) - gamma_volume(a) - gamma_volume(b)
        return volume - a * exp_gap(-up) - b * exp_gap(-down) - np.log(x * (1 - x))

    def tail(self, x: Floats, upper: bool) -> Floats:
        return incomplete_beta(*self.shapes(), special.logit(x), upper)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        own, other = (GammaLaw(each, each).sample(rng, shape) for each in self.shapes())
        return np.where(own + other > 0, own / (own + other), rng.random(shape) < self.mean())

    def mean(self) -> Floats:
        return special.expit(special.logit(self.centre) + self.shift)

    def bulk(self) -> tuple[Floats, Floats]:
        mean = self.mean()
        return mean, np.sqrt(mean * (1 - mean) / (1 + self.size))
