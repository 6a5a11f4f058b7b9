"""The values that a parameter can take. A family declares each as a class attribute."""

import math

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.domain import Domain


class Parameter:
    """A number strictly between `low` and `high`."""

    def __init__(self, low: float = -math.inf, high: float = math.inf) -> None:
        self.domain = Domain(low, high)
        self.unbounded = math.isinf(low) and math.isinf(high)

    def moved(self, value: Floats, distance: Floats) -> Floats:
        """The value after a move along a line that never leaves the domain."""
        if self.unbounded:
            return value + distance
        if self.domain == (0, math.inf):
            return value * np.exp(distance)
        return self.domain.value(self.domain.position(value) + distance)

    def log_slope(self, value: Floats) -> Floats | float:
        """The log of the rate at which `moved` changes the value."""
        return 0.0 if self.unbounded else self.domain.log_slope(self.domain.position(value))

    def __str__(self) -> str:
        low, high = self.domain
        if math.isinf(high):
            return {-math.inf: "a finite number", 0: "a positive number"}.get(low, f"above {low:g}")
        return f"below {high:g}" if math.isinf(low) else f"between {low:g} and {high:g}"


class Real(Parameter):
    """Any number, such as a location."""

    def __init__(self) -> None:
        super().__init__()


class Positive(Parameter):
    """A number above 0, such as a scale."""

    def __init__(self) -> None:
        super().__init__(0.0)
