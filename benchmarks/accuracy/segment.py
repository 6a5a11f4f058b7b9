"""False alarms, power and interval coverage of `segment`, on simulated series.

An argument sets the number of series in each cell.
"""

import sys

import numpy as np
from scipy import signal

import codelength as cl


def ar1(rng, n, coefficient=0.7):
    return signal.lfilter([1], [1, -coefficient], rng.normal(size=n + 100))[100:]


NOISE = {
    "normal": lambda rng, n: rng.normal(size=n),
    "exponential": lambda rng, n: rng.exponential(size=n),
    "gamma, shape 2": lambda rng, n: rng.gamma(2, size=n),
    "lognormal": lambda rng, n: rng.lognormal(size=n),
    "lognormal plus 100": lambda rng, n: 100 + rng.lognormal(size=n),
    "Poisson, mean 4": lambda rng, n: rng.poisson(4, n),
    "negative binomial, mean 8, size 2": lambda rng, n: rng.negative_binomial(2, 0.2, n),
    "negative binomial, mean 9.5, size 0.5": lambda rng, n: rng.negative_binomial(0.5, 0.05, n),
    "Bernoulli, 0.3": lambda rng, n: rng.binomial(1, 0.3, n),
    "normal, rounded to its sd": lambda rng, n: np.round(rng.normal(10, 1, n)),
    "Student's t(3)": lambda rng, n: rng.standard_t(3, n),
    "AR(1), 0.7": ar1,
}


def false_alarms(noise, n, runs, seed=0):
    rng = np.random.default_rng([seed, n])
    return np.mean([bool(cl.segment(noise(rng, n)).changes) for _ in range(runs)])


def doubling(runs, family="exponential", seed=0):
    """The share of runs that find a change, and of lone changes whose interval holds the truth."""
    rng = np.random.default_rng(seed)
    results = [cl.segment(rng.exponential(np.repeat([1, 2], 100)), family) for _ in range(runs)]
    lone = [result.intervals[0] for result in results if len(result.changes) == 1]
    found = np.mean([bool(result.changes) for result in results])
    return found, np.mean([low <= 100 <= high for low, high in lone])


def many_changes(family="exponential", seed=0):
    """How many of 999 changes by a factor of 3, 100 values apart, are counted."""
    means = np.repeat(np.tile([1, 3], 500), 100)
    return len(cl.segment(np.random.default_rng(seed).exponential(means), family).changes)


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 1000
    print("| Series with no change | False alarms, n = 50 | n = 1,000 |\n|---|--:|--:|")
    for name, noise in NOISE.items():
        rates = (f"{false_alarms(noise, n, runs):.1%}" for n in (50, 1000))
        print(f"| {name} | {' | '.join(rates)} |", flush=True)
    print("\n| Family | Doubling found | Interval holds it | Of 999, counted |\n|---|--:|--:|--:|")
    for family in ("exponential", None):
        found, held = doubling(runs, family)
        counts = [many_changes(family, seed) for seed in range(5)]
        counted = f"{min(counts)} to {max(counts)}"
        print(f"| {family or 'not named'} | {found:.1%} | {held:.1%} | {counted} |")
