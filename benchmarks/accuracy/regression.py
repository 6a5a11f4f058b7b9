"""Covariates and groups: `python -m benchmarks.accuracy.regression [SAMPLES]`.

The plug-in limits of lifelines and statsmodels are shown beside ours.
"""

import sys
import warnings
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

import codelength as cl
from benchmarks.accuracy import simulated

LEVELS = np.array([0.01, 0.05, 0.95, 0.99])
NOISE = {"normal": stats.norm(), "lognormal": stats.norm(), "weibull": stats.gumbel_l()}
EQUAL = {
    "exponential": stats.expon(),
    "weibull": stats.weibull_min(2),
    "normal": stats.norm(),
    "poisson": stats.poisson(4),
}


def sample(family, n, censored, rng, slopes=(0.5, -0.3)):
    """Covariates, values and flags, and the true chance of a value below a limit at new ones."""
    frame, new = (
        pd.DataFrame(rng.normal(size=(size, len(slopes)))).add_prefix("x") for size in (n, 50)
    )
    back, forth = (np.asarray, np.asarray) if family == "normal" else (np.exp, np.log)
    values = 10 + frame.to_numpy() @ slopes + 0.5 * NOISE[family].rvs(n, random_state=rng)
    everyone = (
        10
        + np.linalg.norm(slopes) * rng.normal(size=9999)
        + 0.5 * NOISE[family].rvs(9999, random_state=rng)
    )
    end = np.quantile(everyone, 1 - censored) if censored else np.inf

    def below(limits):
        return NOISE[family].cdf((forth(limits) - 10 - new.to_numpy() @ slopes) / 0.5).mean(1)

    return frame, back(np.minimum(values, end)), values > end, new, below


def peer_limits(family, frame, x, running, new):
    if family == "normal":
        import statsmodels.api as sm

        fit = sm.OLS(x, sm.add_constant(frame)).fit()
        return (
            fit.predict(sm.add_constant(new)).to_numpy()
            + np.sqrt(fit.scale) * stats.norm.ppf(LEVELS)[:, None]
        )
    import lifelines

    fitter = lifelines.WeibullAFTFitter() if family == "weibull" else lifelines.LogNormalAFTFitter()
    fitter.fit(frame.assign(x=x, failed=~running), "x", "failed")
    return np.array([fitter.predict_percentile(new, p=1 - level) for level in LEVELS])


def coverage(family, censored, count, peer=False):
    rng, found = np.random.default_rng(0), []
    for _ in range(count):
        frame, x, running, new, below = sample(family, 20, censored, rng)
        if peer:
            found.append(below(peer_limits(family, frame, x, running, new)))
        else:
            fit = cl.regress(
                x, frame, family, terms=list(frame), censored=running if censored else None
            )
            found.append(below(fit.predict(new).ppf(LEVELS[:, None])))
    return np.mean(found, 0)


def right_terms(family, named, count):
    rng, right = np.random.default_rng(0), 0
    for _ in range(count):
        frame, x, *_ = sample(family, 200, 0, rng, (0.25, -0.2, 0, 0, 0, 0))
        right += cl.regress(x, frame, family if named else None).terms == ["x0", "x1"]
    return right / count


def called_different(family, groups, n, named, count):
    rng, by = np.random.default_rng(0), np.arange(groups * n) // n
    samples = (EQUAL[family].rvs(len(by), random_state=rng) for _ in range(count))
    return np.mean([cl.compare(x, by, family if named else None).same < 0.5 for x in samples])


def main(count=2000):
    warnings.simplefilter("ignore")
    simulated.print_header("family", "censored", "under the 1, 5, 95 and 99% limits", "plug-in")
    for family, censored in product(NOISE, (0, 0.3)):
        shares = [coverage(family, censored, count)]
        shares += (
            []
            if family == "normal" and censored
            else [coverage(family, censored, count // 10, True)]
        )
        cells = [", ".join(f"{100 * each:.1f}" for each in found) for found in shares]
        simulated.print_row(family, f"{censored:.0%}", *cells, *[""] * (len(cells) < 2))
    print()
    simulated.print_header("truth", "the right two of six terms", "with no family named")
    for family in NOISE:
        simulated.print_row(
            family, *(f"{right_terms(family, named, count // 8):.0%}" for named in (1, 0))
        )
    print()
    designs = (2, 3), (2, 10), (2, 100), (5, 5), (30, 5)
    simulated.print_header(
        "equal groups", *(f"{groups} of {n}" for groups, n in designs), "2 of 10, unnamed"
    )
    for family in EQUAL:
        shares = [called_different(family, *design, True, count // 8) for design in designs]
        shares.append(called_different(family, 2, 10, False, count // 16))
        simulated.print_row(family, *(f"{share:.1%}" for share in shares))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
