"""The binomial family, with its number of trials known."""

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.data.support import Support
from codelength.distributions.binomial import BinomialLaw
from codelength.distributions.compound import Mixture
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.counting import density_gap
from codelength.families.base.family import known_value
from codelength.families.base.trials import Trials
from codelength.numerics.arrays import Floats
from codelength.numerics.quadrature import Grid, heaviest, integrate
from codelength.numerics.special import softplus


class Binomial(Trials):
    """The successes in `trials` tries, each with chance `p`: `Binomial(trials=10)`."""

    title = "binomial"

    def __init__(self, trials: int | None = None) -> None:
        if trials is None:
            raise ValueError("The binomial needs its number of trials, as in binomial(trials=10).")
        self.trials = known_value("number of trials", trials)
        if not self.trials.is_integer() or self.trials >= 1e15:
            raise ValueError(f"The number of trials is a whole number below 1e15, not {trials!r}.")
        self.known, self.curvature = {"trials": self.trials}, -1 / self.trials
        self.support = Support(0.0, self.trials, discrete=True)

    def law(self, **params: Floats) -> Law:
        return BinomialLaw(self.trials, self.trials * params["p"])

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().binom(int(self.trials), params["p"])

    def statistics(self, points: Points) -> Statistics:
        return density_gap(BinomialLaw(self.trials, points.mean), points)

    def estimate(self, batch: Batch) -> Estimate:
        n, mean, (gap,) = batch.statistics(self)
        law = BinomialLaw(self.trials, mean)
        return Estimate({"p": mean / self.trials}, n * (law.log_density(mean) + gap), law)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        """The beta-binomial, as a mixture so that its tails cost the same for any `trials`."""
        n, mean, _ = batch.statistics(self)
        a, b = n * mean + 0.5, n * (self.trials - mean) + 0.5
        expected = self.trials * a / (a + b)

        def log_posterior(logit: Floats) -> Floats:
            other = self.trials * np.exp(-softplus(-logit))
            return -(a + b) / self.trials * self.divergence(expected, other)

        grid = Grid(step=0.25, left=36, right=36, stretch=10.0, tolerance=1e-6)
        rule = integrate(log_posterior, np.log(a / b), np.sqrt(1 / a + 1 / b), grid)
        weights, logit = heaviest(rule.weights, rule.nodes, loss=1e-14)
        components = self.law(**self.from_natural(logit))
        return Mixture(components, weights, BinomialLaw(self.trials, expected), expected)
