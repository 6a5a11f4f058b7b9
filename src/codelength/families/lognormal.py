"""The lognormal family: the normal, on log x."""

from typing import Any

import numpy as np

from codelength.families.batch import Points, Statistics
from codelength.families.family import scipy_stats
from codelength.families.normal import Normal
from codelength.families.transformed import Change, Log, Transformed
from codelength.numerics.arrays import Floats


def _logs(points: Points) -> Floats:
    """In a long, wide sample, the few logs near 0 do not need their last digits."""
    if len(points.values) < 10_000 or points.weights is not None:
        return points.logs
    logs = points.values / points.mean
    return np.log(logs, out=logs) if logs[:100].std(0).min() > 0.1 else points.logs


class LogNormal(Transformed):
    """log x is normal, with mean `meanlog` and sd `sdlog`."""

    title = "lognormal"
    parameters = ("meanlog", "sdlog")
    base = Normal()
    takes_censoring = True

    def change(self, unit: Floats) -> Change:
        return Log(unit)

    def from_base(self, unit: Floats, **params: Floats) -> dict[str, Floats]:
        return {"meanlog": np.log(unit) + params["mean"], "sdlog": params["sd"]}

    def to_base(self, **params: Floats) -> tuple[Floats, dict[str, Floats]]:
        return np.ones(()), {"mean": params["meanlog"], "sd": params["sdlog"]}

    def to_natural(self, **params: Floats) -> Floats:
        return self.base.to_natural(**self.to_base(**params)[1])

    def mean(self, **params: Floats) -> Floats:
        return np.exp(params["meanlog"] + params["sdlog"] ** 2 / 2)

    def to_scipy(self, **params: float) -> Any:
        return scipy_stats().lognorm(params["sdlog"], scale=np.exp(params["meanlog"]))

    def statistics(self, points: Points) -> Statistics:
        # The general form would take the logs twice more; the slope has no gap here.
        n, centre, gaps = self.base.statistics(points.with_values(_logs(points)))
        return Statistics(n, points.mean * np.exp(centre), (*gaps, 0 * n))
