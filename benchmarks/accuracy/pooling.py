"""What small groups gain by borrowing: `python -m benchmarks.accuracy.pooling [DATA FOLDER]`."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import codelength as cl
from benchmarks.accuracy import simulated

POPULATIONS = {
    "log means with sd 0.4": lambda rng, n: rng.normal(0, 0.4, n),
    "sd 3": lambda rng, n: rng.normal(0, 3, n),
    "two equal clusters, 20 times apart": lambda rng, n: np.log(20) * (rng.random(n) < 0.5),
    "one in twenty is 20 times higher": lambda rng, n: np.log(20) * (rng.random(n) < 0.05),
    "one in twenty is 20 times lower": lambda rng, n: -np.log(20) * (rng.random(n) < 0.05),
}
# Data set, values and groups.
REAL = (("insect_sprays", "count", "spray"), ("proschan_all", -1, 0))


def figures(population, groups, seed, family="exponential"):
    """The KL risk and the share above the 99% limit: alone, and then pooled."""
    rng = np.random.default_rng(seed)
    means, by = np.exp(POPULATIONS[population](rng, groups)), np.arange(3 * groups) // 3
    x, (nodes, weights) = rng.exponential(means[by]), np.polynomial.laguerre.laggauss(20)
    found = []
    for pool in (False, True):
        life = cl.predict(x, family, by=by, pool=pool)
        losses = -weights @ life.logpdf(nodes[:, None] * means) - 1 - np.log(means)
        found += [losses.mean(), np.exp(-life.ppf(0.99) / means).mean()]
    return found


def real_figures(values, labels, repeats=20):
    """From 3 values of each group, the quantile loss on its others and the share above 95%."""
    rng, codes, levels = (
        np.random.default_rng(0),
        pd.factorize(labels)[0],
        np.array([[0.05], [0.5], [0.95]]),
    )
    losses, above = np.zeros((2, 3))
    for _ in range(repeats):
        known = pd.Series(rng.random(len(codes))).groupby(codes).rank().to_numpy() <= 3
        x, by = values[known], codes[known]
        rivals = [cl.predict(x, by=by, pool=pool).ppf(levels) for pool in (False, True)]
        rivals.append(np.quantile(x, levels) + np.zeros(by.max() + 1))
        for at, limits in enumerate(rivals):
            errors = values[~known] - limits[:, codes[~known]]
            losses[at] += np.nanmean(np.maximum(levels * errors, (levels - 1) * errors)) / repeats
            above[at] += np.mean(errors[-1] > 0) / repeats
    return losses, above


def main(folder=None):
    simulated.print_header(
        "groups of 3", "levels", "KL risk alone", "pooled", "over 99%: alone", "pooled"
    )
    for groups, seeds in ((1000, 5), (10, 200)):
        for name in POPULATIONS:
            risk, over, pooled, pooled_over = np.mean(
                [figures(name, groups, s) for s in range(seeds)], 0
            )
            simulated.print_row(
                groups, name, f"{risk:.3f}", f"{pooled:.3f}", f"{over:.2%}", f"{pooled_over:.2%}"
            )
    if folder:
        print()
        simulated.print_header("data", "alone", "pooled", "quantiles of all")
        for name, values, labels in REAL:
            frame = pd.read_csv(Path(folder, f"{name}.csv"))
            columns = (
                frame[c] if isinstance(c, str) else frame.iloc[:, c] for c in (values, labels)
            )
            found = zip(*real_figures(*(each.to_numpy() for each in columns)), strict=True)
            simulated.print_row(name, *(f"{loss:.3g}; {share:.1%}" for loss, share in found))


if __name__ == "__main__":
    main(*sys.argv[1:])
