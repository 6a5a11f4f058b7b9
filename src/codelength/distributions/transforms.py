"""Changes of variable."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from codelength.data.support import POSITIVE, REAL, Support
from codelength.numerics.arrays import Floats
from codelength.numerics.special import log_ratio


class Transform(ABC):
    """A monotone map from the data x to the base family's y."""

    support: Support = POSITIVE

    @property
    def increasing(self) -> bool:
        return True

    @abstractmethod
    def forward(self, x: Floats) -> Floats: ...

    @abstractmethod
    def backward(self, y: Floats) -> Floats: ...

    @abstractmethod
    def log_slope(self, x: Floats) -> Floats:
        """log |dy/dx|."""

    def mean_log_slope(self, mean: Floats, mean_log: Floats) -> Floats:
        """The mean of `log_slope`, from that of y or of log y, whichever the map makes linear."""
        raise NotImplementedError


@dataclass
class Log(Transform):
    """y = log(x/unit)."""

    unit: Floats

    def forward(self, x: Floats) -> Floats:
        return log_ratio(x, self.unit)

    def backward(self, y: Floats) -> Floats:
        return self.unit * np.exp(y)

    def log_slope(self, x: Floats) -> Floats:
        return -np.log(x)

    def mean_log_slope(self, mean: Floats, mean_log: Floats) -> Floats:
        return -np.log(self.unit) - mean


@dataclass
class Power(Transform):
    """y = (x/unit)^power."""

    unit: Floats
    power: float

    @property
    def increasing(self) -> bool:
        return self.power > 0

    def forward(self, x: Floats) -> Floats:
        return (x / self.unit) ** self.power

    def backward(self, y: Floats) -> Floats:
        return self.unit * y ** (1 / self.power)

    def log_slope(self, x: Floats) -> Floats:
        return (self.power - 1) * np.log(x / self.unit) + np.log(abs(self.power) / self.unit)

    def mean_log_slope(self, mean: Floats, mean_log: Floats) -> Floats:
        return np.log(abs(self.power) / self.unit) + (1 - 1 / self.power) * mean_log


@dataclass
class LogAbove(Log):
    """y = log(x/unit), for x from a fixed unit upwards."""

    support: Support = POSITIVE


@dataclass
class Shift(Transform):
    """y = x − origin + gap. The floor is held in two parts, so that a tiny gap keeps its digits."""

    origin: Floats
    gap: Floats | float = 0.0
    support = REAL

    def forward(self, x: Floats) -> Floats:
        return x - self.origin + self.gap

    def backward(self, y: Floats) -> Floats:
        return y - self.gap + self.origin

    def log_slope(self, x: Floats) -> Floats:
        return np.zeros(())
