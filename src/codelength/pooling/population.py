"""The population of levels that makes all the groups together shortest, and the doubt in it."""

from functools import cached_property

import numpy as np

from codelength.data.batch import Batch
from codelength.inference.engine import cutoff_for
from codelength.inference.linked.model import Linked, log_half_cauchy
from codelength.inference.linked.rows import OwnedRows
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.importance import standard_points
from codelength.numerics.maximising import by_newton
from codelength.pooling.levels import GroupLevels, Populations

# So many rows settle the population far better than any one group could notice.
_ENOUGH_ROWS, _FEWEST_GROUPS = 4000, 200
_DRAWS = 64


def _selection(rows: OwnedRows) -> tuple[Ints, Floats]:
    """Some groups with failures and some without, and how many of the first each stands for."""
    most = max(_ENOUGH_ROWS * rows.size // rows.length, _FEWEST_GROUPS)
    weights, rng, failed = np.zeros(rows.size), np.random.default_rng(0), rows.failures > 0
    for some in map(np.flatnonzero, (failed, ~failed)):
        kept = some if len(some) <= most else rng.choice(some, most, replace=False)
        weights[kept] = len(some) / max(len(kept), 1)
    groups = np.flatnonzero(weights)
    return groups, weights[groups] / weights[failed].max()


class Population:
    """All groups share one family and one spread. `length` is that of the groups it learns from."""

    def __init__(self, model: Linked, rows: OwnedRows, whole: Batch) -> None:
        self.model, self.levels = model, GroupLevels.of(model, rows)
        groups, self._weights = _selection(rows)
        self._some = self.levels.take(groups)
        levels, weights, owners = self._some.rows.rough(model)
        self._centre = np.average(levels, weights=weights)
        overall, within = (
            np.sqrt(np.average((levels - each) ** 2, weights=weights))
            for each in (self._centre, self._some.start[owners])
        )
        self.unit = float(overall or 1.0) if model.link.scale == "identity" else 1.0
        """A large difference between levels."""
        self._spread = 0.5 if model.of_counts else max(within, overall / 20) or 1.0
        self._sd = max(float(self._some.start.std()), self.unit / 10)
        fitted = model.law(np.full(1, levels.max()), np.log([self._spread]))
        self._cutoff = cutoff_for(model.family, whole, fitted)
        size = 2 + model.free_spread
        axes = np.eye(size)[None] / np.sqrt(len(groups))
        mode = by_newton(self._near_the_first, np.zeros((size, 1)), np.full(1, 0.1), axes)
        self._mode, self._axes = mode.at, mode.axes[0]
        self.best = self._at(mode.at[..., None])
        self.sound = bool(np.isfinite(mode.height[0]) and not mode.levels_off[0])
        self.sound &= (
            model.of_counts or float(self.best.log_spread[0, 0]) > np.log(self._spread) - 8
        )
        failures = self._some.rows.failures @ self._weights
        height = self._some.rule(self.best).log_total[0] @ self._weights
        self.length = float(model.family.dimension / 2 * np.log1p(failures) - height)

    def _at(self, at: Floats) -> Populations:
        log_spread = np.log(self._spread) + (at[2] if self.model.free_spread else 0 * at[0])
        return Populations(self._centre + self.unit * at[0], np.log(self._sd) + at[1], log_spread)

    def log_sd_prior(self, log_sd: Floats) -> Floats:
        return log_half_cauchy(log_sd - np.log(self.unit))

    def _log_posterior(self, given: Populations, modes: tuple[Floats, Floats] | None) -> Floats:
        prior = self.log_sd_prior(given.log_sd) + self.model.log_spread_prior(given.log_spread)
        if self._cutoff and not self.model.of_counts:
            prior = prior + self._cutoff.log_factor(self.model.law(given.centre, given.log_spread))
        total: Floats = self._some.rule(given, modes).log_total @ self._weights[:, None] + prior
        return total

    def _near_the_first(self, *at: Floats) -> Floats:
        """Neighbouring points share their nodes, so that their differences are smooth."""
        given = self._at(np.array(at))
        return self._log_posterior(given, self._some.modes(given.take(slice(1))))

    @property
    def errors(self) -> Populations:
        """The standard error of each field."""
        errors = np.append(np.linalg.norm(self._axes, axis=1), 0.0)[:, None, None]
        return Populations(self.unit * errors[0], errors[1], errors[2])

    @cached_property
    def draws(self) -> tuple[Floats, Populations]:
        """The posterior, as weights and the populations that have them."""
        points, log_proposal = (
            each[..., : _DRAWS // 2] for each in standard_points(len(self._mode))
        )
        given = self._at((self._mode + self._axes @ np.hstack([points, -points]))[..., None])
        logs = np.fmax(self._log_posterior(given, None)[:, 0], -1e300) - np.tile(log_proposal, 2)
        weights = np.exp(logs - logs.max())
        kept = np.flatnonzero(weights > 1e-5)
        return weights[kept] / weights[kept].sum(), given.take(kept)

    def for_one_group(self) -> tuple[Floats, Populations]:
        """Among hundreds of groups, one population that is wider by its doubt stands for all."""
        best, errors = self.best, self.errors
        if self.levels.rows.size < _FEWEST_GROUPS or errors.log_spread[0, 0] > 0.05:
            return self.draws
        variance = (
            np.exp(2 * best.log_sd + 2 * np.minimum(errors.log_sd, 0.5) ** 2) + errors.centre**2
        )
        return np.ones(1), best._replace(log_sd=np.log(variance) / 2)
