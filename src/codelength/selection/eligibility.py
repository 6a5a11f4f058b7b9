"""Who may compete in each group, and how its zeros are read."""

from collections.abc import Callable

import numpy as np

from codelength.data.batch import Batch
from codelength.data.sample import Data
from codelength.data.support import Support
from codelength.families import catalogue
from codelength.families.base.family import Family
from codelength.numerics.arrays import Bools, Ints, anywhere
from codelength.selection.candidates import Candidates

# Below this sd, a density at a whole number no longer stands for its probability.
LEAST_SD_FOR_A_DENSITY = 3.0
NOT_A_CANDIDATE = "it competes only when some values are negative"
_TIMES = "it is for counts, and these are times"
_FRACTIONS = "it is for counts, and these are not all whole numbers"
_INEXACT = "it is for counts, and whole numbers this large are not exact"
_CENSORED = "it does not take units that are still running"
# These go without saying, unless the family was asked for.
ROUTINE = (_TIMES, _FRACTIONS, _INEXACT, _CENSORED)
_NORMAL = catalogue.resolve("normal")
_ROUNDING = 4 * np.finfo(float).eps

Reason = str | Callable[[int], str]
"""A sentence, or a function that gives one for a group."""


class Eligibility:
    """`continuous` is the batch as the continuous families see it."""

    def __init__(self, data: Data, groups: Ints, batch: Batch, candidates: Candidates) -> None:
        self.data, self.groups, self.batch, self.candidates = data, groups, batch, candidates
        extent = batch.extent
        self.everywhere, self.empty = groups >= 0, extent.n == 0
        self._least = extent.lowest
        self._constant = extent.greatest - extent.least <= _ROUNDING * np.abs(extent.greatest)
        self._outside: dict[Support, Bools] = {}
        self._survey_counts()
        self._no_counts = any(not anywhere(~at) for at, _ in self._not_counts)
        self._read_zeros()
        self.families = list(candidates.families)
        if (
            not (candidates.listed or candidates.families[0].support.discrete)
            and self._least.min() < 0
        ):
            self.families.append(catalogue.resolve("laplace"))

    def _survey_counts(self) -> None:
        """What rules out the count families, and where they rule out the others."""
        self._not_counts: list[tuple[Bools, Reason]] = []
        self._as_counts = self._binary = ~self.everywhere
        if not any(family.support.discrete for family in self.candidates.families):
            return
        extent = self.batch.extent
        if self.data.unit is not None and not self.candidates.listed:
            self._not_counts = [(self.everywhere, _TIMES)]
            return
        whole = self.batch.whole()
        self._not_counts = [(~whole, _FRACTIONS)]
        if not anywhere(whole):
            return
        huge = extent.greatest >= 2.0**53
        self._not_counts.append((huge, _INEXACT))
        if not self.candidates.chosen and self.batch.running is None:
            counts = whole & ~huge & (extent.least >= 0)
            variance = self.batch.statistics(_NORMAL).gaps[0]
            self._as_counts = counts & (variance < LEAST_SD_FOR_A_DENSITY**2)
            self._binary = counts & (extent.greatest <= 1)

    def _read_zeros(self) -> None:
        """If a lifetime family meets a 0, all continuous families read it as half a step."""
        self.zeros = self.zero_read_as = np.zeros(len(self.groups))
        self.continuous = self.batch
        extent = self.batch.extent
        met = (extent.least == 0) & (self._least == 0) & ~(self._as_counts | self.empty)
        if not anywhere(met):
            return
        if any(f.support.open and f.support.low == 0 for f in self.candidates.families):
            step = self.data.step or self.batch.recording().step
            self.zero_read_as = np.where(met & np.isfinite(step), np.divide(step, 2), 0.0)
            self.zeros = np.where(self.zero_read_as > 0, self.batch.zeros(), 0.0)
            self.continuous = self.batch.reading_zeros_as(self.zero_read_as)

    def obstacles(self, family: Family) -> list[tuple[Bools, Reason]]:
        """Each reason against the family, in order of precedence, with the groups that it bars."""
        batch = self.batch if family.support.discrete else self.continuous
        support, extent = family.support, batch.extent
        found: list[tuple[Bools, Reason]] = [(self.empty, self.why_empty)]
        if family.title == "laplace" and not self.candidates.listed:
            found.insert(0, (self._least >= 0, NOT_A_CANDIDATE))
        if batch.running is not None and not family.takes_censoring:
            return [*found, (self.everywhere, _CENSORED)]
        if support.discrete:
            found += self._not_counts
            if self._no_counts:
                return found
        elif not self.candidates.chosen:
            found.append((self._as_counts, "these counts vary too little for a continuous family"))
        least = extent.lowest

        def outside(row: int) -> str:
            low = least[row] <= support.low and not (least[row] == support.low and not support.open)
            end = f"least is {least[row]:.6g}" if low else f"greatest is {extent.greatest[row]:.6g}"
            return f"it needs {support}, and the {end}"

        if support not in self._outside:
            self._outside[support] = ~support.spans(least, extent.greatest)
        found.append((self._outside[support], outside))
        if not self.candidates.chosen and support.high > 1:
            found.append((self._binary, "every value is 0 or 1"))
        if family.needs_spread:
            what = "values" if batch.running is None else "failure times"
            found.append((self._constant, f"it needs at least two distinct {what}"))
        return found

    def why_empty(self, row: int) -> str:
        if self.batch.extent.running[row] or self.data.unstarted[self.groups[row]]:
            return "no failure was observed: every unit is still running"
        return "there are no values" if self.data.unit is None else "there is no gap between events"
