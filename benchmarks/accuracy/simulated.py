"""Known truths, and the ways in which their samples get censored."""

import numpy as np

import codelength as cl

CONTINUOUS = {
    "exponential": {"rate": 0.01},
    "gamma": {"shape": 2.0, "rate": 0.02},
    "weibull": {"shape": 1.5, "scale": 100.0},
    "lognormal": {"meanlog": 4.0, "sdlog": 0.8},
    "inverse_gaussian": {"mean": 100.0, "shape": 200.0},
    "normal": {"mean": 100.0, "sd": 20.0},
}
COUNTS = {
    "poisson": {"rate": 3.0},
    "geometric": {"p": 0.3},
    "negative_binomial": {"mean": 6.0, "size": 1.5},
}
TRUTHS = CONTINUOUS | COUNTS


def truth(family: str):
    """The distribution, from `scipy.stats`."""
    return cl.families.resolve(family).to_scipy(**TRUTHS[family])


def samples(family: str, count: int, n: int, censoring: str | None, rng: np.random.Generator):
    """Values and flags of shape (count, n). Censoring, "fixed" or "random", takes half of them."""
    law = truth(family)
    lives = law.rvs((count, n), random_state=rng).astype(float)
    if censoring is None:
        return lives, np.zeros(lives.shape, dtype=bool)
    ends = law.median() if censoring == "fixed" else law.rvs((count, n), random_state=rng)
    return np.minimum(lives, ends), lives > ends


def fits(family: str, values, censored):
    """One fit for each row."""
    by = np.repeat(np.arange(len(values)), values.shape[1])
    return cl.fit(values.ravel(), family, censored=censored.ravel(), by=by)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))
