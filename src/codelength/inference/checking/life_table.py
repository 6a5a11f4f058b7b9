"""Data as counts in cells, which cost the same to simulate and compare at any sample size."""

from typing import NamedTuple

import numpy as np

from codelength.data.distinct import heaviest_stand_in
from codelength.data.empirical import Empirical, Frequencies
from codelength.data.incomplete import Cells
from codelength.distributions.law import Law
from codelength.inference.checking.cuts import Cuts
from codelength.numerics.arrays import Bools, Floats, Ints, totals_at
from codelength.numerics.deferred import special
from codelength.numerics.sketch import count_error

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
    late_entry: bool

    @classmethod
    def of(cls, data: Empirical, cuts: Cuts, law: Law, gaps: Cells | None = None) -> "LifeTable":
        """One table for each way of rounding. `gaps` are the exact values, if of an event log."""
        (lower, upper, counts), ends = data.spans, cuts.recorded
        passed = _placed(np.array([lower, upper])[:, None], np.ones(1), counts, ends, law)
        if gaps:
            bounds, chances = gaps.ends()
            passed += _placed(bounds[..., 0], chances, gaps.recorded.frequencies()[:, 0], ends, law)
        else:
            passed += data.events.up_to(ends)
        failed = np.diff(passed, prepend=0.0)[:, None] + np.zeros(cuts.true.shape)
        at_risk = data.n - passed[:, None] + failed
        for ages, absent in ((data.running, _withdrawn), (data.entries, _yet_to_enter)):
            if ages.total:
                at_risk -= np.transpose([absent(ages, each, law) for each in cuts.true.T])
        at_risk = np.maximum(at_risk, failed)
        if data.entries.total:
            at_risk[at_risk < 1e-6] = 0.0
            reaching = _before(law.beyond(cuts.true, True)) / law.beyond(
                np.full(1, data.first_entry), True
            )
            return cls(
                data.n, at_risk, failed, at_risk / (data.n * np.minimum(reaching, 1.0)), True
            )
        arrived = np.concatenate([np.full_like(failed[:1], data.n), (at_risk - failed)[:-1]])
        kept = np.where(arrived > 1e-6, np.minimum(at_risk / arrived, 1.0), 1.0)
        return cls(data.n, at_risk, failed, np.cumprod(kept, 0, np.float64), False)

    def take(self, tables: Bools | slice) -> "LifeTable":
        at_risk, failed, watched = (array[:, tables] for array in self[1:4])
        return LifeTable(self.n, at_risk, failed, watched, self.late_entry)

    def within_sketch_error(self, survival: Floats, data: Empirical) -> "LifeTable":
        """The table that comes nearest to these shares, of those that a sketch could stand for."""
        seen = np.nan_to_num(self.survival())
        heaviest = sum(heaviest_stand_in(rows.counts) for rows in (data.events, data.running))
        slack = count_error(self.n, seen, heaviest) / self.n
        nearest = np.minimum.accumulate(np.clip(survival, seen - slack, seen + slack))
        return self._replace(failed=self.at_risk * hazards(nearest))

    def simulate(self, hazard: Floats, count: int, rng: np.random.Generator) -> "LifeTable":
        """Tables like this one, censored as it was, from units that fail at these hazards."""
        at_risk, failed = np.empty((2, len(hazard), count))
        alive = np.full(count, round(self.n))
        kept = np.nan_to_num(self.watched / _before(self.watched))[:, 0]
        for cell, (stays, fails) in enumerate(zip(kept, hazard[:, 0], strict=True)):
            if self.late_entry:
                # Who is at risk then rests on who enters, which no family says, so it is as it was.
                alive = np.floor(self.at_risk[cell, 0] + rng.random(count)).astype(np.int64)
            elif stays < 1:
                alive = rng.binomial(alive, stays)
            at_risk[cell] = alive
            failed[cell] = lost = rng.binomial(alive, fails)
            alive = alive - lost
        return LifeTable(
            self.n, at_risk, failed, np.broadcast_to(self.watched, failed.shape), self.late_entry
        )

    def log_likelihood(self, hazard: Floats) -> Floats:
        terms = self.failed * np.log(hazard) + (self.at_risk - self.failed) * np.log1p(-hazard)
        total: Floats = terms.sum(0)
        return total

    def survival(self) -> Floats:
        """The share seen to outlast each cell; NaN once censoring has left nobody to see."""
        seen = np.cumprod(1 - self.failed / np.maximum(self.at_risk, _SLIGHT), 0)
        return np.where((self.at_risk > 0) | (seen == 0), seen, np.nan)

    def distance(self, hazard: Floats) -> Floats:
        """Anderson and Darling's statistic on the cuts, with Greenwood's variance.

        That is slow to see a spike, such as a timeout, so a cell far beyond chance adds to it.
        """
        hazard = np.where(self.watched > 0, hazard, 0.0)
        fitted = np.maximum(np.cumprod(1 - hazard, 0), 1e-100)
        mass = (_before(fitted) - fitted) * self.watched
        beyond = np.concatenate([mass[1:], fitted[-1:] * (self.watched[-1:] == 1)])
        variance = fitted**2 * np.cumsum(hazard / (self.n * fitted * self.watched + 1e-300), 0)
        terms = (self.survival() - fitted) ** 2 / variance * (mass + beyond) / 2
        distance: Floats = (
            np.nansum(terms, 0) + np.maximum(self._deviances(hazard).max(0) - _SPIKE, 0.0) / 4
        )
        return distance

    def _deviances(self, hazard: Floats) -> Floats:
        failing = special.rel_entr(self.failed, self.at_risk * hazard)
        return 2 * (
            failing + special.rel_entr(self.at_risk - self.failed, self.at_risk * (1 - hazard))
        )


