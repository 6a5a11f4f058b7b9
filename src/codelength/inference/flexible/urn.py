"""A Pólya urn: the next value may be a copy of an earlier one. It codes spikes and heaps."""

import numpy as np

from codelength.data.distinct import Distinct
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.special import log_sum_exp

# The urn starts with this many times n values from the distribution, and a prior that favours more.
_STRENGTHS = 4.0 ** np.arange(-2, 6)[:, None]
_LOG_PRIOR = np.log(_STRENGTHS**0.25 / (_STRENGTHS**0.25).sum())


def copying(data: Distinct, masses: Floats) -> tuple[Floats, Floats]:
    """The nats saved on cells of these probabilities, and the chance that the next is a copy.

    They are −∞ and 0 for a group without ties, and for a sketch, which has lost most of them.
    """
    n, tied = data.n, (data.width > 0) & ~data.sketched
    rows = np.flatnonzero((data.counts > 1.5).any(1))
    counts = data.counts[rows]
    start = _STRENGTHS * n
    own = start[:, None] * np.fmax(masses[rows], 1e-100)
    repeats = (special.gammaln(own + counts) - special.gammaln(own) - counts * np.log(own)).sum(1)
    saved = repeats + special.gammaln(start) - special.gammaln(start + n) + n * np.log(start)
    total = log_sum_exp(saved + _LOG_PRIOR, 0)
    chance = (np.exp(saved + _LOG_PRIOR - total) / (1 + _STRENGTHS)).sum(0)
    return np.where(tied, total, -np.inf), np.where(tied, chance, 0.0)
