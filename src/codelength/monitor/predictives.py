"""The families' predictives for one value at a time, compiled.

Each gives the chances of a value at most and at least this large, and the surprise in nats.
"""

import math

from codelength.monitor.beta import beta_height, beta_tails
from codelength.monitor.layout import (
    BERNOULLI,
    GAMMA,
    LEVEL,
    NEGATIVE_BINOMIAL,
    NORMAL,
    POISSON,
    Record,
)
from codelength.numerics.compile import inlined
from codelength.numerics.special import LOG_2PI

Judgement = tuple[float, float, float]
_MOST_TERMS = 2000.0


@inlined
def _at_odds(a: float, b: float, odds: float) -> tuple[float, float, float, float]:
    """A beta law's chances below and above these odds, then its `beta_height`."""
    odds = min(max(odds, 1e-300), 1e300)
    q = 1.0 / (1.0 + odds)
    exponent, factor = beta_height(a, b, odds * q, q)
    below, above = beta_tails(a, b, odds * q, q, factor * math.exp(exponent))
    return below, above, exponent, factor


@inlined
def _summed_below(x: float, size: float, a: float, b: float) -> float:
    """A beta negative binomial's chance below x, over its chance at x."""
    term, total = 1.0, 0.0
    while x > 0.0 and term > 1e-15 * total:
        x -= 1.0
        term *= (x + 1.0) * (x + a + b + size) / ((x + size) * (x + a))
        total += term
    return total


@inlined
def _integrated_tails(x: float, size: float, a: float, b: float) -> tuple[float, float]:
    """A beta negative binomial's chances below x and from x on, in a time that x does not set.

    A count reaches x when a Beta(x, size) variable falls below the Beta(a, b) one. The trapezoid
    rule runs over the log odds of the narrower of the two, and gives the smaller tail.
    """
    high = x * b > a * size
    centre = (x + a) / (size + b)
    step = min(0.35, 0.7 * math.sqrt(1 / (x + a) + 1 / (size + b)))
    swapped = 1 / x + 1 / size < 1 / a + 1 / b
    if swapped:
        x, size, a, b = a, b, x, size
    total = 0.0
    for side in range(2):
        stride = math.exp(-step if side else step)
        odds = centre * stride if side else centre
        while 1e-300 < odds < 1e300:
            below, above, _, _ = _at_odds(x, size, odds)
            exponent, factor = beta_height(a, b, odds / (1 + odds), 1 / (1 + odds))
            term = step * factor * math.exp(exponent) * (above if high == swapped else below)
            total += term
            odds *= stride
            if not term > 1e-12 * total:
                break
    total = min(total, 1.0)
    return (1.0 - total, total) if high else (total, 1.0 - total)


@inlined
def _negative_binomial(x: float, size: float, a: float, b: float) -> Judgement:
    n = x + a + size + b
    p, q = (x + a) / n, (size + b) / n
    prior, prior_factor = beta_height(a, b, p, q)
    later, later_factor = beta_height(x + a, size + b, p, q)
    own, own_factor = beta_height(x, size, p, q) if x else (-size * math.log1p(p / q), 1.0)
    surprise = (
        later - prior - own - math.log(prior_factor / later_factor * own_factor / max(x, 1.0))
    )
    mass = math.exp(-surprise)
    below = mass * _summed_below(x, size, a, b) if x <= _MOST_TERMS and mass > 1e-200 else 1.0
    above = 1.0 - below
    if x == 0.0:
        below, above = 0.0, 1.0
    elif above < 1e-3:
        below, above = _integrated_tails(x, size, a, b)
    return below + mass, above, surprise


@inlined
def judge(state: Record, x: float, step: float) -> Judgement:
    """`x` under the predictive from the current segment. `step` stands in for a spread of 0."""
    kind, known, n, mean = state.kind, state.known, state.segment.n, state.segment.mean
    if kind == BERNOULLI:
        p, q = (n * mean + 0.5) / (n + 1.0), (n * (1.0 - mean) + 0.5) / (n + 1.0)
        return (1.0, p, -math.log(p)) if x else (q, 1.0, -math.log(q))
    if kind == NEGATIVE_BINOMIAL:
        return _negative_binomial(x, known, n * mean + 0.5, n * known)
    if kind == LEVEL:
        sd = known * math.sqrt(1.0 + 1.0 / n)
        z = min(max((x - mean) / sd, -1e150), 1e150)
        above = 0.5 * math.erfc(z / math.sqrt(2.0))
        return 0.5 * math.erfc(-z / math.sqrt(2.0)), above, (z * z + LOG_2PI) / 2 + math.log(sd)
    if kind == GAMMA:
        total = n * max(mean if mean else step / 2, 1e-200)
        if known == 1.0:
            hazard = n * math.log1p(x / total)
            above = math.exp(-hazard)
            return -math.expm1(-hazard), above, hazard + math.log((total + x) / n)
        a, b, odds, width = known, n * known, x / total, max(x, 1e-300)
    elif kind == POISSON:
        a, b, odds, width = x, n * mean + 0.5, 1.0 / n, x
        if x == 0.0:
            surprise = b * math.log1p(odds)
            return math.exp(-surprise), 1.0, surprise
    else:
        squares = state.segment.squares if state.segment.squares else n * step * step / 12
        spread = max(squares * (1.0 + 1.0 / n), 1e-260)
        odds = max((x - mean) ** 2 / spread, 1e-40)
        a, b, width = 0.5, (n - 1.0) / 2, math.sqrt(min(odds, 1e300) * spread)
    below, above, exponent, factor = _at_odds(a, b, odds)
    surprise = math.log(width / factor) - exponent
    if kind == NORMAL:
        far = above / 2
        return (1.0 - far, far, surprise) if x > mean else (far, 1.0 - far, surprise)
    if kind == POISSON:
        return above + math.exp(-surprise), below, surprise
    return below, above, surprise
