"""One family, fitted by maximum likelihood."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from codelength import codes
from codelength.data.columns import UserColumn, Values
from codelength.data.sample import Options
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen
from codelength.errors import DataError
from codelength.families import resolve
from codelength.families.base.catalogue import FamilyLike
from codelength.families.base.composite import Component, Composite
from codelength.families.base.quantity import Quantity, checked_level
from codelength.formatting import number, parameters
from codelength.inference.fit import BatchFit
from codelength.intake.opening import intake
from codelength.numerics.arrays import Floats
from codelength.numerics.parallel import quiet
from codelength.plots import Chart, Panels
from codelength.pooling.lengths import pooled_lengths
from codelength.results import doubts
from codelength.results.check import Check, check_family
from codelength.results.data_notes import DataNotes
from codelength.results.fitted_groups import FittedGroups
from codelength.results.intervals import (
    Intervals,
    Quantiles,
    derived,
    estimates_by_group,
    figures,
    finite_ages,
    intervals_by_group,
)
from codelength.results.report import Plain, Report, Result, columns_of
from codelength.selection.lengths import BatchLengths, code_lengths
from codelength.summary import Summary

if TYPE_CHECKING:
    from codelength.plots.reliability import Overlay


def _for_code(coded: BatchLengths, fit: BatchFit, code: codes.Code) -> BatchFit:
    """The fit that the code is defined for: to the values as exact, if they were read as cells."""
    if not (code.needs_exact and fit.batch.rest.cells):
        return fit
    recorded = coded.batch.take(fit.rows)
    if not fit.family.support.spans(recorded.extent.least, recorded.extent.greatest).all():
        raise DataError(
            f"The {code.name} code takes values as exact, and the {fit.family.name} family needs "
            f"{fit.family.support}. Use bayes or mml87, which read a 0 as below half a step."
        )
    with quiet():
        return BatchFit(fit.family, fit.rows, recorded, fit.lifetimes)


def _complexities(coded: BatchLengths, fit: BatchFit, code: str | codes.Code) -> Floats:
    """For each group of the fit; an error that names the other codes if this one is not exact."""
    code = codes.resolve(code)
    own = _for_code(coded, fit, code)
    code.require(own.family, own.batch)
    with quiet():
        return own.complexity(code) + (fit.estimate.log_likelihood - own.estimate.log_likelihood)


class Reliability(NamedTuple):
    """The chance of outlasting an age. Each is an array, for several ages or groups."""

    estimate: Floats | float
    lower: Floats | float
    upper: Floats | float


class Fit(Result):
    """A family's maximum-likelihood fit, and the length of the data under each code, in nats."""

    def __init__(self, coded: BatchLengths, name: str, row: int) -> None:
        self._coded, self._fits, self._row = coded, coded.fits[name], row
        self._place = int(self._fits.rows.searchsorted(row))
        self.family = self._fits.family
        self.log_likelihood = float(self._fits.estimate.log_likelihood[self._place])
        self._complexities: dict[codes.Code, float] = {}
        if coded.code is not None:
            self._complexities[coded.code] = float(coded.complexities[name][self._place])

    @cached_property
    def reading(self) -> DataNotes:
        """How the data was read: its size, censoring, rounding and unit."""
        return DataNotes.of(self._coded, self._row)

    @cached_property
    def batch_fit(self) -> BatchFit:
        with quiet():
            return self._fits.take(np.array([self._place]))

    @property
    def n(self) -> int:
        """The number of values, counting weights and units still running."""
        return self.reading.n

    @property
    def params(self) -> Plain:
        """The free parameters, by name. Any known ones are in `family.known`."""
        params = self._fits.estimate.params
        return {name: value[..., self._place].tolist() for name, value in params.items()}

    @property
    def components(self) -> list[Component]:
        """Each population's `family`, `weight` and `params`. A plain family has one."""
        if isinstance(self.family, Composite):
            return self.family.components(self.params)
        return [Component(self.family, 1.0, self.params)]

    @property
    def weights(self) -> list[float]:
        """Those of the components. A spike, or the units that never fail, have the rest."""
        return [each.weight for each in self.components]

    def in_words(self) -> list[str]:
        """A sentence on the parts, if it has several."""
        return [self.family.in_words(self.params)] if isinstance(self.family, Composite) else []

    def complexity(self, code: str | codes.Code = "bayes") -> float:
        """The length plus the log-likelihood: what it costs not to know the parameters."""
        code = codes.resolve(code)
        if code not in self._complexities:
            found = code.finite(self.family, _complexities(self._coded, self.batch_fit, code))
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

    def to_scipy(self) -> Frozen:
        """The fitted distribution, frozen, from `scipy.stats`. For limits, use `predict`."""
        return self.family.to_scipy(**self.params)

    @property
    def law(self) -> Law:
        return self.batch_fit.estimate.law

    def fitted_for(self, code: codes.Code) -> BatchFit:
        return _for_code(self._coded, self.batch_fit, code)

    def estimate(self, name: str | float) -> float:
        """A parameter, `"mean"`, `"median"`, or a quantile such as `"B10"` or 0.1."""
        return float(self.batch_fit.value(Quantity.of(name, self.family))[0])

    def interval(self, name: str | float, level: float = 0.95) -> tuple[float, float]:
        """Confidence limits for what `estimate` gives, with equal chances of missing each way."""
        ends = self.batch_fit.limits(Quantity.of(name, self.family), checked_level(level))
        return float(ends[0, 0]), float(ends[1, 0])

    def survival(self, age: ArrayLike, level: float = 0.95) -> Reliability:
        """The share of new units that outlast an age, with its limits. Ages give arrays."""
        ages = finite_ages(age, self.reading.unit)
        (found,) = figures(
            self.batch_fit, [Quantity("survival", age=ages.ravel())], checked_level(level)
        ).values()
        return Reliability(*(found if ages.ndim else found[:, 0].tolist()))

    def intervals(
        self, quantiles: Quantiles = "B10", level: float = 0.95, *, at: ArrayLike = ()
    ) -> Intervals:
        """A table of the parameters, the mean, quantiles and survival `at` ages, with limits."""
        asked = derived(quantiles, at, self.reading.unit)
        return Intervals([self.batch_fit], self.reading, asked, level)

    @cached_property
    def _check(self) -> Check:
        return check_family(self._coded, self._row, self.family.name)

    def check(self) -> Check:
        """Whether the data could have come from this family. Its simulation is seeded."""
        return self._check

    def plot(
        self, ax: "Panels | None" = None, *, label: str | None = None, chart: Chart | None = None
    ) -> Panels:
        """Draw the data with the fit, and a probability plot. Returns the axes.

        Given one `ax`, only the first panel is drawn. `label` names the values. A `chart` is drawn
        in their place: `"survival"`, `"hazard"` or `"weibull"`.
        """
        from codelength.plots.reliability import plot_overlaid
        from codelength.plots.single import plot_fits

        if self.reading.out_of:
            from codelength.plots.funnel import plot_funnel

            return plot_funnel(self._coded, self._row, self.law, ax, label, self.in_legend())
        overlay, title = (
            self.overlay("", label),
            f"{self.family.name} fitted to {self.reading.subject}",
        )
        if chart:
            return plot_overlaid([overlay], chart, ax, title)
        return plot_fits(overlay.subject.with_best(self.batch_fit, self.components), ax, title)

    def in_legend(self, share: str = "") -> str:
        verdict = " (does not fit)" * (self.check().verdict == "fails")
        return f"{self.family.name} {share}".strip() + verdict

    def overlay(self, prefix: str, label: str | None) -> "Overlay":
        from codelength.plots.reliability import Overlay
        from codelength.plots.single import Subject

        if self.reading.out_of:
            raise ValueError("Those charts are of lifetimes or measurements, and these are rates.")
        name = self.in_legend() + ", assumed" * bool(doubts.shape_assumed(self._coded)[self._row])
        subject = Subject.of(self._coded, self._row, {name: self.law}, label)
        return Overlay(prefix + name, self.batch_fit, subject)

    def to_dict(self) -> Plain:
        figures = {
            "params": self.params,
            "log_likelihood": self.log_likelihood,
            "length": self.length(),
        }
        return {"family": self.family.name, **self.reading.to_dict(), **figures}

    def to_table(self) -> Plain:
        """One row, like that of a group among `Fits`."""
        figures = {"log_likelihood": self.log_likelihood, "length": self.length()}
        return columns_of([{"family": self.family.name, "n": self.n, **self.params, **figures}])

    def _on_length(self) -> str:
        length = f"{self.length():.2f} nats"
        return f"The log-likelihood is {self.log_likelihood:.2f}, and the length {length}."

    def bound_on_mean(self) -> list[str]:
        """The usual one-sided bound, where so few have failed that it is all there is to say."""
        if not doubts.shape_assumed(self._coded)[self._row]:
            return []
        bound = f"{number(self.interval('mean', 0.8)[0])} {self.reading.unit or ''}".strip()
        return [
            f"{'One' if self.reading.failures else 'No'} unit has failed. "
            f"The mean life (MTBF) is above {bound} (90%, one-sided).",
            f"That assumes the {self.family.name} family, which the data cannot check.",
        ]

    def report(self) -> Report:
        support = self.family.support
        lifetimes = (support.low == 0 or self._coded.data.lifetimes) and not support.discrete
        table = self.intervals(["B10"] * lifetimes).report()
        if not table.rows:
            table = Report("", ["parameters"], "l", [[parameters(self.params)]])
        sentences = [
            *self.in_words(),
            *["That assumes these parts. Rank with no family named to see if they are needed."]
            * self.family.two_part,
            *table.sentences,
            *self.bound_on_mean(),
            *self._coded.pooling,
            *([*self.check().sentences(), self._on_length()] if self.reading.failures else []),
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

    def _overlay(self, coded: BatchLengths, row: int, prefix: str, label: str | None) -> "Overlay":
        return self._one(coded, row).overlay(prefix, label)

    def _gather(self, figure: Callable[[BatchLengths, BatchFit], Floats]) -> Floats:
        parts = [
            (coded.groups[fit.rows], figure(coded, fit))
            for coded in self.batches
            for fit in coded.fits.values()
        ]
        return self._column_of(parts)

    @property
    def params(self) -> dict[str, Floats]:
        def column(name: str) -> Floats:
            return self._gather(lambda _, fit: fit.estimate.params[name])

        return {name: column(name) for name in self.family.parameters}

    @property
    def log_likelihood(self) -> Floats:
        return self._gather(lambda _, fit: fit.estimate.log_likelihood)

    def complexity(self, code: str | codes.Code = "bayes") -> Floats:
        return self._gather(lambda coded, fit: _complexities(coded, fit, code))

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

    def survival(self, age: ArrayLike, level: float = 0.95) -> Reliability:
        """At one age, with an entry for each group."""
        ages = finite_ages(age, self.data.unit)
        if ages.ndim:
            raise ValueError("With groups, give one age, or several to intervals(at=...).")
        asked = [Quantity.survival(float(ages))]
        found = intervals_by_group(self.batches, len(self), asked, checked_level(level), False)
        return Reliability(*found[asked[0].name])

    def to_dict(self) -> Plain:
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


@overload
def fit(
    x: Summary,
    family: FamilyLike,
    *,
    by: None = None,
    pool: bool = False,
    **options: Unpack[Options],
) -> Fit | Fits: ...


@overload
def fit(x: Values, family: FamilyLike, *, by: None = None, **options: Unpack[Options]) -> Fit: ...


@overload
def fit(
    x: Values,
    family: FamilyLike,
    *,
    by: Iterable[object],
    pool: bool = False,
    **options: Unpack[Options],
) -> Fits: ...


def fit(
    x: UserColumn,
    family: FamilyLike,
    *,
    censored: UserColumn = None,
    upper: UserColumn = None,
    below: UserColumn = None,
    entry: UserColumn = None,
    weights: UserColumn = None,
    exposure: UserColumn = None,
    trials: UserColumn = None,
    by: UserColumn = None,
    pool: bool = False,
    nan_policy: str = "raise",
    step: float | None = None,
    unit: str | None = None,
) -> Fit | Fits:
    """Fit one family by maximum likelihood.

    Returns a `Fit` or, with `by`, a `Fits` mapping. The other arguments are as for `rank`.
    """
    data, candidates = intake(
        x,
        resolve(family),
        censored=censored,
        upper=upper,
        below=below,
        entry=entry,
        weights=weights,
        exposure=exposure,
        trials=trials,
        by=by,
        nan_policy=nan_policy,
        step=step,
        unit=unit,
    )
    batches = (pooled_lengths if pool else code_lengths)(data, candidates, None)
    return Fit(batches[0], candidates.families[0].name, 0) if data.labels is None else Fits(batches)
