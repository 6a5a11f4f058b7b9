"""Limits when many units show few failures: `python -m benchmarks.accuracy.few_failures [SAMPLES]`.

The rival is the likelihood ratio, which is worked out here on its own.
"""

import sys
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

import codelength as cl
from benchmarks.accuracy import simulated

FAMILIES = ("weibull", "lognormal", "exponential")
SIZES = ((3, 100), (3, 2000), (6, 500), (20, 100), (20, 2000))
COHORTS = 12


class Design(NamedTuple):
    family: str
    failures: int
    units: int
    staggered: bool

    def __str__(self):
        return (
            f"{self.failures} of {self.units:,}, {'staggered' if self.staggered else 'fixed end'}"
        )

    def cohorts(self):
        """The age that each would reach, and its size."""
        count, law = COHORTS if self.staggered else 1, simulated.truth(self.family)
        shares = np.arange(1, count + 1) / count
        sizes = np.diff(np.rint(shares * self.units), prepend=0).astype(int)
        end = optimize.brentq(lambda end: sizes @ law.cdf(end * shares) - self.failures, 0, 1e4)
        return end * shares, sizes

    def draw(self, count, rng):
        """The options of a call with a group for each sample."""
        (ages, sizes), law = self.cohorts(), simulated.truth(self.family)
        failed = rng.binomial(sizes, law.cdf(ages), (count, len(ages)))
        sample, cohort = (np.repeat(at.ravel(), failed.ravel()) for at in np.indices(failed.shape))
        lives = law.ppf(rng.random(len(cohort)) * law.cdf(ages)[cohort])
        return {
            "x": np.append(lives, np.tile(ages, count)),
            "censored": np.arange(len(lives) + failed.size) >= len(lives),
            "weights": np.append(np.ones(len(lives)), sizes - failed),
            "by": np.append(sample, np.repeat(np.arange(count), len(ages))),
        }


def designs():
    return [Design(f, *size, s) for f, size, s in product(FAMILIES, SIZES, (False, True))]


def ratio_limits(family, x, running, weights, age):
    """The likelihood ratio's 95% limits, from the edge of its region."""
    logs, n = np.log(x / age), weights[~running].sum()

    def height(z, log_shape):
        """`z` is the standardised log of `age`."""
        each = z[..., None] + np.exp(log_shape)[..., None] * logs
        if family == "lognormal":
            terms = np.where(running, special.log_ndtr(-each), -each * each / 2)
        else:
            terms = each * ~running - np.exp(each)
        return terms @ weights + n * log_shape

    free = family != "exponential"
    top = optimize.minimize(lambda at: -height(at[0], at[1] * free), [-2.0, 0.0], method="BFGS")
    turns = np.linspace(0, 2 * np.pi, 180, endpoint=False) if free else np.array([0, np.pi])
    rays = np.linalg.cholesky(top.hess_inv) @ [np.cos(turns), np.sin(turns)] * [[1], [free]]
    near, far = np.zeros(len(turns)), np.full(len(turns), 12.0)
    for _ in range(16):
        middle = (near + far) / 2
        z, log_shape = top.x[:, None] * [[1], [free]] + middle * rays
        inside = height(z, log_shape) > -top.fun - special.chdtri(1, 0.05) / 2
        near, far = np.where(inside, middle, near), np.where(inside, far, middle)
    normal = family == "lognormal"
    score = special.ndtri if normal else lambda share: np.log(-np.log1p(-share))
    edges = {f"B{p}": age * np.exp((score(p / 100) - z) / np.exp(log_shape)) for p in (1, 10)}
    edges["survival"] = special.ndtr(-z) if normal else np.exp(-np.exp(z))
    edges["shape"] = np.exp(-log_shape if normal else log_shape)
    return {name: (edge.min(), edge.max()) for name, edge in edges.items()}


def interval_figures(design, count):
    """For each quantity: how often each limit is on the wrong side, and the median width ratio."""
    rows, law = design.draw(count, np.random.default_rng(1)), simulated.truth(design.family)
    fits, age = cl.fit(**rows, family=design.family), design.cohorts()[0][-1]
    table = fits.intervals(["B1", "B10"], at=age).to_dict()
    truths = {"B1": law.ppf(0.01), "B10": law.ppf(0.1), "survival": law.sf(age)}
    columns = {"B1": "B1", "B10": "B10", "survival": f"survival_at_{age:.12g}"}
    if shape := {"weibull": "shape", "lognormal": "sdlog"}.get(design.family):
        truths["shape"], columns["shape"] = simulated.TRUTHS[design.family][shape], shape
    fitted = np.flatnonzero(np.isfinite(fits.log_likelihood))
    compared = np.flatnonzero(fits.log_likelihood < 0)[:1000]
    rivals = [
        ratio_limits(
            design.family,
            *(rows[name][rows["by"] == at] for name in ("x", "censored", "weights")),
            age,
        )
        for at in compared
    ]
    figures = {}
    for name, true in truths.items():
        ours = np.array([table[columns[name] + end] for end in ("_lower", "_upper")], float)
        theirs = np.transpose([rival[name] for rival in rivals])
        # A survival is compared by its cumulative hazard, whose log has no end.
        widths = [
            np.ptp(np.log(-np.log(ends) if name == "survival" else ends), 0)
            for ends in (ours[:, compared], theirs)
        ]
        misses = [
            [np.mean(low > true), np.mean(high < true)] for low, high in (ours[:, fitted], theirs)
        ]
        figures[name] = *misses[0], np.median(widths[0] / widths[1]), max(misses[1])
    return figures


def fleet_coverage(design, family, count):
    """Of the 90% range for the failures in as long again as the oldest unit has run."""
    rng, law, ages = np.random.default_rng(2), simulated.truth(design.family), design.cohorts()[0]
    rows = design.draw(count, rng)
    low, high = cl.predict(**rows, families=family).failures(ages[-1]).interval(0.9)
    running = rows["weights"][rows["censored"]].reshape(count, -1).astype(int)
    chances = 1 - law.sf(ages + ages[-1]) / law.sf(ages)
    failed = rng.binomial(running, chances, (50, *running.shape)).sum(-1)
    return np.mean(((low <= failed) & (failed <= high))[:, ~np.isnan(low)])


def main(count=4000):
    names = ("shape", "B1", "B10", "survival")
    simulated.print_header("family", "failures", *names, "fleet", "fleet, no family")
    for design in designs():
        with np.errstate(all="ignore"):
            found = interval_figures(design, count)
        form = "{:.1%}, {:.1%}; {:.2f} ({:.1%})"
        cells = [form.format(*found[name]) if name in found else "" for name in names]
        for family, share in ((design.family, 4), (None, 10)):
            cells.append(f"{fleet_coverage(design, family, count // share):.1%}")
        simulated.print_row(design.family, design, *cells)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
