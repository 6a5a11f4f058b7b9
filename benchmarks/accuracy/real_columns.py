"""Real columns, and how limits and probabilities are scored on them.

The Parquet file has `name`, which starts with the R package, and `value`, with each column's values
in random order. Samples come from a column's first 1,000 values, and are judged on the rest.
"""

import numpy as np
import pandas as pd
from scipy import special

from codelength.data.step import spacing

LEVELS = np.array([0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99])
SIZES = (10, 30, 100, 1000)
SEEN = 1000
# One impossible value would otherwise decide a column.
LEAST_CHANCE = 1e-12


class Column:
    def __init__(self, name, values):
        self.package, self.values = name.split("/")[0], values
        self.later = np.sort(values[SEEN:])
        self._sums = np.append(0.0, np.cumsum(self.later))
        self._least_loss = self._pinball(np.quantile(self.later, LEVELS))
        distinct = np.unique(values)
        step = spacing(distinct[:, None])[0] or np.diff(distinct).min()
        cells, counts = np.unique(self.later, return_counts=True)
        self.lower, self.upper = cells - step / 2, cells + step / 2
        self.shares = counts / counts.sum()

    def samples(self, n):
        return [self.values[start : start + n] for start in range(0, min(3 * n, SEEN), n)]

    def _pinball(self, limits):
        size, below = len(self.later), self.later.searchsorted(limits)
        short = limits * below - self._sums[below]
        beyond = self._sums[-1] - self._sums[below] - limits * (size - below)
        return (1 - LEVELS) * short + LEVELS * beyond

    def limit_scores(self, limits):
        """Excess loss, the shares under and over, and in band. Ties count on the kinder side."""
        with np.errstate(all="ignore"):
            excess = np.fmin(self._pinball(limits) / self._least_loss, 10).mean() - 1
        below, up_to = (
            self.later.searchsorted(limits, side) / len(self.later) for side in ("left", "right")
        )
        under, over = np.clip(0.01, below[0], up_to[0]), np.clip(0.01, 1 - up_to[-1], 1 - below[-1])
        return excess, under, over, 0.005 <= over <= 0.02

    def log_score(self, chances):
        """From the probability of each cell between `lower` and `upper`."""
        return self.shares @ np.log(np.maximum(chances, LEAST_CHANCE))

    def log_score_of_normals(self, weights, means, sds):
        distances = np.abs((self.lower + self.upper)[:, None] / 2 - means)
        half = (self.upper - self.lower)[:, None] / 2
        masses = special.ndtr((half - distances) / sds) - special.ndtr((-half - distances) / sds)
        return self.log_score((masses * weights).sum(1))

    def log_score_of_kernels(self, x):
        from scipy.stats import gaussian_kde

        sd = np.sqrt(gaussian_kde(x).covariance[0, 0]) if np.ptp(x) else 1e-9
        return self.log_score_of_normals(1 / len(x), x, sd)


def read_columns(path):
    parts = pd.read_parquet(path).groupby("name")["value"]
    return [Column(name, part.to_numpy()) for name, part in parts]


def order_statistics(x):
    """Past the data, a Pareto tail that is scaled by the top √n values."""
    n, k = len(x), max(3, int(np.sqrt(len(x))))

    def beyond(ordered, tail):
        reach = np.maximum((tail * (n + 1)) ** (-1 / k) - 1, 0.0)
        return (ordered[-k:] - ordered[-k - 1]).sum() * reach

    limits = np.quantile(x, LEVELS, method="weibull")
    limits += beyond(np.sort(x), 1 - LEVELS) - beyond(np.sort(-x), LEVELS)
    return np.maximum(limits, 0.0) if x.min() >= 0 else limits
