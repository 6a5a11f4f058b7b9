"""The lognormal family: the normal, on log x."""

from functools import partial

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.distributions.law import Law
from codelength.distributions.normal import NormalLaw
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.distributions.transformed import TransformedLaw
from codelength.distributions.transforms import Log, Transform
from codelength.families.base.closed_forms import Estimate, plain_logs
from codelength.families.base.link import Link
from codelength.families.base.parameters import Positive, Real
from codelength.families.base.parametrisation import Parametrisation, Params, SpreadAndShift
from codelength.families.base.quantity import Quantity
from codelength.families.base.series_form import SeriesForm
from codelength.families.base.transformed import Transformed, TransformedEstimate
from codelength.families.normal import Normal
from codelength.numerics.arrays import Floats


class LogNormal(Transformed):
    """log x is normal, with mean `meanlog` and sd `sdlog`."""

    title = "lognormal"
    series_form = SeriesForm("normal", logs=True)
    meanlog, sdlog = Real(), Positive()
    link = Link("log", "meanlog", "sdlog")
    base = Normal()

    def linked(self, level: Floats, spread: Floats) -> Params:
        return {"meanlog": level, "sdlog": spread}

    def change(self, unit: Floats) -> Transform:
        return Log(unit)

    def from_base(self, unit: Floats, **params: Floats) -> dict[str, Floats]:
        return {"meanlog": np.log(unit) + params["mean"], "sdlog": params["sd"]}

    def to_base(self, **params: Floats) -> tuple[Floats, dict[str, Floats]]:
        return np.ones(()), {"mean": params["meanlog"], "sd": params["sdlog"]}

    def to_natural(self, **params: Floats) -> Floats:
        return self.base.to_natural(**self.to_base(**params)[1])

    def expectation(self, meanlog: Floats, sdlog: Floats) -> Floats:
        return np.exp(meanlog + sdlog**2 / 2)

    def log_prior(self, meanlog: Floats, sdlog: Floats, *, predictive: bool) -> Floats | float:
        return self.base.log_prior(meanlog, sdlog, predictive=predictive)

    def parametrisation(self, batch: Batch, data: Points) -> Parametrisation:
        _, centre, (variance, _) = self.pooled(batch)
        return SpreadAndShift(partial(self._member, centre), np.sqrt(variance), 2.0)

    def _member(self, unit: Floats, shift: Floats, sd: Floats) -> tuple[Params, Law]:
        params = self.from_base(unit, mean=shift, sd=sd)
        return params, TransformedLaw(NormalLaw(shift, sd), Log(unit), self.expectation(**params))

    def strides(self, **params: Floats) -> Params:
        return {"meanlog": params["sdlog"]}

    def limits(
        self, batch: Batch, estimate: Estimate, quantity: Quantity, tail: float
    ) -> Floats | None:
        assert isinstance(estimate, TransformedEstimate)
        if quantity.name == "mean":
            return None
        asked = Quantity({"sdlog": "sd"}.get(quantity.name, "mean"), quantity.share)
        ends = self.base.limits(estimate.batch, estimate.base, asked, tail)
        if ends is None or quantity.name == "sdlog":
            return ends
        return estimate.change.backward(ends) if quantity.share else ends + np.log(estimate.unit)

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().lognorm(params["sdlog"], scale=np.exp(params["meanlog"]))

    def statistics(self, points: Points) -> Statistics:
        # The general form would take the logs twice more; the slope has no gap here.
        logs = plain_logs(points)
        n, centre, gaps = self.base.statistics(
            points.with_values(points.logs if logs is None else logs)
        )
        return Statistics(n, points.mean * np.exp(centre), (*gaps, 0 * n))
