"""One distribution for each group: a family at given parameters, or a predictive."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

import numpy as np

from codelength.data.support import Support
from codelength.distributions.transforms import Transform
from codelength.numerics.arrays import Bools, Floats
from codelength.numerics.deferred import special
from codelength.numerics.search import first_whole, root
from codelength.numerics.special import log_difference

Seed = int | np.random.Generator | np.random.SeedSequence | None

# Past this a ratio to the data may overflow, so a limit is reported as infinite.
_LARGEST = 1e300
_SMALLEST = np.finfo(float).tiny


class Law(ABC):
    """Parameters are arrays that broadcast against `x`, with the group on the last axis.

    `log_density` and `tail` need only be right inside the support, and `quantile` inside (0, 1).
    The methods named as in SciPy take any argument.
    """

    @property
    @abstractmethod
    def support(self) -> Support: ...

    @abstractmethod
    def log_density(self, x: Floats) -> Floats:
        """The log of the density, or of the probability for counts."""

    @abstractmethod
    def tail(self, x: Floats, upper: bool) -> Floats:
        """P(X > x) if `upper`, else P(X ≤ x)."""

    @abstractmethod
    def mean(self) -> Floats:
        """Infinite where the integral diverges upwards, and NaN where it does so both ways."""

    @abstractmethod
    def bulk(self) -> tuple[Floats, Floats]:
        """A rough centre and spread, from which the search for a quantile starts."""

    def log_survival(self, x: Floats) -> Floats:
        return np.log(self.tail(x, True))

    def log_cdf(self, x: Floats) -> Floats:
        return np.log(self.tail(x, False))

    def over(self, size: Floats) -> "Law":
        """The count out of this exposure or these trials, where the law's own is out of one."""
        raise ValueError("Only a count that was fitted with its exposure or trials has another.")

    def guess(self, p: Floats, upper: bool) -> Floats | None:
        """A value near the quantile, if that is quick to find."""
        return None

    def quantile(self, p: Floats, upper: bool) -> Floats:
        """The value that leaves probability `p` in the given tail."""
        centre, spread = self.bulk()
        sign = -1.0 if upper else 1.0
        score = sign * special.ndtri(p) + np.zeros_like(centre)
        if self.support.discrete:
            # The slack returns k for a p that is k's own tail, computed from the other side.
            goal = sign * p * (1 - sign * 1e-13)
            start = np.maximum(centre + score * spread, self.support.low)
            return first_whole(lambda x: sign * self.beyond(x, upper) >= goal, start, spread / 4)
        low = self.support.low

        def value(u: Floats) -> Floats:
            distance = spread * 4 * np.sinh(u / 4)
            if low == -np.inf:
                return centre + distance
            return low + (centre - low) * np.exp(distance / (centre - low))

        def excess(u: Floats) -> Floats:
            # Normal scores make the equation nearly linear.
            reached: Floats = sign * special.ndtri(self.beyond(value(u), upper))
            return reached - score

        start, near = score, self.guess(p, upper)
        if near is not None:
            away = (
                near - centre
                if low == -np.inf
                else (centre - low) * np.log((near - low) / (centre - low))
            )
            start = np.where(np.isfinite(away), 4 * np.arcsinh(away / (4 * spread)), score)
        x = value(root(excess, start))
        if self.support.has_spike:
            x = np.where(x > self.support.high - 1e-8 * spread, self.support.high, x)
        return np.where(
            np.abs(x) > _LARGEST * np.minimum(np.maximum(np.abs(centre), 1.0), 1e8),
            np.sign(x) * np.inf,
            x,
        )

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return self.inverse(rng.uniform(_SMALLEST, 1.0, shape), False)

    def logpdf(self, x: Floats) -> Floats:
        support = self.support
        inside = support.holds(x)
        if inside.all():
            return self.log_density(x)
        inner = self.log_density(np.where(inside, x, support.inner_point))
        return np.where(inside, inner, np.where(np.isnan(x), np.nan, -np.inf))

    def beyond(self, x: Floats, upper: bool) -> Floats:
        """`tail` for any `x`."""
        x, inside, above = self._placed(x)
        tail = np.minimum(self.tail(x, upper), 1.0)
        return tail if above is None else np.where(inside, tail, 1 - above if upper else above)

    def log_beyond(self, x: Floats, upper: bool) -> Floats:
        """Its log, which does not underflow."""
        x, inside, above = self._placed(x)
        logs = self.log_survival(x) if upper else self.log_cdf(x)
        if above is None:
            return logs
        return np.where(inside, logs, np.log(1 - above if upper else above))

    def log_hazard(self, x: Floats) -> Floats:
        """The log of the rate of failure among those that reach `x`; for counts, of its chance."""
        at = np.floor(x) if self.support.discrete else x
        return self.logpdf(at) - self.log_beyond(at - self.support.discrete, True)

    def log_cumulative_hazard(self, x: Floats) -> Floats:
        """log(−log P(X > x)), which keeps its digits where hardly any have failed."""
        logs = np.log(-self.log_beyond(x, True))
        young = ~(logs > -15)
        return np.where(young, self.log_beyond(x, False), logs) if young.any() else logs

    def log_mass(self, lower: Floats, upper: Floats, from_above: bool) -> Floats:
        """log P(lower < X ≤ upper), as a difference of upper tails or of lower ones."""
        near, far = (lower, upper) if from_above else (upper, lower)
        return log_difference(self.log_beyond(near, from_above), self.log_beyond(far, from_above))

    def _placed(self, x: Floats) -> tuple[Floats, Bools, Floats | None]:
        """Points at which the tails' formulas hold, where those are `x`, and elsewhere its cdf."""
        support = self.support
        if support.discrete:
            x = np.floor(x)
        above = x >= support.low if support.discrete or support.has_spike else x > support.low
        inside = above & (x < support.high)
        if inside.all():
            return x, inside, None
        return np.where(inside, x, support.inner_point), inside, np.where(np.isnan(x), x, above)

    def indexed(self, pick: Callable[[Floats], Floats]) -> Self:
        """The same kind of law, with `pick` applied to each array of parameters."""

        def picked(value: object) -> object:
            if isinstance(value, dict):
                return {name: picked(each) for name, each in value.items()}
            if isinstance(value, list):
                return list(map(picked, value))
            if isinstance(value, Law | Transform):
                inner = copy.copy(value)
                vars(inner).update({name: picked(each) for name, each in vars(value).items()})
                return inner
            return pick(value) if isinstance(value, np.ndarray) else value

        result = picked(self)
        assert isinstance(result, type(self))
        return result

    def inverse(self, p: Floats, upper: bool) -> Floats:
        """`quantile` for any `p` in [0, 1], each from its smaller tail."""
        result: Floats = np.full((), np.nan)
        for side, share, wanted in ((upper, p, p <= 0.5), (not upper, 1 - p, p > 0.5)):
            if wanted.any():
                found = self.quantile(np.where(wanted & (share > 0), share, 0.5), side)
                end = self.support.high if side else self.support.low
                result = np.where(wanted, np.where(share > 0, found, end), result)
        return result


class HazardLaw(Law):
    """A lifetime that is defined by its cumulative hazard, −log P(X > x)."""

    @abstractmethod
    def log_survival(self, x: Floats) -> Floats: ...

    @abstractmethod
    def at_hazard(self, hazard: Floats) -> Floats:
        """The age at which the cumulative hazard reaches this value."""

    def tail(self, x: Floats, upper: bool) -> Floats:
        return np.exp(self.log_survival(x)) if upper else -np.expm1(self.log_survival(x))

    def quantile(self, p: Floats, upper: bool) -> Floats:
        return self.at_hazard(-np.log(p) if upper else -np.log1p(-p))

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return self.at_hazard(rng.standard_exponential(shape))

    def bulk(self) -> tuple[Floats, Floats]:
        # The hazards at normal scores of 0 and 1.
        median, high = self.at_hazard(np.log(2.0)), self.at_hazard(np.asarray(1.841))
        return median, median * np.log(high / median)
