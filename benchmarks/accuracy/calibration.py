"""Do the limits hold at their level? Each sample's coverage is read from the true distribution."""

import sys

import numpy as np
from scipy import stats

import codelength as cl

LEVELS = np.array([[0.95], [0.99]])
NAMED = [
    ("exponential", "", stats.expon()),
    ("normal", "", stats.norm()),
    ("lognormal", "", stats.lognorm(1)),
    ("weibull", "", stats.weibull_min(1.5)),
    *(("gamma", f", shape {a}", stats.gamma(a)) for a in (0.5, 1, 2, 10)),
    *(("inverse_gaussian", f", mean/shape {m}", stats.invgauss(m)) for m in (0.2, 2)),
]
TRUTHS = [
    stats.expon(),
    stats.gamma(0.5),
    stats.gamma(3),
    stats.weibull_min(0.7),
    stats.weibull_min(2),
    stats.lognorm(0.5),
    stats.lognorm(1.2),
]
# Each family counts equally, however many shapes it has above.
TRUTH_WEIGHTS = [2, 1, 1, 1, 1, 1, 1]
# A plugged-in Weibull is sometimes wrong by millions of nats, which would swamp any mean.
WORST = 10.0
FOUR = ["exponential", "gamma", "weibull", "lognormal"]


def labels(samples, n):
    return np.repeat(np.arange(samples), n)


def table(title, header, rows):
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def with_error(shares):
    return f"{100 * shares.mean():.2f} ± {100 * shares.std() / np.sqrt(len(shares)):.2f}"


def named(rng, samples=20_000, n=5):
    for family, detail, truth in NAMED:
        x, by = truth.rvs(samples * n, random_state=rng), labels(samples, n)
        ours, usual = (
            truth.cdf(cl.predict(x, family, by=by, method=method).ppf(LEVELS))
            for method in ("universal", "plugin")
        )
        yield [family + detail, *map(with_error, ours), *(f"{100 * c.mean():.1f}" for c in usual)]


def rival(rng, samples=2000, n=5):
    """fitdistcp's calibrating prior for the gamma. It imports only on Python 3.12 or later."""
    from fitdistcp import gamma

    truth = stats.gamma(2)
    samples = truth.rvs((samples, n), random_state=rng)
    limits = [gamma.ppf(x, LEVELS.ravel())["cp_quantiles"] for x in samples]
    yield ["gamma, shape 2", *map(with_error, truth.cdf(limits).T)]


def risks(truth, x, by, families, method):
    """The mean chance of passing the 99% limit, and the mean KL divergence from the truth."""
    predictive = cl.predict(x, families, by=by, method=method)
    score, weights = np.polynomial.hermite_e.hermegauss(24)
    at = np.where(score < 0, truth.ppf(stats.norm.cdf(score)), truth.isf(stats.norm.sf(score)))
    kept = np.abs(score) < 5
    at, weights = at[kept, None], weights[kept] / weights[kept].sum()
    divergence = weights @ (truth.logpdf(at) - predictive.logpdf(at))
    return truth.sf(predictive.ppf(0.99)).mean(), np.minimum(divergence, WORST).mean()


def unnamed(rng, samples=2000):
    for n in (5, 10, 30):
        by, found = labels(samples, n), []
        for truth in TRUTHS:
            x = truth.rvs(samples * n, random_state=rng)
            ways = (None, "universal"), (FOUR, "plugin")
            found.append([risks(truth, x, by, *way) for way in ways])
        (ours, our_risk), (usual, usual_risk) = np.average(found, 0, TRUTH_WEIGHTS)
        each = np.array(found)[:, 0, 0]
        spread = f"{each.min():.2%} to {each.max():.2%}"
        yield [
            str(n),
            f"{ours:.2%}",
            spread,
            f"{usual:.2%}",
            f"{our_risk:.3f}",
            f"{usual_risk:.3f}",
        ]


def censored(rng, samples=600, n=20):
    for family, detail, truth in [*NAMED[:4], NAMED[6], NAMED[8]]:
        row = [family + detail]
        for at_random in (False, True):
            life = truth.rvs(samples * n, random_state=rng)
            age = truth.rvs(samples * n, random_state=rng) if at_random else truth.median()
            predictive = cl.predict(
                np.minimum(life, age), family, censored=age < life, by=labels(samples, n)
            )
            lower, upper = truth.cdf(predictive.ppf([[0.05], [0.95]]))
            fitted = ~np.isnan(upper)
            row += [with_error(upper[fitted]), with_error(1 - lower[fitted])]
        yield row


if __name__ == "__main__":
    rng = np.random.default_rng(2027)
    table(
        "Named, n = 5: % covered", ["Truth", "95%", "99%", "Plug-in 95%", "Plug-in 99%"], named(rng)
    )
    header = ["n", "99% limit exceeded", "By truth", "Usual practice", "KL risk", "Usual practice"]
    table("No family named", header, unnamed(rng))
    header = ["Truth", "Fixed: upper", "Fixed: lower", "Random: upper", "Random: lower"]
    table("Half censored, n = 20: % covered by 95% limits", header, censored(rng))
    if sys.version_info >= (3, 12):
        table("fitdistcp, n = 5: % covered", ["Truth", "95%", "99%"], rival(rng))
