"""How each family fares in each group."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce

import numpy as np

from codelength.codes import Code
from codelength.data.batch import Batch
from codelength.data.rounding import Rounding, read_alike, rounding_of
from codelength.data.sample import Data
from codelength.distributions.law import Law
from codelength.errors import DataError
from codelength.families.base.family import Family
from codelength.inference.fit import BatchFit
from codelength.inference.no_failures import FitWithoutFailures
from codelength.numerics.arrays import Bools, Floats, Ints, anywhere
from codelength.numerics.parallel import in_parallel, quiet
from codelength.selection.candidates import Candidates
from codelength.selection.eligibility import Eligibility, Reason
from codelength.selection.unexplained import Unexplained

# A rival with more than this share of the best family's probability is not ruled out.
CLOSE = 0.1


def _shares(lengths: Floats) -> Floats:
    odds = np.exp(lengths.min(0) - lengths)
    shares: Floats = odds / odds.sum(0)
    return shares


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


class BatchLengths:
    """Each family's length in each group of a batch. Without a code, they are only fitted.

    `widen` may then add more families.
    """

    pooling: Sequence[str] = ()
    """If the groups borrow from each other, sentences on how much."""

    def __init__(
        self,
        data: Data,
        groups: Ints,
        batch: Batch,
        rounding: Rounding | None,
        candidates: Candidates,
        code: Code | None,
        predicting: bool = False,
        widen: "Widen | None" = None,
    ) -> None:
        self.data, self.groups, self.batch, self.candidates, self.code = (
            data,
            groups,
            batch,
            candidates,
            code,
        )
        self.rounding, self.predicting, self._widen = rounding, predicting, widen
        self.fits: dict[str, BatchFit] = {}
        self.complexities: dict[str, Floats] = {}
        self._reasons: dict[str, list[tuple[Bools, Reason]]] = {}
        self._rows = np.arange(len(groups))
        self.has_failures = anywhere(batch.n > 0)
        """Whether any row has an upper end. The groups of a batch are alike in that."""
        self.continuous = batch.with_cells(*rounding, data.event_log) if rounding else batch
        """The batch as the continuous families see it."""
        self._rules = Eligibility(data, groups, batch, self.continuous, candidates)
        self.signed = batch.extent.lowest < 0
        joining = candidates.for_negative_values() if anywhere(self.signed) else []
        self.usual = candidates.families + joining
        self.families = list(self.usual)
        """The usual ones, and then any richer ones."""
        self.lengths = np.full((len(self.families), len(groups)), np.inf)
        for at, (lengths, family) in enumerate(zip(self.lengths, self.families, strict=True)):
            rows = self._rows if at < len(candidates.families) else self._rows[self.signed]
            if fit := self.fitted(family, rows):
                self._enter(fit, lengths)
        self._unexplained: Unexplained | None = None
        if widen and not candidates.listed:
            widen(self)

    def add(self, fit: BatchFit) -> None:
        """Let one more family compete, in the groups that it was fitted to."""
        family, lengths = fit.family, np.full(len(self.groups), np.inf)
        self._enter(fit, lengths)
        if family in self.families:
            self.lengths[self.families.index(family)] = lengths
        elif family.name in self.fits:
            self.families.append(family)
            self.lengths = np.vstack([self.lengths, lengths])

    @property
    def has_fit(self) -> Bools:
        """For each group, whether any family was fitted."""
        found: Bools = self.lengths.min(0) < np.inf
        return found

    def best_laws(self, rows: Ints) -> Iterator[tuple[Ints, Law]]:
        """The rows among these that each family wins, with its fit to them."""
        lengths = self.lengths[:, rows]
        winners = np.where(lengths.min(0) < np.inf, lengths.argmin(0), -1)
        for index in sorted(set(winners.tolist()) - {-1}):
            fit, won = self.fits[self.families[index].name], rows[winners == index]
            yield won, fit.law_at(fit.rows.searchsorted(won))

    @property
    def measurable(self) -> bool:
        """Whether there are values on one axis, for the flexible code to describe."""
        at_hand = self.batch.has_values or not self.batch.has_exact
        return at_hand and self.single_numbers and self.has_failures and not self.data.out_of

    def unexplained(self) -> Unexplained:
        if self._unexplained is None:
            self._unexplained = Unexplained(self.data, self.batch)
            with quiet():
                self._unexplained.measure(self.best_laws(self._rows) if self.measurable else ())
        return self._unexplained

    def _without(self, fit: BatchFit, failed: Bools, reason: str) -> BatchFit | None:
        """The fit of the other groups, if any is left."""
        if not anywhere(failed):
            return fit
        self._reasons[fit.family.name].append((np.isin(self._rows, fit.rows[failed]), reason))
        return None if failed.all() else fit.take(np.flatnonzero(~failed))

    def fitted(self, family: Family, rows: Ints) -> BatchFit | None:
        """The family's fit to those of these groups that allow one."""
        batch = self._rules.batch_for(family)
        reasons = self._reasons[family.name] = self._rules.obstacles(family)
        if self.code is not None and (obstacle := self.code.obstacle(family, batch)):
            reasons.append((self._rules.everywhere, obstacle))
        if barred := [where for where, _ in reasons if anywhere(where)]:
            rows = rows[~reduce(np.logical_or, barred)[rows]]
        if not len(rows):
            return None
        batch = batch.take(rows) if len(rows) < len(self._rows) else batch
        kind = BatchFit if self.has_failures else FitWithoutFailures
        whole = kind(family, rows, batch, self.data.lifetimes, self.predicting)
        fit: BatchFit | None = whole
        tolerated = self.predicting and self.code is None and family.predicts_unbounded
        if whole.estimate.unbounded is not None and not tolerated:
            fit = self._without(whole, whole.estimate.unbounded, family.unbounded_reason)
        overflow = "its fit is beyond the range of floating-point numbers"
        return fit and self._without(fit, ~np.isfinite(fit.estimate.log_likelihood), overflow)

    def _enter(self, fit: BatchFit, lengths: Floats) -> None:
        complexity = fit.complexity(self.code) if self.code else np.zeros(len(fit.rows))
        failed, name = ~np.isfinite(complexity), fit.family.name
        why = f"its {self.code and self.code.name} length is not finite for these values"
        if kept := self._without(fit, failed, why):
            self.fits[name], self.complexities[name] = kept, complexity[~failed]
            lengths[kept.rows] = self.complexities[name] - kept.estimate.log_likelihood

    def cells(self) -> tuple[Floats, Floats]:
        """For each group: the step of its cells (NaN without any), and how many zeros are cells."""
        cells, size = self.continuous.rest.cells, len(self.groups)
        if cells is None:
            return np.full(size, np.nan), np.zeros(size)
        return cells.step, np.where(self.batch.extent.least == 0, self.batch.zeros(), 0.0)

    @property
    def single_numbers(self) -> bool:
        """Whether the values lie on one axis, as labels and vectors do not."""
        return all(fit.family.takes == "numbers" for fit in self.fits.values())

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
        """For one group, the first reason against each usual family that is out."""
        skipped = {}
        for family in self.usual if self.signed[row] else self.candidates.families:
            name, reasons = family.name, self._reasons[family.name]
            reason = next((reason for where, reason in reasons if where[row]), None)
            if reason is not None:
                skipped[name] = reason if isinstance(reason, str) else reason(row)
        return skipped

    @property
    def outside_every_support(self) -> bool:
        return self._rules.outside_every_support()

    def failure(self, row: int) -> str | None:
        """Why nothing fits this group, if nothing does."""
        if self.lengths[:, row].min() < np.inf:
            return None
        if self._rules.unbounded[row]:
            return f"Nothing can be fitted, because {self._rules.why_unbounded(row)}."
        reasons = by_reason(self.skipped(row))
        listed = "; ".join(f"{', '.join(names)}: {reason}" for reason, names in reasons.items())
        return (
            f"Cannot fit {listed}."
            if len(self.families) == 1
            else f"No family can be fitted. {listed}."
        )

    def alone(self, row: int) -> "BatchLengths":
        """The same for one of the groups."""
        if len(self.groups) == 1:
            return self
        rows = np.array([row])
        return BatchLengths(
            self.data,
            self.groups[rows],
            self.batch.take(rows),
            self.rounding and self.rounding.take(rows),
            self.candidates,
            self.code,
            self.predicting,
            self._widen,
        )


