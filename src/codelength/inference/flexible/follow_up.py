"""Censored and truncated rows as one walk along the axis: who is at risk, and who fails."""

import numpy as np

from codelength.data.distinct import Distinct, are_real
from codelength.data.incomplete import Incomplete
from codelength.data.points import Points
from codelength.distributions.law import Law
from codelength.numerics.arrays import Bools, Floats, totals_at
from codelength.numerics.interpolation import interleaved

# An interval with less probability than this is taken as its upper end.
_NARROW = 1e-9
_TURNBULL_ROUNDS, _STEP_ROUNDS = 60, 10


def _before(after: Floats, first: Floats | float) -> Floats:
    return np.concatenate([first + np.zeros_like(after[:1]), after[:-1]])


class FollowUp:
    """Every end of every row, in order. A stretch runs to each from the one before.

    A failure within an interval is shared over its stretches as `law` would share it.
    """

    def __init__(self, exact: Distinct | None, rest: Incomplete, law: Law) -> None:
        failures = [(*exact.cells(), exact.counts)] if exact else []
        if rest.below:
            open_end = np.full_like(rest.below.values, -np.inf)
            failures.append((open_end, rest.below.values, rest.below.frequencies()))
        if rest.between:
            failures.append(
                (rest.between.values[0], rest.between.values[1], rest.between.frequencies())
            )
        lower, upper, self._counts = map(np.concatenate, zip(*failures, strict=True))
        moves = [(rows, sign) for rows, sign in ((rest.running, -1), (rest.entries, 1)) if rows]
        ages = np.concatenate([upper, *(rows.values for rows, _ in moves), lower])
        none = np.zeros_like(upper)
        arrivals = np.concatenate(
            [none, *(sign * rows.frequencies() for rows, sign in moves), none]
        )
        self._order = ages.argsort(0, kind="stable"), np.arange(ages.shape[1])
        self.ages, self._arrivals = ages[self._order], arrivals[self._order]
        self._at_first = self._counts.sum(0) - arrivals.sum(0)
        self.has_intervals = rest.bounded
        self.sketched: Bools = np.logical_or.reduce(~are_real(self._counts))
        self.model = np.maximum(law.beyond(self.ages, True), 1e-300)
        self._share_out(self.model)
        self.expected = self._expected(self.model)
        """The failures that the law expects in each stretch."""

    def _expected(self, survival: Floats) -> Floats:
        # Within a stretch, the number at risk is linear in the law's survival.
        before = _before(survival, 1.0)
        lasting = self.at_risk - self._rates * before
        expected: Floats = self.spread + lasting * np.log(before / survival)
        return np.maximum(expected, 0.0)

    def _share_out(self, survival: Floats) -> None:
        size, unsorted = len(self._counts), np.empty_like(survival)
        unsorted[self._order] = survival
        self._masses = masses = unsorted[-size:] - unsorted[:size]
        rates = np.where(masses > _NARROW, self._counts / masses, 0.0)
        changes, exact = np.zeros((2, *survival.shape))
        changes[:size], changes[-size:], exact[:size] = -rates, rates, self._counts * (rates == 0)
        self._rates = _before(np.maximum(np.cumsum(changes[self._order], 0), 0.0), 0.0)
        spread = self._rates * (_before(survival, 1.0) - survival)
        self.spread = np.where(spread > 1e-5, spread, 0.0)
        self.failed = self.spread + exact[self._order]
        after = self._at_first + np.cumsum(self._arrivals - self.failed, 0)
        self.at_risk = np.maximum(_before(after, self._at_first), self.failed)

    def on_test(self) -> Points:
        """Each failure's ends as shares of the total time on test: uniform if the law is right."""
        upper = np.cumsum(self.expected, 0)
        upper /= upper[-1]
        lower = np.where(self.spread > self.failed / 2, _before(upper, 0.0), upper)
        return Points(np.array([lower, upper]), self.failed).where(self.failed > 0)

    def saved_by_steps(self) -> Floats:
        """The nats saved by a factor on the hazard in each of a few steps, less their price.

        Intervals that a wrong law has shared out hide its misfit, which the likelihood shows.
        """
        n, reached = self._counts.sum(0), np.cumsum(self.expected, 0)
        steps = np.clip(np.rint(np.cbrt(n)), 2, 8)
        step = np.minimum(reached / reached[-1] * steps, steps - 1).astype(np.int64)
        places = step * len(n) + self._order[1]
        hazards, masses = np.log(_before(self.model, 1.0) / self.model), self._masses
        exact, survival, factors = self.failed - self.spread, self.model, np.ones_like(reached)
        for _ in range(_STEP_ROUNDS):
            seen, expected = (
                totals_at(places.ravel(), each.ravel(), 8 * len(n)) + 0.5
                for each in (self.failed, self._expected(survival))
            )
            # EM, with longer strides.
            factors = factors * ((seen / expected) ** 1.7)[places]
            survival = np.maximum(np.exp(-np.cumsum(factors * hazards, 0)), 1e-300)
            self._share_out(survival)
        within = np.where(masses > _NARROW, np.log(self._masses / masses), 0.0)
        at_ends = (exact - self._arrivals) * np.log(survival / self.model) + exact * np.log(factors)
        saved: Floats = (
            (self._counts * within).sum(0)
            + at_ends.sum(0)
            - (steps - 1) / 2 * np.log(n / steps + 1)
        )
        return saved

    def _survival(self) -> Floats:
        """A new unit's chance of outlasting each age: the product limit, with one more at risk."""
        unseen = np.where(self._at_first > 0.5, 1.0, self.model[0])
        survival: Floats = unseen * np.cumprod(1 - self.failed / (self.at_risk + 1), 0)
        return survival

    def survival_knots(self) -> tuple[Floats, Floats]:
        """Ages and chances, from the first failure to the last age at which any unit was seen."""
        for _ in range(_TURNBULL_ROUNDS * self.has_intervals):
            self._share_out(self._survival())
        survival, failing, groups = self._survival(), self.failed > 0, self._order[1]
        last = len(failing) - 1 - failing[::-1].argmax(0), groups
        # After the last failure the law's hazard is scaled as if half a failure had been seen.
        unmet = self.expected.sum(0) - np.cumsum(self.expected, 0)[last]
        final = survival[last] * (self.model[-1] / self.model[last]) ** (0.5 / (0.5 + unmet))
        spread = self.spread > self.failed / 2
        starts = np.where(spread, _before(self.ages, -np.inf), self.ages)
        each = self.failed / (self.at_risk + 1 - self.failed)
        columns = np.array(
            [starts, self.ages, survival, each, self.failed, _before(self.model, 1.0)]
        )
        starts, ends, survival, each, failed, reaching = Points(columns).where(failing).values
        # As between order statistics, a failure's worth lies in the empty gap before a stretch.
        gaps = np.maximum(starts - _before(ends, -np.inf), 0.0)
        early = np.fmin(gaps / (gaps + ends - starts), 1.0) / np.maximum(failed, 1.0)
        # A sketch's stand-in has half its failures on either side.
        halved = self.sketched & (starts == ends) & ~are_real(failed)
        pending = interleaved(np.where(halved, 0.5, 1 - early), halved / 2)
        ages = interleaved(starts, ends)
        chances = np.repeat(survival, 2, 0) * (1 + np.repeat(each, 2, 0) * pending)
        # A first stretch that is open below keeps the law's own shape.
        ages[0], chances[0] = np.where(
            reaching[0] < 1, [ages[0], chances[0]], [ages[1], chances[1]]
        )
        ages, chances = np.vstack([ages, self.ages[-1]]), np.vstack([chances, final])
        return np.maximum.accumulate(ages), np.minimum.accumulate(chances)
