"""The monitor with no family: on real series, on real columns as streams, and on simulated ones.

Run with the folder that holds nab.parquet and columns.parquet.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import signal

import codelength as cl
from benchmarks.accuracy.segment_real import columns

STREAMS = {
    "independent normal": lambda e: e,
    "AR(1), 0.7": lambda e: signal.lfilter([1], [1, -0.7], e),
    "AR(1), 0.95": lambda e: signal.lfilter([1], [1, -0.95], e),
    "a cycle of 288 values": lambda e: e + 3 * np.sin(np.arange(len(e)) * np.pi / 144),
    "random walk": np.cumsum,
}


def flags_of(rows):
    readings = cl.Monitor().update_many(rows.value.to_numpy(), rows.time.to_numpy())
    return readings.alarm | readings.outlier


def new_records(rows):
    """The simplest rival: a value beyond the range of all before it."""
    return (
        (rows.value > rows.value.cummax().shift()) | (rows.value < rows.value.cummin().shift())
    ).to_numpy()


def nab_score(folder, flags_of=flags_of):
    """The Numenta benchmark's standard score, and the flags per 10,000 rows outside its windows."""

    def worth(place):
        return -1.0 if place > 3 else 2 / (1 + np.exp(5 * place)) - 1

    total = windows = false = outside = 0
    for _, rows in pd.read_parquet(folder / "nab.parquet").groupby("series", observed=True):
        marks, skipped = rows.window.to_numpy(), min(int(0.15 * len(rows)), 750)
        flags = np.flatnonzero(flags_of(rows)[skipped:]) + skipped
        spans = [np.flatnonzero(marks == each)[[0, -1]] for each in np.unique(marks[marks > 0])]
        for a, b in spans:
            inside = flags[(a <= flags) & (flags <= b)]
            total += worth(-(b - inside[0] + 1) / (b - a + 1)) / worth(-1) if len(inside) else -1
        for at in flags[marks[flags] == 0]:
            earlier = [worth((at - b) / (b - a)) for a, b in spans if b < at]
            total, false = total + 0.11 * (earlier[-1] if earlier else -1), false + 1
        windows, outside = windows + len(spans), outside + np.sum(marks[skipped:] == 0)
    return 100 * (total + windows) / (2 * windows), 1e4 * false / outside


def on_columns(folder):
    """Alarms and outliers per 10,000, and the share of tails under 1% and 0.1%, over those."""
    runs = [cl.Monitor().update_many(x) for x in columns(folder)]
    counts = [
        1e4 * np.concatenate([getattr(r, name) for r in runs]).mean()
        for name in ("alarm", "outlier")
    ]
    tails = [
        np.concatenate([getattr(r, name)[1000:] for r in runs]) for name in ("tail", "lower_tail")
    ]
    return *counts, [np.mean(tail <= level) / level for tail in tails for level in (0.01, 0.001)]


def false_alarms(stream, runs):
    rng = np.random.default_rng(0)
    return np.mean(
        [
            len(cl.Monitor().update_many(stream(rng.normal(size=10_000))).changes)
            for _ in range(runs)
        ]
    )


def delays(shift, before, runs):
    """The mean with no family, and with the normal."""
    found = []
    for x in np.random.default_rng(0).normal(
        np.repeat([0, shift], [before, 1000]), size=(runs, before + 1000)
    ):
        alarms = (cl.Monitor(family).update_many(x).alarm[before:] for family in (None, "normal"))
        found.append([np.append(alarm, True).argmax() + 1 for alarm in alarms])
    return np.mean(found, 0)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    print("NAB: {:.1f}, with {:.1f} flags per 10,000".format(*nab_score(folder)))
    print("new records: {:.1f}, with {:.1f}".format(*nab_score(folder, new_records)))
    alarms, outliers, tails = on_columns(folder)
    print(f"columns: {alarms:.2f} alarms, {outliers:.2f} outliers; tails {np.round(tails, 2)}")
    for name, stream in STREAMS.items():
        print(f"{name}: {false_alarms(stream, 300):.2f} alarms per 10,000")
    for before in (500, 3000):
        print(
            f"after {before}:", *(f"{s} sd {delays(s, before, 500).round(1)}" for s in (0.5, 1, 3))
        )
