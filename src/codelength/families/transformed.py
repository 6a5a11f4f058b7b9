"""Families that are a change of variable away from another."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from codelength.families.batch import Batch, Points, Statistics
from codelength.families.family import Estimate, Family
from codelength.families.law import Law
from codelength.families.support import POSITIVE, Support
from codelength.numerics.arrays import Floats
from codelength.numerics.special import log_ratio


class Change(ABC):
    """A monotone map from the data x to the base family's y."""

    support: Support = POSITIVE

    @property
    def increasing(self) -> bool:
        return True

    @abstractmethod
    def forward(self, x: Floats) -> Floats: ...

    @abstractmethod
    def backward(self, y: Floats) -> Floats: ...

    @abstractmethod
    def log_slope(self, x: Floats) -> Floats:
        """log |dy/dx|."""


@dataclass
class Log(Change):
    """y = log(x/unit)."""

    unit: Floats

    def forward(self, x: Floats) -> Floats:
        return log_ratio(x, self.unit)

    def backward(self, y: Floats) -> Floats:
        return self.unit * np.exp(y)

    def log_slope(self, x: Floats) -> Floats:
        return -np.log(x)


@dataclass
class Power(Change):
    """y = (x/unit)^power."""

    unit: Floats
    power: float

    @property
    def increasing(self) -> bool:
        return self.power > 0

    def forward(self, x: Floats) -> Floats:
        return (x / self.unit) ** self.power

    def backward(self, y: Floats) -> Floats:
        return self.unit * y ** (1 / self.power)

    def log_slope(self, x: Floats) -> Floats:
        return np.log(abs(self.power) / x) + self.power * np.log(x / self.unit)


@dataclass
class Changed(Law):
    """The law of x, when y follows `base`. Its mean has no general formula, so it is given."""

    base: Law
    change: Change
    expectation: Floats

    @property
    def support(self) -> Support:
        return self.change.support

    def log_density(self, x: Floats) -> Floats:
        return self.base.logpdf(self.change.forward(x)) + self.change.log_slope(x)

    def tail(self, x: Floats, upper: bool) -> Floats:
        return self.base.beyond(self.change.forward(x), upper == self.change.increasing)

    def log_survival(self, x: Floats) -> Floats:
        if self.change.increasing:
            return self.base.log_survival(self.change.forward(x))
        return super().log_survival(x)

    def quantile(self, p: Floats, upper: bool) -> Floats:
        return self.change.backward(self.base.quantile(p, upper == self.change.increasing))

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return self.change.backward(self.base.sample(rng, shape))

    def mean(self) -> Floats:
        return self.expectation

    def bulk(self) -> tuple[Floats, Floats]:
        centre, spread = self.base.bulk()
        x = self.change.backward(centre)
        return x, spread * np.exp(-self.change.log_slope(x))


class Transformed(Family):
    """The family of x, where `change(unit)` takes x to a value from `base`.

    The unit is the sample's own centre, which keeps y near 0 or 1 whatever the size of x. It may
    shift or scale y only in a way that leaves the base family's gaps as they are.
    """

    base: Family
    support = POSITIVE

    @abstractmethod
    def change(self, unit: Floats) -> Change: ...

    @abstractmethod
    def from_base(self, unit: Floats, **params: Floats) -> dict[str, Floats]:
        """This family's parameters from the base family's."""

    @abstractmethod
    def to_base(self, **params: Floats) -> tuple[Floats, dict[str, Floats]]:
        """A unit, and the base family's parameters in it."""

    @abstractmethod
    def mean(self, **params: Floats) -> Floats: ...

    def predictive_mean(self, base: Law, unit: Floats) -> Floats:
        """The mean of the predictive, given the base family's."""
        return np.full(unit.shape, np.inf)

    def law(self, **params: Floats) -> Law:
        unit, base_params = self.to_base(**params)
        return Changed(self.base.law(**base_params), self.change(unit), self.mean(**params))

    def statistics(self, points: Points) -> Statistics:
        change = self.change(points.mean)
        inner = self.base.statistics(points.with_values(change.forward(points.values)))
        centre = change.backward(inner.centre)
        slope_gap = points.average(change.log_slope(points.values)) - change.log_slope(centre)
        return Statistics(points.n, centre, (*inner.gaps, slope_gap))

    def base_batch(self, batch: Batch) -> tuple[Batch, Change]:
        """The batch as the base family sees it: its statistics, and any units still running."""
        n, centre, gaps = batch.statistics(self)
        change, running = self.change(centre), batch.running
        inner = Batch(
            batch.extent, None, running and running.with_values(change.forward(running.values))
        )
        inner.known[self.base.name] = Statistics(n, change.forward(centre), gaps[:-1])
        return inner, change

    def estimate(self, batch: Batch) -> Estimate:
        n, centre, gaps = batch.statistics(self)
        inner, change = self.base_batch(batch)
        found = self.base.model(inner).estimate(inner)
        params = self.from_base(centre, **found.params)
        return Estimate(
            params,
            found.log_likelihood + n * (change.log_slope(centre) + gaps[-1]),
            Changed(found.law, change, self.mean(**params)),
            found.unbounded,
            (inner, change, found),
        )

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        inner, _, found = estimate.workings
        return self.base.model(inner).log_volume(inner, found, size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        inner, change, found = estimate.workings
        base = self.base.model(inner).predictive(inner, found)
        return Changed(base, change, self.predictive_mean(base, batch.statistics(self).centre))
