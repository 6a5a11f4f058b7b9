"""`segment`, beside skchange, fastcpd and ruptures."""

import math
import tempfile
from functools import partial
from pathlib import Path

import fastcpd
import numpy as np
import ruptures
from skchange.detectors import FPOP

import codelength as cl
from benchmarks.timing import Case, Peer, case, command

UNIT_NORMAL = cl.families.Normal(sd=1)


def series(kind, n, changes):
    """Levels of 1 and 3 in turn."""
    rng = np.random.default_rng(0)
    return getattr(rng, kind)(1.0 + 2 * (np.arange(n) * (changes + 1) // n % 2)).astype(float)


def fpop(x):
    # Its cost is twice the negative log-likelihood, so this is log n nats a change.
    return FPOP(penalty=2 * math.log(len(x))).fit_predict(x[:, None])


def pelt(x):
    return ruptures.KernelCPD("linear", min_size=1).fit_predict(x, pen=2 * math.log(len(x)))


def one_size(n, changes):
    size, penalty = f"{n:,} values, {changes:,} changes", math.log(n)
    x, waits = series("normal", n, changes), series("exponential", n, changes)
    peers = [Peer("skchange FPOP", partial(fpop, x), 2)]
    # These two are quadratic in the length of a segment.
    slow_peers_finish = n * n / (changes + 1) <= 1e8 and n <= 10**4
    if slow_peers_finish:
        peers.append(Peer("ruptures KernelCPD", partial(pelt, x), 2))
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
    for family, values in (("exponential", waits), ("poisson", series("poisson", n, changes))):
        work = f"segment, {family}, penalty"
        yield case(work, size, cl.segment, values, family, penalty=penalty, peers=gaussian)
    one_pass = Peer(
        "itself with a penalty", partial(cl.segment, waits, "exponential", penalty=penalty), 1 / 4
    )
    yield case("segment, exponential", size, cl.segment, waits, "exponential", peers=[one_pass])
    both = Peer("fastcpd", partial(fastcpd.detect_mean_variance, x), 10)
    peers = [both] * (n * n / (changes + 1) <= 1e8)
    work = "segment, mean and variance, penalty"
    yield case(work, size, cl.segment, x, "normal", penalty=2 * penalty, peers=peers)
    named = Peer("itself with normal named", partial(cl.segment, x, "normal"), 1 / 15)
    yield case("segment, no family", size, cl.segment, x, peers=[named])


def cases():
    for n, changes in ((100, 1), (10**4, 10), (10**6, 0), (10**6, 10), (10**6, 10**4)):
        yield from one_size(n, changes)

    x = series("exponential", 10**7, 10)
    one_pass = partial(cl.segment, family="exponential", penalty=math.log(len(x)))
    tenth = Peer("itself on a tenth, times 10", partial(one_pass, x[::10].copy()), 1 / 1.3, 10)
    size = "10,000,000 values, 10 changes"
    yield case("segment, exponential, penalty", size, one_pass, x, peers=[tenth])

    for groups in (10, 1000):
        x, by = series("normal", 200 * groups, 2 * groups - 1), np.repeat(np.arange(groups), 200)
        loop = Peer("skchange FPOP", lambda x=x: [fpop(part) for part in x.reshape(-1, 200)], 2)
        size, options = f"{groups:,} groups of 200", {"by": by, "interface": "by="}
        work = "segment, normal mean, penalty"
        yield case(
            work, size, cl.segment, x, UNIT_NORMAL, penalty=math.log(200), peers=[loop], **options
        )
        if groups < 1000:
            yield case("segment, no family", size, cl.segment, x, **options)

    with tempfile.TemporaryDirectory() as folder:
        for n in (100, 10**4, 10**6):
            path = Path(folder, f"{n}.csv")
            np.savetxt(path, series("normal", n, 3), "%.6f", header="value", comments="")
            yield Case("segment, no family", "command", f"{n:,} values", command("segment", path))
