"""Rounded values: the cover of 95% intervals, and how often the true family wins."""

import sys

import numpy as np
from scipy import optimize, stats

import codelength as cl

N = 2000
TRUTHS = {
    "lognormal": (stats.lognorm(1.0), {"meanlog": 0.0, "sdlog": 1.0}),
    "weibull": (stats.weibull_min(1.5), {"shape": 1.5, "scale": 1.0}),
    "exponential": (stats.expon(), {"rate": 1.0}),
}
# The three families by SciPy alone, over the logs of their parameters.
PLAIN = {
    "lognormal": lambda at: stats.lognorm(np.exp(at[1]), scale=np.exp(at[0])),
    "weibull": lambda at: stats.weibull_min(np.exp(at[1]), scale=np.exp(at[0])),
    "exponential": lambda at: stats.expon(scale=np.exp(at[0])),
}


def cover(x, by, name, params, **options):
    fits = cl.fit(x, name, by=by, **options)
    limits = {each: fits.interval(each) for each in params}
    return [np.mean((low < params[p]) & (params[p] < high)) for p, (low, high) in limits.items()]


def bic_winner(x, step):
    """With the true step known, and the cells' exact likelihood."""
    values, counts = np.unique(x, return_counts=True)

    def bic(name):
        def cost(at):
            law = PLAIN[name](at)
            return -counts @ np.log(law.sf(values - step / 2) - law.sf(values + step / 2) + 1e-300)

        start = np.zeros(1 if name == "exponential" else 2)
        return optimize.minimize(cost, start).fun + len(start) / 2 * np.log(len(x))

    return min(PLAIN, key=bic)


def percent(shares):
    return ", ".join(f"{100 * share:.1f}" for share in shares)


def main(samples):
    rng, by = np.random.default_rng(11), np.arange(samples).repeat(N)
    print("| Family | Step ÷ median | Cover | Cover with `step=0` | Wins | Wins by cells' BIC |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (law, params) in TRUTHS.items():
        for ratio in (0.01, 0.1, 0.5, 1, 2):
            step = ratio * law.median()
            x = np.round(law.rvs(samples * N, random_state=rng) / step) * step
            # Taken as exact, a zero must be moved for a family to hold it.
            naive = cover(np.where(x, x, step / 2), by, name, params, step=0)
            some = x.reshape(-1, N)[:100]
            ours = np.mean([cl.rank(row, list(TRUTHS))[0].family.name == name for row in some])
            plain = np.mean([bic_winner(row, step) == name for row in some])
            cells = [name, ratio, percent(cover(x, by, name, params)), percent(naive)]
            print(
                "|", " | ".join(map(str, [*cells, f"{ours:.0%}", f"{plain:.0%}"])), "|", flush=True
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
