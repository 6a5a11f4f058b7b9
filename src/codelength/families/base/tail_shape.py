"""The shape of the extreme-value families, which is positive for a heavy tail."""

import numpy as np

from codelength.numerics.arrays import Floats

NOT_JEFFREYS = "its support moves with its shape, whose prior is not Jeffreys'"
NO_FINITE_FIT = (
    "it has no finite fit: the likelihood keeps rising as its end nears an extreme value"
)


def reduced(score: Floats, shape: Floats) -> Floats:
    """log(1 + shape·score)/shape: the score at shape 0 with the same tail, or ±∞ past the end."""
    shape = np.where(shape == 0, 1e-100, shape)
    return np.log1p(np.maximum(shape * score, -1.0)) / shape


def expanded(score: Floats, shape: Floats) -> Floats:
    """The inverse of `reduced`."""
    shape = np.where(shape == 0, 1e-100, shape)
    return np.expm1(shape * score) / shape


def log_shape_prior(shape: Floats) -> Floats:
    """log(1 + shape) is normal, about 0 with sd ½. Below −1 the likelihood has no maximum."""
    logs = np.log1p(shape)
    log_prior: Floats = -2 * logs * logs - logs
    return log_prior
