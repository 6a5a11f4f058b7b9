"""The delay to an alarm beside FOCuS's, at the same measured mean run to a false alarm.

`python -m benchmarks.accuracy.monitor_delay [false_alarm_every]`. FOCuS is changepoint-online's,
with the parameter unknown before and after. It is always told the normal's sd.
"""

import sys
from functools import cache

import changepoint_online as peer
import numpy as np

import codelength as cl
from benchmarks.accuracy.monitor_streams import (
    STREAMS,
    false_alarm_runs,
    print_header,
    print_row,
    run_to_alarm,
)

BEFORE, RUNS, PEER_VALUES = 500, 300, 2_000_000
COSTS = {
    "exponential": peer.Exponential,
    "gamma(shape=2)": lambda: peer.Gamma(shape=2),
    "normal(sd=1)": peer.Gaussian,
    "normal": peer.Gaussian,
    "poisson": peer.Poisson,
    "bernoulli": peer.Bernoulli,
}


def records(focus, stream, rng, height, parameter=None):
    """FOCuS's greatest statistic so far, at each value until it reaches `height`."""
    heights = []
    while True:
        for value in stream.sample(rng, 256, parameter).tolist():
            focus.update(value)
            heights.append(focus.statistic())
            if heights[-1] >= height:
                return np.maximum.accumulate(heights)


@cache
def peer_runs(cost, stream, every):
    """Thresholds, and FOCuS's mean run to a false alarm at each."""
    rng, thresholds = np.random.default_rng(0), np.log(every) + np.linspace(0.0, 2.0, 41)
    runs, spent = [], 0
    while spent < PEER_VALUES or len(runs) < 100:
        heights = records(peer.Focus(cost()), stream, rng, thresholds[-1])
        runs.append(np.searchsorted(heights, thresholds) + 1)
        spent += len(heights)
    return thresholds, np.mean(runs, 0)


def peer_delay(stream, shift, threshold, rng):
    """The delay in one stream that reached the change without an alarm."""
    while True:
        focus = peer.Focus(COSTS[stream.family]())
        for value in stream.sample(rng, BEFORE).tolist():
            focus.update(value)
            if focus.statistic() >= threshold:
                break
        else:
            return len(records(focus, stream, rng, threshold, shift))


def our_delay(stream, shift, every, rng):
    while True:
        monitor = cl.Monitor(stream.family, false_alarm_every=every)
        if not monitor.update_many(stream.sample(rng, BEFORE)).changes:
            return run_to_alarm(monitor, stream, rng, shift)[0]


def main(every=1_000):
    rng = np.random.default_rng(1)
    print_header("Stream", "Mean run", "Changes to", "Delay", "FOCuS", "Within 1.05× + 2")
    for stream in (each for each in STREAMS if each.shifts):
        run = false_alarm_runs(stream, every, 2_000, rng).mean()
        thresholds, runs = peer_runs(COSTS[stream.family], stream._replace(family=""), every)
        if not runs[0] <= run <= runs[-1]:
            raise RuntimeError(f"No threshold that was tried gives FOCuS a run of {run:.0f}.")
        threshold = np.interp(np.log(run), np.log(runs), thresholds)
        for shift in stream.shifts:
            ours = np.mean([our_delay(stream, shift, every, rng) for _ in range(5 * RUNS)])
            theirs = np.mean([peer_delay(stream, shift, threshold, rng) for _ in range(RUNS)])
            verdict = "yes" if ours <= 1.05 * theirs + 2 else "**no**"
            print_row(stream, f"{run:,.0f}", f"{shift:g}", f"{ours:.1f}", f"{theirs:.1f}", verdict)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
