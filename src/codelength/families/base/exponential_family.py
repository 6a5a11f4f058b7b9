"""Exponential families as p(x | η) = h(x)·exp(η·T(x) − A(η)), and what follows from that.

With one parameter, η, T(x) and the mean μ = E[T] are plain arrays. With k of them, each has a last
axis of length k. Everything broadcasts over the other axes.
"""

import functools
import math
from abc import abstractmethod
from collections.abc import Callable
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.distributions.law import Law, Seed
from codelength.errors import BadValue
from codelength.families.base.closed_forms import ClosedForms, Estimate
from codelength.families.base.conjugate import Bounds, ConjugatePrior, integrated_volume
from codelength.families.base.guards import on_arrays
from codelength.families.base.quantity import Quantity
from codelength.families.base.running import fitted, flat, running_lengths
from codelength.numerics.arrays import Bools, Floats
from codelength.numerics.deferred import special
from codelength.numerics.domain import Domain
from codelength.numerics.search import root

Ranges = dict[str, Floats]
"""For each parameter, its least and greatest value."""

_FORMULAS = (
    *("log_base", "sufficient", "to_natural", "from_natural"),
    *("to_mean", "from_mean", "fisher", "divergence", "entropy"),
)


def _infinite_outside(formula: Callable[..., Floats]) -> Callable[..., Floats]:
    @functools.wraps(formula)
    def log_partition(self: "ExponentialFamily", eta: Floats) -> Floats:
        return np.where(self.in_domain(eta), formula(self, eta), np.inf)[()]

    return log_partition


def vector(*entries: Floats) -> Floats:
    return np.stack(np.broadcast_arrays(*entries), -1)


def symmetric(first: Floats, cross: Floats, second: Floats) -> Floats:
    return np.stack([vector(first, cross, second)[..., at : at + 2] for at in (0, 1)], -2)


