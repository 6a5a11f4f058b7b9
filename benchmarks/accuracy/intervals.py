"""How often 95% intervals hold the truth: `python -m benchmarks.accuracy.intervals [SAMPLES]`."""

import sys

import numpy as np

import codelength as cl
from benchmarks.accuracy import simulated

DESIGNS = {
    "n = 5": (5, None),
    "n = 30": (30, None),
    "n = 20, half censored at a fixed time": (20, "fixed"),
    "n = 20, half censored at random": (20, "random"),
}


def coverage(family: str, n: int, censoring: str | None, count: int) -> dict[str, float]:
    """Among the samples that can be fitted."""
    law, rng = simulated.truth(family), np.random.default_rng(1)
    found = simulated.fits(family, *simulated.samples(family, count, n, censoring, rng))
    columns, fitted = found.intervals().to_dict(), np.isfinite(found.log_likelihood)
    shares = {}
    for name, true in (
        simulated.TRUTHS[family] | {"mean": law.mean(), "B10": law.ppf(0.1)}
    ).items():
        low, high = (np.array(columns[name + end], dtype=float) for end in ("_lower", "_upper"))
        shares[name] = np.mean(((low <= true) & (true <= high))[fitted])
    return shares


def unnamed_coverage(family: str, count: int) -> float:
    """Of the B10 interval that `rank` gives to groups of 8 units, half censored at a fixed time."""
    x, running = simulated.samples(family, count, 8, "fixed", np.random.default_rng(1))
    by = np.arange(x.size) // 8
    columns = cl.rank(x.ravel(), censored=running.ravel(), by=by).intervals().to_dict()
    low, high = (np.array(columns["B10" + end], dtype=float) for end in ("_lower", "_upper"))
    true = simulated.truth(family).ppf(0.1)
    return np.mean(((low <= true) & (true <= high))[~np.isnan(low)])


def main(count: int = 1000) -> None:
    simulated.print_header("family", "of", *DESIGNS)
    for family in simulated.TRUTHS:
        columns = [
            {}
            if censoring and family in simulated.COUNTS
            else coverage(family, n, censoring, count)
            for n, censoring in DESIGNS.values()
        ]
        for name in columns[0]:
            cells = [f"{100 * column[name]:.1f}" if column else "" for column in columns]
            simulated.print_row(family, name, *cells)
    print()
    simulated.print_header("truth", "B10 with no family named")
    for family in simulated.TRUTHS:
        if family not in simulated.COUNTS:
            simulated.print_row(family, f"{100 * unnamed_coverage(family, count):.1f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
