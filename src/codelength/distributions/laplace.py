"""The Laplace distribution and its predictives."""

import math
from dataclasses import dataclass

import numpy as np

from codelength.data.support import REAL
from codelength.distributions.law import HazardLaw, Law
from codelength.numerics.arrays import Floats


@dataclass
class TwoSidedLaw(Law):
    """`centre`, plus or minus a value from `size`."""

    centre: Floats
    size: HazardLaw
    support = REAL

    def log_density(self, x: Floats) -> Floats:
        return self.size.log_density(np.abs(x - self.centre)) - math.log(2)

    def tail(self, x: Floats, upper: bool) -> Floats:
        outer = self.size.tail(np.abs(x - self.centre), True) / 2
        return np.where((x > self.centre) == upper, outer, 1 - outer)

    def log_survival(self, x: Floats) -> Floats:
        return self._log_tail(x - self.centre)

    def log_cdf(self, x: Floats) -> Floats:
        return self._log_tail(self.centre - x)

    def _log_tail(self, distance: Floats) -> Floats:
        outer = self.size.log_survival(np.abs(distance)) - math.log(2)
        return np.where(distance > 0, outer, np.log1p(-np.exp(outer)))

    def quantile(self, p: Floats, upper: bool) -> Floats:
        distance = self.size.quantile(2 * np.minimum(p, 1 - p), True)
        return self.centre + np.where((p < 0.5) == upper, distance, -distance)

    def mean(self) -> Floats:
        return np.where(np.isfinite(self.size.mean()), self.centre, np.nan)

    def bulk(self) -> tuple[Floats, Floats]:
        return self.centre, self.size.at_hazard(np.asarray(1.15))


def power_integral(offset: Floats | float, slope: Floats, length: Floats, power: Floats) -> Floats:
    """∫ (1 + offset + slope·u)^(−power) du, from 0 to `length`."""
    height = np.exp((1 - power) * np.log1p(offset))
    run = length / (1 + offset)
    fall = np.expm1((1 - power) * np.log1p(slope * run)) / ((1 - power) * slope)
    return height * np.where(np.abs(slope) < 1e-100, run, fall)


@dataclass
class StretchLaw(Law):
    """The next value, given that the location lies in one stretch between neighbouring values.

    From `origin`, the n values' total distance from the location starts at |unit| and rises at
    `slope`. The stretch runs for `width` units, in the direction of the sign of `unit`.
    """

    origin: Floats
    unit: Floats
    width: Floats
    slope: Floats
    n: Floats
    support = REAL

    def _mass(self, length: Floats, power: Floats) -> Floats:
        return power_integral(0.0, self.slope, length, power)

    def _sides(self, x: Floats, power: Floats) -> tuple[Floats, Floats, Floats]:
        """Where x cuts the stretch, and the integrals before and after with x's distance added."""
        v = (x - self.origin) / self.unit
        cut = np.clip(v, 0.0, self.width)
        before = power_integral(np.abs(v), self.slope - 1, cut, power)
        offset = self.slope * cut + np.abs(cut - v)
        return cut, before, power_integral(offset, self.slope + 1, self.width - cut, power)

    def log_density(self, x: Floats) -> Floats:
        _, before, after = self._sides(x, self.n + 1)
        whole = 2 * np.abs(self.unit) * self._mass(self.width, self.n)
        log_density: Floats = np.log(self.n * (before + after) / whole)
        return log_density

    def tail(self, x: Floats, upper: bool) -> Floats:
        cut, before, after = self._sides(x, self.n)
        outwards = power_integral(self.slope * cut, self.slope, self.width - cut, self.n)
        mass = np.where(
            (self.unit > 0) == upper,
            outwards + (before - after) / 2,
            self._mass(cut, self.n) + (after - before) / 2,
        )
        return mass / self._mass(self.width, self.n)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        n, slope = self.n, self.slope
        mass = rng.random(shape) * self._mass(self.width, n)
        rise = np.expm1(np.log1p((1 - n) * slope * mass) / (1 - n))
        location = np.where(slope > 0, rise / slope, mass)
        distance = (1 + rise) * np.expm1(rng.standard_exponential(shape) / n)
        draws: Floats = self.origin + self.unit * (location + rng.choice([-1, 1], shape) * distance)
        return draws

    def mean(self) -> Floats:
        n, width = self.n, self.width
        moved = (self._mass(width, n - 1) / self._mass(width, n) - 1) / self.slope
        return self.origin + self.unit * np.where(self.slope * width > 1e-8 / n, moved, width / 2)

    def bulk(self) -> tuple[Floats, Floats]:
        return self.origin, np.abs(self.unit) / self.n
