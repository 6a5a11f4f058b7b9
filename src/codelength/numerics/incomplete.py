"""The incomplete gamma and beta functions, where SciPy's lose their digits or their speed."""

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.special import softplus

# Past this shape x's own rounding spoils the incomplete gamma and beta functions, while the normal
# approximation to the cube root has an error below 1e-8.
NEAR_NORMAL = 1e7
# Below this log of its argument, such a function is the first term of its series.
LEADING_TERM = -600.0


def upper_gamma(shape: Floats, y: Floats) -> Floats:
    """SciPy's upper function is several times slower for small y, so it is kept for far tails."""
    upper = np.asarray(1 - special.gammainc(shape, y))
    far = upper < 1e-5
    if far.any():
        upper[far] = special.gammaincc(*(np.broadcast_to(a, far.shape)[far] for a in (shape, y)))
    return upper


def incomplete_beta(a: Floats, b: Floats, logit: Floats, upper: bool) -> Floats:
    """A tail of Beta(a, b) at the point with this logit, so that both ends keep their digits."""
    if upper:
        a, b, logit = b, a, -logit
    a, b, logit = np.broadcast_arrays(a, b, logit)
    huge = np.minimum(a, b) > NEAR_NORMAL
    if huge.any():
        # Paulson's normal approximation to the cube root of an F ratio.
        own, other, third = 1 / (9 * a), 1 / (9 * b), np.minimum(logit - np.log(a / b), 300) / 3
        score = (np.expm1(third) + own - other * np.exp(third)) / np.sqrt(
            own + other * np.exp(2 * third)
        )
        rest = incomplete_beta(np.where(huge, 1.0, a), np.where(huge, 1.0, b), logit, False)
        return np.where(huge, special.ndtr(score), rest)
    tail = np.asarray(special.betainc(a, b, special.expit(logit)), dtype=np.float64)
    # Near 1 the point has lost digits. The complement is ten times slower, so it is kept for there.
    rounded = logit > 11
    if rounded.any():
        tail[rounded] = special.betaincc(b[rounded], a[rounded], special.expit(-logit[rounded]))
    far = np.abs(logit) > -LEADING_TERM
    if far.any():
        a, b, logit = a[far], b[far], logit[far]
        near_end = np.where(logit < 0, a, b)
        log_mass = -near_end * softplus(np.abs(logit)) - np.log(near_end) - special.betaln(a, b)
        tail[far] = np.where(logit < 0, np.exp(log_mass), -np.expm1(log_mass))
    return tail
