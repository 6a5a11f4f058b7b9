"""Estimates with their intervals, to print or to export."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from codelength.data.events import in_own_unit
from codelength.families.base.quantity import Quantity, checked_level
from codelength.formatting import distinct_numbers, fine_percents, number, percent
from codelength.inference.fit import BatchFit
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.parallel import in_parallel, quiet
from codelength.results.by_group import ComparedGroups
from codelength.results.data_notes import DataNotes
from codelength.results.report import Plain, Report, Result, columns_of
from codelength.selection.lengths import CLOSE, BatchLengths, close_to_best

Quantiles = str | float | Iterable[str | float]
# Each group's grid has several thousand nodes.
_GROUPS_AT_ONCE = 64


class Interval(NamedTuple):
    estimate: float
    lower: float
    upper: float

    def shown(self, quantity: Quantity | None = None) -> list[str]:
        if quantity and quantity.is_survival:
            return fine_percents(self)
        return [{"inf": "no limit", "nan": "-"}.get(text, text) for text in distinct_numbers(self)]


def finite_ages(ages: ArrayLike, unit: str | None) -> Floats:
    numbers = in_own_unit(ages, unit)
    if numbers.ndim > 1 or not np.isfinite(numbers).all():
        raise ValueError(f"An age is a finite number, or a list of them, not {ages!r}.")
    return numbers


def derived(quantiles: Quantiles, at: ArrayLike = (), unit: str | None = None) -> list[Quantity]:
    if isinstance(quantiles, str) or not isinstance(quantiles, Iterable):
        quantiles = [quantiles]
    ages = finite_ages(at, unit).ravel().tolist()
    asked = [Quantity("mean"), *map(Quantity.of, quantiles), *map(Quantity.survival, ages)]
    return list(dict.fromkeys(asked))


def figures(source: BatchFit, quantities: Iterable[Quantity], level: float) -> dict[str, Floats]:
    """For each quantity, its estimate and both limits, of shape (3, groups)."""
    return {
        quantity.name: np.vstack([source.value(quantity), source.limits(quantity, level)])
        for quantity in {each.name: each for each in quantities}.values()
    }


def _everything(source: BatchFit, extra: Iterable[Quantity]) -> list[Quantity]:
    return [*map(Quantity, source.family.parameters), *extra]


def _heading(quantity: Quantity) -> str:
    return (
        f"survival at {number(float(quantity.age or 0), 6)}"
        if quantity.is_survival
        else quantity.name
    )


def _glossary(quantities: list[Quantity]) -> list[str]:
    lives = [each for each in quantities if each.name.startswith("B")][:1]
    sentences = [
        f"{each.name} is the value that {percent(each.share or 0)} fall below." for each in lives
    ]
    survival = "Survival is the share of new units that outlast that age: their reliability."
    return sentences + [survival] * any(each.is_survival for each in quantities)


class Intervals(Result):
    """The parameters, mean and quantiles of one or more fits: `intervals["weibull"]["B10"]`."""

    def __init__(
        self,
        sources: Iterable[BatchFit],
        reading: DataNotes,
        asked: list[Quantity],
        level: float,
        caution: Callable[[], list[str]] = list,
    ) -> None:
        self.level, self.reading, self._derived = checked_level(level), reading, asked
        self._caution = caution
        self.families: dict[str, dict[str, Interval]] = {}
        self.skipped: dict[str, str] = {}
        for source in sources:
            if not source.has_limits:
                name = source.family.name
                self.skipped[name] = f"There are no intervals for the {name} family."
                continue
            found = figures(source, _everything(source, self._derived), self.level)
            self.families[source.family.name] = {
                name: Interval(*array[:, 0].tolist()) for name, array in found.items()
            }

    def __getitem__(self, family: str) -> dict[str, Interval]:
        return self.families[family]

    def to_dict(self) -> Plain:
        families = {
            family: {name: interval._asdict() for name, interval in intervals.items()}
            for family, intervals in self.families.items()
        }
        return {"level": self.level, "families": families, "skipped": self.skipped}

    def to_table(self) -> Plain:
        return columns_of(
            {"family": family, "quantity": name, **interval._asdict()}
            for family, intervals in self.families.items()
            for name, interval in intervals.items()
        )

    def report(self) -> Report:
        several = len(self.families) > 1
        asked = {each.name: each for each in self._derived}

        def cells(name: str, interval: Interval) -> list[str]:
            quantity = asked.get(name, Quantity(name))
            return [_heading(quantity), *interval.shown(quantity)]

        rows = [
            [family * (at == 0), *cells(name, interval)][not several :]
            for family, intervals in self.families.items()
            for at, (name, interval) in enumerate(intervals.items())
        ]
        level = percent(self.level)
        header = ["family", "", "estimate", f"{level} lower", f"{level} upper"][not several :]
        sentences = _glossary(self._derived) * bool(rows) + list(self.skipped.values())
        sentences += self._caution()
        subject = "Intervals from" if len(self.families) != 1 else f"{min(self.families)} fitted to"
        title = f"{subject} {self.reading.subject}"
        return Report(title, header, "llrrr"[not several :], rows, sentences)


def _leading(
    batches: list[BatchLengths], rivals: bool = False
) -> Iterator[tuple[BatchLengths, BatchFit, Ints]]:
    """Each family with the places of the groups that it wins, or nearly wins, a few at a time."""
    for coded in batches:
        winners, shares = coded.lengths.argmin(0), coded.probabilities()
        for index, family in enumerate(coded.families):
            if fit := coded.fits.get(family.name):
                chosen = winners == index
                if rivals:
                    chosen = ~chosen & (shares[index] > CLOSE * shares.max(0))
                places = np.flatnonzero(chosen[fit.rows])
                for at in range(0, len(places), _GROUPS_AT_ONCE):
                    yield coded, fit, places[at : at + _GROUPS_AT_ONCE]


def estimates_by_group(batches: list[BatchLengths], size: int, quantity: Quantity) -> Floats:
    """Under each group's best family, with NaN where there is none."""
    column = np.full(size, np.nan)
    for coded, fit, places in _leading(batches):
        column[coded.groups[fit.rows[places]]] = fit.value(quantity, places)
    return column


