"""A family of one parameter, where every unit is still running.

The likelihood is exp(−T), with T the hazard that all the units have met. It is highest where T is
0, so that side has no limit. The other limit is where no failure becomes as rare as its level.
"""

import numpy as np

from codelength.codes import Code
from codelength.distributions.compound import Mixture
from codelength.distributions.law import Law
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.cutoff import Cutoff
from codelength.families.base.parametrisation import Params
from codelength.families.base.quantity import Quantity
from codelength.inference.fit import BatchFit
from codelength.numerics import scores
from codelength.numerics.arrays import Floats
from codelength.numerics.search import root

_PROBES = np.array([[-30.0], [-1.0], [0.0], [1.0], [30.0]])


class FitWithoutFailures(BatchFit):
    def _estimated(self) -> Estimate:
        family, batch = self.family, self.batch
        self._coordinates = family.parametrisation(batch, batch.representative(family.support))
        totals = self._log_total(_PROBES + batch.n)
        self._rising = np.where(totals[-2] > totals[1], 1.0, -1.0)
        steady = ~(self._rising * np.diff(totals, axis=0) < 0).any(0)
        ((name, pair),) = self._coordinates.params(_PROBES[2:4] * self._rising).items()
        params = {name: np.where(pair[1] > pair[0], *family.domains[name].domain)}
        vanishes = steady & (totals[[0, -1]].min(0) < -10)
        return Estimate(params, np.zeros_like(batch.n), family.law(**params), ~vanishes)

    def _log_total(self, at: Floats) -> Floats:
        law, total = self._coordinates.law(at[:, None]), np.zeros(at.shape)
        for ages, sign in ((self.batch.running, 1), (self.batch.rest.entries, -1)):
            if ages:
                total += sign * ages.total(np.exp(law.log_cumulative_hazard(ages.values)))
        return np.log(total)

    def _at_total(self, totals: Floats) -> Params:
        def excess(at: Floats) -> Floats:
            return np.fmin(self._log_total(at * self._rising), 1e3) - np.log(totals)

        start = np.zeros((len(totals), len(self.rows)))
        return self._coordinates.params(root(excess, start, 1e-9) * self._rising)

    def complexity(self, code: Code) -> Floats:
        """The data has told nothing of the family, so it costs nothing."""
        return np.zeros(len(self.rows))

    def _limits(self, quantity: Quantity, tail: float, cutoff: Cutoff | None) -> Floats:
        ends = self._at_total(-np.log([[tail]])), self.estimate.params
        return np.vstack([quantity.at(self.family, params) for params in ends])

    def posterior(self) -> tuple[None, Params]:
        """As after half a failure."""
        return None, self._at_total(scores.gamma_quantiles(np.full(1, 0.5), scores.OUTER) / 2)

    def predictive(self) -> Law:
        at, weights = scores.finer(4)
        params = self._at_total(scores.gamma_quantiles(np.full(1, 0.5), at[:, None]) / 2)
        middle = self.family.law(**{name: each[len(at) // 2] for name, each in params.items()})
        return Mixture(self.family.law(**params), weights[:, None] + self.batch.n, middle)
