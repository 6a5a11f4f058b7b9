"""`rank` and `predict`, for the six continuous families."""

from functools import partial

import numpy as np

import codelength as cl
from benchmarks import peers
from benchmarks.timing import Case, Peer, case, command, csv_file, script

SCIPY_SCRIPT = """
import sys, numpy
from benchmarks.peers import scipy_loop
print(scipy_loop(numpy.loadtxt(sys.argv[1], skiprows=1)))
"""
SURPYVAL_SCRIPT = """
import sys, numpy
from benchmarks.peers import surpyval_best
print(surpyval_best(*numpy.loadtxt(sys.argv[1], delimiter=",", skiprows=1, unpack=True)))
"""


def limit(x, **options):
    return cl.predict(x, **options).ppf(0.99)


def table(x, **options):
    return cl.rank(x, **options).to_dict()


def loop(x, target=None):
    """SciPy's time is linear in n, so past a million values it is given a million."""
    part = np.asarray(x[: 10**6], dtype=float)
    return Peer("SciPy loop", partial(peers.scipy_loop, part), target, len(x) / len(part))


def columns(rng):
    for n, target in ((30, 8), (300, None), (10**4, None), (10**6, 100), (10**7, 100)):
        x = rng.gamma(2.5, 40, n)
        others = [loop(x, target)]
        if n >= 10**6:
            others.append(Peer("plain NumPy", partial(peers.numpy_ml, x), 2))
            others.append(Peer("NumPy's sort", partial(np.sort, x), 1 / 1.5))
        else:
            others.append(Peer("surpyval", partial(peers.surpyval_best, x)))
        yield case("rank", f"{n:,}", cl.rank, x, peers=others)
        scale, target = max(n / 10**6, 1), 2 if n == 30 else None
        fits = Peer("SciPy's fits", partial(peers.scipy_fits, x[: 10**6]), target, scale)
        yield case("predict, one limit", f"{n:,}", limit, x, peers=[fits])
    n = 10**6
    awkward = {
        "heavy ties": np.ceil(rng.exponential(20, n)) / 10,
        "gamma shape 0.05": rng.gamma(0.05, 1, n),
        "offset by 1e5 sd": rng.normal(1e5, 1, n),
        "float32": rng.lognormal(3, 1, n).astype("f4"),
        "strided": rng.weibull(4, 3 * n)[::3],
    }
    for kind, x in awkward.items():
        others = [loop(x, 100), Peer("plain NumPy", partial(peers.numpy_ml, x), 2)]
        yield case(f"rank, {kind}", f"{n:,}", cl.rank, x, peers=others)
    for n in (30, 10**6):
        x = rng.poisson(4, n)
        yield case("rank, small counts: nine families", f"{n:,}", cl.rank, x, peers=[loop(x + 0.5)])
        x = np.ceil(rng.lognormal(6, 1, n))
        yield case("rank, whole numbers: nine families", f"{n:,}", cl.rank, x, peers=[loop(x, 5)])


def groups(rng):
    unequal = np.ceil(rng.lognormal(3, 0.9, 10_000)).astype(int) + 2
    for size, sizes, targets in (
        ("100 × 30", np.full(100, 30), (None, None)),
        ("10,000 × 30", np.full(10_000, 30), (200, 100)),
        ("10,000 unequal", unequal, (200, 100)),
        ("100,000 × 30", np.full(100_000, 30), (200, 100)),
    ):
        by = np.repeat(np.arange(len(sizes)), sizes)
        x = rng.weibull(rng.uniform(0.7, 3, len(sizes))[by]) * rng.lognormal(5, 1, len(sizes))[by]
        some = np.split(x, np.cumsum(sizes))[:100]
        for work, function, target in zip(
            ("rank", "predict, one limit"), (table, limit), targets, strict=True
        ):
            peer = Peer("SciPy loop", partial(peers.scipy_groups, some), target, len(sizes) / 100)
            yield case(work, size, function, x, by=by, peers=[peer], interface="by=")


def censored(rng):
    def draw(n):
        life, age = 900 * rng.weibull(1.7, n), rng.uniform(0, 1600, n)
        return np.minimum(life, age), age < life

    for n, target in ((30, 10), (1000, None), (10**5, 5)):
        x, running = draw(n)
        others = [Peer("surpyval", partial(peers.surpyval_best, x, running), target)]
        if n == 30:
            unlimited = partial(peers.surpyval_best, x, running, None)
            others.append(Peer("surpyval with its default families", unlimited, target))
        yield case("rank, censored", f"{n:,}", cl.rank, x, censored=running, peers=others)
    for count in (10, 100, 1000):
        x, running = draw(count * 30)
        peer = Peer("surpyval", partial(peers.surpyval_best, x[:30], running[:30]), scale=count)
        options = {"censored": running, "by": np.arange(len(x)) // 30, "interface": "by="}
        for work, function in (("rank", table), ("predict, one limit", limit)):
            size = f"{count:,} × 30"
            yield case(f"{work}, censored", size, function, x, peers=[peer], **options)
    life, by = 900 * rng.weibull(1.7, 16_000), np.arange(16_000) // 8
    age = rng.uniform(0, 1300, len(life))
    peer = Peer("itself uncensored", partial(limit, life, by=by), 1 / 15)
    options = {"censored": age < life, "by": by, "interface": "by=", "peers": [peer]}
    yield case("predict, 60% censored", "2,000 × 8", limit, np.minimum(life, age), **options)
    for n in (30, 10**5, 10**6):
        x, running = draw(n)
        with csv_file(hours=x, running=running.astype(int)) as path:
            run = command("rank", path, "--censored", "running")
            others = [Peer("a surpyval script", script(SURPYVAL_SCRIPT, path))]
            yield Case("rank, censored", "command", f"{n:,}", run, others)


def failures(x, running):
    return cl.predict(x, "weibull", censored=running).failures(300).interval(0.9)


def fleet(rng):
    for n in (1000, 10**6):
        life, age = 9000 * rng.weibull(1.7, n), rng.uniform(0, 1600, n)
        x, running = np.minimum(life, age), age < life
        peer = Peer("its fit", partial(cl.fit, x, "weibull", censored=running), 1 / 10)
        yield case("failures in a fleet", f"{n:,}", failures, x, running, peers=[peer])


def commands(rng):
    for n in (30, 300_000, 3_000_000):
        with csv_file(hours=rng.gamma(2.5, 40, n)) as path:
            others = [Peer("a SciPy script", script(SCIPY_SCRIPT, path))]
            start = [Peer("`import scipy.stats`", script("import scipy.stats"), 1)] * (n == 30)
            yield Case("rank", "command", f"{n:,}", command("rank", path), others + start)
            yield Case("predict", "command", f"{n:,}", command("predict", path), others)
            run = command("rank", path, "--plot", path.with_suffix(".png"))
            yield Case("rank --plot", "command", f"{n:,}", run)
    for count in (100, 10_000, 100_000):
        x = rng.gamma(2.5, 40, 30 * count)
        peer = Peer(
            "SciPy loop", partial(peers.scipy_groups, x[:3000].reshape(-1, 30)), None, count / 100
        )
        with csv_file(part=np.arange(len(x)) // 30, hours=x) as path:
            for name in ("rank", "predict"):
                run = command(name, path, "--by", "part", "--output", path.with_name("out.csv"))
                yield Case(f"{name} --by --output", "command", f"{count:,} × 30", run, [peer])


def cases():
    rng = np.random.default_rng()
    for kind in (columns, groups, censored, fleet, commands):
        yield from kind(rng)
