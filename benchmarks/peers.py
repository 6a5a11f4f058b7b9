"""The usual ways to choose a distribution and set a limit."""

import warnings

import numpy as np
from scipy import special, stats

SIX = [stats.expon, stats.gamma, stats.weibull_min, stats.lognorm, stats.invgauss, stats.norm]
NAMES = ["Exponential", "Gamma", "Weibull", "LogNormal", "InverseGaussian", "Normal"]


def scipy_fits(x):
    return [law.fit(x) if law is stats.norm else law.fit(x, floc=0) for law in SIX]


def scipy_loop(x):
    return [law.logpdf(x, *fit).sum() for law, fit in zip(SIX, scipy_fits(x), strict=True)]


def scipy_groups(groups):
    return [scipy_loop(x) for x in groups]


def surpyval_best(x, censored=None, names=NAMES):
    import surpyval

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return surpyval.fit_best(
            x, c=None if censored is None else censored.astype(int), include=names
        )


def numpy_ml(x):
    """The six maximised log-likelihoods per value, in plain whole-array NumPy."""
    logs = np.log(x)
    mean, mean_log, var_log = x.mean(), logs.mean(), logs.var()
    gap = np.log(mean) - mean_log
    a = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
    for _ in range(4):
        a -= (np.log(a) - special.digamma(a) - gap) / (1 / a - special.polygamma(1, a))
    centred, k = logs - mean_log, 1.28 / np.sqrt(var_log)
    for _ in range(50):
        powers = np.exp(k * centred)
        total, tilted = powers.sum(), powers * centred
        first = tilted.sum() / total
        step = (first - 1 / k) / (tilted @ centred / total - first**2 + 1 / k**2)
        k = max(k - step, k / 2)
        if abs(step) < 1e-8 * k:
            break
    normal = -0.5 * (np.log(2 * np.pi) + 1)
    return [
        -np.log(mean) - 1,
        a * np.log(a / mean) - special.gammaln(a) + (a - 1) * mean_log - a,
        np.log(k) - np.log(total / len(x)) - mean_log - 1,
        normal - 0.5 * np.log(var_log) - mean_log,
        normal - 0.5 * np.log((1 / x).mean() - 1 / mean) - 1.5 * mean_log,
        normal - 0.5 * np.log(x.var()),
    ]
