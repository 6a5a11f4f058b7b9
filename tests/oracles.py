"""Slow, plain calculations that share nothing with the package."""

import mpmath as mp
import numpy as np
from scipy import optimize, special, stats

CONTINUOUS = ["exponential", "gamma", "weibull", "lognormal", "inverse_gaussian", "normal"]
COUNTS = ["poisson", "geometric", "negative_binomial", "bernoulli"]


def log_integral(log_f, start, size):
    """Over the real line, in pieces that grow away from the peak."""
    top = optimize.minimize_scalar(lambda t: -float(log_f(t)), bracket=(start - 0.01, start)).x
    height = log_f(top)
    steps = np.geomspace(0.5 / np.sqrt(size), 60, 14)
    edges = top + np.concatenate([-steps[::-1], [0], steps])
    nodes, weights = np.polynomial.legendre.leggauss(14)
    total = 0.0
    for side in (slice(14, None), slice(14, None, -1)):
        for a, b in zip(edges[side], edges[side][1:], strict=False):
            values = [float(mp.exp(log_f((a + b + (b - a) * u) / 2) - height)) for u in nodes]
            part = abs(b - a) / 2 * (weights @ values)
            total += part
            if part < 1e-13 * total:
                break
    return height + np.log(total)


def bayes_length(x, family):
    """log I(m) − log I(n + m), from the integrals as published, in 40 digits."""
    with mp.workdps(40):
        log_i, m = _log_i(np.asarray(x, dtype=np.longdouble), family)
        return float(log_i(mp.mpf(m)) - log_i(mp.mpf(len(x) + m)))


def _exact(value):
    return mp.mpf(float(value)) + mp.mpf(float(value - float(value)))


def _log_i(x, family):
    mean = _exact(x.mean())
    if family == "exponential":
        return lambda n: mp.loggamma(n) - n * mp.log(n * mean), 1
    if family == "geometric":
        return lambda n: mp.log(mp.beta(n, n * mean + 0.5)), 1
    if family == "bernoulli":
        return lambda n: mp.log(mp.beta(n * mean + 0.5, n * (1 - mean) + 0.5)), 0
    if family in ("poisson", "negative_binomial"):
        return _log_i_of_counts(x, mean, family)
    if family == "normal":
        v = _exact(x.var())
        return lambda n: mp.loggamma(n / 2) - n / 2 * mp.log(n * v * mp.pi) - mp.log(n) / 2, 2
    logs = np.log(x)
    mean_log = _exact(logs.mean())
    if family == "lognormal":
        return lambda n: _log_i(logs, "normal")[0](n) - n * mean_log, 2

    def gamma(n, t):
        a = mp.exp(t)
        prior = mp.log(a * mp.zeta(2, a) - 1) / 2 + t
        rate_out = mp.loggamma(n * a) - n * a * mp.log(n * mean)
        return rate_out + n * ((a - 1) * mean_log - mp.loggamma(a)) + prior

    top, reciprocal = logs.max(), _exact((1 / x).mean())
    below = (logs - top).astype(float)

    def weibull(n, t):
        k = mp.exp(t)
        log_mean = mp.log(np.exp(float(k) * below).mean()) + k * _exact(top)
        return mp.loggamma(n) + n * (t + (k - 1) * mean_log - mp.log(n) - log_mean)

    def inverse_gaussian(n, t):
        drift = mp.exp(t) / mean
        cost = n / 2 * (mean * drift**2 - 2 * drift + reciprocal)
        shape_out = mp.loggamma((n + 1) / 2) - (n + 1) / 2 * mp.log(cost)
        return shape_out - n / 2 * mp.log(2 * mp.pi) - 1.5 * n * mean_log + t / 2

    integrand, start, sharpness = {
        "gamma": (gamma, -np.log(float(logs.var())), 1),
        "weibull": (weibull, -np.log(float(logs.std())), 1),
        "inverse_gaussian": (inverse_gaussian, 0.0, 1 + 1 / float(logs.var())),
    }[family]
    return lambda n: log_integral(lambda t: integrand(n, t), start, float(n) * sharpness), 2


