"""The beta law for compiled code, which cannot call SciPy and still be cached.

A density is a pair (exponent, factor) that stands for factor·e^exponent. That spares a logarithm,
and neither part overflows or cancels, however large the counts.
"""

import math

import numpy as np

from codelength.numerics import special
from codelength.numerics.compile import inlined
from codelength.numerics.special import LOG_2PI, stirling_series

# Young starts ask for these all the time, and lgamma is slow.
_GAPS = special.stirling_gap(np.arange(1, 33) / 8)
_ACCURACY = 1e-13
_SADDLE_FROM = 3000.0


@inlined
def stirling_gap(x: float) -> float:
    if not x < 4.0:
        return stirling_series(x)  # type: ignore[arg-type, return-value]
    eighths = int(8.0 * x + 0.5)
    if eighths > 0 and abs(8.0 * x - eighths) < 1e-13:
        gap: float = _GAPS[eighths - 1]
        return gap
    return math.lgamma(x) - (x - 0.5) * math.log(x) + x - LOG_2PI / 2


@inlined
def divergence(count: float, expected: float) -> float:
    """count·log(count/expected) + expected − count."""
    u = (expected - count) / count
    if abs(u) < 0.01:
        rest = 1 / 4 - u * (1 / 5 - u * (1 / 6 - u * (1 / 7)))
        return count * u * u * (1 / 2 - u * (1 / 3 - u * rest))
    return expected - count - count * math.log(max(expected / count, 1e-320))


@inlined
def beta_height(a: float, b: float, p: float, q: float) -> tuple[float, float]:
    """p^a·q^b/B(a, b), where q = 1 − p: the density of log(p/q)."""
    n = a + b
    gaps = stirling_gap(n) - stirling_gap(a) - stirling_gap(b)
    exponent = gaps - divergence(a, n * p) - divergence(b, n * q)
    return exponent, math.sqrt(a * b / n * (0.5 / math.pi))


@inlined
def _power_series(a: float, b: float, p: float) -> float:
    """I_p(a, b) over the height, two terms to a division."""
    term = total = 1.0
    above, below = (a + b) * p, a + 1.0
    while term > _ACCURACY * total:
        shared = term * (above / (below * (below + 1.0)))
        term = shared * (above + p)
        total += shared * (below + 1.0) + term
        above += 2 * p
        below += 2.0
    return total / a


@inlined
def _continued_fraction(a: float, b: float, p: float, q: float) -> float:
    """I_p(a, b) over the height for p below the mean, in DiDonato and Morris's form (1992)."""
    shortfall = a * q - b * p + 1.0
    value = upper = a * shortfall / (a + 1.0)
    lower = 0.0
    for k in range(1, 2000):
        odd, cross = a + 2 * k - 1.0, k * (b - k) * p
        numerator = (a + k - 1.0) * (a + b + k - 1.0) * p * cross / (odd * odd)
        denominator = k + cross / odd + (a + k) * (shortfall + k * (1.0 + q)) / (odd + 2.0)
        lower = 1.0 / (denominator + numerator * lower)
        upper = denominator + numerator / upper
        value *= upper * lower
        if not abs(upper * lower - 1.0) > _ACCURACY:
            break
    return 1.0 / value


@inlined
def _saddle_point(a: float, b: float, p: float, q: float, height: float) -> float:
    """I_p(a, b) for p below the mean, by Lugannani and Rice's formula."""
    n = a + b
    spread = math.sqrt(a * b / n)
    score = (a * q - b * p) / spread
    root = math.sqrt(2 * (divergence(a, n * p) + divergence(b, n * q)))
    skew = 1 / score - 1 / root if root > 0.01 else (b - a) / (3 * n * spread)
    if root <= 0.01:
        skew -= score * (1 - a * b / (n * n)) / (12 * spread * spread)
    return 0.5 * math.erfc(root / math.sqrt(2.0)) + height / spread * skew


@inlined
def beta_tails(a: float, b: float, p: float, q: float, height: float) -> tuple[float, float]:
    """The chances below and above p. `height` is the value of `beta_height`."""
    mirrored = p > 0.5
    if mirrored:
        a, b, p, q = b, a, q, p
    excess = b * p - a * q
    # The series is the quicker, even some way past the mean, while its complement keeps digits.
    if a < 40.0 and excess < min(2.0 + 2.0 * math.sqrt(a), 12.0 * a):
        tail = height * _power_series(a, b, p)
    else:
        if excess > 0.0:
            a, b, p, q, mirrored = b, a, q, p, not mirrored
        if min(a, b) > _SADDLE_FROM:
            tail = _saddle_point(a, b, p, q, height)
        else:
            tail = height * _continued_fraction(a, b, p, q)
    tail = min(max(tail, 0.0), 1.0)
    return (1.0 - tail, tail) if mirrored else (tail, 1.0 - tail)
