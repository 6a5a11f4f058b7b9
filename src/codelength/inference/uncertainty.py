"""Estimates and their limits, for one family in each group of a batch."""

import numpy as np

from codelength.families.base import limits as exact
from codelength.families.base.transformed import Transformed
from codelength.families.inverse_gaussian import InverseGaussian
from codelength.families.normal import Normal
from codelength.inference import posterior
from codelength.inference.posterior import Params
from codelength.inference.quantity import Quantity
from codelength.numerics import scores
from codelength.numerics.arrays import Floats
from codelength.numerics.parallel import quiet
from codelength.selection.lengths import Entry


class Uncertainty:
    """A family that is a change of variable takes its limits from its base family's."""

    def __init__(self, entry: Entry) -> None:
        self.family, _, batch, estimate = entry
        self._params, self._base, self._change = estimate.params, self.family, None
        if isinstance(self.family, Transformed):
            self._base, self._unit = self.family.base, batch.statistics(self.family).centre
            batch, self._change, estimate = estimate.workings
        self._batch, self._estimate = batch, estimate
        self._complete = batch.running is None
        self._exact = exact.one_parameter(self._base)
        self._method = posterior.method(self._base, estimate)
        self._grid: Params | None = None

    @property
    def obstacle(self) -> str | None:
        if self._exact or self._method:
            return None
        return f"There are no intervals for the {self.family.name} family."

    def estimate(self, quantity: Quantity) -> Floats:
        with quiet():
            return quantity.at(self.family, self._params)

    def limits(self, quantity: Quantity, level: float) -> Floats:
        """The lower and upper limits, of shape (2, groups), with equal chances beyond each."""
        if self.obstacle:
            raise ValueError(self.obstacle)
        tail = (1 - level) / 2
        with quiet():
            if self._exact:
                ((name, best),) = self._estimate.params.items()
                ends = np.array(self._exact(self._base, self._batch.n, best, tail))
                return np.sort(self._at(quantity, {name: ends}), 0)
            if type(self.family) is InverseGaussian and self._complete and not quantity.share:
                both = exact.inverse_gaussian(self._batch.n, tail=tail, **self._params)
                return np.array(both[quantity.name])
            found = self._normal_limits(quantity, tail)
            if found is None or np.isnan(found).any():
                return self._posterior_limits(quantity, tail)
            return found

    def _at(self, quantity: Quantity, base: Params) -> Floats:
        family = self.family
        params = family.from_base(self._unit, **base) if isinstance(family, Transformed) else base
        return quantity.at(family, params)

    def _normal_limits(self, quantity: Quantity, tail: float) -> Floats | None:
        """For complete normal or lognormal samples; the lognormal's mean has no such form."""
        n = self._batch.n
        # Past this size the non-central t is slow and no better than the grid.
        if type(self._base) is not Normal or not self._complete or n.max() > 1e4:
            return None
        mean, sd = self._estimate.params["mean"], self._estimate.params["sd"]
        if quantity.name in ("sd", "sdlog"):
            return np.array(exact.normal_sd(n, sd, tail))
        if self._change and not quantity.share and quantity.name != "meanlog":
            return None
        if self._change and not self._change.increasing:
            return None
        ends = np.array(exact.normal_quantile(n, mean, sd, quantity.share or 0.5, tail))
        if self._change is None:
            return ends
        return self._change.backward(ends) if quantity.share else ends + np.log(self._unit)

    def _posterior_limits(self, quantity: Quantity, tail: float) -> Floats:
        if self._grid is None:
            assert self._method is not None
            self._grid = self._method(self._base, self._batch, self._estimate)
        if quantity.share and self.family.support.discrete:
            # The search for a count is slow at the grid's far corners, which weigh nothing.
            near = {k: np.fmin(v, 1e12 * (1 + self._params[k])) for k, v in self._grid.items()}
            return np.array(scores.stepped_limits(self._at(quantity, near), tail))
        return np.array(scores.limits(self._at(quantity, self._grid), tail))
