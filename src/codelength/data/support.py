"""The values that a distribution can take."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Bools, Floats


class Support(NamedTuple):
    """An interval, or the whole numbers in it. `open` leaves out its ends."""

    low: float = -math.inf
    high: float = math.inf
    discrete: bool = False
    open: bool = False
    has_spike: bool = False
    """Whether an end may have a probability of its own."""

    @classmethod
    def spanning(cls, parts: Sequence["Support"]) -> "Support":
        low, high = min(each.low for each in parts), max(each.high for each in parts)
        return cls(low, high, parts[0].discrete, False, any(each.has_spike for each in parts))

    def with_spike(self, at: float, is_cap: bool) -> "Support":
        """Ending at a value that has a probability of its own."""
        low, high = (self.low, at) if is_cap else (at, self.high)
        return Support(low, high, self.discrete, False, True)

    def spans(self, least: Floats, greatest: Floats) -> Bools:
        if self.open:
            return (least > self.low) & (greatest < self.high)
        return (least >= self.low) & (greatest <= self.high)

    def holds(self, x: Floats) -> Bools:
        inside: Bools = self.spans(x, x) & np.isfinite(x)
        return inside & (x == np.floor(x)) if self.discrete else inside

    @property
    def inner_point(self) -> float:
        """Some value inside, to stand in for those outside while a formula runs."""
        if self.discrete:
            return min(max(0.0, self.low), self.high)
        if math.isinf(self.low):
            return min(0.0, self.high - 1 - abs(self.high)) if self.high < math.inf else 0.0
        return min(self.low + 1 + abs(self.low), (self.low + self.high) / 2)

    def __str__(self) -> str:
        kind = "whole numbers" if self.discrete else "values"
        if math.isinf(self.high):
            if math.isinf(self.low):
                return f"finite {kind}"
            return f"{kind} above {self.low:g}" if self.open else f"{kind} of {self.low:g} or more"
        return f"{kind} {'strictly ' * self.open}between {self.low:g} and {self.high:g}"


REAL = Support()
POSITIVE = Support(0.0, open=True)
NON_NEGATIVE = Support(0.0)
COUNTS = Support(0.0, discrete=True)
