"""How much better "a new segment began here" predicts the later values than "nothing changed".

The new segment's predictive mixes two priors. The near one is an artificial value that carries the
old segment's mean statistic, and suits modest changes. The far one is vague, and finds a large
change in a few values. For the normal, near is a new mean and far is a new mean and sd. Both depend
only on the past, so the predictive is a true density, and both follow any change of unit.

A marginal likelihood is the likelihood at any one point, times prior over posterior density there.
At the old segment's estimate the likelihoods cancel and the priors are constant, which leaves the
posterior of all the values over that of the new segment.
"""

import math

from codelength.monitor.beta import beta_height, stirling_gap
from codelength.monitor.layout import BERNOULLI, GAMMA, LEVEL, NORMAL, POISSON, Record
from codelength.numerics.compile import inlined

FAR_SHARE = 0.25
# A gamma prior on the new rate over the old one, nearly flat in its log up to 10^5.
FAR_SHAPE, FAR_RATE = 0.125, 1e-5
# The same for the normal's new precision over the old.
SPREAD_SHAPE, SPREAD_RATE = 0.25, 1e-4
# The worth in values of the far prior on a mean whose sd is known.
FAR_SIZE = 0.02

# The near and the far ratio up to a constant, each as an exponent and a factor.
Parts = tuple[float, float, float, float]


@inlined
def _level(start: Record, sd: float) -> Parts:
    before, after = start.before, start.after
    pairs = before.n * after.n / (before.n + after.n)
    gain = min(pairs * (after.mean - before.mean) ** 2 / (2 * (sd * sd + start.blur)), 1e300)
    near, far = 1.0 / (1.0 + pairs), FAR_SIZE / (FAR_SIZE + pairs)
    return gain * (1.0 - near), math.sqrt(near), gain * (1.0 - far), math.sqrt(far)


@inlined
def _normal(start: Record) -> Parts:
    before, m = start.before, start.after.n
    n, distance = before.n + m, (start.after.mean - before.mean) ** 2
    pairs, a = before.n * m / n, (n - 1.0) / 2
    old = max(before.squares + before.n * start.blur, 1e-260)
    new = start.after.squares + m * start.blur
    whole, left = old + new + distance * pairs, 1.0 / (1.0 + pairs)
    near = a * math.log(whole / (old + new + distance * pairs * left))

    precision, shrunk, b = (before.n - 1.0) / old, 1.0 / (1.0 + m), SPREAD_SHAPE + m / 2
    own = SPREAD_RATE + min((new + distance * m * shrunk) * precision, 1e300) / 2
    far = a * math.log(min(whole * precision, 1e300) / (n - 1.0)) - b * math.log(own / b)
    far += stirling_gap(b) - stirling_gap(a)
    return near, math.sqrt(left), far, math.sqrt(shrunk * n * a / b)


@inlined
def _gamma_exponent(a: float, z: float, excess: float) -> float:
    """log(z^a/Γ(a)), less a and ½·log(a/2π). `excess` is z − a, worked out with less rounding.

    The density's e^−z is left out: it cancels in a ratio, and would swamp the rest.
    """
    u = excess / a
    if abs(u) < 1e-3:
        return excess * (1 - u * (1 / 2 - u * (1 / 3 - u * (1 / 4 - u / 5)))) - stirling_gap(a)
    return a * math.log(z / a) - stirling_gap(a)


@inlined
def _gamma_prior(start: Record, kind: int, known: float) -> Parts:
    """Each group of values adds to a gamma law's shape, and to its rate times the old estimate."""
    n, mean, m = start.before.n, start.before.mean, start.after.n
    if kind == GAMMA:
        old, prior, shape = n * known, max(known, 1.0), m * known
        rate = shape * min((start.after.mean + start.blur) / max(mean + start.blur, 1e-200), 1e260)
    else:
        # Where events are rare, the near prior is worth one event and not one value.
        old = n * mean + 0.5
        prior, shape, rate = max(old / n, 1.0), m * start.after.mean, m * old / n
    excess, a, near_a, far_a = rate - shape, old + shape, prior + shape, FAR_SHAPE + shape
    whole = _gamma_exponent(a, old + rate, excess)
    near = _gamma_exponent(near_a, prior + rate, excess)
    far = _gamma_exponent(far_a, FAR_RATE + rate, excess + (FAR_RATE - FAR_SHAPE))
    return whole - near, math.sqrt(a / near_a), whole - far, math.sqrt(a / far_a)


@inlined
def _beta_prior(start: Record, kind: int, known: float) -> Parts:
    n, mean, m = start.before.n, start.before.mean, start.after.n
    a, total = n * mean + 0.5, m * start.after.mean
    b, rest = (n - n * mean + 0.5, m - total) if kind == BERNOULLI else (n * known, m * known)
    share, p, q = 1.0 / min(a, b, n), a / (a + b), b / (a + b)
    whole, factor = beta_height(a + total, b + rest, p, q)
    near, near_factor = beta_height(share * a + total, share * b + rest, p, q)
    far, far_factor = beta_height(0.5 + total, 0.5 + rest, p, q)
    return whole - near, factor / near_factor, whole - far, factor / far_factor


@inlined
def _parts(state: Record, start: Record) -> Parts:
    if state.kind == NORMAL:
        return _normal(start)
    if state.kind == LEVEL:
        return _level(start, state.known)
    if state.kind in (GAMMA, POISSON):
        return _gamma_prior(start, state.kind, state.known)
    return _beta_prior(start, state.kind, state.known)


@inlined
def ratio(state: Record, start: Record) -> tuple[float, float]:
    """The likelihood ratio, as an exponent and a factor."""
    near, near_factor, far, far_factor = _parts(state, start)
    near_factor, far_factor = near_factor * start.near, far_factor * start.far
    if near > far:
        return near, near_factor + far_factor * math.exp(far - near)
    return far, far_factor + near_factor * math.exp(near - far)


@inlined
def normalise(state: Record, start: Record) -> None:
    """Set the constants so that the ratio is 1 before any value."""
    near, near_factor, far, far_factor = _parts(state, start)
    start.near = (1.0 - FAR_SHARE) * math.exp(-near) / near_factor
    start.far = FAR_SHARE * math.exp(-far) / far_factor
