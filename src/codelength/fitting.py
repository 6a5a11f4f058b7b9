"""One family, fitted by maximum likelihood."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from codelength import codes
from codelength.distributions.law import Law
from codelength.families import resolve
from codelength.families.catalogue import FamilyLike
from codelength.formatting import parameters
from codelength.inference.quantity import Quantity, checked_level
from codelength.numerics.arrays import Floats
from codelength.numerics.parallel import quiet
from codelength.results.check import Check, check_family
from codelength.results.data_notes import DataNotes
from codelength.results.fitted_groups import FittedGroups
from codelength.results.intervals import (
    Intervals,
    Quantiles,
    estimates_by_group,
    intervals_by_group,
    uncertainty_of,
)
from codelength.results.report import Report, Result
from codelength.selection.lengths import BatchLengths, Entry, code_lengths
from codelength.summarizing import intake

if TYPE_CHECKING:
    from codelength.inference.uncertainty import Uncertainty


def complexities(entry: Entry, code: str | codes.Code) -> Floats:
    """For each group of the entry; an error that names the other codes if this one is not exact."""
    code = codes.resolve(code)
    family, _, batch, estimate = entry
    code.require(family, batch)
    with quiet():
        return code.complexity(family, batch, estimate)


class Fit(Result):
    """A family's maximum-likelihood fit, and the length of the data under each code, in nats."""

    def __init__(self, coded: BatchLengths, name: str, row: int) -> None:
        self._coded, self._entry, self._row = coded, coded.entries[name], row
        self._place = int(self._entry.rows.searchsorted(row))
        self.family = self._entry.family
        self.log_likelihood = float(self._entry.estimate.log_likelihood[self._place])
        self._complexities: dict[codes.Code, float] = {}
        if coded.code is not None:
            self._complexities[coded.code] = float(coded.complexities[name][self._place])

    @cached_property
    def reading(self) -> DataNotes:
        """How the data was read: its size, censoring, zeros and unit."""
        return DataNotes.of(self._coded, self._row)

    @cached_property
    def entry(self) -> Entry:
        """The fit for this group alone, with its data."""
        with quiet():
            return self._entry.take(np.array([self._place]))

    @property
    def n(self) -> int:
        """The number of values, counting weights and units still running."""
        return self.reading.n

    @property
    def params(self) -> dict[str, Any]:
        """The free parameters, by name. Any known ones are in `family.known`."""
        params = self._entry.estimate.params
        return {name: value[..., self._place].tolist() for name, value in params.items()}

    def complexity(self, code: str | codes.Code = "bayes") -> float:
        """The length plus the log-likelihood: what it costs not to know the parameters."""
        code = codes.resolve(code)
        if code not in self._complexities:
            found = code.finite(self.family, complexities(self.entry, code))
            self._complexities[code] = float(found[0])
        return self._complexities[code]

    def length(self, code: str | codes.Code = "bayes") -> float:
        """The length of the data in nats."""
        return self.complexity(code) - self.log_likelihood

    def lengths(self, code: str | codes.Code = "snml") -> Floats:
        """Each value's length under a sequential code: `snml` or `plugin`."""
        code = codes.resolve(code)
        if not isinstance(code, codes.SNML | codes.Plugin):
            raise ValueError(f"Only snml and plugin give each value a length, and not {code.name}.")
        return code.lengths(self)

    def to_scipy(self) -> Any:
        """The fitted distribution, frozen, from `scipy.stats`. For limits, use `predict`."""
        return self.family.to_scipy(**self.params)

    @property
    def law(self) -> Law:
        return self.entry.estimate.law

    @cached_property
    def uncertainty(self) -> "Uncertainty":
        return uncertainty_of(self.entry)

    def estimate(self, name: str | float) -> float:
        """A parameter, `"mean"`, `"median"`, or a quantile such as `"B10"` or 0.1."""
        return float(self.uncertainty.estimate(Quantity.of(name, self.family))[0])

    def interval(self, name: str | float, level: float = 0.95) -> tuple[float, float]:
        """Confidence limits for what `estimate` gives, with equal chances of missing each way."""
        ends = self.uncertainty.limits(Quantity.of(name, self.family), checked_level(level))
        return float(ends[0, 0]), float(ends[1, 0])

    def intervals(self, quantiles: Quantiles = "B10", level: float = 0.95) -> Intervals:
        """A table of the parameters, the mean and these quantiles, with their limits."""
        return Intervals([self.uncertainty], self.reading, quantiles, level)

    @cached_property
    def _check(self) -> Check:
        return check_family(self._coded, self._row, self.family.name)

    def check(self) -> Check:
        """Whether the data could have come from this family. Its simulation is seeded."""
        return self._check

    def plot(self, ax: Any = None, *, label: str | None = None) -> Any:
        """Draw the data with the fit, and a probability plot. Returns the axes.

        Given one `ax`, only the first panel is drawn. `label` names the values.
        """
        from codelength.plots.single import Subject, plot_fits

        subject = Subject.of(self._coded, self._row, {self.family.name: self.law}, label)
        return plot_fits(subject, ax, f"{self.family.name} fitted to {self.reading.subject}")

    def to_dict(self) -> dict[str, Any]:
        figures = {
            "params": self.params,
            "log_likelihood": self.log_likelihood,
            "length": self.length(),
        }
        return {"family": self.family.name, **self.reading.to_dict(), **figures}

    def report(self) -> Report:
        lifetimes = self.family.support.low == 0 and not self.family.support.discrete
        table = self.intervals(["B10"] * lifetimes).report()
        if not table.rows:
            table = Report("", ["parameters"], "l", [[parameters(self.params)]])
        sentences = [
            *table.sentences,
            f"The log-likelihood is {self.log_likelihood:.2f}, "
            f"and the length {self.length():.2f} nats.",
            *self.check().sentences(),
            *self.reading.sentences(),
        ]
        title = f"{self.family.name} fitted to {self.reading.subject}"
        return replace(table, title=title, sentences=sentences)


