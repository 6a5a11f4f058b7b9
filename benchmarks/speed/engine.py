"""Fits that have no closed form: values in intervals, and the GEV."""

from functools import partial

import numpy as np
import surpyval
from scipy import stats

import codelength as cl
from benchmarks.timing import Case, Peer, case, command, csv_file


def fit(x, family, **options):
    return cl.fit(x, family, **options).params


def surpyval_fit(lower, upper):
    return surpyval.Weibull.fit(xl=lower, xr=upper)


def inspected(rng, n):
    """Each unit has its own times of inspection, so no two intervals are alike."""
    life = 900 * rng.weibull(1.7, n)
    return life * rng.uniform(0.6, 1, n), life + rng.uniform(0, 300, n)


def cases():
    rng, work = np.random.default_rng(), "fit, weibull, in intervals"
    for n in (50, 10**5):
        lower, upper = inspected(rng, n)
        peer = Peer("surpyval", partial(surpyval_fit, lower, upper), 5)
        yield case(work, f"{n:,}", fit, lower, "weibull", upper=upper, peers=[peer])
        x = stats.genextreme(-0.1, 50, 8).rvs(n, random_state=rng)
        peer = Peer("SciPy", partial(stats.genextreme.fit, x), 5)
        yield case("fit, gev", f"{n:,}", fit, x, "gev", peers=[peer])
    (lower, upper), by = inspected(rng, 50_000), np.arange(50_000) // 50
    peer = Peer("surpyval", partial(surpyval_fit, lower[:50], upper[:50]), scale=1000)
    options = {"upper": upper, "by": by, "peers": [peer], "interface": "by="}
    yield case(work, "1,000 × 50", fit, lower, "weibull", **options)
    for n in (50, 10**6):
        with csv_file(**dict(zip(("after", "by"), inspected(rng, n), strict=True))) as path:
            run = command("rank", path, "-c", "after", "--upper", "by")
            yield Case("rank --upper", "command", f"{n:,}", run)
