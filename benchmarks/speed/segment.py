"""`segment`, beside skchange, fastcpd and ruptures."""

import math
from functools import partial

import fastcpd
import numpy as np
import ruptures
from skchange.detectors import FPOP

import codelength as cl
from benchmarks.timing import Case, Peer, case, command, csv_file, script

UNIT_NORMAL = cl.families.Normal(sd=1)
SCRIPT = """
import math, sys, numpy
from skchange.detectors import FPOP
x = numpy.loadtxt(sys.argv[1], skiprows=1)
print(FPOP(penalty=2 * math.log(len(x))).fit_predict(x[:, None]))
"""


def series(kind, n, changes, irregular=False):
    """Levels of 1 and 3 in turn or, if `irregular`, random levels that change at random places."""
    rng = np.random.default_rng()
    levels = 1.0 + 2 * (np.arange(n) * (changes + 1) // n % 2)
    if irregular:
        places = np.sort(rng.choice(n, changes, replace=False))
        levels = rng.lognormal(1, 1, changes + 1)[places.searchsorted(np.arange(n))]
    return getattr(rng, kind)(levels).astype(float)


def fpop(x):
    # Its cost is twice the negative log-likelihood, so this is log n nats a change.
    return FPOP(penalty=2 * math.log(len(x))).fit_predict(x[:, None])


def pelt(x):
    return ruptures.KernelCPD("linear", min_size=1).fit_predict(x, pen=2 * math.log(len(x)))


def one_size(n, changes, irregular=False):
    size = f"{n:,} values, {changes:,} {'irregular ' * irregular}change{'s' * (changes != 1)}"
    x, waits, counts = (
        series(k, n, changes, irregular) for k in ("normal", "exponential", "poisson")
    )
    penalty = math.log(n)
    peers = [Peer("skchange FPOP", partial(fpop, x), 2)]
    # Its time is quadratic in the length of a segment.
    if n * n / (changes + 1) <= 1e8:
        peers.append(Peer("ruptures KernelCPD", partial(pelt, x), 0.5 if n == 100 else 2))
    yield case(
        "segment, normal mean, penalty",
        size,
        cl.segment,
        x,
        UNIT_NORMAL,
        penalty=penalty,
        peers=peers,
    )
    gaussian = [Peer("skchange FPOP on normal values", partial(fpop, x), 0.5)]
    for family, values in (("exponential", waits), ("poisson", counts)):
        work = f"segment, {family}, penalty"
        yield case(work, size, cl.segment, values, family, penalty=penalty, peers=gaussian)
    one_pass = Peer(
        "itself with a penalty", partial(cl.segment, waits, "exponential", penalty=penalty), 1 / 4
    )
    yield case("segment, exponential", size, cl.segment, waits, "exponential", peers=[one_pass])
    peers = [Peer("fastcpd", partial(fastcpd.detect_mean_variance, x), 10)]
    work = "segment, mean and variance, penalty"
    yield case(work, size, cl.segment, x, "normal", penalty=2 * penalty, peers=peers)
    named = Peer("itself with normal named", partial(cl.segment, x, "normal"), 1 / 15)
    yield case("segment, no family", size, cl.segment, x, peers=[named])


def cases():
    for n, changes in ((100, 1), (10**4, 10), (10**6, 0), (10**6, 10), (10**6, 10**4)):
        yield from one_size(n, changes)
    yield from one_size(10**6, 1000, irregular=True)

    x = series("exponential", 10**7, 10)
    one_pass = partial(cl.segment, family="exponential", penalty=math.log(len(x)))
    tenth = Peer("itself on a tenth, times 10", partial(one_pass, x[::10].copy()), 1 / 1.3, 10)
    size = "10,000,000 values, 10 changes"
    yield case("segment, exponential, penalty", size, one_pass, x, peers=[tenth])

    for groups in (10, 100, 1000):
        x, by = series("normal", 200 * groups, 2 * groups - 1), np.repeat(np.arange(groups), 200)
        loop = Peer("skchange FPOP", lambda x=x: [fpop(part) for part in x.reshape(-1, 200)], 2)
        size, options = f"{groups:,} groups of 200", {"by": by, "interface": "by="}
        work = "segment, normal mean, penalty"
        yield case(
            work, size, cl.segment, x, UNIT_NORMAL, penalty=math.log(200), peers=[loop], **options
        )
        yield case("segment, no family", size, cl.segment, x, **options)

    for n in (100, 10**5, 10**6):
        with csv_file(value=series("normal", n, 3)) as path:
            run = command("segment", path, "-f", UNIT_NORMAL.name, "--penalty", str(math.log(n)))
            peers = [Peer("an skchange script", script(SCRIPT, path))]
            yield Case("segment, normal mean, penalty", "command", f"{n:,} values", run, peers)
            yield Case("segment, no family", "command", f"{n:,} values", command("segment", path))
