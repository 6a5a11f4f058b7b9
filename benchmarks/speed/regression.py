"""Covariates, comparing and pooling."""

from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
from lifelines import WeibullAFTFitter

import codelength as cl
from benchmarks.timing import Case, Peer, case, command, csv_file


def rows(rng, n, size):
    frame = pd.DataFrame(rng.normal(size=(n, size))).add_prefix("x")
    levels = np.exp(1 + frame.iloc[:, :3].to_numpy() @ [0.5, -0.3, 0.2])
    lives, ends = levels * rng.weibull(1.7, n), rng.uniform(0, 12, n)
    return frame, np.minimum(lives, ends), lives > ends, rng.poisson(levels)


def given(x, frame, family, **options):
    return cl.regress(x, frame, family, terms=list(frame), **options).coefficients


def chosen(x, frame, family, **options):
    found = cl.regress(x, frame, family, **options)
    return found.coefficients, found.inclusion


def lifelines(table):
    return WeibullAFTFitter().fit(table, "x", "failed").confidence_intervals_


def glm(counts, frame):
    return sm.GLM(counts, sm.add_constant(frame), sm.families.Poisson()).fit().conf_int()


def newton(counts, frame):
    return sm.Poisson(counts, sm.add_constant(frame)).fit(disp=0).conf_int()


def limits(x, family, by, pool):
    return cl.predict(x, family, by=by, pool=pool).ppf(0.99)


def cases():
    rng = np.random.default_rng()
    for n, target in ((50, 5), (2000, None), (10**5, 2)):
        (frame, x, running, counts), size = rows(rng, n, 5), f"{n:,}"
        peers = [Peer("lifelines", partial(lifelines, frame.assign(x=x, failed=~running)), target)]
        yield case(
            "regress, weibull, 5 terms",
            size,
            given,
            x,
            frame,
            "weibull",
            censored=running,
            peers=peers,
        )
        peers = [
            Peer(f"statsmodels' {name}", partial(peer, counts, frame), 2 if n == 10**5 else None)
            for name, peer in (("GLM", glm), ("Poisson", newton))
        ]
        yield case("regress, poisson, 5 terms", size, given, counts, frame, "poisson", peers=peers)
    for n in (200, 20_000):
        frame, x, running, _ = rows(rng, n, 10)
        peers = [Peer("one fit", partial(given, x, frame, "weibull", censored=running), 1 / 30)]
        for family in ("weibull", None):
            work = f"regress, choosing among 10 terms{' and the families' * (not family)}"
            yield case(work, f"{n:,}", chosen, x, frame, family, censored=running, peers=peers)
    by = np.arange(300_000) // 3
    x = rng.exponential(rng.lognormal(0, 0.4, 10**5)[by])
    for family in ("exponential", "weibull", None):
        peers = [Peer("no pooling", partial(limits, x, family, by, False), 1 / 3)]
        work = f"predict, pooled, {family or 'any family'}"
        yield case(work, "100,000 × 3", limits, x, family, by, True, peers=peers, interface="by=")
    for groups, n in ((2, 30), (8, 10**4), (3000, 5)):
        by = np.arange(groups * n) // n
        yield case(
            "compare",
            f"{groups:,} × {n:,}",
            cl.compare,
            rng.weibull(1.7, len(by)) * (1 + by % 2),
            by,
        )
    for n in (50, 10**6):
        frame, x, running, _ = rows(rng, n, 5)
        with csv_file(hours=x, running=1 * running, **frame) as path:
            options = "-c", "hours", "--censored", "running", "--on", ",".join(frame)
            yield Case("regress", "command", f"{n:,}", command("regress", path, *options))
