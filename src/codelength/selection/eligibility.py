"""Who may compete in each group."""

from collections.abc import Callable
from functools import partial

import numpy as np

from codelength.data.batch import Batch
from codelength.data.events import SECONDS
from codelength.data.sample import Data
from codelength.data.support import Support
from codelength.families.base.family import Family
from codelength.numerics.arrays import Bools, Floats, Ints, anywhere
from codelength.selection.candidates import Candidates

_TIMES = "it is for counts, and these are times"
_LIFETIMES = "it is for counts, and these are lifetimes"
_FRACTIONS = "it is for counts, and these are not all whole numbers"
_INEXACT = "it is for counts, and whole numbers this large are not exact"
# These go without saying, unless the family was asked for.
ROUTINE = (_TIMES, _LIFETIMES, _FRACTIONS, _INEXACT)

_ROUNDING = 8 * np.finfo(float).eps

Reason = str | Callable[[int], str]
"""A sentence, or a function that gives one for a group."""


class Eligibility:
    """Count families see the `recorded` batch; others see `continuous`, which may have cells."""

    def __init__(
        self, data: Data, groups: Ints, recorded: Batch, continuous: Batch, candidates: Candidates
    ) -> None:
        self.data, self.groups, self.candidates = data, groups, candidates
        self.recorded, self.continuous = recorded, continuous
        extent = recorded.extent
        self.everywhere = groups >= 0
        self.unbounded = extent.n + extent.running == 0
        """Where there is no row, or none has a lower end, or no unit was watched."""
        if recorded.rest.below:
            self.unbounded |= recorded.greatest_lower() == -np.inf
        self._never_watched = self.everywhere & _never_watched(recorded)
        self.unbounded |= self._never_watched
        self._outside: dict[Support, Bools] = {}
        self._constant: dict[Batch, Bools] = {}
        self._survey_counts()
        self._no_counts = any(not anywhere(~at) for at, _ in self._not_counts)

    def _survey_counts(self) -> None:
        """What rules out the count families, and where they rule out the others."""
        self._not_counts: list[tuple[Bools, Reason]] = []
        self._binary = ~self.everywhere
        candidates, extent = self.candidates, self.recorded.extent
        if not any(family.support.discrete for family in candidates.families):
            return
        times = self.data.unit in SECONDS and not candidates.listed
        if times or (self.data.lifetimes and not candidates.chosen):
            self._not_counts = [(self.everywhere, _TIMES if times else _LIFETIMES)]
            return
        whole = self.recorded.whole()
        self._not_counts = [(~whole, _FRACTIONS)]
        if anywhere(whole):
            self._not_counts.append((extent.greatest >= 2.0**53, _INEXACT))
            self._binary = whole & (extent.least >= 0) & (extent.greatest <= 1)

    def batch_for(self, family: Family) -> Batch:
        return self.recorded if family.support.discrete else self.continuous

    def obstacles(self, family: Family) -> list[tuple[Bools, Reason]]:
        """Each reason against the family, in order of precedence, with the groups that it bars."""
        batch, support = self.batch_for(family), family.support
        found: list[tuple[Bools, Reason]] = [(self.unbounded, self.why_unbounded)]
        if out_of := self.data.out_of:
            if not (family.link and family.link.out_of == out_of and support.discrete):
                return [*found, (self.everywhere, f"it takes no {out_of}")]
            return [*found, ((batch.n < 2) & family.needs_spread, "it needs at least two rows")]
        if family.needs_trials:
            why = f"it needs a column of trials, or their number, as in {family.title}(trials=10)"
            return [*found, (self.everywhere, why)]
        if family.takes != "numbers" and not batch.complete:
            return [*found, (self.everywhere, "it takes only exact values")]
        if support.discrete:
            found += self._not_counts
            if self._no_counts:
                return found
        if support not in self._outside:
            self._outside[support] = ~_holds(support, batch, self.recorded.extent.lowest)
        found.append((self._outside[support], partial(self._why_outside, support)))
        if not self.candidates.chosen and support.high > 1:
            found.append((self._binary, "every value is 0 or 1"))
        if family.dimension > 1 and anywhere(unfailed := batch.n == 0):
            found.append((unfailed, _why_not_without_failures(family, self.candidates.listed)))
        if family.needs_spread:
            if batch not in self._constant:
                self._constant[batch] = _constant(batch)
            found.append((self._constant[batch], _why_constant(batch)))
        if family.needs_spread and (family.dimension > 2 or batch.rest.bounded):
            few = f"it needs at least {family.dimension} values that are not still running"
            found.append((batch.n < family.dimension, few))
        return found

    def outside_every_support(self) -> bool:
        return bool(self._outside) and all(each.all() for each in self._outside.values())

    def _why_outside(self, support: Support, row: int) -> str:
        least = float(self.recorded.extent.lowest[row])
        if least < support.low or (least == support.low and support.open):
            return f"it needs {support}, and the least is {round(least, 300) + 0.0:.6g}"
        return f"it needs {support}, and the greatest is {self.recorded.greatest_lower()[row]:.6g}"

    def why_unbounded(self, row: int) -> str:
        if self.recorded.rest.entries and self._never_watched[row]:
            return "every unit left at the age at which it entered, so no row bounds the fit"
        if self.recorded.n[row]:
            return "every value is known only to be below a limit, so no row bounds the fit"
        if self.data.unstarted[self.groups[row]]:
            return "every unit is still running at the age of 0, so no row bounds the fit"
        return "there is no gap between events" if self.data.event_log else "there are no values"


def _why_not_without_failures(family: Family, listed: bool) -> str:
    shape = next((name for name in ("shape", "sdlog", "sd") if name in family.parameters), None)
    own = listed and shape and family.dimension == 2
    example = f"{family.title}({shape}=2)" if own else "weibull(shape=2)"
    return f"no unit has failed, so the shape is unknown. For a bound, fix it, as in {example}"


def _never_watched(batch: Batch) -> Bools | bool:
    """Whether the ages at exit add up to no more than those at entry."""
    entries, running = batch.rest.entries, batch.running
    if entries is None or batch.rest.bounded or not batch.has_values:
        return False
    exits = batch.events.total(batch.events.values)
    exits = exits + (running.total(running.values) if running else 0.0)
    return np.isclose(exits, entries.total(entries.values), rtol=1e-13, atol=0)


def _holds(support: Support, batch: Batch, lowest: Floats) -> Bools:
    """Whether every row reaches into the support."""
    extent, rest = batch.extent, batch.rest
    inside = support.spans(extent.least, extent.greatest)
    if batch.complete:
        return inside
    upper = rest.least_upper()
    reaches = (upper >= support.low) if support.discrete else (upper > support.low)
    reaches &= (rest.greatest_lower() < support.high) & ((lowest >= 0) | (support.low < 0))
    held: Bools = (inside | (extent.exact == 0)) & reaches
    return held


def _constant(batch: Batch) -> Bools:
    """Whether one value would satisfy every row, so that nothing shows a spread."""
    if batch.rest.bounded:
        least, greatest = batch.least_upper(), batch.greatest_lower()
        slack = batch.rest.cells.step * 1e-3 if batch.rest.cells else 0.0
    else:
        least, greatest, slack = batch.extent.least, batch.extent.greatest, 0.0
    return greatest - least <= slack + _ROUNDING * np.abs(greatest)


def _why_constant(batch: Batch) -> str:
    if batch.rest.cells:
        return "it needs at least two distinct values, more than a recording step apart"
    if batch.rest.bounded:
        return "it needs a spread, and one value would agree with every row"
    return f"it needs at least two distinct {'failure times' if batch.running else 'values'}"
