"""A series as one model's cost takes it, and the way back to the user's units."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from codelength.errors import DataError
from codelength.families.gamma import matching_shape
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.special import LOG_2PI
from codelength.segmentation.models import MOST_COUNTED, Model
from codelength.segmentation.search import padded, unpadded, with_room
from codelength.series import constants
from codelength.series.costs import (
    BernoulliCost,
    Cost,
    GammaCost,
    NegativeBinomialCost,
    NormalCost,
    OutOfCost,
    PoissonCost,
    RegressionCost,
)
from codelength.series.costs.cost import LEAST_LOG_RANGE
from codelength.series.costs.normal import LeastSquaresCost
from codelength.series.costs.statistics import Moments, Products, Shares, Stats, Total
from codelength.series.cycles import Cycle, swing_at
from codelength.series.values import Series

_LEAST_VARIANCE = 1e-90
_MARGINS = 0.5 ** np.arange(8)

OwnCost = TypeVar("OwnCost")


class Encoding(ABC, Generic[OwnCost, Stats]):
    """`column` has the padded values. Their length plus `extra` is the data's.

    They are coded to the series' resolution, or else as `finely` as they were recorded.
    """

    column: Floats
    extra: float
    step = 0.0
    slope = 0.0
    """A trend to take out first, lest a steep one swamp the digits of the noise about it."""

    def __init__(self, series: Series, model: Model, cycles: Sequence[Cycle], finely: bool) -> None:
        self.series, self.model, self.cycles = series, model, cycles
        self.finely = finely

    @property
    def values(self) -> Floats:
        return unpadded(self.column)

    def times(self, index: Ints) -> Floats:
        return self.series.clock.places[index] if self.model.trend else np.zeros(len(index))

    def detrended(self, column: Floats, index: Ints) -> tuple[Floats, Floats]:
        """The padded times of the values at `index`, and their column less the `slope`."""
        times = padded(self.times(index))
        return times, column - self.slope * times

    @cached_property
    def all_detrended(self) -> tuple[Floats, Floats]:
        """One copy serves every problem that has no outliers."""
        return self.detrended(self.column, np.arange(len(self.values)))

    def span(self, ends: tuple[float, float]) -> float:
        """The range that the priors cover, given the least and greatest values that are kept."""
        return max(ends[1] - ends[0], self.step)

    @abstractmethod
    def cost(self, ends: tuple[float, float], shared: float | None) -> OwnCost:
        """The cost, with its priors set from the least and greatest values that are kept."""

    @abstractmethod
    def shared_estimate(self, cost: OwnCost, stats: Stats, values: Floats, edges: Ints) -> float:
        """The shared variance, shape or size that suits these segments."""

    @abstractmethod
    def params(self, cost: OwnCost, stats: Stats) -> dict[str, Floats]:
        """Each segment's parameters, in the user's units."""

    def base(self, cost: Cost[Stats], values: Floats) -> Floats:
        return cost.base(values)

    def _reported(self, params: dict[str, Floats]) -> dict[str, Floats]:
        """Those of the law's parameters that the family has, free or known."""
        names = (*self.model.family.parameters, *self.model.family.known)
        return {name: column for name, column in params.items() if name in names}


