"""Each group's log-likelihood at levels and spreads that serve every group."""

import numpy as np

from codelength.inference.linked.model import log_half_cauchy
from codelength.numerics.arrays import Floats
from codelength.numerics.maximising import by_newton
from codelength.pooling.levels import Populations
from codelength.pooling.population import Population

_SCORES = 2.2 * np.sinh(np.linspace(-1.6, 1.6, 13))[:, None]
_MOST_LEVELS = 400
_SPREAD_SD = 0.9


def _log_widths(nodes: Floats) -> Floats:
    return np.log(np.gradient(nodes)) if len(nodes) > 1 else np.zeros(1)


class Grid:
    """A cluster's level has a logistic prior, twice as wide as all the values are spread."""

    def __init__(self, population: Population) -> None:
        self.population, self.model, self.rows = (
            population,
            population.model,
            population.levels.rows,
        )
        best = population.best
        self._stride = float(self.model.stride(best.log_spread)[0, 0])
        self._wide = best._replace(log_sd=np.log(2 * np.hypot(self._stride, np.exp(best.log_sd))))
        self.modes, self.widths = (each[0] for each in population.levels.modes(self._wide))
        """Each group's own level, at the shared spread."""
        self.own_spreads, own_levels, self.log_apart = self._each_alone()
        nodes = np.unique(np.append(self.modes + self.widths * _SCORES, own_levels))
        nodes = nodes[np.unique(np.linspace(0, len(nodes) - 1, _MOST_LEVELS).astype(int))]
        overall = best.centre[0] + np.outer(
            [np.exp(self._wide.log_sd[0, 0]), population.errors.centre[0, 0]], _SCORES
        )
        self.levels = np.unique(np.append(nodes, overall))
        self.log_widths = _log_widths(self.levels)
        self.log_prior = self._wide.log_density(self.levels)[0] + self.log_widths

    def log_spread_prior(self, log_spread: Floats) -> Floats:
        if not self.model.free_spread:
            return 0 * log_spread
        if self.model.of_counts:
            return log_half_cauchy(log_spread)
        centre = self.population.best.log_spread[0]
        return Populations(centre, np.log(_SPREAD_SD), centre).log_density(log_spread)

    def _each_alone(self) -> tuple[Floats, Floats, float]:
        """Nodes for each group with a spread of its own, and Laplace's integral for all of them."""
        if not self.model.free_spread:
            return np.empty(0), np.empty(0), -np.inf
        shared = self.population.best.log_spread[0]

        def log_joint(move: Floats, log_ratio: Floats) -> Floats:
            # A group of equal values would otherwise have no spread at all.
            level, log_spread = self.modes + self._stride * move, shared + np.maximum(log_ratio, -8)
            prior = self._wide.log_density(level) + self.log_spread_prior(shared + log_ratio)
            return self.rows.totals(self.model, level, log_spread) + prior

        axes = np.eye(2) / np.sqrt(1 + self.rows.failures)[:, None, None]
        mode = by_newton(
            log_joint, np.zeros((2, self.rows.size)), np.full(self.rows.size, 0.1), axes
        )
        errors = np.minimum(np.linalg.norm(mode.axes, axis=2).T, [[10.0], [1.5]])
        move, log_ratio = mode.at[:, None] + errors[:, None] * _SCORES[::2]
        volumes = np.log(
            2 * np.pi * self._stride * np.minimum(np.abs(np.linalg.det(mode.axes)), errors.prod(0))
        )
        return (
            shared + log_ratio,
            self.modes + self._stride * move,
            float((mode.height + volumes).sum()),
        )

    def spreads(self) -> tuple[Floats, Floats]:
        """Logs of spreads for any cluster, and the log of each one's prior weight."""
        shared = self.population.best.log_spread[0]
        if not self.model.free_spread:
            return shared, np.zeros(1)
        near = shared + np.outer([self.population.errors.log_spread[0, 0], 0.8], _SCORES)
        nodes = np.unique(np.append(near, self.own_spreads))
        return nodes, self.log_spread_prior(nodes) + _log_widths(nodes)

    def table(self, log_spread: float) -> Floats:
        """Of shape (groups, levels)."""
        runs = np.array_split(self.levels, 1 + len(self.levels) * self.rows.length // (1 << 17))
        parts = [
            self.rows.totals(self.model, run[:, None], np.full(1, log_spread))
            for run in runs
            if len(run)
        ]
        return np.maximum(np.concatenate(parts).T, -1e200)
