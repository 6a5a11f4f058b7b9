"""Who competes for each group, and how each family fares."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from codelength.codes import Code
from codelength.errors import DataError
from codelength.families import catalogue
from codelength.families.batch import Batch
from codelength.families.family import Estimate, Family
from codelength.families.support import Support
from codelength.field import Field
from codelength.numerics.arrays import Bools, Floats, Ints
from codelength.numerics.parallel import in_parallel
from codelength.sample import Data

# Below this sd, a density at a whole number no longer stands for its probability.
LEAST_SD_FOR_A_DENSITY = 3.0
_NORMAL, _LAPLACE = catalogue.resolve("normal"), catalogue.resolve("laplace")
_NOT_A_CANDIDATE = "it competes only when some values are negative"
_ROUNDING = 4 * np.finfo(float).eps


class Entry(NamedTuple):
    """One family, fitted to some groups of a heat. `rows` are their places in the heat."""

    family: Family
    rows: Ints
    batch: Batch
    estimate: Estimate

    def take(self, places: Ints) -> "Entry":
        if len(places) == len(self.rows):
            return self
        batch = self.batch.take(places)
        return Entry(
            self.family, self.rows[places], batch, self.family.model(batch).estimate(batch)
        )


Reason = str | Callable[[int], str]


class Heat:
    """The contest for one batch. Without a code, the families are fitted but not compared."""

    def __init__(
        self,
        data: Data,
        groups: Ints,
        batch: Batch,
        field: Field,
        code: Code | None,
        predicting: bool = False,
    ) -> None:
        self.data, self.groups, self.batch, self.field, self.code = data, groups, batch, field, code
        self.predicting = predicting
        self.entries: dict[str, Entry] = {}
        self.complexities: dict[str, Floats] = {}
        self._reasons: dict[str, list[tuple[Bools, Reason]]] = {}
        self._outside: dict[Support, Bools] = {}
        self._rows = np.arange(len(groups))
        extent = batch.extent
        self._least = extent.lowest
        self._constant = extent.greatest - extent.least <= _ROUNDING * np.abs(extent.greatest)
        self._everywhere = self._rows >= 0
        self._empty = extent.n == 0
        self._survey_counts()
        self._no_counts = any(where.all() for where, _ in self._not_counts)
        self._read_zeros()
        self.families = list(field.families)
        if not (field.listed or field.families[0].support.discrete) and self._least.min() < 0:
            self.families.append(_LAPLACE)
        self.lengths = np.full((len(self.families), len(groups)), np.inf)
        for lengths, family in zip(self.lengths, self.families, strict=True):
            self._enter(family, lengths)
        if not field.chosen and code is not None and np.count_nonzero(self.zeros):
            self._disqualify_overcounts()

    def _survey_counts(self) -> None:
        """What rules out the count families, and where they rule out the others."""
        self._not_counts: list[tuple[Bools, Reason]] = []
        self._as_counts = self._binary = ~self._everywhere
        if not any(family.support.discrete for family in self.field.families):
            return
        extent = self.batch.extent
        if self.data.unit is not None and not self.field.listed:
            self._not_counts = [(self._everywhere, "it is for counts, and these are times")]
            return
        whole = self.batch.whole()
        self._not_counts = [(~whole, "it is for counts, and these are not all whole numbers")]
        if not np.count_nonzero(whole):
            return
        huge = extent.greatest >= 2.0**53
        self._not_counts.append(
            (huge, "it is for counts, and whole numbers this large are not exact")
        )
        if not self.field.chosen and self.batch.running is None:
            counts = whole & ~huge & (extent.least >= 0)
            variance = self.batch.statistics(_NORMAL).gaps[0]
            self._as_counts = counts & (variance < LEAST_SD_FOR_A_DENSITY**2)
            self._binary = counts & (extent.greatest <= 1)

    def _read_zeros(self) -> None:
        """If a lifetime family meets a 0, all continuous families read it as half a step."""
        self.zeros = self.zero_read_as = np.zeros(len(self.groups))
        self.continuous = self.batch
        extent = self.batch.extent
        met = (extent.least == 0) & (self._least == 0) & ~(self._as_counts | self._empty)
        if not np.count_nonzero(met):
            return
        if any(f.support.open and f.support.low == 0 for f in self.field.families):
            step = self.data.step or self.batch.recording().step
            self.zero_read_as = np.where(met & np.isfinite(step), np.divide(step, 2), 0.0)
            self.zeros = np.where(self.zero_read_as > 0, self.batch.zeros(), 0.0)
            self.continuous = self.batch.reading_zeros_as(self.zero_read_as)

    def _obstacles(self, family: Family, batch: Batch) -> list[tuple[Bools, Reason]]:
        support, extent = family.support, batch.extent
        found: list[tuple[Bools, Reason]] = [(self._empty, self._why_empty)]
        if family is _LAPLACE and not self.field.listed:
            found.insert(0, (self._least >= 0, _NOT_A_CANDIDATE))
        if batch.running is not None and not family.takes_censoring:
            return [*found, (self._everywhere, "it does not take units that are still running")]
        if support.discrete:
            found += self._not_counts
            if self._no_counts:
                return found
        elif not self.field.chosen:
            found.append((self._as_counts, "these counts vary too little for a continuous family"))
        least = extent.lowest

        def outside(row: int) -> str:
            low = least[row] <= support.low and not (least[row] == support.low and not support.open)
            end = f"least is {least[row]:.6g}" if low else f"greatest is {extent.greatest[row]:.6g}"
            return f"it needs {support}, and the {end}"

        if support not in self._outside:
            self._outside[support] = ~support.spans(least, extent.greatest)
        found.append((self._outside[support], outside))
        if not self.field.chosen and support.high > 1:
            found.append((self._binary, "every value is 0 or 1"))
        if family.needs_spread:
            what = "values" if batch.running is None else "failure times"
            found.append((self._constant, f"it needs at least two distinct {what}"))
        if self.code is not None and (obstacle := self.code.obstacle(family, batch)):
            found.append((self._everywhere, obstacle))
        return found

    def _why_empty(self, row: int) -> str:
        if self.batch.extent.running[row] or self.data.unstarted[self.groups[row]]:
            return "no failure was observed: every unit is still running"
        return "there are no values" if self.data.unit is None else "there is no gap between events"

    def _enter(self, family: Family, lengths: Floats) -> None:
        batch = self.batch if family.support.discrete else self.continuous
        name, rows = family.name, self._rows
        reasons = self._reasons[name] = self._obstacles(family, batch)
        barred = [np.count_nonzero(where) for where, _ in reasons]
        if len(rows) in barred:
            return
        if any(barred):
            rows = rows[~np.logical_or.reduce([where for where, _ in reasons])]
            if not len(rows):
                return
            batch = batch.take(rows)
        entry = Entry(family, rows, batch, family.model(batch).estimate(batch))

        def drop(failed: Bools, reason: str) -> bool:
            """Whether any group is left."""
            nonlocal entry
            if not np.count_nonzero(failed):
                return True
            reasons.append((np.isin(self._rows, entry.rows[failed]), reason))
            if failed.all():
                return False
            entry = entry.take(np.flatnonzero(~failed))
            return True

        unbounded = entry.estimate.unbounded
        tolerated = self.predicting and self.code is None and family.predicts_unbounded
        if unbounded is not None and not tolerated and not drop(unbounded, family.unbounded_reason):
            return
        overflow = "its fit is beyond the range of floating-point numbers"
        if not drop(~np.isfinite(entry.estimate.log_likelihood), overflow):
            return
        if self.code is None:
            complexity = np.zeros(len(entry.rows))
        else:
            complexity = self.code.complexity(family, entry.batch, entry.estimate)
            failed = ~np.isfinite(complexity)
            if not drop(failed, f"its {self.code.name} length is not finite for these values"):
                return
            if len(complexity) > len(entry.rows):
                complexity = complexity[~failed]
        self.entries[name], self.complexities[name] = entry, complexity
        lengths[entry.rows] = complexity - entry.estimate.log_likelihood

    def _disqualify_overcounts(self) -> None:
        """Among counts, densities at ½ and at 1 overlap, so a density can sum to well over 1.

        A continuous family that beats the count families by that excess alone has not won.
        """
        discrete = np.array([family.support.discrete for family in self.families])
        best_count, one = self.lengths[discrete].min(0), np.ones(1)
        for lengths, family in zip(self.lengths, self.families, strict=True):
            if family.support.discrete or family.name not in self.entries:
                continue
            _, rows, batch, (_, _, law, *_) = self.entries[family.name]
            near_zero = np.exp(law.logpdf(self.zero_read_as[rows])) + np.exp(law.logpdf(one))
            excess = np.where(self.zeros[rows] > 0, near_zero - law.beyond(1.5 * one, False), 0.0)
            lead, unearned = best_count[rows] - lengths[rows], batch.n * np.log1p(excess)
            unfair = rows[(excess > 0.02) & (lead > 0) & (unearned > np.maximum(lead, 1.0))]
            reason = "its density is too steep near 0 to stand for the probabilities of counts"
            self._reasons[family.name].append((np.isin(self._rows, unfair), reason))
            lengths[unfair] = np.inf

    def probabilities(self) -> Floats:
        """Each family's share of exp(−length), of shape (families, groups); 0 where skipped."""
        with np.errstate(invalid="ignore"):
            odds = np.exp(self.lengths.min(0) - self.lengths)
            shares: Floats = np.fmax(odds / odds.sum(0), 0.0)
        return shares

    def skipped(self, row: int) -> dict[str, str]:
        """For one group, the first reason against each family that is out."""
        skipped = {}
        for name, reasons in self._reasons.items():
            reason = next((reason for where, reason in reasons if where[row]), None)
            if reason is not None and reason is not _NOT_A_CANDIDATE:
                skipped[name] = reason if isinstance(reason, str) else reason(row)
        return skipped

    def failure(self, row: int) -> str | None:
        """Why nothing fits this group, if nothing does."""
        if self.lengths[:, row].min() < np.inf:
            return None
        if self._empty[row]:
            return f"Nothing can be fitted, because {self._why_empty(row)}."
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.skipped(row).items():
            by_reason.setdefault(reason, []).append(name)
        listed = "; ".join(f"{', '.join(names)}: {reason}" for reason, names in by_reason.items())
        return (
            f"Cannot fit {listed}."
            if len(self.families) == 1
            else f"No family can be fitted. {listed}."
        )

    def alone(self, row: int) -> "Heat":
        """The same contest for one of the groups."""
        if len(self.groups) == 1:
            return self
        rows = np.array([row])
        return Heat(
            self.data,
            self.groups[rows],
            self.batch.take(rows),
            self.field,
            self.code,
            self.predicting,
        )


def run(data: Data, field: Field, code: Code | None, predicting: bool = False) -> list[Heat]:
    """Every heat. Without groups there is one, and it is an error if nothing fits."""
    if code is not None and len({code.uncoded(family) for family in field.families}) > 1:
        raise ValueError(
            f"This {code.name} code covers different numbers of values in different families, so "
            "their lengths cannot be compared. Rank families with equally many parameters."
        )

    def heat(groups: Ints) -> Heat:
        return Heat(data, groups, data.batch(groups, field.needs_values), field, code, predicting)

    heats = in_parallel(heat, list(data.similar_groups()))
    if data.labels is None and (failure := heats[0].failure(0)):
        if len(field.families) == 1:
            data.refuse_outside(field.families[0].support, field.families[0].name)
        raise DataError(failure)
    return heats
