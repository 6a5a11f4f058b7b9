"""Special functions, each arranged so that large arguments cancel nothing."""

import math
from collections.abc import Callable

import numpy as np

from codelength.numerics.arrays import Bools, Floats, anywhere
from codelength.numerics.compile import inlined
from codelength.numerics.deferred import special

LOG_2PI = math.log(2 * math.pi)
_SERIES_FROM = 15.0


def _patched(result: Floats, where: Bools, better: Callable[..., Floats], *at: Floats) -> Floats:
    """`result`, with `better(*at)` in the places where it is not accurate."""
    if not anywhere(where):
        return result
    if where.all():
        return better(*at)
    result[where] = better(*(_spread(x, where.shape)[where] for x in at))
    return result


def _spread(x: Floats, shape: tuple[int, ...]) -> Floats:
    return x if np.shape(x) == shape else np.broadcast_to(x, shape)


def _by_size(x: Floats, small: Callable[..., Floats], large: Callable[..., Floats]) -> Floats:
    x = np.asarray(x)
    if x.size <= 2:
        # Arithmetic on scalars is several times quicker than on the smallest arrays.
        each = [small(v) if v < _SERIES_FROM else large(v) for v in x.flat]
        return np.array(each).reshape(x.shape)
    is_small = x < _SERIES_FROM
    if np.count_nonzero(is_small) == x.size:
        return small(x)
    return _patched(large(x), is_small, small, x)


@inlined
def stirling_series(x: Floats) -> Floats:
    w = 1 / (x * x)
    return (1 / 12 - w * (1 / 360 - w * (1 / 1260 - w * (1 / 1680 - w / 1188)))) / x


def _stirling_direct(x: Floats) -> Floats:
    return special.gammaln(x) - (x - 0.5) * np.log(x) + (x - LOG_2PI / 2)


def stirling_gap(x: Floats) -> Floats:
    """log Γ(x) minus Stirling's (x − ½)·log x − x + ½·log 2π."""
    return _by_size(x, _stirling_direct, stirling_series)


def plain_gamma_volume(x: Floats) -> Floats:
    """`gamma_volume` in fewer steps, with an error of about 1e-15·x."""
    volume: Floats = special.gammaln(x) - x * (np.log(x) - 1)
    return volume


def _gamma_volume_series(x: Floats) -> Floats:
    return stirling_series(x) + 0.5 * np.log(2 * np.pi / x)


def gamma_volume(x: Floats) -> Floats:
    """log Γ(x) − x·log x + x."""
    return _by_size(x, plain_gamma_volume, _gamma_volume_series)


def half_gamma_volume(x: Floats) -> Floats:
    """log Γ(x + ½) − x·log x + x, for x ≥ 0."""
    growth: Floats = x * np.log1p(0.5 / np.maximum(x, 1e-300))
    return stirling_gap(x + 0.5) + growth + (LOG_2PI - 1) / 2


def factorial_volume(x: Floats | float) -> Floats:
    """log x! − x·log x + x, for x ≥ 0."""
    safe = np.maximum(x, 1e-150)
    return np.where(x > 0, stirling_gap(safe) + 0.5 * np.log(2 * np.pi * safe), 0.0)


def _digamma_series(x: Floats) -> Floats:
    w = 1 / (x * x)
    return 0.5 / x + w * (1 / 12 - w * (1 / 120 - w * (1 / 252 - w * (1 / 240 - w / 132))))


def digamma_gap(x: Floats) -> Floats:
    """log x − ψ(x)."""
    return _by_size(x, lambda x: np.log(x) - special.digamma(x), _digamma_series)


def trigamma_gap(x: Floats) -> Floats:
    """ψ′(x) − 1/x, to 1e-9, where the difference itself would cancel."""
    if x.ndim and x.size <= 100 and not anywhere(x > 1e6):
        # SciPy's ψ′ is one call, but ten times slower for each value.
        return special.zeta(2.0, x) - 1 / x
    head: Floats | float = 0.0
    for _ in range(6):
        following = x + 1
        head, x = head + 1 / (x * x * following), following
    u = 1 / x
    w = u * u
    return head + w * (0.5 + u * (1 / 6 - w * (1 / 30 - w * (1 / 42 - w * (1 / 30 - w * 5 / 66)))))


def log_ratio(x: Floats, unit: Floats) -> Floats:
    """log(x/unit), keeping its relative accuracy when the two are close."""
    logs = np.log(x / unit)
    return _patched(logs, np.abs(logs) < 1e-4, lambda x, u: np.log1p((x - u) / u), x, unit)


def _exp_gap_series(r: Floats) -> Floats:
    return r * r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r / 120)))


def exp_gap(r: Floats) -> Floats:
    """e^r − 1 − r."""
    return _patched(np.expm1(r) - r, np.abs(r) < 1e-4, _exp_gap_series, r)


def joining_gap(n: Floats, ratio: Floats) -> Floats:
    """What a value adds to the summed gap of the log, at e^`ratio` times the mean of n others."""
    moved = np.log1p(np.expm1(ratio) / (n + 1))
    if anywhere(far := ratio > 700):
        moved = np.where(far, ratio - np.log1p(n), moved)
    return n * exp_gap(-moved) + exp_gap(ratio - moved)


def count_divergence(count: Floats, expected: Floats) -> Floats:
    """count·log(count/expected) + expected − count, for both at least 0."""
    divergence = count * exp_gap(log_ratio(expected, count))
    return np.where(count > 0, divergence, expected)


def softplus(x: Floats) -> Floats:
    """log(1 + e^x)."""
    if np.size(x) < 200:
        return np.logaddexp(0.0, x)
    # Unlike that one call, these are vectorised.
    return np.maximum(x, 0.0) + np.log1p(np.exp(-np.abs(x)))


def log_complement(log_hazard: Floats) -> Floats:
    """log(1 − exp(−e^`log_hazard`))."""
    return np.where(log_hazard < -40, log_hazard, np.log(-np.expm1(-np.exp(log_hazard))))


def log_difference(larger: Floats, smaller: Floats) -> Floats:
    """log(e^`larger` − e^`smaller`)."""
    return larger + np.log(-np.expm1(np.fmin(smaller - larger, 0.0)))


def log_sum_exp(terms: Floats, axis: int) -> Floats:
    top = terms.max(axis, keepdims=True)
    top[~np.isfinite(top)] = 0.0
    log_total: Floats = np.log(np.exp(terms - top).sum(axis)) + top.squeeze(axis)
    return log_total