def intervals_by_group(
    batches: list[BatchLengths],
    size: int,
    quantities: list[Quantity],
    level: float,
    parameters: bool,
) -> dict[str, Floats]:
    """`figures` under each group's best family, with NaN where there are none.

    The limits of `quantities` span those of its close rivals too. Alone, the best family's would
    miss the truth too often, having been chosen by the same data.
    """

    def work(
        parameters: bool, job: tuple[BatchLengths, BatchFit, Ints]
    ) -> tuple[Ints, dict[str, Floats]]:
        coded, fit, places = job
        source, groups = fit.take(places), coded.groups[fit.rows[places]]
        if not source.has_limits and len(coded.families) > 1:
            return groups, {}
        wanted = _everything(source, quantities) if parameters else quantities
        return groups, figures(source, wanted, level)

    columns = {quantity.name: np.full((3, size), np.nan) for quantity in quantities}
    for groups, found in in_parallel(partial(work, parameters), list(_leading(batches))):
        for name, array in found.items():
            if name not in columns:
                columns[name] = np.full((3, size), np.nan)
            columns[name][:, groups] = array
    for groups, found in in_parallel(partial(work, False), list(_leading(batches, rivals=True))):
        for name, (_, lower, upper) in found.items():
            columns[name][1, groups] = np.minimum(columns[name][1, groups], lower)
            columns[name][2, groups] = np.maximum(columns[name][2, groups], upper)
    return columns


class IntervalsByGroup(ComparedGroups[Intervals]):
    """Each group's intervals under its best family. Columns are `B10`, `B10_lower`, and so on."""

    def __init__(self, batches: list[BatchLengths], asked: list[Quantity], level: float) -> None:
        super().__init__(batches)
        self.level, self._derived = checked_level(level), asked

    def _one(self, coded: BatchLengths, row: int) -> Intervals:
        fits = [coded.fits[name] for name in close_to_best(coded.standings(row))]
        with quiet():
            sources = [each.take(each.rows.searchsorted([row])) for each in fits]
        return Intervals(sources, DataNotes.of(coded, row), self._derived, self.level)

    def to_dict(self) -> Plain:
        found = intervals_by_group(self.batches, len(self), self._derived, self.level, True)
        columns = {
            name + suffix: column
            for name, array in found.items()
            for suffix, column in zip(("", "_lower", "_upper"), array, strict=True)
        }
        return self._columns(family=self.winners(), **columns, doubt=self._doubt_column)

    def report(self) -> Report:
        winners, names = self.winners(), list(map(_heading, self._derived))

        def cells(at: int) -> list[str]:
            close = self.at(at).families
            if winners[at] not in close:
                return [winners[at], *"-" * len(names)]
            shown = []
            for quantity in self._derived:
                name = quantity.name
                _, lowers, uppers = zip(*(each[name] for each in close.values()), strict=True)
                spanning = Interval(close[winners[at]][name].estimate, min(lowers), max(uppers))
                shown.append("{} ({} to {})".format(*spanning.shown(quantity)))
            return [winners[at], *shown]

        sentences = _glossary(self._derived)
        if self.has_rivals:
            sentences.append("Each interval spans those of the best family and its close rivals.")
        title = f"Estimates with {percent(self.level)} intervals for"
        align = "l" * (1 + len(names))
        return self._report(
            title, ["family", *names], align, cells, sentences + self._doubt_sentences()
        )
