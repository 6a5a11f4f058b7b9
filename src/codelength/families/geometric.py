"""The geometric family, from 0: the negative binomial of size 1."""

import numpy as np

from codelength.data.batch import Batch
from codelength.distributions.counts import BetaGeometricLaw, NegativeBinomialLaw
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.limits import chance_limits
from codelength.families.base.parameters import Parameter
from codelength.families.base.series_form import SeriesForm
from codelength.families.negative_binomial import AtKnownSize, volume_at_size
from codelength.numerics.arrays import Floats

_ONE = np.ones(1)


class Geometric(AtKnownSize):
    """Failures before the first success, when each try succeeds with chance `p`.

    h = 1, T = x and η = log(1 − p).
    """

    title = "geometric"
    series_form = SeriesForm("negative_binomial", 1.0)
    p = Parameter(0.0, 1.0)

    def to_natural(self, **params: Floats) -> Floats:
        return np.log1p(-params["p"])

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        return {"p": -np.expm1(eta)}

    def law(self, **params: Floats) -> Law:
        return NegativeBinomialLaw((1 - params["p"]) / params["p"], np.ones(()))

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().geom(params["p"], loc=-1)

    def estimate(self, batch: Batch) -> Estimate:
        n, mean, _ = batch.statistics(self)
        cost = np.log1p(mean) + mean * np.log1p(1 / np.maximum(mean, 1e-300))
        return Estimate({"p": 1 / (1 + mean)}, -n * cost, NegativeBinomialLaw(mean, _ONE))

    def log_prior(self, p: Floats, *, predictive: bool) -> Floats:
        return -np.log(p) - np.log1p(-p) / 2

    def parameter_limits(self, n: Floats, best: Floats, tail: float) -> Floats:
        return chance_limits(n, np.rint(n * (1 - best) / best), tail, True)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        return volume_at_size(_ONE, estimate.law.mean(), size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        return BetaGeometricLaw(batch.n, batch.n * estimate.law.mean() + 0.5)
