"""Sums over the whole numbers, at a cost that does not grow with the number of terms.

A smooth step shares each term between a short sum at each end and an integral over the middle.
By Poisson's summation formula, the integral of a smooth function differs from its sum by far less
than a rounding error.
"""

from collections.abc import Callable

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.quadrature import Grid, integrate
from codelength.numerics.special import log_sum_exp, softplus

_HEAD = 128
# Past e to this power, terms that still count are taken to fall as a power.
_FAR = 300.0
_GRID = Grid(step=0.3, left=24, right=24, tolerance=2e-6, most_nodes=3000)


def _depth(distance: Floats) -> Floats:
    """The normal score of the middle's share of a term this far from an end."""
    return 4 * np.log(distance / 20)


def log_sum(
    log_term: Callable[[Floats], Floats], centre: Floats, spread: Floats, top: Floats | None = None
) -> Floats:
    """log Σ exp(log_term(s)) over s = 0, 1, ... up to `top`, or for ever.

    The terms lie about `spread` from `centre`, and `log_term` must be smooth between whole numbers.
    """
    centre, spread = np.broadcast_arrays(centre, spread)
    count = _HEAD if top is None else int(min(top.max() + 1, _HEAD))
    steps = np.arange(float(count)).reshape(-1, *(1,) * centre.ndim) + np.zeros_like(centre)
    share = special.log_ndtr(-_depth(steps[(slice(None), *(slice(1),) * centre.ndim)]))
    if top is None:
        parts = [log_term(steps) + share]
    else:
        long = top >= 2 * _HEAD
        share = np.where(long, share, 0.0)
        parts = [np.where(steps <= top, log_term(np.minimum(steps, top)) + share, -np.inf)]
        if top.max() >= _HEAD:
            far = top - steps
            parts.append(np.where(far >= _HEAD, log_term(np.maximum(far, 0)) + share, -np.inf))
        if not long.any():
            return log_sum_exp(np.concatenate(parts), 0)
    head = log_sum_exp(np.concatenate(parts), 0)
    return np.logaddexp(head, _middle(log_term, centre, spread, top, head))


def _middle(
    log_term: Callable[[Floats], Floats],
    centre: Floats,
    spread: Floats,
    top: Floats | None,
    head: Floats,
) -> Floats:
    if top is None:
        at = np.maximum(centre, 20.0)
        origin, scale = np.log(at), spread / at
    else:
        span = np.maximum(top, 2 * _HEAD)
        at = np.clip(centre, 20.0, span - 20.0)
        origin, scale = np.log(at / (span - at)), spread * span / (at * (span - at))
    scale = np.where(at == centre, np.minimum(scale, 0.5), 0.25)

    def log_integrand(u: Floats) -> Floats:
        if top is None:
            s = np.exp(np.minimum(u, _FAR))
            terms = log_term(s) + u + special.log_ndtr(_depth(s))
            if u.max() > _FAR:
                before, after = (log_term(np.exp(0 * u[:1] + at)) for at in (_FAR - 1, _FAR))
                terms = np.where(u > _FAR, terms + (after - before) * (u - _FAR), terms)
        else:
            s, rest = span * special.expit(u), span * special.expit(-u)
            share = special.log_ndtr(_depth(np.minimum(s, rest)))
            terms = log_term(s) + share + np.log(span) - softplus(u) - softplus(-u)
            terms = np.where(top >= 2 * _HEAD, terms, -np.inf)
        # A bump too small to matter spares the rule from refining a middle that is smaller still.
        floor = head - 36 - ((u - origin) / scale) ** 2 / 8
        return np.logaddexp(np.fmax(terms, -np.inf), floor)

    return integrate(log_integrand, origin, scale, _GRID).log_total
