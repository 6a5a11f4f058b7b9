"""Data as counts in cells, which cost the same to simulate and compare at any sample size."""

from typing import NamedTuple

import numpy as np
from scipy import special

from codelength.data.empirical import Empirical
from codelength.distributions.law import Law
from codelength.inference.checking.cuts import Cuts
from codelength.numerics.arrays import Floats

_SLIGHT = 1e-13
# By chance, about one table in a hundred has a cell with this deviance.
_SPIKE = 12.0


def _before(survival: Floats) -> Floats:
    return np.concatenate([np.ones_like(survival[:1]), survival[:-1]])


def hazards(survival: Floats) -> Floats:
    """The chance of failing in each cell, for a unit that reaches it."""
    return np.clip(1 - survival / np.maximum(_before(survival), 1e-300), _SLIGHT, 1 - _SLIGHT)


class LifeTable(NamedTuple):
    """Arrays of shape (cells, tables). The endless last cell is left out: it holds the rest."""

    n: float
    at_risk: Floats
    failed: Floats
    watched: Floats
    """The share of units that censoring would leave under watch in each cell."""

    @classmethod
    def of(cls, data: Empirical, cuts: Cuts, law: Law) -> "LifeTable":
        """One table for each way of rounding."""
        passed = data.events.up_to(cuts.recorded)[:, None]
        failed = np.diff(passed, axis=0, prepend=0.0) + np.zeros(cuts.true.shape)
        at_risk = data.n - passed + failed
        if len(data.running.values):
            own = law.beyond(data.running.values[:, None], True)[:, 0]
            at_risk -= np.transpose([_withdrawn(data, own, ends, law) for ends in cuts.true.T])
        at_risk = np.maximum(at_risk, failed)
        arrived = np.concatenate([np.full_like(failed[:1], data.n), (at_risk - failed)[:-1]])
        kept = np.where(arrived > 1e-6, np.minimum(at_risk / arrived, 1.0), 1.0)
        return cls(data.n, at_risk, failed, np.cumprod(kept, 0))

    def take(self, tables: Floats) -> "LifeTable":
        return LifeTable(self.n, *(array[:, tables] for array in self[1:]))

    def simulate(self, hazard: Floats, count: int, rng: np.random.Generator) -> "LifeTable":
        """Tables like this one, censored as it was, from units that fail at these hazards."""
        at_risk, failed = np.empty((2, len(hazard), count))
        alive = np.full(count, round(self.n))
        kept = np.nan_to_num(self.watched / _before(self.watched))[:, 0]
        for cell, (stays, fails) in enumerate(zip(kept, hazard[:, 0], strict=True)):
            at_risk[cell] = alive = rng.binomial(alive, stays) if stays < 1 else alive
            failed[cell] = lost = rng.binomial(alive, fails)
            alive = alive - lost
        return LifeTable(self.n, at_risk, failed, np.broadcast_to(self.watched, failed.shape))

    def log_likelihood(self, hazard: Floats) -> Floats:
        terms = self.failed * np.log(hazard) + (self.at_risk - self.failed) * np.log1p(-hazard)
        return terms.sum(0)

    def survival(self) -> Floats:
        """The share seen to outlast each cell; NaN once censoring has left nobody to see."""
        seen = np.cumprod(1 - self.failed / np.maximum(self.at_risk, _SLIGHT), 0)
        return np.where((self.at_risk > 0) | (seen == 0), seen, np.nan)

    def distance(self, hazard: Floats) -> Floats:
        """Anderson and Darling's statistic on the cuts, with Greenwood's variance.

        That is slow to see a spike, such as a timeout, so a cell far beyond chance adds to it.
        """
        fitted = np.maximum(np.cumprod(1 - hazard, 0), 1e-100)
        mass = (_before(fitted) - fitted) * self.watched
        beyond = np.concatenate([mass[1:], fitted[-1:] * (self.watched[-1:] == 1)])
        variance = fitted**2 * np.cumsum(hazard / (self.n * fitted * self.watched), 0)
        terms = (self.survival() - fitted) ** 2 / variance * (mass + beyond) / 2
        return np.nansum(terms, 0) + np.maximum(self._deviances(hazard).max(0) - _SPIKE, 0.0) / 4

    def _deviances(self, hazard: Floats) -> Floats:
        failing = special.rel_entr(self.failed, self.at_risk * hazard)
        return 2 * (
            failing + special.rel_entr(self.at_risk - self.failed, self.at_risk * (1 - hazard))
        )


def _withdrawn(data: Empirical, own: Floats, ends: Floats, law: Law) -> Floats:
    """For each cell, the units lost to it by censoring. `own` is the survival to each one's age.

    A unit that leaves within a cell counts for the part of it that keeps failed/at-risk unbiased.
    """
    ages, counts = data.running
    cell = ends.searchsorted(ages)
    survival = np.concatenate([[1.0], law.beyond(ends[:, None], True)[:, 0], [0.0]])
    start, end = survival[cell], survival[cell + 1]
    part = np.clip(np.nan_to_num((start - own) / (start - end) * end / own, nan=1.0), 0.0, 1.0)
    leaving, exposed = (np.bincount(cell, c, len(ends) + 1) for c in (counts, counts * part))
    return (np.cumsum(leaving) - exposed)[:-1]
