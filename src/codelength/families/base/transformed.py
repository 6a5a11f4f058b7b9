"""Families that are a change of variable away from another."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from codelength.data.batch import Batch
from codelength.data.incomplete import Incomplete
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.data.support import POSITIVE
from codelength.distributions.law import Law
from codelength.distributions.transformed import TransformedLaw
from codelength.distributions.transforms import Transform
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.exponential_family import ExponentialFamily, Ranges
from codelength.families.base.parametrisation import Params
from codelength.families.base.quantity import Quantity
from codelength.families.base.running import running_lengths
from codelength.numerics.arrays import Floats

_ONE = np.ones(())


@dataclass(kw_only=True)
class TransformedEstimate(Estimate):
    """With the batch as the base family sees it, and that family's estimate."""

    batch: Batch
    change: Transform
    unit: Floats
    base: Estimate

    def of_base(self) -> Estimate:
        return replace(self.base, cutoff=self.cutoff)


class Transformed(ExponentialFamily):
    """The family of x, where `change(unit)` takes x to a value from `base`.

    The unit is the sample's own centre, which keeps y near 0 or 1 whatever the size of x. It may
    shift or scale y only in a way that leaves the base family's gaps as they are. T, A and η are
    the base family's at a unit of 1, and h takes the slope of the change.
    """

    base: ExponentialFamily
    support = POSITIVE

    def __init__(self, *args: object, **known: object) -> None:
        super().__init__(*args, **known)
        for trait in ("domain", "order_free", "regret_reach", "takes_ranges"):
            setattr(self, trait, getattr(self.base, trait))

    @abstractmethod
    def change(self, unit: Floats) -> Transform: ...

    @abstractmethod
    def from_base(self, unit: Floats, **params: Floats) -> dict[str, Floats]:
        """This family's parameters from the base family's."""

    @abstractmethod
    def to_base(self, **params: Floats) -> tuple[Floats, dict[str, Floats]]:
        """A unit, and the base family's parameters in it."""

    def predictive_mean(self, estimate: TransformedEstimate) -> Floats:
        return np.full(estimate.unit.shape, np.inf)

    def log_base(self, x: Floats) -> Floats:
        return self.base.log_base(self._plain(x)) + self.change(_ONE).log_slope(x)

    def _plain(self, x: Floats) -> Floats:
        return self.change(_ONE).forward(np.atleast_1d(x)).reshape(x.shape)

    def sufficient(self, x: Floats) -> Floats:
        return self.base.sufficient(self._plain(x))

    def log_partition(self, eta: Floats) -> Floats:
        return self.base.log_partition(eta)

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        return self.from_base(_ONE, **self.base.from_natural(eta))

    def to_mean(self, eta: Floats) -> Floats:
        return self.base.to_mean(eta)

    def from_mean(self, mean: Floats) -> Floats:
        return self.base.from_mean(mean)

    def fisher(self, eta: Floats) -> Floats:
        return self.base.fisher(eta)

    def derivative(self, eta: Floats, order: int) -> Floats:
        return self.base.derivative(eta, order)

    def divergence(self, mean: Floats, other: Floats) -> Floats:
        return self.base.divergence(mean, other)

    def entropy(self, eta: Floats) -> Floats:
        base = self.base
        means = base.law(**base.from_natural(eta)).mean(), base.mean_log(eta)
        return base.entropy(eta) - self.change(_ONE).mean_log_slope(*means)

    def log_conjugate(self, eta: Floats, total: Floats, size: Floats) -> Floats:
        return self.base.log_conjugate(eta, total, size)

    def range_regret(self, n: Floats, ranges: Ranges) -> Floats:
        return self.base.range_regret(n, self.base.from_natural(self.to_natural(**ranges)))

    def law(self, **params: Floats) -> Law:
        unit, base_params = self.to_base(**params)
        return TransformedLaw(
            self.base.law(**base_params), self.change(unit), self.expectation(**params)
        )

    def statistics(self, points: Points) -> Statistics:
        change = self.change(points.mean)
        inner = self.base.statistics(points.with_values(change.forward(points.values)))
        centre = change.backward(inner.centre)
        slope_gap = points.average(change.log_slope(points.values)) - change.log_slope(centre)
        return Statistics(points.n, centre, (*inner.gaps, slope_gap))

    def base_batch(self, batch: Batch) -> tuple[Batch, Transform]:
        """The batch as the base family sees it: its statistics, and any units still running."""
        n, centre, gaps = batch.statistics(self)
        change, running = self.change(centre), batch.running
        rest = Incomplete(running and running.with_values(change.forward(running.values)))
        inner = Batch(batch.extent, None, rest)
        inner.known[self.base.name] = Statistics(n, change.forward(centre), gaps[:-1])
        return inner, change

    def spread_cost(self, gaps: Sequence[Floats], params: Params) -> Floats | float:
        return self.base.spread_cost(gaps[:-1], self.to_base(**params)[1]) - gaps[-1]

    def estimate(self, batch: Batch) -> Estimate:
        n, centre, gaps = batch.statistics(self)
        inner, change = self.base_batch(batch)
        found = self.base.estimate(inner)
        params = self.from_base(centre, **found.params)
        return TransformedEstimate(
            params,
            found.log_likelihood + n * (change.log_slope(centre) + gaps[-1]),
            TransformedLaw(found.law, change, self.expectation(**params)),
            found.unbounded,
            batch=inner,
            change=change,
            unit=centre,
            base=found,
        )

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats | None:
        assert isinstance(estimate, TransformedEstimate)
        return self.base.log_volume(estimate.batch, estimate.base, size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law | None:
        assert isinstance(estimate, TransformedEstimate)
        base = self.base.predictive(estimate.batch, estimate.of_base())
        return base and TransformedLaw(base, estimate.change, self.predictive_mean(estimate))

    def snml_predictive(self, batch: Batch, estimate: Estimate) -> Law:
        assert isinstance(estimate, TransformedEstimate)
        base = self.base.snml_predictive(estimate.batch, estimate.base)
        return TransformedLaw(base, estimate.change, self.predictive_mean(estimate))

    def limits(
        self, batch: Batch, estimate: Estimate, quantity: Quantity, tail: float
    ) -> Floats | None:
        assert isinstance(estimate, TransformedEstimate)
        if not self.scalar:
            return None
        (name,) = estimate.base.params
        ends = self.base.limits(estimate.batch, estimate.of_base(), Quantity(name), tail)
        assert ends is not None
        return quantity.at(self, self.from_base(estimate.unit, **{name: ends}))

    def posterior_grid(self, batch: Batch, estimate: Estimate) -> Params | None:
        assert isinstance(estimate, TransformedEstimate)
        grid = self.base.posterior_grid(estimate.batch, estimate.base)
        return grid and self.from_base(estimate.unit, **grid)

    def value_lengths(self, batch: Batch, points: Points, plugin: bool) -> Floats:
        inner, change = self.base_batch(batch)
        return running_lengths(
            self.base, self.base.first_statistics(inner, plugin), points, plugin, change
        )

    def lengths_after(self, first: Floats, points: Points) -> Floats:
        change = self.change(first[0])
        start = self.base.start_from(change.forward(first))
        return running_lengths(self.base, start, points, False, change)
