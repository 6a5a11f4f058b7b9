"""Section III of Schmidt and Makalic's paper: how well exponential values can be predicted."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from codelength.data.columns import Values
from codelength.data.sample import Options
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.fitting import fit
from codelength.numerics.arrays import Floats
from codelength.numerics.exponential_integral import e1_shortfall, scaled_e1
from codelength.numerics.special import digamma_gap, log_ratio

Figures = Floats | np.float64
"""An array, or a number where numbers were given."""


def _positive(name: str, value: ArrayLike, least: float = 0.0) -> Floats:
    array = np.asarray(value, dtype=float)
    if not ((array > 0) & (array >= least) & (array < np.inf)).all():
        need = f"at least {least:g}" if least else "positive"
        raise ValueError(f"{name} must be finite and {need}, not {value!r}.")
    return array


def snml_divergence(rate: ArrayLike, n: ArrayLike, total: ArrayLike) -> Figures:
    """The paper's (13): the KL divergence from the exponential of this true `rate` to the SNML
    predictive after `n` values that sum to `total`.
    """
    n, z = _positive("n", n, 1), _positive("rate", rate) * _positive("total", total)
    # For large n the terms nearly cancel, so each is taken as a departure from z = n.
    shortfall = e1_shortfall(z)
    excess = np.where(z < 1, (n + 1) * scaled_e1(z) - 1, (n - z + shortfall) * scaled_e1(z))
    return (log_ratio(np.atleast_1d(z), n).reshape(excess.shape) + excess)[()]


def snml_risk(n: ArrayLike) -> Figures:
    """The mean of `snml_divergence` over samples of `n` values: ψ(n) + 1/n − log n."""
    n = _positive("n", n, 1)
    return (1 / n - digamma_gap(n))[()]


def plugin_risk(n: ArrayLike) -> Figures:
    """The same for the ML fit: ψ(n) + 1/(n − 1) − log n, which is infinite at n = 1."""
    n = _positive("n", n, 1)
    with np.errstate(divide="ignore"):
        return (1 / (n - 1) - digamma_gap(n))[()]


def rate_posterior(x: Values, *, by: None = None, **options: Unpack[Options]) -> Frozen:
    """The gamma distribution of the rate that the SNML predictive mixes over, from `scipy.stats`.

    Its shape is the number of events and its rate is the total time. `options` are as for `fit`.
    """
    if by is not None:
        raise ValueError("The posterior is for one sample, so it takes no by=.")
    found = fit(x, "exponential", **options | {"step": 0})
    if found.reading.below or found.reading.intervals:
        raise ValueError("The posterior is a gamma only where every failure time is exact.")
    events = found.n - found.reading.censored
    return scipy_stats().gamma(events, scale=found.params["rate"] / events)