class Fits(FittedGroups[Fit]):
    """One family's fit to each group. Its arrays have NaN for the groups in `reasons`."""

    def __init__(self, batches: list[BatchLengths]) -> None:
        super().__init__(batches)
        self.family = batches[0].families[0]

    def _one(self, coded: BatchLengths, row: int) -> Fit:
        return Fit(coded, self.family.name, row)

    def _gather(self, figure: Any) -> Floats:
        parts = [
            (coded.groups[entry.rows], figure(entry))
            for coded in self.batches
            for entry in coded.entries.values()
        ]
        return self._column_of(parts)

    @property
    def params(self) -> dict[str, Floats]:
        return {
            name: self._gather(lambda entry, name=name: entry.estimate.params[name])
            for name in self.family.parameters
        }

    @property
    def log_likelihood(self) -> Floats:
        return self._gather(lambda entry: entry.estimate.log_likelihood)

    def complexity(self, code: str | codes.Code = "bayes") -> Floats:
        return self._gather(lambda entry: complexities(entry, code))

    def length(self, code: str | codes.Code = "bayes") -> Floats:
        return self.complexity(code) - self.log_likelihood

    def estimate(self, name: str | float) -> Floats:
        """As for a `Fit`, with an entry for each group."""
        return estimates_by_group(self.batches, len(self), Quantity.of(name, self.family))

    def interval(self, name: str | float, level: float = 0.95) -> tuple[Floats, Floats]:
        """The lower limits and the upper limits."""
        quantity, level = Quantity.of(name, self.family), checked_level(level)
        found = intervals_by_group(self.batches, len(self), [quantity], level, parameters=False)
        return found[quantity.name][1], found[quantity.name][2]

    def to_dict(self) -> dict[str, Any]:
        return self._columns(
            family=self.winners(),
            **self.params,
            log_likelihood=self.log_likelihood,
            length=self.length(),
        )

    def report(self) -> Report:
        columns = {**self.params, "log-likelihood": self.log_likelihood}

        def cells(at: int) -> list[str]:
            return [parameters({"": column[at]}).strip() for column in columns.values()]

        return self._report(f"{self.family.name} fitted to", [*columns], "r" * len(columns), cells)


def fit(
    x: Any,
    family: FamilyLike,
    *,
    censored: Any = None,
    weights: Any = None,
    by: Any = None,
    nan_policy: str = "raise",
    step: float | None = None,
    unit: str | None = None,
) -> Any:
    """Fit one family by maximum likelihood.

    Returns a `Fit` or, with `by`, a `Fits` mapping. The other arguments are as for `rank`.
    """
    data, candidates = intake(
        x,
        resolve(family),
        censored=censored,
        weights=weights,
        by=by,
        nan_policy=nan_policy,
        step=step,
        unit=unit,
    )
    batches = code_lengths(data, candidates, None)
    return Fit(batches[0], candidates.families[0].name, 0) if data.labels is None else Fits(batches)
