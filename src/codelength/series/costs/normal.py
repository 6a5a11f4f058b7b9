"""Segments of normal values: about a mean, or about a trend, an AR(1) term or both.

`variance` is the known variance, or 0 for one to each segment. `rounding` is step²/12, which is
added to every squared deviation so that ties have a finite cost. The prior is flat in location
over `span`, and in the log of the sd over `log_range`.
"""

from typing import NamedTuple, Protocol

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.compile import inlined
from codelength.numerics.special import LOG_2PI, gamma_volume
from codelength.series.costs.cost import LEAST_LOG_RANGE, Cost, everywhere
from codelength.series.costs.statistics import TINY, Moments, Products, Stats


class LeastSquaresCost(Cost[Stats], Protocol[Stats]):
    @property
    def variance(self) -> float: ...

    @property
    def rounding(self) -> float: ...

    def residual(self, stats: Stats) -> Floats:
        """The sum of squares that the fit leaves."""


@inlined
def _residual_price(
    cost: "NormalCost | RegressionCost", n: Floats, squares: Floats, locations: float
) -> Floats:
    if cost.variance > 0:
        return squares * (0.5 / cost.variance)
    variance = np.maximum(squares, 0.0) / (n + TINY) + (cost.rounding + TINY)
    return 0.5 * (n - locations) * np.log(variance)


def _base(cost: "NormalCost | RegressionCost", values: Floats) -> Floats:
    known = cost.variance
    spread = np.log(known) + cost.rounding / known if known else 1.0
    return everywhere((LOG_2PI + spread) / 2, values)


def _overhead(cost: "NormalCost | RegressionCost", n: Floats, locations: float) -> Floats:
    placing: Floats = locations * (np.log(cost.span) + 0.5 * (np.log(n) - LOG_2PI))
    if cost.variance:
        log_variance: float = np.log(cost.variance)
        return placing - locations / 2 * log_variance
    half = np.maximum(n - locations, 1) / 2
    scaling: Floats = half * np.log(n / (2 * half)) - locations / 2 - gamma_volume(half)
    prior: float = np.log(2 * cost.log_range)
    return placing + scaling + prior


@inlined
class NormalCost(NamedTuple):
    variance: float = 0.0
    rounding: float = 0.0
    span: float = 1.0
    log_range: float = LEAST_LOG_RANGE

    @property
    def statistics(self) -> type[Moments]:
        return Moments

    def single(self, value: Floats, time: Floats, previous: Floats) -> Moments:
        return Moments(0.0 * value + 1.0, value, 0.0 * value)

    def residual(self, stats: Moments) -> Floats:
        return stats.squares

    def price(self, stats: Moments, coded: float) -> Floats:
        return _residual_price(self, stats.n, stats.squares, coded)

    def base(self, values: Floats) -> Floats:
        return _base(self, values)

    def overhead(self, n: Floats) -> Floats:
        return _overhead(self, n, 1.0)

    def estimate(self, stats: Moments) -> dict[str, Floats]:
        return {"mean": stats.mean, "sd": np.sqrt(stats.squares / stats.n)}


@inlined
class RegressionCost(NamedTuple):
    """`trend` and `ar1` are 1 to include the term and 0 to leave it out.

    The trend's rise over a segment is coded like a second location, and the AR(1) coefficient
    under Jeffreys' prior.
    """

    variance: float = 0.0
    rounding: float = 0.0
    span: float = 1.0
    log_range: float = LEAST_LOG_RANGE
    trend: float = 1.0
    ar1: float = 1.0
    previous_rounding: float = 0.0

    @property
    def statistics(self) -> type[Products]:
        return Products

    def single(self, value: Floats, time: Floats, previous: Floats) -> Products:
        o = 0.0 * value
        return Products(o + 1.0, value, time * self.trend, previous * self.ar1, o, o, o, o, o, o)

    def detrended(self, stats: Products) -> tuple[Floats, Floats, Floats]:
        """yy, yp and pp about the trend. The previous value is rounded too."""
        each = 1.0 / (stats.tt + TINY)
        yt, tp = stats.yt * each, stats.tp * each
        pp = (
            np.maximum(stats.pp - tp * stats.tp, 1e-13 * stats.pp)
            + stats.n * self.previous_rounding
        )
        return stats.yy - yt * stats.yt, stats.yp - yt * stats.tp, pp + TINY

    def residual(self, stats: Products) -> Floats:
        yy, yp, pp = self.detrended(stats)
        # A fit that is exact to rounding error must not seem better in one place than another.
        return np.maximum(yy - yp * yp / pp + 1e-14 * stats.yy, 0.0)

    def price(self, stats: Products, coded: float) -> Floats:
        return _residual_price(self, stats.n, self.residual(stats), coded * (1.0 + self.trend))

    def base(self, values: Floats) -> Floats:
        return _base(self, values)

    def overhead(self, n: Floats) -> Floats:
        return _overhead(self, n, 1 + self.trend) + self.ar1 / 2 * np.log(n * (np.pi / 2))

    def estimate(self, stats: Products) -> dict[str, Floats]:
        """`slope` is that of the straight line through the values; `sd` is the innovations'."""
        _, yp, pp = self.detrended(stats)
        params = {"mean": stats.y}
        if self.trend:
            params["slope"] = stats.yt / (stats.tt + TINY)
        if self.ar1:
            params["ar1"] = yp / pp
        return params | {"sd": np.sqrt(self.residual(stats) / stats.n)}
