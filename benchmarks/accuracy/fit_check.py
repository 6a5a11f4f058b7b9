"""False alarms and power of the check: `python -m benchmarks.accuracy.fit_check [SAMPLES]`."""

import sys

import numpy as np

import codelength as cl
from benchmarks.accuracy import simulated
from benchmarks.accuracy.simulated import CONTINUOUS

# Size, censoring, and the step that values are rounded to, in standard deviations.
DESIGNS = {
    "n = 8": (8, None, 0),
    "n = 30": (30, None, 0),
    "n = 1000": (1000, None, 0),
    "n = 1000, rounded": (1000, None, 0.5),
    "n = 20, fixed": (20, "fixed", 0),
    "n = 20, random": (20, "random", 0),
    "n = 1000, random": (1000, "random", 0),
}
ALTERNATIVES = {
    "two normal modes, 6 sd apart": lambda rng, n: rng.normal(20 + 6 * rng.integers(0, 2, n)),
    "uniform": lambda rng, n: rng.uniform(1, 2, n),
    "Student's t, 3 degrees": lambda rng, n: 100 + rng.standard_t(3, n),
    "exponential, cut off by a timeout at its 90% point": lambda rng, n: np.minimum(
        rng.exponential(size=n), np.log(10)
    ),
}


def false_alarms(family: str, n: int, censoring: str | None, step: float, count: int) -> float:
    """Among the samples that can be fitted and checked."""
    values, censored = simulated.samples(family, count, n, censoring, np.random.default_rng(1))
    if step:
        step *= simulated.truth(family).std()
        values = np.rint(values / step) * step
    checks = [fit.check() for fit in simulated.fits(family, values, censored).values() if fit]
    return float(np.mean([check.rejected for check in checks if check.verdict != "unchecked"]))


def main(count: int = 400) -> None:
    simulated.print_header("true family", *DESIGNS)
    for family in simulated.TRUTHS:
        cells = [
            ""
            if family in simulated.COUNTS and (censoring or step)
            else f"{100 * false_alarms(family, n, censoring, step, count):.1f}"
            for n, censoring, step in DESIGNS.values()
        ]
        simulated.print_row(family, *cells)
    print()
    sizes, rng = (15, 30, 100, 300), np.random.default_rng(2)
    simulated.print_header("truth", *(f"n = {n}" for n in sizes))
    for name, draw in ALTERNATIVES.items():
        shares = (
            np.mean(
                [
                    cl.rank(draw(rng, n), list(CONTINUOUS)).check().nothing_fits
                    for _ in range(count // 10)
                ]
            )
            for n in sizes
        )
        simulated.print_row(name, *(f"{100 * share:.0f}" for share in shares))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
