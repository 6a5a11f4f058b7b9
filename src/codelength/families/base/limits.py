"""Limits in closed form, and those of one-parameter families."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from codelength.families.base.exponential_family import ExponentialFamily
from codelength.families.base.family import Family
from codelength.numerics.arrays import Floats
from codelength.numerics.search import root

Ends = tuple[Floats, Floats]


def _mean_one_gamma(shape: Floats, tail: float) -> Ends:
    """A chi-square on 2·shape degrees, over its degrees."""
    return special.gammaincinv(shape, tail) / shape, special.gammainccinv(shape, tail) / shape


def _chance(successes: Floats, failures: Floats, tail: float, stopped: bool = False) -> Ends:
    """Clopper and Pearson's limits; `stopped` is for trials that end at a given success."""
    low = special.betaincinv(successes, failures + 1, tail)
    high = special.betaincinv(successes + (not stopped), failures, 1 - tail)
    return np.where(successes > 0, low, 0.0), np.where(failures > 0, high, 1.0)


def _gamma_rate(family: Any, n: Floats, rate: Floats, tail: float) -> Ends:
    low, high = _mean_one_gamma(n * family.known.get("shape", 1.0), tail)
    return rate * low, rate * high


def _poisson_rate(family: Any, n: Floats, rate: Floats, tail: float) -> Ends:
    events = np.rint(n * rate)
    low = np.where(events > 0, special.gammaincinv(events, tail), 0.0)
    return low / n, special.gammainccinv(events + 1, tail) / n


def _binomial_p(family: Any, n: Floats, p: Floats, tail: float) -> Ends:
    trials = n * family.known.get("trials", 1.0)
    return _chance(np.rint(trials * p), np.rint(trials * (1 - p)), tail)


def _geometric_p(family: Any, n: Floats, p: Floats, tail: float) -> Ends:
    return _chance(n, np.rint(n * (1 - p) / p), tail, stopped=True)


def _known_size_mean(family: Any, n: Floats, mean: Floats, tail: float) -> Ends:
    size = family.known["size"]
    low, high = _chance(n * size, np.rint(n * mean), tail, stopped=True)
    return size * (1 - high) / high, size * (1 - low) / low


def _known_sd_mean(family: Any, n: Floats, mean: Floats, tail: float) -> Ends:
    reach = -special.ndtri(tail) * family.known["sd"] / np.sqrt(n)
    return mean - reach, mean + reach


def _known_mean_sd(family: Any, n: Floats, sd: Floats, tail: float) -> Ends:
    low, high = _mean_one_gamma(n / 2, tail)
    return sd / np.sqrt(high), sd / np.sqrt(low)


def _laplace_scale(family: Any, n: Floats, scale: Floats, tail: float) -> Ends:
    low, high = _mean_one_gamma(n, tail)
    return scale / high, scale / low


def _likelihood_ratio(family: ExponentialFamily, n: Floats, best: Floats, tail: float) -> Ends:
    """Where the signed root of the deviance reaches the normal's limits. It is not exact."""
    (name,) = family.parameters
    eta = family.to_natural(**{name: best})
    mean, error = family.to_mean(eta), 1 / np.sqrt(n * family.fisher(eta))
    goal = special.ndtri(np.array([[tail], [1 - tail]])) + np.zeros_like(n)

    def excess(u: Floats) -> Floats:
        gain = family.log_partition(eta + u * error) - family.log_partition(eta) - u * error * mean
        return np.sign(u) * np.sqrt(2 * n * np.abs(gain)) - goal

    # In long data the deviance is quadratic, and its terms cancel.
    reach = np.where(n > 1e8, goal, root(excess, goal))
    low, high = family.from_natural(eta + reach * error)[name]
    return low, high


Limits = Callable[[Any, Floats, Floats, float], Ends]
_ONE_PARAMETER: dict[tuple[str, ...], Limits] = {
    ("exponential", "rate"): _gamma_rate,
    ("gamma", "rate"): _gamma_rate,
    ("poisson", "rate"): _poisson_rate,
    ("bernoulli", "p"): _binomial_p,
    ("binomial", "p"): _binomial_p,
    ("geometric", "p"): _geometric_p,
    ("negative_binomial", "mean"): _known_size_mean,
    ("laplace", "scale"): _laplace_scale,
    ("normal", "mean"): _known_sd_mean,
    ("normal", "sd"): _known_mean_sd,
}


def one_parameter(family: Family) -> Limits | None:
    """From the family, n, the estimate and a tail's chance, to both limits."""
    general = _likelihood_ratio if isinstance(family, ExponentialFamily) and family.scalar else None
    return _ONE_PARAMETER.get((family.title, *family.parameters), general)


def normal_sd(n: Floats, sd: Floats, tail: float) -> Ends:
    """`sd` has the divisor n, here and below."""
    return _known_mean_sd(None, n - 1, sd * np.sqrt(n / (n - 1)), tail)


def normal_quantile(n: Floats, mean: Floats, sd: Floats, share: float, tail: float) -> Ends:
    """By the non-central t, which is Student's at the median. NaN where SciPy's search fails."""
    sizes, places = np.unique(n, return_inverse=True)
    chances = np.array([[tail], [1 - tail]])
    if share == 0.5:
        t = special.stdtrit(sizes - 1, chances)
    else:
        t = special.nctdtrit(sizes - 1, special.ndtri(share) * np.sqrt(sizes), chances)
    low, high = mean + t[:, places] * sd / np.sqrt(n - 1)
    return low, high


def inverse_gaussian(n: Floats, mean: Floats, shape: Floats, tail: float) -> dict[str, Ends]:
    """Chhikara and Folks's limits. The mean has no upper one if the values are too dispersed."""
    reach = -special.stdtrit(n - 1, tail) * np.sqrt(mean / shape / (n - 1))
    low, high = _mean_one_gamma((n - 1) / 2, tail)
    return {
        "mean": (mean / (1 + reach), mean / np.maximum(1 - reach, 0.0)),
        "shape": (shape * low * (n - 1) / n, shape * high * (n - 1) / n),
    }
