"""How each family fares in each group."""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from codelength.codes import Code
from codelength.data.batch import Batch
from codelength.data.sample import Data
from codelength.errors import DataError
from codelength.families.base.family import Estimate, Family
from codelength.numerics.arrays import Bools, Floats, Ints, anywhere
from codelength.numerics.parallel import in_parallel
from codelength.selection.candidates import Candidates
from codelength.selection.eligibility import NOT_A_CANDIDATE, Eligibility, Reason

# A rival with more than this share of the best family's probability is not ruled out.
CLOSE = 0.1


def _shares(lengths: Floats) -> Floats:
    odds = np.exp(lengths.min(0) - lengths)
    return odds / odds.sum(0)


def close_to_best(probabilities: Mapping[str, float]) -> list[str]:
    """The best family, and the rivals that are not ruled out."""
    top = max(probabilities.values())
    return [name for name, share in probabilities.items() if share > CLOSE * top]


def by_reason(skipped: Mapping[str, str]) -> dict[str, list[str]]:
    """The names that were skipped for each reason, in their order."""
    names: dict[str, list[str]] = {}
    for name, reason in skipped.items():
        names.setdefault(reason, []).append(name)
    return names


class Entry(NamedTuple):
    """One family, fitted to some groups of a coded. `rows` are their places in the coded."""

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


class BatchLengths:
    """The contest for one batch. Without a code, the families are fitted but not compared."""

    def __init__(
        self,
        data: Data,
        groups: Ints,
        batch: Batch,
        candidates: Candidates,
        code: Code | None,
        predicting: bool = False,
    ) -> None:
        self.data, self.groups, self.batch, self.candidates, self.code = (
            data,
            groups,
            batch,
            candidates,
            code,
        )
        self.predicting = predicting
        self.entries: dict[str, Entry] = {}
        self.complexities: dict[str, Floats] = {}
        self._reasons: dict[str, list[tuple[Bools, Reason]]] = {}
        self._rows = np.arange(len(groups))
        rules = self._rules = Eligibility(data, groups, batch, candidates)
        self.families, self.continuous = rules.families, rules.continuous
        self.zeros, self.zero_read_as = rules.zeros, rules.zero_read_as
        self.lengths = np.full((len(self.families), len(groups)), np.inf)
        for lengths, family in zip(self.lengths, self.families, strict=True):
            self._enter(family, lengths)
        if not candidates.chosen and code is not None and anywhere(self.zeros > 0):
            self._disqualify_overcounts()

    def _enter(self, family: Family, lengths: Floats) -> None:
        batch = self.batch if family.support.discrete else self.continuous
        name, rows = family.name, self._rows
        reasons = self._reasons[name] = self._rules.obstacles(family)
        if self.code is not None and (obstacle := self.code.obstacle(family, batch)):
            reasons.append((self._rules.everywhere, obstacle))
        if barred := [where for where, _ in reasons if anywhere(where)]:
            rows = rows[~reduce(np.logical_or, barred)]
            if not len(rows):
                return
            batch = batch.take(rows)
        entry = Entry(family, rows, batch, family.model(batch).estimate(batch))

        def drop(failed: Bools, reason: str) -> bool:
            """Whether any group is left."""
            nonlocal entry
            if not anywhere(failed):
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
            return np.fmax(_shares(self.lengths), 0.0)

    def standings(self, row: int) -> dict[str, float]:
        """One group's `probabilities`, best first, for the families that were fitted."""
        lengths = self.lengths[:, row]
        order = lengths.argsort(kind="stable")[: np.count_nonzero(lengths < np.inf)]
        shares = _shares(lengths[order]).tolist()
        return {self.families[at].name: p for at, p in zip(order.tolist(), shares, strict=True)}

    def skipped(self, row: int) -> dict[str, str]:
        """For one group, the first reason against each family that is out."""
        skipped = {}
        for name, reasons in self._reasons.items():
            reason = next((reason for where, reason in reasons if where[row]), None)
            if reason is not None and reason is not NOT_A_CANDIDATE:
                skipped[name] = reason if isinstance(reason, str) else reason(row)
        return skipped

    def failure(self, row: int) -> str | None:
        """Why nothing fits this group, if nothing does."""
        if self.lengths[:, row].min() < np.inf:
            return None
        if self._rules.empty[row]:
            return f"Nothing can be fitted, because {self._rules.why_empty(row)}."
        reasons = by_reason(self.skipped(row))
        listed = "; ".join(f"{', '.join(names)}: {reason}" for reason, names in reasons.items())
        return (
            f"Cannot fit {listed}."
            if len(self.families) == 1
            else f"No family can be fitted. {listed}."
        )

    def alone(self, row: int) -> "BatchLengths":
        """The same contest for one of the groups."""
        if len(self.groups) == 1:
            return self
        rows = np.array([row])
        return BatchLengths(
            self.data,
            self.groups[rows],
            self.batch.take(rows),
            self.candidates,
            self.code,
            self.predicting,
        )


def code_lengths(
    data: Data, candidates: Candidates, code: Code | None, predicting: bool = False
) -> list[BatchLengths]:
    """Every coded. Without groups there is one, and it is an error if nothing fits."""
    if code is not None and len({code.uncoded(family) for family in candidates.families}) > 1:
        raise ValueError(
            f"This {code.name} code covers different numbers of values in different families, so "
            "their lengths cannot be compared. Rank families with equally many parameters."
        )

    def coded(groups: Ints) -> BatchLengths:
        return BatchLengths(
            data, groups, data.batch(groups, candidates.needs_values), candidates, code, predicting
        )

    batches = in_parallel(coded, list(data.similar_groups()))
    if data.labels is None and (failure := batches[0].failure(0)):
        if len(candidates.families) == 1:
            data.refuse_outside(candidates.families[0].support, candidates.families[0].name)
        raise DataError(failure)
    return batches
