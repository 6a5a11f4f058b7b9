"""Integrals over normal likelihoods, arranged so that large sizes cancel nothing."""

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.special import LOG_2PI, gamma_volume


def shifted_volume(x: Floats, shift: Floats | float) -> Floats:
    """log Γ(x + shift) − x·log x + x."""
    volume: Floats = (
        gamma_volume(x + shift) + x * np.log1p(shift / x) + shift * (np.log(x + shift) - 1)
    )
    return volume


def wishart_volume(size: Floats, log_determinant: Floats, columns: int) -> Floats:
    """`conjugate_volume` for a normal in this many dimensions, of this covariance."""
    power = columns / 2 + 1
    gammas = sum(shifted_volume(size / 2, power - at / 2) for at in range(columns))
    constant = columns / 2 * (np.log(np.pi / (2 * size)) + (columns - 1) / 2 * np.log(np.pi))
    volume: Floats = constant + gammas - power * (log_determinant + columns * np.log(size / 2))
    return volume


def chi_square_regret(n: Floats) -> Floats:
    """What a normal's or an inverse Gaussian's `range_regret` owes to n."""
    half = (n - 1) / 2
    return 0.5 * (np.log(n) - LOG_2PI - 1) + half * np.log1p(0.5 / half) - gamma_volume(half)
