"""How finely a series is worth coding."""

import math
import re
from numbers import Real
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.series import constants

_PAIRS = 1024


def resolution_of(values: Floats) -> float:
    """The sd of detail too fine to matter. It is 0 where noise is most of the local spread."""
    lag = max(round(len(values) * constants.FAR_APART), 4)
    at = np.arange(0, len(values) - lag * 3 // 2, len(values) // _PAIRS + 1)
    # The lag varies, or it could be a cycle's own.
    lags = lag // 2 + at * 7919 % (lag + 1)
    near, far = (np.abs(values[at + apart] - values[at]) for apart in (1, lags))
    # In noise of any shape, either is the larger equally often.
    if np.sign(far - near).sum() <= constants.SURE * math.sqrt(len(at)):
        return 0.0
    near, far = (np.partition(each, len(at) // 2)[len(at) // 2] for each in (near, far))
    if far <= constants.MOVEMENT * near:
        return 0.0
    at = np.arange(1, len(values) - 1, len(values) // _PAIRS + 1)
    unspiked = np.sort(values[at + np.arange(-1, 2)[:, None]], 0)[1]
    return float(constants.RESOLUTION * (1 - constants.MOVEMENT * near / far) * unspiked.std())


class LeastChange(NamedTuple):
    """The smallest change that matters: in the data's units, or as a share of the level."""

    size: float
    relative: bool

    @classmethod
    def of(cls, given: float | str) -> "LeastChange":
        match = re.fullmatch(r"(\d*\.?\d+(?:e[-+]?\d+)?) *(%?)", str(given).strip())
        if not match or not isinstance(given, Real | str):
            raise ValueError(
                f"min_change is a size of 0 or more, or a share such as '5%', not {given!r}."
            )
        return cls(float(match[1]) / (100 if match[2] else 1), bool(match[2]))

    def at(self, level: Floats) -> Floats:
        return self.size * (np.abs(level) if self.relative else np.ones_like(level))

    def __str__(self) -> str:
        return f"{100 * self.size:g}%" if self.relative else f"{self.size:g}"
