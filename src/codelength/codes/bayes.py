"""The Bayes mixture code."""

import numpy as np

from codelength.codes.code import Fitted
from codelength.codes.mml87 import MML87
from codelength.codes.prior import CodeWithPrior
from codelength.numerics.arrays import Floats

_BEFORE_AND_AFTER = np.array([[0.0], [1.0]])


class Bayes(CodeWithPrior):
    """The likelihood, averaged over a prior.

    Args:
        prior: A family's `conjugate_prior`. By default it is Jeffreys' prior, made proper by
            artificial values at the sample's own mean statistic.
        alpha: For the exponential, the paper's prior α·exp(−α·rate).
    """

    name = "bayes"

    def complexity(self, fit: Fitted) -> Floats:
        if fit.family.two_part:
            return MML87().complexity(fit)
        if self.prior is None:
            sizes = _BEFORE_AND_AFTER * fit.batch.n + fit.family.artificial_values
            volumes = fit.log_volume(sizes)
            log_ratio: Floats = volumes[0] - volumes[1]
            return log_ratio
        # Bayes' rule gives the marginal at any η; at the posterior's mode no term is large.
        update = self._update(fit)
        eta = update.family.from_mean(update.pooled_mean)
        posterior = update.family.log_conjugate(eta, update.total, update.size)
        return update.misfit(eta) + posterior - self.prior.log_density(eta)
