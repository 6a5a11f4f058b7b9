"""One family's fit to some groups, each of which has borrowed from all the rest."""

from functools import cached_property

import numpy as np

from codelength.codes import Code
from codelength.data.batch import Batch
from codelength.distributions.compound import Mixture, settled_mean
from codelength.distributions.law import Law
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.cutoff import Cutoff
from codelength.families.base.parametrisation import Params
from codelength.families.base.quantity import Quantity
from codelength.inference.fit import BatchFit
from codelength.numerics import scores
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.deferred import special
from codelength.numerics.quadrature import Rule, heaviest
from codelength.pooling.levels import GroupLevels
from codelength.pooling.population import Population

# Each population's scores are set a little apart from the others', so that together they are fine.
_SHIFTS = 16


class PooledFit(BatchFit):
    """Its estimate is each group's most probable level. `levels` has the groups of the `batch`."""

    def __init__(
        self, population: Population, levels: GroupLevels, rows: Ints, batch: Batch, lifetimes: bool
    ) -> None:
        self.population, self.levels, self.model = population, levels, population.model
        self.family, self.rows, self.batch, self.lifetimes = (
            self.model.family,
            rows,
            batch,
            lifetimes,
        )
        self.closed, best = None, population.best
        self._modes = levels.modes(best)
        level, log_spread = self._modes[0][0], best.log_spread[0] + 0 * self._modes[0][0]
        params = self.model.params(level, log_spread)
        params = {name: params[name] for name in self.family.parameters}
        heights = levels.rows.totals(self.model, level, log_spread)
        self.estimate = Estimate(params, heights, self.family.law(**params))

    def take(self, places: Ints) -> BatchFit:
        if len(places) == len(self.rows):
            return self
        own = self.levels.take(places), self.rows[places], self.batch.take(places)
        return PooledFit(self.population, *own, self.lifetimes)

    def complexity(self, code: Code | None) -> Floats:
        """Such that the length is that of all the groups."""
        if code is not None and code.name != "bayes":
            raise ValueError(f"Pooled groups have only the bayes length, and not {code.name}.")
        return self.population.length + self.estimate.log_likelihood

    @cached_property
    def _nodes(self) -> tuple[Floats, Floats, Rule]:
        """Each population's weight and log spread, as columns, and the levels under it."""
        weights, given = self.population.for_one_group()
        rule = self.levels.rule(given, self._modes if len(weights) == 1 else None)
        return weights[:, None], given.log_spread, rule

    def predictive(self) -> Law:
        shares, log_spread, rule = self._nodes
        arrays = np.broadcast_arrays(shares * rule.weights, rule.nodes, log_spread)
        weights, *at = (each.reshape(-1, len(self.rows)) for each in arrays)
        if len(shares) > 1:
            weights, *at = heaviest(weights, *at, loss=1e-7)
        components = self.model.law(*at)
        return Mixture(components, weights, self.estimate.law, settled_mean(components, weights))

    def posterior(self) -> tuple[Floats, Params]:
        shares, log_spread, rule = self._nodes
        shifts = np.arange(max(len(shares), _SHIFTS)) * 0.618034 % 1 - 0.5
        at = scores.INNER + 0.4 * shifts[:, None]
        nodes, weights = (
            np.broadcast_to(a, (len(a), len(shifts), len(self.rows))) for a in rule[:2]
        )
        levels = scores.quantiles(Rule(nodes, weights, rule.log_total), at)
        arrays = np.broadcast_arrays(shares * np.exp(-at * at / 2), levels, log_spread)
        weights, levels, log_spread = (each.reshape(-1, len(self.rows)) for each in arrays)
        return weights / weights.sum(0), self.model.params(levels, log_spread)

    def _limits(self, quantity: Quantity, tail: float, cutoff: Cutoff | None) -> Floats:
        if quantity.name == self.model.link.shape:
            best, errors = self.population.best, self.population.errors
            ends = best.log_spread + errors.log_spread * special.ndtri([[tail], [1 - tail]])
            return self.model.params(self._modes[0], ends + 0 * self._modes[0])[quantity.name]
        weights, params = self.posterior()
        return scores.weighted_limits(quantity.at(self.family, params), weights, tail)
