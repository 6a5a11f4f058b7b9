"""The monitor beside two builds of FOCuS, on streams that do not change."""

import sys
from functools import partial
from importlib.util import find_spec

import numpy as np

import codelength as cl
from benchmarks.accuracy.monitor_streams import STREAMS
from benchmarks.timing import Case, Peer, case, command, csv_file, script

# Each peer's name for the family, and a threshold that gives about our rate of false alarms.
FAMILIES = {
    "exponential": ("Exponential", {"family": "gamma", "shape": 1.0}),
    "normal": ("Gaussian", {"family": "gaussian"}),
    "poisson": ("Poisson", {"family": "poisson"}),
    "bernoulli": ("Bernoulli", {"family": "bernoulli"}),
}
THRESHOLD = 10.5
PEER_VALUES = 20_000
SCRIPT = f"""
import sys
from changepoint_online import Focus, Gaussian
focus = Focus(Gaussian())
for row, line in enumerate(list(open(sys.argv[1]))[1:]):
    focus.update(float(line))
    if focus.statistic() >= {THRESHOLD}:
        print(row, focus.changepoint())
        focus = Focus(Gaussian())
"""


def one_by_one(family, values):
    update = cl.Monitor(family).update
    for value in values:
        if update(value).alarm:
            pass


def at_once(family, values):
    return cl.Monitor(family).update_many(values)


def many_streams(monitors, labels, values):
    update = monitors.update
    for label, value in zip(labels, values, strict=True):
        update(label, value)


def without_a_family(rng, compiled_peer):
    values = rng.normal(size=10**5)
    few = values[:PEER_VALUES].tolist()
    peer = partial(focus_cpt, "normal", few)
    peers = [Peer("focus-cpt", peer, 1)] * compiled_peer
    yield case("`update`, no family", f"{len(few):,}", one_by_one, None, few, peers=peers)
    peers = [Peer("focus-cpt", peer, 3, len(values) / len(few))] * compiled_peer
    yield case("`update_many`, no family", f"{len(values):,}", at_once, None, values, peers=peers)
    monitors, labels = cl.Monitors(), np.arange(len(values)) % 10_000
    for label in range(10_000):
        monitors.stream(label).update_many(rng.normal(size=1100))
    peers = [Peer("one stream", partial(one_by_one, None, values.tolist()), 0.5)]
    arguments = monitors, labels.tolist(), values.tolist()
    yield case(
        "`update`, 10,000 streams", f"{len(values):,}", many_streams, *arguments, peers=peers
    )


def changepoint_online(family, values):
    import changepoint_online as peer

    cost = getattr(peer, FAMILIES[family][0])
    focus = peer.Focus(cost())
    for value in values:
        focus.update(value)
        if focus.statistic() >= THRESHOLD:
            focus = peer.Focus(cost())


def focus_cpt(family, values):
    from focus_cpt import Detector

    focus, options = Detector("univariate"), FAMILIES[family][1]
    for value in values:
        focus.update(value)
        if (focus.get_statistics(**options)["stat"] or 0) >= THRESHOLD:
            focus = Detector("univariate")


def focus_cpt_offline(family, values):
    from focus_cpt import focus_offline

    for first in range(0, len(values), 25_000):
        focus_offline(values[first : first + 25_000], np.inf, "univariate", **FAMILIES[family][1])


def cases():
    compiled_peer = find_spec("focus_cpt") is not None
    if not compiled_peer:
        print("Going on without focus-cpt, which needs libqhull-dev to build.", file=sys.stderr)
    rng = np.random.default_rng()
    yield from without_a_family(rng, compiled_peer)
    for family in FAMILIES:
        values = next(each for each in STREAMS if each.family == family).sample(rng, 10**6)
        few = values[:PEER_VALUES].tolist()
        peers = [Peer("changepoint-online", partial(changepoint_online, family, few), 5)]
        peers += [Peer("focus-cpt", partial(focus_cpt, family, few), 2)] * compiled_peer
        yield case(f"`update`, {family}", f"{len(few):,}", one_by_one, family, few, peers=peers)
        for n in (1000, 10**5, 10**6) if family == "normal" else (10**5,):
            looped = partial(focus_cpt, family, few[:n])
            peers = [
                Peer("focus-cpt", looped, 5, max(n / len(few), 1)),
                Peer("focus-cpt offline", partial(focus_cpt_offline, family, values[:n])),
            ] * compiled_peer
            yield case(
                f"`update_many`, {family}", f"{n:,}", at_once, family, values[:n], peers=peers
            )
    for n in (1000, 10**5, 10**6):
        with csv_file(value=rng.normal(size=n)) as path:
            peers = [Peer("a changepoint-online script", script(SCRIPT, path))]
            run = command("monitor", path, "--family", "normal")
            yield Case("monitor", "command", f"{n:,}", run, peers)
