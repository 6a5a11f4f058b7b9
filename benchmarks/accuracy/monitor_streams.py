"""Simulated streams for the monitor's studies, each with one parameter that may change."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import codelength as cl


class Stream(NamedTuple):
    """`draw(rng, parameter, n)` gives values. `shifts` are small and large, up and down."""

    family: str
    draw: Callable
    usual: float
    shifts: tuple = ()

    def __str__(self):
        return f"{self.family} at {self.usual:g}"

    def sample(self, rng, n, parameter=None):
        return self.draw(rng, self.usual if parameter is None else parameter, n).astype(float)


def _normal(rng, mean, n):
    return rng.normal(mean, 1, n)


def _poisson(rng, mean, n):
    return rng.poisson(mean, n)


def _bernoulli(rng, p, n):
    return rng.random(n) < p


def _negative_binomial(rng, mean, n):
    return rng.negative_binomial(3, 3 / (3 + mean), n)


STREAMS = [
    Stream(
        "exponential",
        lambda rng, mean, n: rng.exponential(mean, n),
        1,
        (1.5, 3, 10, 0.6, 0.1, 0.01),
    ),
    Stream("gamma(shape=2)", lambda rng, mean, n: rng.gamma(2, mean / 2, n), 1, (1.3, 4, 0.7, 0.2)),
    Stream("normal(sd=1)", _normal, 0, (0.25, 0.5, 1, 2, -4, 8)),
    Stream("normal", _normal, 0, (0.25, 0.5, 1, 2, -4, 8)),
    Stream("lognormal", lambda rng, meanlog, n: rng.lognormal(meanlog, 1, n), 0),
    Stream("poisson", _poisson, 4, (5, 8, 16, 3, 1)),
    Stream("poisson", _poisson, 0.01),
    Stream("poisson", _poisson, 1000),
    Stream("negative_binomial(size=3)", _negative_binomial, 7),
    Stream("negative_binomial(size=3)", _negative_binomial, 0.01),
    Stream("bernoulli", _bernoulli, 0.2, (0.3, 0.5, 0.9, 0.1, 0.02)),
    Stream("bernoulli", _bernoulli, 0.01),
]


def run_to_alarm(monitor, stream, rng, parameter=None):
    """How many more values it takes, and the change that is reported."""
    first, size = monitor.n, 64
    while not (changes := monitor.update_many(stream.sample(rng, size, parameter)).changes):
        size = min(2 * size, 2048)
    return changes[0].index + 1 - first, changes[0]


def false_alarm_runs(stream, every, runs, rng):
    """The lengths of runs from a new monitor to its first alarm."""
    monitors = (cl.Monitor(stream.family, false_alarm_every=every) for _ in range(runs))
    return np.array([run_to_alarm(monitor, stream, rng)[0] for monitor in monitors])


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names):
    print_row(*names)
    print("|" + "---|" * len(names))