Widen = Callable[[BatchLengths], None]


def rounding_for(
    data: Data, batch: Batch, families: list[Family], step: float | None
) -> Rounding | None:
    continuous = [family for family in families if not family.support.discrete]
    supports = tuple(family.support for family in continuous if family.takes == "numbers")
    counts = len(continuous) < len(families) and not data.lifetimes
    return rounding_of(batch, supports, step, data.event_log, counts)


def code_lengths(
    data: Data,
    candidates: Candidates,
    code: Code | None,
    predicting: bool = False,
    widen: Widen | None = None,
) -> list[BatchLengths]:
    """For every batch. Without groups there is one, and it is an error if nothing fits."""
    if code is not None and len({code.uncoded(family) for family in candidates.families}) > 1:
        raise ValueError(
            f"This {code.name} code covers different numbers of values in different families, so "
            "their lengths cannot be compared. Rank families with equally many parameters."
        )

    step = 0.0 if code is not None and code.needs_exact else data.step

    def cut(groups: Ints) -> list[tuple[Ints, Batch, Rounding | None]]:
        batch = data.batch(groups, candidates.needs_values)
        rounding = rounding_for(data, batch, candidates.families, step)
        if rounding is None:
            return [(groups, batch, None)]
        parts = read_alike(batch, rounding)
        return [(groups[rows], batch.take(rows), own) for rows, own in parts]

    parts = [part for some in in_parallel(cut, list(data.similar_groups())) for part in some]
    batches = in_parallel(
        lambda part: BatchLengths(data, *part, candidates, code, predicting, widen), parts
    )
    if data.labels is None and (failure := batches[0].failure(0)):
        if len(candidates.families) == 1 or batches[0].outside_every_support:
            family = candidates.families[0]
            if not (family.needs_trials or data.out_of):
                data.refuse_outside(family.support, family.name, zero_is_cell=step != 0)
        raise DataError(failure)
    return batches