class ExponentialFamily(ClosedForms):
    """A family with a sufficient statistic of fixed size."""

    domain: Bounds = (-math.inf, math.inf)
    """The bounds of the open set on which A is finite, with an entry for each parameter."""

    vector_valued = False
    """Whether its parameters are arrays, so that η has a last axis even when it has one entry."""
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

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = vars(cls)
        for name in own.keys() & _FORMULAS:
            setattr(cls, name, on_arrays(own[name]))
        if "log_partition" in own:
            cls.log_partition = on_arrays(_infinite_outside(own["log_partition"]))  # type: ignore[method-assign]

    @abstractmethod
    def log_base(self, x: Floats) -> Floats:
        """log h(x), for x in the support."""

    @abstractmethod
    def sufficient(self, x: Floats) -> Floats:
        """T(x)."""

    @abstractmethod
    def log_partition(self, eta: Floats) -> Floats:
        """A(η), which is infinite outside the domain."""

    @abstractmethod
    def to_natural(self, **params: Floats) -> Floats:
        """η, from the parameters that a fit reports."""

    @abstractmethod
    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        """The parameters that a fit reports, from η."""

    @abstractmethod
    def to_mean(self, eta: Floats) -> Floats:
        """μ = ∇A(η) = E[T]."""

    @abstractmethod
    def from_mean(self, mean: Floats) -> Floats:
        """The η at which E[T] is `mean`."""

    def fisher(self, eta: Floats) -> Floats:
        """∇²A(η) = Var[T]: the Fisher information of one value about η."""
        return self.cumulant(eta, 2)

    def derivative(self, eta: Floats, order: int) -> Floats:
        """A derivative of A, in a one-parameter family."""
        raise NotImplementedError

    def mean_log_base(self, eta: Floats) -> Floats:
        """E[log h]. This default serves a constant h."""
        # `on_arrays` lets every subclass's formula take a number.
        return self.log_base(self.support.inner_point)  # type: ignore[arg-type]

    @property
    def scalar(self) -> bool:
        """Whether η is a number and not a vector."""
        return self.dimension == 1 and not self.vector_valued

    @property
    def scalar_domain(self) -> Domain:
        """The interval of η, in a one-parameter family."""
        low, high = self.domain
        assert not isinstance(low, tuple) and not isinstance(high, tuple)
        return Domain(low, high)

    def dot(self, eta: Floats, statistic: Floats) -> Floats:
        """η·T, in which an infinite η times 0 is 0."""
        with np.errstate(invalid="ignore"):
            terms = np.where(statistic == 0, 0.0, eta * statistic)
        return terms[()] if self.scalar else terms.sum(-1)

    def holds(self, x: Floats) -> Bools:
        return self.support.holds(x)

    @on_arrays
    def in_domain(self, eta: Floats) -> Bools | np.bool_:
        """Whether A(η) is finite."""
        inside = (eta > self.domain[0]) & (eta < self.domain[1])
        return inside if self.scalar else inside.all(-1)

    def checked(self, eta: Floats) -> Floats:
        eta = np.asarray(eta, dtype=float)
        if not self.scalar and eta.shape[-1:] != (self.dimension,):
            raise ValueError(f"For {self.name}, η has a last axis of length {self.dimension}.")
        outside = ~self.in_domain(eta)
        if outside.any():
            raise ValueError(f"η = {eta[outside][0]} is outside the domain of {self.name}.")
        return eta

    @on_arrays
    def base_density(self, x: Floats) -> Floats:
        """h(x), which is 0 outside the support."""
        return np.where(self.holds(x), np.exp(self.log_base(x)), 0.0)[()]

    @on_arrays
    def log_density(self, x: Floats, eta: Floats) -> Floats:
        """log h(x) + η·T(x) − A(η)."""
        tilt = self.dot(self.checked(eta), self.sufficient(x)) - self.log_partition(eta)
        return np.where(self.holds(x), self.log_base(x) + tilt, -np.inf)[()]

    def cumulant(self, eta: Floats, order: int) -> Floats:
        """A cumulant of T, which is the derivative of A of that order."""
        if not self.scalar:
            raise ValueError(f"For {self.name}, the cumulants on offer are to_mean and fisher.")
        if not isinstance(order, Integral) or order < 1:
            raise ValueError(f"The order of a cumulant is a whole number from 1, not {order!r}.")
        with np.errstate(all="ignore"):
            return self.derivative(self.checked(eta), int(order))

    @on_arrays
    def entropy(self, eta: Floats) -> Floats:
        """−E[log p], in nats."""
        tilt = self.dot(self.checked(eta), self.to_mean(eta))
        return self.log_partition(eta) - tilt - self.mean_log_base(eta)

    @on_arrays
    def kl(self, eta: Floats, other: Floats) -> Floats:
        """The KL divergence from the member at `eta` to the one at `other`, in nats."""
        return self._bregman(self.checked(eta), self.to_mean(eta), self.checked(other))

    def _bregman(self, eta: Floats, mean: Floats, other: Floats) -> Floats:
        far = self.log_partition(other) - self.log_partition(eta) - self.dot(other - eta, mean)
        # Between close members that cancels, and half the symmetric divergence is the better.
        near = self.dot(other - eta, self.to_mean(other) - mean) / 2
        return np.where(np.abs(near) < 1e-10, np.abs(near), far)[()]

    @on_arrays
    def divergence(self, mean: Floats, other: Floats) -> Floats:
        """`kl`, between members given by their means."""
        return self._bregman(self.from_mean(mean), mean, self.from_mean(other))

    def sample(self, eta: Floats, size: int | tuple[int, ...] = (), rng: Seed = None) -> Floats:
        """Draws of shape `size` followed by that of the parameters. `rng` may be a seed."""
        eta = self.checked(eta)
        shape = (*np.atleast_1d(size).astype(int).tolist(), *np.shape(self.log_partition(eta)))
        with np.errstate(all="ignore"):
            return self.draw(eta, shape, np.random.default_rng(rng))

    def draw(self, eta: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        params = {name: np.atleast_1d(value) for name, value in self.from_natural(eta).items()}
        draws = self.law(**params).sample(rng, shape or (1,))
        return np.asarray(draws, dtype=float).reshape(shape)[()]

    def statistics_of(self, x: ArrayLike) -> Floats:
        """T of each value in a sample, which runs along the first axis."""
        x = np.atleast_1d(np.asarray(x, dtype=float))
        outside = ~self.holds(x)
        if outside.any():
            what = f"The {self.name} family needs {self.support}, but there is {x[outside][0]}"
            raise BadValue(what, int(np.nonzero(outside)[0][0]), "Correct the value.")
        return self.sufficient(x)

    def match_moments(self, x: ArrayLike) -> Floats:
        """The ML estimate of η: where E[T] equals the mean of T along the first axis of `x`."""
        return self.from_mean(self.statistics_of(x).mean(0))

    def conjugate_prior(self, total: ArrayLike, size: ArrayLike) -> ConjugatePrior:
        """The density over η in proportion to exp(η·total − size·A(η))."""
        return ConjugatePrior(self, total, size)

    def conjugate_volume(self, mean: Floats, size: Floats) -> Floats:
        """log ∫ exp(−size·KL(mean ‖ η)) dη."""
        return integrated_volume(self, mean, size)

    def log_conjugate(self, eta: Floats, total: Floats, size: Floats) -> Floats:
        """The log-density of the conjugate prior."""
        mean = total / (size if self.scalar else size[..., None])
        return -size * self.divergence(mean, self.to_mean(eta)) - self.conjugate_volume(mean, size)

    def fitted_mean(self, estimate: Estimate) -> Floats:
        """The mean statistic of each group, with the group on the first axis."""
        params = {name: np.moveaxis(value, -1, 0) for name, value in estimate.params.items()}
        return self.to_mean(self.to_natural(**params))

    def mean_log(self, eta: Floats) -> Floats:
        """E[log x], in the families that others are powers of."""
        return np.full_like(eta, np.nan)

    def limits(
        self, batch: Batch, estimate: Estimate, quantity: Quantity, tail: float
    ) -> Floats | None:
        if not self.scalar:
            return None
        ((name, best),) = estimate.params.items()
        seen = batch.opportunities(self.known.get("trials", 1.0))
        n = seen + estimate.added_failures
        # Only a rate of failure has a cutoff here, and added failures raise it in proportion.
        ends = self.parameter_limits(n, best * (n / seen), tail)
        return quantity.at(self, {name: ends})

    def parameter_limits(self, n: Floats, best: Floats, tail: float) -> Floats:
        """For the only parameter. This default is the likelihood ratio's, which is not exact."""
        (name,) = self.parameters
        eta = self.to_natural(**{name: best})
        mean, error = self.to_mean(eta), 1 / np.sqrt(n * self.fisher(eta))
        goal: Floats = special.ndtri(np.array([[tail], [1 - tail]])) + np.zeros_like(n)

        def excess(u: Floats) -> Floats:
            gain = self.log_partition(eta + u * error) - self.log_partition(eta) - u * error * mean
            score: Floats = np.sign(u) * np.sqrt(2 * n * np.abs(gain))
            return score - goal

        # In long data the deviance is quadratic, and its terms cancel.
        reach = np.where(n > 1e8, goal, root(excess, goal))
        return self.from_natural(eta + reach * error)[name]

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
        law = self.predictive(batch, estimate)
        assert law is not None
        return law

    def singly(self, values: Floats) -> tuple[Floats, tuple[Floats, ...]]:
        """The centre of each value taken alone, and its gaps unless they are all 0."""
        return values, ()

    def added_gaps(self, past: Statistics, centres: Floats, weights: Floats) -> list[Floats]:
        """What each value adds to each summed gap, through its distance from the centre so far."""
        pair = np.stack([flat(past.centre), flat(centres)], -2)
        points = Points(pair, np.stack(np.broadcast_arrays(past.n, weights)).reshape(2, -1))
        gaps = self.statistics(points).gaps
        return [(gap * points.n).reshape(*gap.shape[:-1], *past.n.shape) for gap in gaps]

    def first_statistics(self, batch: Batch, plugin: bool) -> Statistics:
        """The artificial values that a sequential code starts from."""
        return self.artificial(batch.statistics(self))

    def log_step(self, past: Statistics, after: Statistics, x: Floats, plugin: bool) -> Floats:
        """The plug-in or SNML log-density of x, given the statistics before and after it."""
        batch, estimate = fitted(self, past)
        if plugin:
            return estimate.law.log_density(x)
        if self.order_free:
            return self.snml_predictive(batch, estimate).log_density(x)
        before = np.where(past.n > 0, estimate.log_likelihood, 0.0)
        gain = fitted(self, after)[1].log_likelihood - before
        return gain - self.regret(past, np.ones_like(past.n))

    def value_lengths(self, batch: Batch, points: Points, plugin: bool) -> Floats:
        return running_lengths(self, self.first_statistics(batch, plugin), points, plugin)

    def lengths_after(self, first: Floats, points: Points) -> Floats:
        """Each value's SNML length, conditioned on real values `first` of shape (k, groups)."""
        return running_lengths(self, self.start_from(first), points, False)

    def start_from(self, first: Floats) -> Statistics:
        return self.statistics(Points(first))
