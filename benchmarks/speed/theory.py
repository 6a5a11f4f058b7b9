"""Closed-form lengths and per-value lengths, beside the NumPy passes that they cannot avoid."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import codelength as cl
from benchmarks.timing import Case, Peer, case, command, csv_file
from codelength.codes import CNML, SNML
from codelength.complexity import parametric_complexity

SIZE = 10**7
# The aim is to take at most three times as long as the passes.
TARGET = 1 / 3


def _length(x, family, code, by=None):
    return cl.fit(x, family, by=by).length(code)


def _each(x, family):
    return SNML().lengths(cl.fit(x, family))


def _passes(x, *functions):
    """NumPy's time for each function over the values, with nothing in between."""
    names = ", ".join(function.__name__ for function in functions)
    return [Peer(f"NumPy {names}", lambda: [function(x) for function in functions], TARGET)]


def cases() -> Iterator[Case]:
    rng, size = np.random.default_rng(), "10^7 values"
    x = rng.exponential(size=SIZE)
    for family, code, passes in (
        ("exponential", "cnml", [np.sum]),
        ("exponential", "mml87", [np.sum]),
        ("normal", "cnml", [np.sum, np.sum]),
        ("lognormal", "cnml", [np.log, np.sum, np.sum]),
        ("exponential", CNML("average"), [np.log, np.sum, np.sum]),
    ):
        work = f"{family} length, {code}"
        yield case(work, size, _length, x, family, code, peers=_passes(x, *passes))
    for family, passes in (
        ("exponential", [np.sum, np.cumsum, np.log]),
        ("normal", [np.sum, np.sum, np.cumsum, np.cumsum, np.log]),
    ):
        work = f"{family} snml length of each value"
        yield case(work, size, _each, x, family, peers=_passes(x, *passes))
    for family in ("bernoulli", "categorical(categories=10000)"):
        work = f"parametric complexity, {family}"
        yield Case(work, "function", "n = 10^9", partial(parametric_complexity, family, 10**9))
    for n in (30, 10**5, 10**6):
        yield case("every code, exponential", f"{n:,}", cl.compare_codes, x[:n], "exponential")
    for count in (100, 10**4, 10**5):
        by, size = np.arange(30 * count) // 30, f"{count:,} × 30"
        work = "exponential length, cnml"
        yield case(work, size, _length, x[: len(by)], "exponential", "cnml", by=by, interface="by=")
    for n in (30, 10**5, 10**6):
        with csv_file(wait=x[:n]) as path:
            yield Case("codes", "command", f"{n:,}", command("codes", path, "-f", "exponential"))