class _LeastSquaresEncoding(Encoding[LeastSquaresCost[Stats], Stats]):
    def __init__(self, series: Series, model: Model, cycles: Sequence[Cycle], finely: bool) -> None:
        super().__init__(series, model, cycles, finely)
        values, (least, greatest) = series.values, series.ends
        known = model.form.dispersion
        self.extra, step = 0.0, 0.0 if known else series.step if finely else series.coded_step
        if model.ranked:
            values, step = series.scores, 1 / len(series)
            least, greatest = values.min(), values.max()
            # So that with no change and no terms, the length is that of the values in any order.
            as_noise = len(values) / 2 * (LOG_2PI + math.log(values.var() + step**2 / 12) + 1)
            as_noise += math.log(max(greatest - least, step) * len(values)) - LOG_2PI / 2 + 1
            self.extra = series.unordered_length - as_noise
        if model.takes_logs:
            values = self._shifted_logs() if model.shifted else series.logs
            least, greatest, self.extra = values.min(), values.max(), values.sum()
            step /= math.exp(self.extra / len(values))
        if model.shifted:
            self.extra += math.log(2 * len(_MARGINS) * math.sqrt(len(values)))
        if known and greatest - least > 1e12 * known:
            raise DataError(f"The values span over 1e12 times the sd of {known:g}. Check its unit.")
        if cycles:
            values = values - swing_at(cycles, series.clock.places)
            self.extra += sum(cycle.length for cycle in cycles)
        sample = np.sort(values[:: len(values) // 32 + 1])
        self.centre = float(sample[len(sample) // 2])
        self.scale = known or max(greatest - least, step)
        self.step = step / self.scale
        self.extra += len(values) * math.log(self.scale)
        self.column = with_room(len(values))
        scaled = np.subtract(values, self.centre, out=self.values)
        if self.scale != 1:
            scaled /= self.scale
        if model.trend and len(values) > 1:
            picked = np.arange(0, len(values), len(values) // 64 + 1)
            slopes = np.diff(scaled[picked]) / np.maximum(np.diff(self.times(picked)), 1)
            self.slope = float(np.sort(slopes)[len(slopes) // 2])

    def _shifted_logs(self) -> Floats:
        """The bound lies just past the shorter tail, by the likeliest of a few margins."""
        series, (low, middle, high) = self.series, self.series.percentiles
        self.side = 1 if middle - low <= high - middle else -1
        edge = series.ends[self.side < 0]
        margins = np.maximum(abs(middle - edge) * _MARGINS, series.step)
        logs = np.log(np.abs(series.sample - edge) + margins[:, None])
        margin = margins[np.argmin(logs.mean(1) + np.log(logs.std(1) + 1e-100))]
        self.bound = edge - self.side * margin
        shifted: Floats = np.log(np.abs(series.values - edge) + margin)
        return shifted

    def span(self, ends: tuple[float, float]) -> float:
        return max(ends[1] - ends[0], 6.0 if self.model.form.dispersion else self.step)

    def _cost_fields(
        self, ends: tuple[float, float], shared: float | None
    ) -> tuple[float, float, float, float]:
        """The variance, rounding, span and log range that both costs start with."""
        span = self.span(ends)
        log_range = max(LEAST_LOG_RANGE, math.log(span / self.step)) if self.step else 1.0
        variance = 1.0 if self.model.form.dispersion else shared or 0.0
        return variance, self.step**2 / 12, span, log_range

    def shared_estimate(
        self, cost: LeastSquaresCost[Stats], stats: Stats, values: Floats, edges: Ints
    ) -> float:
        free = max(stats.n.sum() - self.model.coefficients * len(stats.n), 1)
        return float(cost.residual(stats).sum() / free + cost.rounding + _LEAST_VARIANCE)

    def _estimate(self, cost: LeastSquaresCost[Stats], stats: Stats) -> dict[str, Floats]:
        return cost.estimate(stats)

    def params(self, cost: LeastSquaresCost[Stats], stats: Stats) -> dict[str, Floats]:
        params = self._estimate(cost, stats)
        if cost.variance:
            params["sd"] = np.full_like(
                stats.n, math.sqrt(max(cost.variance - cost.rounding - _LEAST_VARIANCE, 0))
            )
        params |= {"mean": params["mean"] * self.scale + self.centre}
        params |= {"sd": params["sd"] * self.scale}
        if self.model.shifted:
            params["floor" if self.side > 0 else "ceiling"] = np.full_like(stats.n, self.bound)
        names = {"mean": "meanlog", "sd": "sdlog"} if self.model.takes_logs else {}
        return {names.get(name, name): column for name, column in params.items()}


class NormalEncoding(_LeastSquaresEncoding[Moments]):
    def cost(self, ends: tuple[float, float], shared: float | None) -> NormalCost:
        return NormalCost(*self._cost_fields(ends, shared))


class RegressionEncoding(_LeastSquaresEncoding[Products]):
    def cost(self, ends: tuple[float, float], shared: float | None) -> RegressionCost:
        terms = float(self.model.trend), float(self.model.ar1)
        blurred = min(constants.BLURRED / len(self.values), 1.0)
        recorded = 1.0 if self.finely else self.series.step / self.series.coded_step
        previous = self.step**2 / 12 * max(recorded**2, blurred)
        return RegressionCost(*self._cost_fields(ends, shared), *terms, previous)

    def _estimate(self, cost: LeastSquaresCost[Products], stats: Products) -> dict[str, Floats]:
        params = cost.estimate(stats)
        if self.model.trend:
            params["mean"] = params["mean"] + self.slope * stats.t
            params["slope"] = (params["slope"] + self.slope) * self.scale
        return params


class GammaEncoding(Encoding[GammaCost, Total]):
    """Gamma values, which the squared deviations of normal values from a known mean are too."""

    def __init__(self, series: Series, model: Model, cycles: Sequence[Cycle], finely: bool) -> None:
        super().__init__(series, model, cycles, finely)
        self.extra, self.known_mean = 0.0, model.form.mean
        if self.known_mean is None:
            values = self._waits()
        else:
            values = (series.values - self.known_mean) ** 2 + (series.step**2 / 12 + 1e-300)
            self.extra = -0.5 * np.log(values).sum()
        self.scale = float(values.mean())
        self.extra += len(values) * math.log(self.scale)
        self.column = with_room(len(values))
        np.divide(values, self.scale, out=self.values)

    def _waits(self) -> Floats:
        return self.series.positive

    @property
    def _rounding(self) -> float:
        """What rounding adds to log(mean) − mean(log)."""
        return min(max((self.series.step / self.scale) ** 2 / 24, 1e-9), 0.1)

    def base(self, cost: Cost[Total], values: Floats) -> Floats:
        # Else a large shape would give ties a chance above 1.
        if self.model.shared and isinstance(cost, GammaCost):
            return cost.base(values) + cost.shape * self._rounding
        return cost.base(values)

    def span(self, ends: tuple[float, float]) -> float:
        return ends[1]

    def cost(self, ends: tuple[float, float], shared: float | None) -> GammaCost:
        log_range = max(LEAST_LOG_RANGE, math.log(ends[1]) - math.log(max(ends[0], 1e-300)))
        known = self.model.form.dispersion if self.known_mean is None else 0.5
        return GammaCost(shared or known or 1.0, log_range)

    def shared_estimate(self, cost: GammaCost, stats: Total, values: Floats, edges: Ints) -> float:
        gap = stats.n @ np.log(stats.total / stats.n) - np.log(values).sum()
        gap = max(gap / max(len(values) - len(stats.n), 1), self._rounding)
        return float(matching_shape(np.array([gap]))[0])

    def params(self, cost: GammaCost, stats: Total) -> dict[str, Floats]:
        rate = cost.estimate(stats)["rate"] / self.scale
        if self.known_mean is not None:
            return {"mean": np.full_like(rate, self.known_mean), "sd": np.sqrt(0.5 / rate)}
        return self._reported({"shape": np.full_like(rate, cost.shape), "rate": rate})


class PowerLawEncoding(GammaEncoding):
    """On the clock t^beta, the events come at a steady rate. The series is one segment."""

    def _waits(self) -> Floats:
        gaps = self.series.positive
        times = np.cumsum(gaps)
        logs, n = np.log(times / times[-1]), len(gaps)
        self.end, self.beta = float(times[-1]), n / max(-float(logs.sum()), 1e-3)
        # The time before each event, as a share of its own, keeps a short gap's digits.
        waits: Floats = np.exp(self.beta * logs) * -np.expm1(self.beta * np.log1p(-gaps / times))
        self.extra = n * math.log(self.end / self.beta) - (self.beta - 1) * float(logs.sum())
        prior = constants.POWER_SD**2
        self.extra += (math.log1p(n * prior) + math.log(self.beta) ** 2 / prior) / 2
        return np.maximum(waits, 1e-300)

    def params(self, cost: GammaCost, stats: Total) -> dict[str, Floats]:
        """The rate and the mean time between events are those at the end."""
        rate = stats.n * self.beta / self.end
        return {"beta": np.full_like(rate, self.beta), "rate": rate, "mtbf": 1 / rate}


class OutOfEncoding(Encoding[OutOfCost, Shares]):
    """Rates, in units of the noise that a count of the usual size would have."""

    step = 1.0

    def __init__(self, series: Series, model: Model, cycles: Sequence[Cycle], finely: bool) -> None:
        super().__init__(series, model, cycles, finely)
        assert series.out_of is not None
        self.out_of = series.out_of
        rate = (series.values @ self.out_of + 0.5) / (self.out_of.sum() + series.of_trials)
        variance = self._variance(np.array(rate))
        self.unit = math.sqrt(variance / self.out_of.mean())
        self.column = padded(series.values / self.unit)
        # Each count's own variance turns a deviance into a density. Rounding adds to it.
        own = self._variance(series.values) / self.out_of + 1 / (2 * np.pi * self.out_of**2)
        self.extra = float(np.log(own).sum() / 2)

    def _variance(self, rates: Floats) -> Floats:
        return rates * (1 - rates * self.series.of_trials)

    def times(self, index: Ints) -> Floats:
        return self.out_of[index]

    def cost(self, ends: tuple[float, float], shared: float | None) -> OutOfCost:
        return OutOfCost(self.unit, float(self.series.of_trials), shared or 1.0, LEAST_LOG_RANGE)

    def shared_estimate(self, cost: OutOfCost, stats: Shares, values: Floats, edges: Ints) -> float:
        deviance = 2 * cost.dispersion * cost.price(stats, 0.0).sum()
        return max(float(deviance) / max(len(values) - len(stats.n), 1), 1.0)

    def params(self, cost: OutOfCost, stats: Shares) -> dict[str, Floats]:
        return cost.estimate(stats) | {"dispersion": np.full_like(stats.n, cost.dispersion)}


class CountEncoding(Encoding[Cost[Total], Total]):
    step = 1.0

    def __init__(self, series: Series, model: Model, cycles: Sequence[Cycle], finely: bool) -> None:
        super().__init__(series, model, cycles, finely)
        self.column = with_room(len(series))
        self.values[:] = series.values
        self.extra = 0.0
        self.typical = float(self.values.mean())
        if self.typical * len(series) >= MOST_COUNTED:
            raise DataError(
                f"The counts add up to over {MOST_COUNTED:g}, too many for {model.name} to weigh. "
                "Use normal or lognormal, or name no family."
            )

    def cost(self, ends: tuple[float, float], shared: float | None) -> Cost[Total]:
        form, log_range = self.model.form, max(LEAST_LOG_RANGE, math.log1p(ends[1]))
        if form.law == "bernoulli":
            return BernoulliCost()
        if form.law == "poisson":
            return PoissonCost(self.typical or 1.0, log_range)
        return NegativeBinomialCost(shared or form.dispersion or 1.0, log_range)

    def base(self, cost: Cost[Total], values: Floats) -> Floats:
        top = self.series.ends[1]
        if top > len(values):
            return cost.base(values)
        return cost.base(np.arange(round(top) + 1.0))[values.astype(np.intp)]

    def shared_estimate(
        self, cost: Cost[Total], stats: Total, values: Floats, edges: Ints
    ) -> float:
        """The size at which Pearson's statistic equals its degrees of freedom."""
        means = stats.total / stats.n
        squares = np.add.reduceat((values - np.repeat(means, np.diff(edges))) ** 2, edges[:-1])
        seen = means > 0
        free, ratios, means = (stats.n[seen] - 1).sum(), squares[seen] / means[seen], means[seen]
        excess = 1e-7
        for _ in range(8 if ratios.sum() > free > 0 else 0):
            shrink = 1 / (1 + excess * means)
            pearson, slope = ratios @ shrink, ratios @ (means * shrink**2)
            excess = max(excess + pearson / slope * (pearson / free - 1), 1e-7)
        return float(1 / excess)

    def params(self, cost: Cost[Total], stats: Total) -> dict[str, Floats]:
        params = cost.estimate(stats)
        if not isinstance(cost, NegativeBinomialCost):
            return params
        mean, size = params["mean"], cost.size
        return self._reported(
            {"mean": mean, "size": np.full_like(mean, size), "p": size / (size + mean)}
        )


AnyEncoding: TypeAlias = Encoding[Any, Any]
"""The model, and so the kind of cost and of statistics, is known only at run time."""


def encode(
    series: Series, model: Model, cycles: Sequence[Cycle] = (), finely: bool = False
) -> AnyEncoding:
    kind: type[AnyEncoding] = RegressionEncoding if model.coefficients > 1 else NormalEncoding
    if model.family.support.discrete:
        kind = OutOfEncoding if model.out_of else CountEncoding
    elif not model.is_gaussian:
        kind = PowerLawEncoding if model.power_law else GammaEncoding
    return kind(series, model, cycles, finely)


def on_scale(series: Series, model: Model) -> Floats:
    """The values as a normal model sees them."""
    return series.scores if model.ranked else series.logs if model.takes_logs else series.values
