"""`segment` on real columns in random order, which have no change until one is planted.

Run with the folder that holds columns.parquet, nab.parquet and tcpd/.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import codelength as cl
from benchmarks.accuracy.segment_tcpd import cover, f1


def columns(folder):
    frame = pd.read_parquet(folder / "columns.parquet")
    return [rows.to_numpy(float) for _, rows in frame.groupby("name", observed=True).value]


def false_changes(columns, n, blocks):
    """How many changes each block of each column gets."""
    parts = (x[at * n :][:n] for x in columns for at in range(min(blocks, len(x) // n)))
    return np.array([len(cl.segment(part).changes) for part in parts])


def planted(columns, rounds):
    rng = np.random.default_rng(0)
    for x in columns * rounds:
        yield np.append(rng.choice(x, 60), rng.choice(x, (3, 40)).max(0))


def rank_cusum(x):
    """The simplest rival: the largest cumulative sum of ranks, if past its 1% point."""
    ranks = pd.Series(x).rank().to_numpy()
    sums = np.abs(np.cumsum(ranks - ranks.mean())) / ((ranks.std() or 1) * np.sqrt(len(x)))
    return [int(sums.argmax()) + 1] * bool(sums.max() > 1.63 - 0.58 / np.sqrt(len(x)))


def found_share(samples, find=lambda x: cl.segment(x).changes):
    return np.mean([any(abs(change - 60) <= 10 for change in find(x)) for x in samples])


def turing(folder, view="as given", find=lambda x: cl.segment(x, nan_policy="omit").changes):
    """The mean cover and F1 of the series as given, reversed or halved."""
    scores = []
    for name, by_annotator in json.loads((folder / "tcpd/annotations.json").read_text()).items():
        x, marks = np.genfromtxt(folder / f"tcpd/{name}.csv", skip_header=1), by_annotator.values()
        if view == "reversed":
            x, marks = x[::-1], [[len(x) - at for at in marked] for marked in marks]
        elif view == "halved":
            x, marks = x[::2], [sorted({(at + 1) // 2 for at in marked}) for marked in marks]
        found = find(x)
        scores.append([np.mean([cover(m, found, len(x)) for m in marks]), f1(marks, found)])
    return np.mean(scores, 0)


def taxi(folder):
    frame = pd.read_parquet(folder / "nab.parquet")
    rows = frame[frame.series.str.endswith("nyc_taxi")][: 8 * 336]
    return cl.segment(rows.value, times=rows.time)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    real = columns(folder)
    for n, blocks in ((100, 10), (1000, 3)):
        counts = false_changes(real, n, blocks)
        print(f"n = {n}: {np.mean(counts > 0):.1%} of {len(counts)} change, at most {counts.max()}")
    samples = list(planted(real, 5))
    print(f"planted: {found_share(samples):.1%}; rank CUSUM {found_share(samples, rank_cusum):.1%}")
    for view in ("as given", "reversed", "halved"):
        print(f"Turing, {view}: cover {{:.3f}}, F1 {{:.3f}}".format(*turing(folder, view)))
    print(
        "Turing, never a change: cover {:.3f}, F1 {:.3f}".format(*turing(folder, find=lambda x: []))
    )
    print(
        f"nyc_taxi: cycles of {(found := taxi(folder)).periods} rows, {len(found.changes)} changes"
    )