def _log_i_of_counts(x, mean, family):
    values, counts = np.unique(x.astype(float), return_counts=True)

    def mean_loggamma(shift):
        terms = (int(c) * mp.loggamma(v + shift) for v, c in zip(values, counts, strict=True))
        return mp.fsum(terms) / len(x)

    base = mean_loggamma(1)
    if family == "poisson":
        return lambda n: mp.loggamma(n * mean + 0.5) - (n * mean + 0.5) * mp.log(n) - n * base, 1

    def integrand(n, t):
        r = mp.exp(t)
        prior = mp.log(r * mean / ((1 + r) * (mean + r))) + t / 2
        ways = mean_loggamma(r) - mp.loggamma(r) - base
        return n * ways + mp.log(mp.beta(n * r, n * mean + 0.5)) + prior

    return lambda n: log_integral(lambda t: integrand(n, t), 0.0, float(n)), 2


def on_a_grid(family, a, b):
    """A SciPy distribution at two log parameters, with the logs of Jeffreys' and the prediction
    prior over them. The normal's first parameter is its mean."""
    if family == "normal":
        return stats.norm(a, np.exp(b)), -b, 0 * b
    if family == "lognormal":
        return stats.lognorm(np.exp(b), scale=np.exp(a)), -b, 0 * b
    if family == "weibull":
        return stats.weibull_min(np.exp(b), scale=np.exp(a)), b, 0 * b
    if family == "gamma":
        shape = np.exp(b)
        prior = np.log(special.polygamma(1, shape) - 1 / shape) / 2 + b
        return stats.gamma(shape, scale=np.exp(a - b)), prior + b / 2, prior
    return stats.invgauss(np.exp(a - b), scale=np.exp(b)), (b - a) / 2, -a / 2


def cutoff_prior(law, fitted, running, failures, added=None):
    """The log of the factor that survivors bring to the prior. The laws are SciPy's."""
    if not len(running):
        return 0.0
    met = -fitted.logsf(running)
    age, share = np.average(running, weights=met), min(met.sum() / failures, 1.0)
    with np.errstate(all="ignore"):
        total = np.where(law.cdf(age) < 1e-9, law.logcdf(age), np.log(-law.logsf(age)))
        slope = law.logpdf(age) - law.logsf(age) - total
        factor = share * slope + (share / 2 if added is None else added) * total
    return np.where(np.isfinite(factor), factor, -np.inf)


class GridPosterior:
    """Brute force over both parameters, for data of order 1."""

    def __init__(self, x, censored, family, points=351):
        u = np.linspace(-1, 1, points)
        reach = {"gamma": 6.5, "weibull": 6.5, "inverse_gaussian": 4.3}.get(family, 7.5)
        a, b = np.meshgrid(np.sinh(reach * u) / 2, np.sinh(3.3 * u), sparse=True)
        self.log_area = np.log(np.cosh(reach * u)[None, :] * np.cosh(3.3 * u)[:, None])
        with np.errstate(all="ignore"):
            self.law, self.jeffreys, self.prior = on_a_grid(family, a, b)
            terms = [
                self.law.logsf(v) if running else self.law.logpdf(v)
                for v, running in zip(x, censored, strict=True)
            ]
            self.log_likelihood = np.fmax(sum(terms), -1e300)
        self.n = len(x) - sum(censored)

    def bayes_length(self):
        before, after = (
            special.logsumexp(size / self.n * self.log_likelihood + self.jeffreys + self.log_area)
            for size in (2, self.n + 2)
        )
        return before - after

    def predictive(self, method, x):
        weights = special.softmax(self.log_likelihood + self.prior + self.log_area)
        with np.errstate(all="ignore"):
            return np.nansum(weights * getattr(self.law, method)(x))
