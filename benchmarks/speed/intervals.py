"""One named family: its fit, an interval, and the check of fit."""

from functools import partial

import numpy as np
import surpyval
from scipy import stats

import codelength as cl
from benchmarks.timing import Case, Peer, case, command, csv_file


def fit(x, **options):
    return cl.fit(x, "weibull", **options).params


def interval(x, **options):
    return cl.fit(x, "weibull", **options).interval("shape")


def check(x, by=None):
    found = cl.fit(x, "weibull", by=by)
    return found.check() if by is None else found.checks()


def scipy_fit(x):
    return stats.weibull_min.fit(x, floc=0)


def surpyval_interval(x):
    return surpyval.Weibull.fit(x).param_cb("beta")


def scipy_check(x):
    """A tenth of our 199 replicates. Our target for many groups is 0.5 ms each."""
    return stats.goodness_of_fit(stats.weibull_min, x, known_params={"loc": 0}, n_mc_samples=19)


WORK = (
    ("fit, weibull", fit, "SciPy", scipy_fit, 1),
    ("interval, weibull", interval, "surpyval", surpyval_interval, 1),
    ("check of fit, weibull", check, "SciPy's goodness_of_fit", scipy_check, 10),
)


def cases():
    rng = np.random.default_rng()
    for work, ours, name, theirs, scale in WORK:
        for n in (30, 10**4, 10**5):
            x = 900 * rng.weibull(1.7, n)
            yield case(work, f"{n:,}", ours, x, peers=[Peer(name, partial(theirs, x), None, scale)])
        for count in (10, 100, 1000):
            x, size = 900 * rng.weibull(1.7, 30 * count), f"{count:,} × 30"
            peers = [Peer(name, partial(theirs, x[:30]), None, scale * count)]
            yield case(
                work, size, ours, x, by=np.arange(len(x)) // 30, peers=peers, interface="by="
            )
    for n in (30, 10**5, 10**6):
        with csv_file(hours=900 * rng.weibull(1.7, n)) as path:
            yield Case(
                "rank --intervals", "command", f"{n:,}", command("rank", path, "--intervals")
            )
