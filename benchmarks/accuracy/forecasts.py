"""How often one-step limits are passed along the real series of nab.parquet.

Run with the folder that holds it, and the number of forecasts for each series.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import codelength as cl

LEVELS = np.array([0.01, 0.05, 0.95, 0.99])
HISTORY = 1500


def passed(rows, count):
    """For each point and method: whether the next value is past each limit, and their mean loss."""
    values, times = rows.value.to_numpy(), rows.time.to_numpy()
    found = []
    for at in np.random.default_rng(len(values)).integers(300, len(values), count):
        past = slice(max(at - HISTORY, 0), at)
        limits = [
            cl.predict(values[past], times=times[past]).ppf(LEVELS),
            np.quantile(values[past], LEVELS),
        ]
        errors = values[at] - np.array(limits)
        loss = np.maximum(LEVELS * errors, (LEVELS - 1) * errors).mean(1) / values.std()
        found.append(np.column_stack([np.where(LEVELS < 0.5, errors < 0, errors > 0), loss]))
    return found


if __name__ == "__main__":
    frame = pd.read_parquet(Path(sys.argv[1]) / "nab.parquet")
    real = [
        rows for name, rows in frame.groupby("series", observed=True) if name.startswith("real")
    ]
    with ProcessPoolExecutor() as pool:
        found = np.concatenate(list(pool.map(partial(passed, count=int(sys.argv[2])), real)))
    print(f"{len(found):,} forecasts: past the limits at {LEVELS}, and the quantile loss in sds")
    for name, (*shares, loss) in zip(
        ("forecast", "quantiles of the past"), found.mean(0), strict=True
    ):
        print(f"{name}: {', '.join(f'{share:.2%}' for share in shares)}; {loss:.4f}")
