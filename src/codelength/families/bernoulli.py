"""The Bernoulli family."""

from codelength.data.batch import Batch
from codelength.distributions.binomial import ZERO_OR_ONE, BernoulliLaw
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.series_form import SeriesForm
from codelength.families.base.trials import Trials
from codelength.numerics.arrays import Floats


class Bernoulli(Trials):
    """Values that are 1 with chance `p`, and otherwise 0."""

    title = "bernoulli"
    series_form = SeriesForm("bernoulli")
    support = ZERO_OR_ONE

    def law(self, **params: Floats) -> Law:
        return BernoulliLaw(params["p"])

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().bernoulli(params["p"])

    def estimate(self, batch: Batch) -> Estimate:
        n, p, _ = batch.statistics(self)
        law = BernoulliLaw(p)
        return Estimate({"p": p}, n * law.log_density(p), law)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        return BernoulliLaw((batch.n * estimate.params["p"] + 0.5) / (batch.n + 1))
