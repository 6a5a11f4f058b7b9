"""The beta-binomial family: successes in some tries, where the chance varies from row to row."""

import numpy as np

from codelength.data.points import Points
from codelength.data.support import Support
from codelength.distributions.binomial import BetaBinomialLaw
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base.family import GivenByLaw
from codelength.families.base.link import Link
from codelength.families.base.parameters import Parameter, Positive
from codelength.families.base.parametrisation import Params
from codelength.families.base.trials import checked_trials
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special


class BetaBinomial(GivenByLaw):
    """Each row's chance is beta, with mean `p` and variance p(1 − p)/(`size` + 1).

    `BetaBinomial(trials=10)` fixes the tries. With no number, each count comes with its own.
    The prior is the arcsine for `p`, and a half-Cauchy for 1/√size.
    """

    title = "beta_binomial"
    size, p = Positive(), Parameter(0.0, 1.0)
    link = Link("logit", "p", "size", -2.0)
    proper_prior = predicts_unbounded = predictive_has_mean = True
    unbounded_reason = "it has no finite fit: the counts vary no more than a binomial's would"

    def __init__(self, trials: int | None = None, **known: object) -> None:
        super().__init__(**known)
        self.trials, self.needs_trials = checked_trials(trials), trials is None
        self.known = {} if trials is None else {"trials": self.trials}
        self.support = Support(0.0, self.trials, discrete=True)

    def linked(self, level: Floats, spread: Floats) -> Params:
        return {"size": spread**-2, "p": special.expit(level)}

    def law(self, **params: Floats) -> Law:
        return BetaBinomialLaw(self.trials, params["p"], params["size"])

    def to_scipy(self, **params: float) -> Frozen:
        p, size = params["p"], params["size"]
        return scipy_stats().betabinom(int(self.trials), size * p, size * (1 - p))

    def start(self, data: Points) -> Params:
        p = np.clip(data.mean / self.trials, 1e-9, 1 - 1e-9)
        return {"size": np.clip(p * (1 - p) * (self.trials / data.sd) ** 2, 1.0, 1e9), "p": p}

    def log_prior(self, size: Floats, p: Floats, *, predictive: bool) -> Floats:
        log_prior: Floats = -np.log(np.pi**2 * np.sqrt(p * (1 - p) * size) * (1 + size))
        return log_prior
