"""Confidence limits that several families share. Each pair is an array of shape (2, groups)."""

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special


def chi_square_limits(shape: Floats, tail: float) -> Floats:
    """A chi-square on 2·shape degrees, over its degrees."""
    return np.array([special.gammaincinv(shape, tail), special.gammainccinv(shape, tail)]) / shape


def chance_limits(successes: Floats, failures: Floats, tail: float, stopped: bool) -> Floats:
    """Clopper and Pearson's limits; `stopped` is for trials that end at a given success."""
    low = special.betaincinv(successes, failures + 1, tail)
    high = special.betaincinv(successes + (not stopped), failures, 1 - tail)
    return np.array([np.where(successes > 0, low, 0.0), np.where(failures > 0, high, 1.0)])
