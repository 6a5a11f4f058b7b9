"""Fast paths: what a family can work out for itself, in place of the engine."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.distributions.law import Law
from codelength.families.base.cutoff import Cutoff
from codelength.families.base.family import GivenByLaw
from codelength.families.base.parametrisation import Params
from codelength.families.base.quantity import Quantity
from codelength.numerics.arrays import Bools, Floats


@dataclass
class Estimate:
    """The maximum-likelihood fit of each group. A subclass keeps what the integrals reuse."""

    params: Params
    log_likelihood: Floats
    law: Law
    unbounded: Bools | None = None
    """Where the likelihood keeps rising towards the edge of the parameter space."""
    cutoff: Cutoff | None = None
    """What a closed form that serves running units must add to its prior."""

    @property
    def added_failures(self) -> Floats | float:
        return self.cutoff.added if self.cutoff else 0.0


class ClosedForms(GivenByLaw):
    """A family that has its own `law` and `estimate`, for the batches that it `serves`.

    The engine does whatever another hook leaves as None, and must agree with those that do not.
    """

    not_jeffreys: str | None = None
    needs_values = False
    smooth = True
    """Whether a sketch can stand in for the values without loss."""

    def serves(self, batch: Batch) -> bool:
        return batch.complete

    @abstractmethod
    def estimate(self, batch: Batch) -> Estimate: ...

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats | None:
        """log ∫ (L/L̂)^(size/n)·√det F₁ dθ, for sizes of shape (any, groups).

        Dividing by the maximum L̂ keeps this near −(k/2)·log(size) however large n is.
        """
        return None

    def predictive(self, batch: Batch, estimate: Estimate) -> Law | None:
        """The posterior predictive, under the prior that makes its limits most nearly exact."""
        return None

    def limits(
        self, batch: Batch, estimate: Estimate, quantity: Quantity, tail: float
    ) -> Floats | None:
        """Exact confidence limits, of shape (2, groups), that each miss with the chance `tail`."""
        return None

    def posterior_grid(self, batch: Batch, estimate: Estimate) -> Params | None:
        """Two parameters on the grid of normal scores that `numerics.scores` describes."""
        return None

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

    def spread_cost(self, gaps: Sequence[Floats], params: Params) -> Floats | float:
        """The log-density at the statistics' centre, less the values' mean log-density."""
        return 0.0

    def mean_log_density(self, statistics: Statistics, law: Law, params: Params) -> Floats:
        """Of values that are known by their statistics, under the member at `params`."""
        return law.log_density(statistics.centre) - self.spread_cost(statistics.gaps, params)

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

    def start(self, data: Points, /) -> Mapping[str, Floats | float]:
        return self.estimate(Batch.of(data)).params

    def pooled(self, batch: Batch) -> Statistics:
        """The statistics of every row, with each taken as one value."""
        others = batch.stand_ins(self.support)
        parts = [batch.statistics(self)] if batch.has_exact else []
        parts += [self.statistics(others)] if others else []
        return self.merge(parts) if len(parts) > 1 else parts[0]

    def origin(self, batch: Batch, data: Points) -> Params:
        if batch.has_values or not batch.has_exact:
            return super().origin(batch, data)
        pooled = Batch.of_statistics(self, self.pooled(batch))
        pooled.extent.least = data.values.min(0)
        return self.estimate(pooled).params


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
