"""The lognormal family: the normal, on log x."""

from typing import Any

import numpy as np

from codelength.data.batch import Points, Statistics
from codelength.families.base.family import plain_logs, scipy_stats
from codelength.families.base.series_form import SeriesForm
from codelength.families.base.transformed import Log, Transform, Transformed
from codelength.families.normal import Normal
from codelength.numerics.arrays import Floats


class LogNormal(Transformed):
    """log x is normal, with mean `meanlog` and sd `sdlog`."""

    title = "lognormal"
    series_form = SeriesForm("normal", logs=True)
    parameters = ("meanlog", "sdlog")
    base = Normal()
    takes_censoring = True

    def change(self, unit: Floats) -> Transform:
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
        logs = plain_logs(points)
        n, centre, gaps = self.base.statistics(
            points.with_values(points.logs if logs is None else logs)
        )
        return Statistics(n, points.mean * np.exp(centre), (*gaps, 0 * n))
