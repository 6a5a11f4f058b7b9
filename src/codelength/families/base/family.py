"""What every family provides."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from codelength.data.batch import Batch, Points, Statistics
from codelength.data.support import Support
from codelength.distributions.law import Law
from codelength.families.base.series_form import SeriesForm
from codelength.numerics.arrays import Bools, Floats

Ranges = dict[str, Floats]
"""For each parameter, its least and greatest value."""


class Estimate(NamedTuple):
    """The maximum-likelihood fit of each group in a batch."""

    params: dict[str, Floats]
    log_likelihood: Floats
    law: Law
    unbounded: Bools | None = None
    """Where the likelihood keeps rising towards the edge of the parameter space."""
    workings: Any = None
    """Whatever the family wants back when it integrates."""


class Model(ABC):
    """The three things that the codes and `predict` need."""

    @abstractmethod
    def estimate(self, batch: Batch) -> Estimate: ...

    @abstractmethod
    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        """log ∫ (L/L̂)^(size/n)·√det F₁ dθ, for sizes of shape (any, groups).

        Dividing by the maximum L̂ keeps this near −(k/2)·log(size) however large n is.
        """

    @abstractmethod
    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        """The posterior predictive, under the prior that makes its limits most nearly exact."""


class Family(Model):
    """A parametric family of distributions."""

    title: str
    """The name without any known parameters."""
    parameters: tuple[str, ...]
    """The free parameters."""
    support: Support
    known: dict[str, float] = {}  # noqa: RUF012 (replaced, never changed)
    series_form: SeriesForm | None = None
    """What `segment` and `Monitor` need of it, if they can take it."""

    proper_prior = False
    """Whether Jeffreys' prior integrates, so that the codes need no artificial values."""
    needs_values = False
    """Whether it lacks a sufficient statistic of fixed size."""
    smooth = True
    """Whether a sketch can stand in for the values without loss."""
    takes_censoring = False
    unbounded_reason = "it has no finite fit: the likelihood keeps rising towards the edge"
    predicts_unbounded = False
    """Whether the predictive is sound even where there is no finite fit."""
    vector_valued = False
    """Whether its parameters are arrays, so that η has a last axis even when it has one entry."""
    unordered = False
    """Whether its values are labels or rows, which have no quantiles."""
    not_jeffreys: str | None = None
    """Why `log_volume` is not over Jeffreys' prior, if it is not."""
    order_free = False
    """Whether `log_volume` ignores the data. Then `bayes`, `cnml` and `snml` coincide."""
    regret_reach = 0.0
    """The most values at once for which `regret` is exact."""
    most_regrets = 100_000.0
    """How many times one length may work out `regret`, so that it takes seconds at most."""
    takes_ranges = False
    """Whether `range_regret` is exact."""
    predicts_by_snml = False
    """Whether it has an `snml_predictive` although it is not `order_free`."""

    @property
    def name(self) -> str:
        if not self.known:
            return self.title
        return f"{self.title}({', '.join(f'{k}={v:.15g}' for k, v in self.known.items())})"

    @property
    def dimension(self) -> int:
        """The number of free parameters."""
        return len(self.parameters)

    @property
    def artificial_values(self) -> int:
        """How many values at the sample's own mean statistic make the prior proper."""
        return 0 if self.proper_prior else self.dimension

    @property
    def needs_spread(self) -> bool:
        """Whether a sample of one repeated value has an infinite likelihood."""
        return self.dimension > 1

    @abstractmethod
    def law(self, **params: Floats) -> Law:
        """The distribution at these free parameters."""

    @abstractmethod
    def to_scipy(self, **params: float) -> Any:
        """The same distribution, frozen, from `scipy.stats`."""

    def statistics(self, points: Points) -> Statistics:
        return Statistics(points.n, points.mean)

    def merge(self, parts: Sequence[Statistics]) -> Statistics:
        """The statistics of pooled parts. A part may be empty in some groups."""
        sizes = np.array([part.n for part in parts])
        centres = np.array([part.centre for part in parts])
        centres = np.where(sizes > 0, centres, centres[sizes.argmax(0), np.arange(sizes.shape[1])])
        points = Points(centres, sizes)
        between = self.statistics(points)
        within = (
            np.where(sizes > 0, gaps, 0.0) for gaps in zip(*(p.gaps for p in parts), strict=True)
        )
        gaps = (
            gap + points.average(inner) for gap, inner in zip(between.gaps, within, strict=True)
        )
        return between._replace(gaps=tuple(gaps))

    def model(self, batch: Batch) -> Model:
        """What fits this batch: the family itself, unless censoring breaks its closed forms."""
        return self

    def artificial(self, statistics: Statistics) -> Statistics:
        """The artificial values, which carry the sample's own statistics."""
        return statistics._replace(n=np.full_like(statistics.n, self.artificial_values))

    def regret(self, given: Statistics, count: Floats) -> Floats:
        """log ∫ L̂(given, y)/L̂(given) dy over `count` more values: what normalises CNML."""
        raise NotImplementedError

    def range_regret(self, n: Floats, ranges: Ranges) -> Floats:
        """log ∫ L̂(y) dy over the samples of n values whose estimate lies in the ranges."""
        raise NotImplementedError

    def snml_predictive(self, batch: Batch, estimate: Estimate) -> Law:
        """The next value's SNML law. This default serves one order-free parameter."""
        return self.predictive(batch, estimate)

    def value_lengths(self, batch: Batch, points: Points, plugin: bool) -> Floats:
        """The plug-in or SNML length of each value, of shape (size, groups).

        This default is the plug-in code where each step needs a fresh fit. The artificial values
        are the whole sample, at a total weight of `artificial_values`.
        """
        size, lengths = len(points.values), np.empty(points.values.shape)
        present, rank = points.frequencies(), np.arange(size)[:, None]
        for group, values in enumerate(points.values.T):
            share = self.artificial_values / points.n[group]
            for steps in np.array_split(np.arange(size), 1 + size * size // (1 << 18)):
                weights = present[:, [group]] * (share + (rank < steps))
                past = Batch.of(Points(np.repeat(values[:, None], len(steps), 1), weights))
                lengths[steps, group] = -self.estimate(past).law.logpdf(values[steps])
        return lengths * present

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Family) and (type(self), self.name) == (type(other), other.name)

    def __hash__(self) -> int:
        return hash(self.name)


def known_value(name: str, value: object, *, positive: bool = True) -> float:
    """Check a parameter that the user has fixed."""
    if not isinstance(value, Real) or not math.isfinite(value) or (positive and value <= 0):
        kind = "a positive" if positive else "a finite"
        raise ValueError(f"The known {name} must be {kind} number, not {value!r}.")
    return float(value)


def plain_logs(points: Points) -> Floats | None:
    """log(value/mean) in two passes, if the sample is long and too wide to need the last digits."""
    if len(points.values) < 10_000 or points.weights is not None:
        return None
    logs = points.values / points.mean
    return np.log(logs, out=logs) if np.log(logs[:100]).std(0).min() > 0.1 else None


def log_statistics(points: Points) -> Statistics:
    """The mean, and the gap of the log."""
    logs = plain_logs(points)
    gap = points.log_gap if logs is None else -points.average(logs)
    return Statistics(points.n, points.mean, (gap,))


def scipy_stats() -> Any:
    """`scipy.stats`, which takes a second to import and is rarely needed."""
    from scipy import stats

    return stats
