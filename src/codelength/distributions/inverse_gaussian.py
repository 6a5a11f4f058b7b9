"""The inverse Gaussian distribution, and its predictive when the shape is integrated out."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from codelength.data.support import POSITIVE
from codelength.distributions.law import Law
from codelength.numerics.arrays import Bools, Floats
from codelength.numerics.deferred import special
from codelength.numerics.gauss import NODES, gauss_rule
from codelength.numerics.quadrature import Grid, integrate
from codelength.numerics.special import LOG_2PI, exp_gap, gamma_volume, half_gamma_volume

_GAMMA_GRID = Grid(step=0.6, left=14, right=8, tolerance=1e-2)


@dataclass
class InverseGaussianLaw(Law):
    """The mean is unit/(1 + excess), and the shape is unit·precision."""

    unit: Floats
    excess: Floats
    precision: Floats
    support = POSITIVE

    def scores(self, x: Floats) -> tuple[Floats, Floats]:
        """√(shape/2x)·(x/mean ∓ 1)."""
        gain = np.sqrt(self.precision * (self.unit / (2 * x)))
        near = gain * ((x - self.unit) / self.unit * (1 + self.excess) + self.excess)
        return near, near + 2 * gain

    def log_density(self, x: Floats) -> Floats:
        log_height = np.log(self.precision * self.unit) - LOG_2PI - 3 * np.log(x)
        log_density: Floats = 0.5 * log_height - self.scores(x)[0] ** 2
        return log_density

    def _outer_tail(self, x: Floats) -> tuple[Bools, Floats]:
        """Whether x is above the mean, and the log of the tail on its side of the mean."""
        near, far = self.scores(x)
        scaled = special.erfcx(np.abs(near)) - np.copysign(special.erfcx(far), near)
        return ~np.signbit(near), np.log(np.maximum(scaled, 0.0) / 2) - near * near

    def tail(self, x: Floats, upper: bool) -> Floats:
        above, logs = self._outer_tail(x)
        return np.where(above == upper, np.exp(logs), -np.expm1(logs))

    def log_survival(self, x: Floats) -> Floats:
        above, logs = self._outer_tail(x)
        return np.where(above, logs, np.log(-np.expm1(logs)))

    def log_cdf(self, x: Floats) -> Floats:
        above, logs = self._outer_tail(x)
        return np.where(above, np.log(-np.expm1(logs)), logs)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        # Michael, Schucany and Haas's two roots, written to allow an infinite mean.
        drift, half = 1 + self.excess, rng.standard_normal(shape) ** 2 / (2 * self.precision)
        early = 1 / (drift + half + np.sqrt(half * (half + 2 * drift)))
        is_early = rng.random(shape) * (1 + early * drift) <= 1
        return self.unit * np.where(is_early, early, 1 / (early * drift**2))

    def mean(self) -> Floats:
        return self.unit / (1 + self.excess)

    def bulk(self) -> tuple[Floats, Floats]:
        dispersion = 1 / (self.precision * (1 + self.excess))
        centre = self.mean() / (1 + dispersion / 2)
        return centre, centre * np.sqrt(np.minimum(np.log1p(dispersion), 4.0))


@dataclass
class UnknownShapeLaw(Law):
    """An inverse Gaussian whose precision is itself gamma, of this mean and of shape `evidence`."""

    unit: Floats
    excess: Floats
    precision: Floats
    evidence: Floats
    support = POSITIVE

    def _typical(self, factor: Floats | float = 1.0) -> InverseGaussianLaw:
        return InverseGaussianLaw(self.unit, self.excess, self.precision * factor)

    def log_density(self, x: Floats) -> Floats:
        a, near = self.evidence, self._typical().scores(x)[0]
        height = half_gamma_volume(a) - gamma_volume(a) - 1.5 * np.log(x)
        height = height + 0.5 * np.log(self.precision * self.unit / (2 * np.pi * a))
        return height - (a + 0.5) * np.log1p(near * near / a)

    def tail(self, x: Floats, upper: bool) -> Floats:
        # The factor exp(−near²) joins the gamma density, and what is left to average is smooth.
        near, far = self._typical().scores(x)
        tilt = np.log1p(near * near / self.evidence)
        side, shrink = np.copysign(1.0, near), np.exp(-tilt / 2)
        near, far, total = np.abs(near) * shrink, far * shrink, 0.0
        for root, weight in zip(*_roots_of_gamma(self.evidence.tobytes()), strict=True):
            total = total + weight * (special.erfcx(near * root) - side * special.erfcx(far * root))
        outer = np.maximum(total, 0.0) * np.exp(-self.evidence * tilt) / 2
        tail: Floats = np.where((side > 0) == upper, outer, 1 - outer)
        return tail

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        factor = rng.standard_gamma(self.evidence, shape) / self.evidence
        return self._typical(factor).sample(rng, shape)

    def mean(self) -> Floats:
        return self._typical().mean()

    def bulk(self) -> tuple[Floats, Floats]:
        return self._typical().bulk()


@lru_cache(maxsize=16)
def _roots_of_gamma(shapes: bytes) -> tuple[Floats, Floats]:
    """Nodes and weights for the square root of a gamma variable of mean 1, for each shape."""
    shape, places = np.unique(np.frombuffer(shapes), return_inverse=True)
    scale = shape**-0.5
    logs, weights, _ = integrate(lambda s: -shape * exp_gap(s), np.zeros(1), scale, _GAMMA_GRID)
    if shape[0] >= 4:
        powers = np.arange(2 * NODES)[:, None, None]
        scores, weights = gauss_rule((weights * (logs / scale) ** powers).sum(1))
        logs, weights = scores.T * scale, weights.T
    kept = weights.max(1) > 1e-12
    return np.exp(logs / 2)[kept][:, places], weights[kept][:, places]
