"""What the flexible code and the mixtures cost, where a family fits and where none does."""

from functools import partial

import numpy as np

import codelength as cl
from benchmarks.accuracy.real_limits import normals_by_bic
from benchmarks.timing import Peer, case
from codelength.families.base.catalogue import CONTINUOUS


def limit(x, families=None, **options):
    return cl.predict(x, families, **options).ppf(0.99)


def cases():
    rng = np.random.default_rng()
    for size, n, groups in (("30", 30, 1), ("10⁶", 10**6, 1), ("10,000 × 30", 30, 10_000)):
        x, by = rng.gamma(2.5, 40, n * groups), np.arange(n * groups) // n if groups > 1 else None
        for work, run in (("rank", cl.rank), ("predict, one limit", limit)):
            alone = Peer("the six families alone", partial(run, x, CONTINUOUS, by=by), 1 / 1.3)
            yield case(
                f"{work}, a family fits",
                size,
                run,
                x,
                by=by,
                peers=[alone],
                interface="`by=`" if groups > 1 else "function",
            )
    for n in (1000, 10**5):
        x = np.where(rng.random(n) < 0.3, rng.normal(40, 3, n), rng.lognormal(4.2, 0.2, n)).round(2)
        for work, run, target in (
            ("predict, one limit", limit, 1 if n == 1000 else 5),
            ("rank", cl.rank, None),
        ):
            normals = Peer("scikit-learn's 1 to 4 normals", partial(normals_by_bic, x), target)
            yield case(f"{work}, two modes", f"{n:,}", run, x, peers=[normals])
