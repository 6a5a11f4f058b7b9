"""With no change: are the tails uniform, and are false alarms as rare as was asked?"""

import numpy as np
from scipy import stats

import codelength as cl
from benchmarks.accuracy.monitor_streams import STREAMS, false_alarm_runs, print_header, print_row

RUNS = 400


def first_tails(stream, rng, streams=20_000):
    """The tail of the first prediction, in each of many new monitors."""
    tails = [
        cl.Monitor(stream.family).update_many(stream.sample(rng, 3)).tail for _ in range(streams)
    ]
    return np.array([each[~np.isnan(each)][0] for each in tails])


def tails(rng):
    print_header("Stream", "First tail ≤ 0.01", "KS p-value", "Any tail ≤ 0.01", "Any tail ≤ 0.001")
    for stream in STREAMS:
        monitor = cl.Monitor(stream.family)
        first, later = first_tails(stream, rng), monitor.update_many(stream.sample(rng, 10**6)).tail
        uniform = (
            "" if monitor.family.support.discrete else f"{stats.kstest(first, 'uniform')[1]:.2f}"
        )
        print_row(
            stream,
            f"{np.mean(first <= 0.01):.2%}",
            uniform,
            f"{np.mean(later <= 0.01):.2%}",
            f"{np.mean(later <= 0.001):.3%}",
        )


def runs(rng):
    print_header("Stream", "First, 1,000", "Between, 1,000", "First, 10,000", "Between, 10,000")
    for stream in STREAMS:
        cells = []
        for every in (1_000, 10_000):
            monitor = cl.Monitor(stream.family, false_alarm_every=every)
            alarms = sum(
                monitor.update_many(stream.sample(rng, every)).alarm.sum() for _ in range(RUNS)
            )
            cells += [false_alarm_runs(stream, every, RUNS, rng).mean(), monitor.n / alarms]
        print_row(stream, *(f"{cell:,.0f}" for cell in cells))


if __name__ == "__main__":
    tails(np.random.default_rng(0))
    print()
    runs(np.random.default_rng(1))