def _placed(bounds: Floats, chances: Floats, counts: Floats, ends: Floats, law: Law) -> Floats:
    """How many intervals end up at or below each cut, when each is placed within itself by the law.

    If the law is true, the values so drawn are distributed as the unseen ones were.
    """
    if not counts.size:
        return np.zeros_like(ends)
    lower, upper = law.beyond(bounds[..., None], False)
    cuts = np.concatenate([[0.0], law.beyond(ends[:, None], False)[:, 0], [1.0]])
    masses = np.tensordot(chances, np.diff(np.clip(cuts, lower, upper)), 1)
    # A row to which the law gives no chance goes where its upper end is.
    masses[np.arange(len(counts)), ends.searchsorted(bounds[1, 0])] += 1e-300
    masses = np.maximum(masses, 0.0)
    shares = masses / masses.sum(1, keepdims=True)
    drawn = np.random.default_rng(1).multinomial(np.rint(counts).astype(np.int64), shares)
    return np.cumsum(drawn.sum(0), dtype=float)[:-1]


def _within_cells(ages: Frequencies, ends: Floats, law: Law) -> tuple[Ints, Floats, Floats, Floats]:
    """Each age's cell, and the survival to that cell's start, to the age and to the cell's end."""
    cell = ends.searchsorted(ages.values)
    survival = np.concatenate([[1.0], law.beyond(ends[:, None], True)[:, 0], [0.0]])
    return cell, survival[cell], law.beyond(ages.values[:, None], True)[:, 0], survival[cell + 1]


def _withdrawn(ages: Frequencies, ends: Floats, law: Law) -> Floats:
    """For each cell, the units lost to it by censoring.

    A unit that leaves within a cell counts for the part of it that keeps failed/at-risk unbiased.
    """
    cell, start, own, end = _within_cells(ages, ends, law)
    part = np.clip(np.nan_to_num((start - own) / (start - end) * end / own, nan=1.0), 0.0, 1.0)
    leaving, exposed = (totals_at(cell, ages.counts * c, len(ends) + 1) for c in (1, part))
    return (np.cumsum(leaving) - exposed)[:-1]


def _yet_to_enter(ages: Frequencies, ends: Floats, law: Law) -> Floats:
    """The same for units that come under observation later."""
    cell, start, own, end = _within_cells(ages, ends, law)
    part = np.clip(np.nan_to_num((own - end) / (start - end) * start / own), 0.0, 1.0)
    entering, exposed = (totals_at(cell, ages.counts * c, len(ends) + 1) for c in (1, part))
    return (ages.total - np.cumsum(entering) + entering - exposed)[:-1]
