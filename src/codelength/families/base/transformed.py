"""Families that are a change of variable away from another."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from codelength.data.batch import Batch, Points, Statistics
from codelength.data.support import POSITIVE, Support
from codelength.distributions.law import Law
from codelength.families.base.exponential_family import ExponentialFamily
from codelength.families.base.family import Estimate, Ranges
from codelength.families.base.running import running_lengths
from codelength.numerics.arrays import Floats
from codelength.numerics.special import log_ratio

_ONE = np.ones(())


class Transform(ABC):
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

    @abstractmethod
    def mean_log_slope(self, base: Any, eta: Floats) -> Floats:
        """The mean of `log_slope`, when y follows the base family at η."""


@dataclass
class Log(Transform):
    """y = log(x/unit)."""

    unit: Floats

    def forward(self, x: Floats) -> Floats:
        return log_ratio(x, self.unit)

    def backward(self, y: Floats) -> Floats:
        return self.unit * np.exp(y)

    def log_slope(self, x: Floats) -> Floats:
        return -np.log(x)

    def mean_log_slope(self, base: Any, eta: Floats) -> Floats:
        return -np.log(self.unit) - base.law(**base.from_natural(eta)).mean()


@dataclass
class Power(Transform):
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
        return (self.power - 1) * np.log(x / self.unit) + np.log(abs(self.power) / self.unit)

    def mean_log_slope(self, base: Any, eta: Floats) -> Floats:
        return np.log(abs(self.power) / self.unit) + (1 - 1 / self.power) * base.mean_log(eta)


@dataclass
class TransformedLaw(Law):
    """The law of x, when y follows `base`. Its mean has no general formula, so it is given."""

    base: Law
    change: Transform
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


class Transformed(ExponentialFamily):
    """The family of x, where `change(unit)` takes x to a value from `base`.

    The unit is the sample's own centre, which keeps y near 0 or 1 whatever the size of x. It may
    shift or scale y only in a way that leaves the base family's gaps as they are. T, A and η are
    the base family's at a unit of 1, and h takes the slope of the change.
    """

    base: ExponentialFamily
    support = POSITIVE

    def __init__(self) -> None:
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

    @abstractmethod
    def mean(self, **params: Floats) -> Floats: ...

    def predictive_mean(self, base: Law, unit: Floats) -> Floats:
        """The mean of the predictive, given the base family's."""
        return np.full(unit.shape, np.inf)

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
        return self.base.entropy(eta) - self.change(_ONE).mean_log_slope(self.base, eta)

    def log_conjugate(self, eta: Floats, total: Floats, size: Floats) -> Floats:
        return self.base.log_conjugate(eta, total, size)

    def range_regret(self, n: Floats, ranges: Ranges) -> Floats:
        return self.base.range_regret(n, self.base.from_natural(self.to_natural(**ranges)))

    def law(self, **params: Floats) -> Law:
        unit, base_params = self.to_base(**params)
        return TransformedLaw(self.base.law(**base_params), self.change(unit), self.mean(**params))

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
            TransformedLaw(found.law, change, self.mean(**params)),
            found.unbounded,
            (inner, change, found),
        )

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        inner, _, found = estimate.workings
        return self.base.model(inner).log_volume(inner, found, size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        inner, change, found = estimate.workings
        base = self.base.model(inner).predictive(inner, found)
        return TransformedLaw(
            base, change, self.predictive_mean(base, batch.statistics(self).centre)
        )

    def snml_predictive(self, batch: Batch, estimate: Estimate) -> Law:
        inner, change, found = estimate.workings
        base = self.base.snml_predictive(inner, found)
        return TransformedLaw(
            base, change, self.predictive_mean(base, batch.statistics(self).centre)
        )

    def value_lengths(self, batch: Batch, points: Points, plugin: bool) -> Floats:
        inner, change = self.base_batch(batch)
        return running_lengths(self.base, self.base.start(inner, plugin), points, plugin, change)

    def lengths_after(self, first: Floats, points: Points) -> Floats:
        change = self.change(first[0])
        start = self.base.start_from(change.forward(first))
        return running_lengths(self.base, start, points, False, change)


class PowerOfGamma(Transformed):
    """(x/scale)^power is gamma, with the base family's known shape and a rate of `unit_rate`."""

    parameters = ("scale",)
    power: float
    unit_rate = 1.0
    shape = 1.0

    def change(self, unit: Floats) -> Transform:
        return Power(unit, self.power)

    def from_base(self, unit: Floats, **params: Floats) -> dict[str, Floats]:
        return {"scale": unit * (self.unit_rate / params["rate"]) ** (1 / self.power)}

    def to_base(self, **params: Floats) -> tuple[Floats, dict[str, Floats]]:
        return params["scale"], {"rate": np.asarray(self.unit_rate)}

    def to_natural(self, **params: Floats) -> Floats:
        return -self.unit_rate * params["scale"] ** -self.power

    def mean(self, **params: Floats) -> Floats:
        order = 1 / self.power
        return params["scale"] * self.unit_rate**-order * gamma_moment(self.shape, order)

    def predictive_mean(self, base: Any, unit: Floats) -> Floats:
        # In the sample's own unit, the next y is the total times a ratio of two gamma variables.
        order, total = 1 / self.power, getattr(base, "total", base.n)
        ratio = gamma_moment(self.shape, order) * gamma_moment(self.shape * base.n, -order)
        return unit * total**order * ratio


def gamma_moment(shape: Floats, order: float) -> Floats:
    """E[y^order] for a gamma variable of rate 1."""
    return np.where(shape + order > 0, special.poch(shape, order), np.inf)
