"""Integrals over three or more coordinates, by importance sampling on fixed quasi-random points."""

from collections.abc import Callable
from functools import cache

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special

POINTS = 4096
_DEGREES = 4.0
_TRIAL_POINTS, _MOST_TRIALS = 512, 6


@cache
def even_shares(size: int) -> Floats:
    """A Kronecker sequence in the unit cube, of shape (size, points)."""
    ratio = 2.0
    for _ in range(40):
        ratio = (1 + ratio) ** (1 / (size + 1))
    steps = np.power(ratio, -np.arange(1.0, size + 1))[:, None]
    shares: Floats = (0.5 + steps * np.arange(1, POINTS + 1)) % 1
    return shares


@cache
def standard_points(size: int) -> tuple[Floats, Floats]:
    """Multivariate t points from that, and their log-density."""
    shares = even_shares(size + 1)
    radii = np.sqrt(_DEGREES / 2 / special.gammaincinv(_DEGREES / 2, shares[-1]))
    points = special.ndtri(shares[:-1]) * radii
    power = (_DEGREES + size) / 2
    constant = special.gammaln(power) - special.gammaln(_DEGREES / 2)
    constant -= size / 2 * np.log(_DEGREES * np.pi)
    return points, constant - power * np.log1p((points * points).sum(0) / _DEGREES)


def sampled(
    log_density: Callable[..., Floats], centre: Floats, covariance: Floats, rough: bool = False
) -> tuple[Floats, Floats, Floats]:
    """Points (coordinates, points, groups), their weights, and the log of the integral.

    Short trials first move the points to the density's own mean and covariance. If a `rough`
    answer will do, the last of those is it.
    """
    points, log_proposal = standard_points(len(centre))

    def weighed(count: int) -> tuple[Floats, Floats, Floats]:
        sizes, turns = np.linalg.eigh(np.nan_to_num(covariance))
        axes = turns * np.sqrt(np.abs(sizes))[:, None]
        at = centre[:, None] + (axes @ points[:, :count]).transpose(1, 2, 0)
        logs = np.fmax(log_density(*at), -1e300) - log_proposal[:count, None]
        top = logs.max(0)
        weights = np.exp(logs - top)
        log_total = np.log(weights.mean(0)) + top + np.log(np.abs(sizes)).sum(1) / 2
        return at, weights / weights.sum(0), np.where(top > -1e299, log_total, np.nan)

    for _ in range(_MOST_TRIALS):
        at, weights, _ = trial = weighed(_TRIAL_POINTS)
        effective = 1 / (weights * weights).sum(0)
        if effective.min() > _TRIAL_POINTS / 2:
            break
        # A few heavy points say little of the shape, so then the last one counts for more.
        trust, mean = effective / (effective + 20), (at * weights).sum(1)
        offsets = at - mean[:, None]
        seen = np.einsum("ipg,jpg,pg->gij", offsets, offsets, weights)
        centre = centre + np.sqrt(trust) * (mean - centre)
        covariance = covariance + trust[:, None, None] * (seen - covariance)
    return trial if rough else weighed(POINTS)
