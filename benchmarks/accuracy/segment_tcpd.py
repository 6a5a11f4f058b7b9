"""Score the default segmentation against the Turing Change Point Dataset's annotators.

Run with the folder that holds annotations.json and one CSV file for each series. The measures
are those of van den Burg and Williams (2020), arXiv 2003.06222.
"""

import json
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

import codelength as cl

MARGIN = 5


def cover(marked, found, n):
    def overlap(a, b):
        return max(min(a[1], b[1]) - max(a[0], b[0]), 0) / (max(a[1], b[1]) - min(a[0], b[0]))

    ours = list(pairwise([0, *found, n]))
    theirs = pairwise([0, *sorted(marked), n])
    return sum((a[1] - a[0]) * max(overlap(a, b) for b in ours) for a in theirs) / n


def matches(marked, found):
    unused = set(found)
    for change in sorted(marked):
        near = [place for place in sorted(unused) if abs(place - change) <= MARGIN]
        if near:
            unused.remove(min(near, key=lambda place: abs(place - change)))
    return len(found) - len(unused)


def f1(annotators, found):
    found, marks = {0, *found}, [{0, *marked} for marked in annotators]
    precision = matches(set().union(*marks), found) / len(found)
    recall = np.mean([matches(marked, found) / len(marked) for marked in marks])
    return 2 * precision * recall / (precision + recall)


def scores(folder):
    for name, by_annotator in json.loads((folder / "annotations.json").read_text()).items():
        values = np.genfromtxt(folder / f"{name}.csv", skip_header=1)
        result, marks = cl.segment(values, nan_policy="omit"), by_annotator.values()
        covered = np.mean([cover(marked, result.changes, len(values)) for marked in marks])
        yield name, result, covered, f1(marks, result.changes)


if __name__ == "__main__":
    rows = list(scores(Path(sys.argv[1])))
    print("| Series | Model | Cycle | Changes | Cover | F1 |\n|---|---|--:|--:|--:|--:|")
    for name, result, *pair in rows:
        found = f"{result.model} | {result.period or ''} | {len(result.changes)}"
        print(f"| {name} | {found} | {pair[0]:.3f} | {pair[1]:.3f} |")
    print("| mean | | | | {:.3f} | {:.3f} |".format(*np.mean([row[2:] for row in rows], axis=0)))
