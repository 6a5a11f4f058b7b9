"""Limits on real columns, beside order statistics. Give the path of a Parquet file of columns.

It has `name` and `value`, with each column's values in random order. Limits are set from blocks of
a column's first 1,000 values, and judged on the rest.
"""

import sys

import numpy as np
import pandas as pd

import codelength as cl
from benchmarks.accuracy.simulated import print_header, print_row

LEVELS = np.array([0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99])
SEEN = 1000


def order_statistics(x):
    """Past the data, a Pareto tail that is scaled by the top √n values."""
    n, k = len(x), max(3, int(np.sqrt(len(x))))

    def beyond(ordered, tail):
        reach = np.maximum((tail * (n + 1)) ** (-1 / k) - 1, 0.0)
        return (ordered[-k:] - ordered[-k - 1]).sum() * reach

    limits = np.quantile(x, LEVELS, method="weibull")
    limits += beyond(np.sort(x), 1 - LEVELS) - beyond(np.sort(-x), LEVELS)
    return np.maximum(limits, 0.0) if x.min() >= 0 else limits


def pinball(later, limits):
    errors = later[:, None] - limits
    return np.maximum(LEVELS * errors, (LEVELS - 1) * errors).mean(0)


def scores(later, limits):
    """The excess loss, and the shares under and over. Ties count on the more favourable side."""
    with np.errstate(all="ignore"):
        excess = np.fmin(pinball(later, limits) / pinball(later, np.quantile(later, LEVELS)), 10)
    under = np.clip(0.01, np.mean(later < limits[0]), np.mean(later <= limits[0]))
    over = np.clip(0.01, np.mean(later > limits[-1]), np.mean(later >= limits[-1]))
    return excess.mean() - 1, under, over, 0.005 <= over <= 0.02


def main(path):
    columns = [part.to_numpy() for _, part in pd.read_parquet(path).groupby("name")["value"]]
    methods = {
        "`predict`": lambda x: cl.predict(x).ppf(LEVELS),
        "order statistics": order_statistics,
    }
    print_header("n", "Limits", "Excess loss", "Under 1%", "Over 99%", "In band")
    for n in (10, 30, 100, 1000):
        for name, method in methods.items():
            found = [
                scores(column[SEEN:], method(column[start : start + n]))
                for column in columns
                for start in range(0, min(3 * n, SEEN), n)
            ]
            loss, under, over, band = np.mean(found, 0)
            print_row(f"{n:,}", name, f"{loss:.1%}", f"{under:.1%}", f"{over:.1%}", f"{band:.0%}")


if __name__ == "__main__":
    main(sys.argv[1])
