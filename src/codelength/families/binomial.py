"""The binomial family, with its number of trials known."""

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.data.support import Support
from codelength.distributions.binomial import BetaBinomialLaw, BinomialLaw
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.counting import density_gap, pooled_rate
from codelength.families.base.trials import Trials, checked_trials
from codelength.numerics.arrays import Floats


class Binomial(Trials):
    """The successes in `trials` tries, each with chance `p`: `Binomial(trials=10)`.

    With no number, it is for counts that each come with their own.
    """

    title = "binomial"

    def __init__(self, trials: int | None = None) -> None:
        self.trials, self.needs_trials = checked_trials(trials), trials is None
        self.known = {} if trials is None else {"trials": self.trials}
        self.curvature, self.support = -1 / self.trials, Support(0.0, self.trials, discrete=True)

    def law(self, **params: Floats) -> Law:
        return BinomialLaw(self.trials, self.trials * params["p"])

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().binom(int(self.trials), params["p"])

    def statistics(self, points: Points) -> Statistics:
        return density_gap(BinomialLaw(self.trials, points.mean), points)

    def serves(self, batch: Batch) -> bool:
        return batch.complete or batch.rest.out_of is not None

    def estimate(self, batch: Batch) -> Estimate:
        if batch.rest.out_of:
            p, log_likelihood = pooled_rate(batch, lambda p: self.law(p=p))
            return Estimate({"p": p}, log_likelihood, self.law(p=p))
        n, mean, (gap,) = batch.statistics(self)
        law = BinomialLaw(self.trials, mean)
        return Estimate({"p": mean / self.trials}, n * (law.log_density(mean) + gap), law)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        tries = batch.opportunities(self.trials) * self.trials
        return BetaBinomialLaw(
            self.trials, (tries * estimate.params["p"] + 0.5) / (tries + 1), tries + 1
        )
