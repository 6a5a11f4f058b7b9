"""A series as one model's cost takes it, and the way back to the user's units."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from codelength.errors import DataError
from codelength.families.gamma import matching_shape
from codelength.numerics.arrays import Floats, Ints
from codelength.segmentation.models import MOST_COUNTED, Model
from codelength.segmentation.search import padded, unpadded, with_room
from codelength.segmentation.seasons import Season
from codelength.series.costs import (
    BernoulliCost,
    Cost,
    GammaCost,
    NegativeBinomialCost,
    NormalCost,
    PoissonCost,
    RegressionCost,
)
from codelength.series.costs.cost import LEAST_LOG_RANGE
from codelength.series.costs.normal import LeastSquaresCost
from codelength.series.costs.statistics import Moments, Products, Stats, Total
from codelength.series.values import Series

_LEAST_VARIANCE = 1e-90
_MARGINS = 0.5 ** np.arange(8)

OwnCost = TypeVar("OwnCost")


class Encoding(ABC, Generic[OwnCost, Stats]):
    """`column` has the padded values. Their length plus `extra` is the data's."""

    column: Floats
    extra: float
    step = 0.0
    slope = 0.0
    """A trend to take out first, lest a steep one swamp the digits of the noise about it."""

    def __init__(self, series: Series, model: Model, season: Season | None) -> None:
        self.series, self.model, self.season = series, model, season

    @property
    def values(self) -> Floats:
        return unpadded(self.column)

    def times(self, index: Ints) -> Floats:
        return self.series.row(index).astype(float)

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
    def __init__(self, series: Series, model: Model, season: Season | None) -> None:
        super().__init__(series, model, season)
        values, (least, greatest) = series.values, series.ends
        known = model.form.dispersion
        self.extra, step = 0.0, 0.0 if known else series.step
        if model.ranked:
            values, step = series.scores, 1 / len(series)
            least, greatest = values.min(), values.max()
        if model.takes_logs:
            values = self._shifted_logs() if model.shifted else series.logs
            least, greatest, self.extra = values.min(), values.max(), values.sum()
            step /= math.exp(self.extra / len(values))
        if model.shifted:
            self.extra += math.log(2 * len(_MARGINS) * math.sqrt(len(values)))
        if known and greatest - least > 1e12 * known:
            raise DataError(f"The values span over 1e12 times the sd of {known:g}. Check its unit.")
        if season:
            values = values - season.at(series.row(np.arange(len(values))))
            self.extra += season.length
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
            self.slope = float(np.median(np.diff(scaled[picked]) / np.diff(self.times(picked))))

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
        return RegressionCost(*self._cost_fields(ends, shared), *terms)

    def _estimate(self, cost: LeastSquaresCost[Products], stats: Products) -> dict[str, Floats]:
        params = cost.estimate(stats)
        if self.model.trend:
            params["mean"] = params["mean"] + self.slope * stats.t
            params["slope"] = (params["slope"] + self.slope) * self.scale
        return params


class GammaEncoding(Encoding[GammaCost, Total]):
    """Gamma values, which the squared deviations of normal values from a known mean are too."""

    def __init__(self, series: Series, model: Model, season: Season | None) -> None:
        super().__init__(series, model, season)
        self.extra, self.known_mean = 0.0, model.form.mean
        if self.known_mean is None:
            values = series.positive
        else:
            values = (series.values - self.known_mean) ** 2 + (series.step**2 / 12 + 1e-300)
            self.extra = -0.5 * np.log(values).sum()
        self.scale = float(values.mean())
        self.extra += len(values) * math.log(self.scale)
        self.column = with_room(len(values))
        np.divide(values, self.scale, out=self.values)

    def span(self, ends: tuple[float, float]) -> float:
        return ends[1]

    def cost(self, ends: tuple[float, float], shared: float | None) -> GammaCost:
        log_range = max(LEAST_LOG_RANGE, math.log(ends[1]) - math.log(max(ends[0], 1e-300)))
        known = self.model.form.dispersion if self.known_mean is None else 0.5
        return GammaCost(shared or known or 1.0, log_range)

    def shared_estimate(self, cost: GammaCost, stats: Total, values: Floats, edges: Ints) -> float:
        gap = stats.n @ np.log(stats.total / stats.n) - np.log(values).sum()
        rounding = min((self.series.step / self.scale) ** 2 / 24, 0.1)
        gap = max(gap / max(len(values) - len(stats.n), 1), rounding, 1e-9)
        return float(matching_shape(np.array([gap]))[0])

    def params(self, cost: GammaCost, stats: Total) -> dict[str, Floats]:
        rate = cost.estimate(stats)["rate"] / self.scale
        if self.known_mean is not None:
            return {"mean": np.full_like(rate, self.known_mean), "sd": np.sqrt(0.5 / rate)}
        return self._reported({"shape": np.full_like(rate, cost.shape), "rate": rate})


class CountEncoding(Encoding[Cost[Total], Total]):
    step = 1.0

    def __init__(self, series: Series, model: Model, season: Season | None) -> None:
        super().__init__(series, model, season)
        self.column = with_room(len(series))
        self.values[:] = series.values if model.unit == 1 else np.rint(series.values / model.unit)
        self.extra = len(series) * math.log(model.unit)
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
        top = self.series.ends[1] / self.model.unit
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
        mean, size = params["mean"] * self.model.unit, cost.size
        return self._reported(
            {"mean": mean, "size": np.full_like(mean, size), "p": size / (size + mean)}
        )


AnyEncoding: TypeAlias = Encoding[Any, Any]
"""The model, and so the kind of cost and of statistics, is known only at run time."""


def encode(series: Series, model: Model, season: Season | None = None) -> AnyEncoding:
    if model.family.support.discrete:
        return CountEncoding(series, model, season)
    if not model.is_gaussian:
        return GammaEncoding(series, model, season)
    return (RegressionEncoding if model.coefficients > 1 else NormalEncoding)(series, model, season)
