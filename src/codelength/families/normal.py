"""The normal family, with both parameters free or one of them known."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from codelength.families.batch import Batch, Points, Statistics
from codelength.families.censoring import Censored, Chart
from codelength.families.family import Estimate, Family, Model, known_value, scipy_stats
from codelength.families.law import Law
from codelength.families.support import REAL
from codelength.numerics.arrays import Floats
from codelength.numerics.special import LOG_2PI, gamma_volume, half_gamma_volume


@dataclass
class NormalLaw(Law):
    """`shift` adds to the mean, and keeps digits that a large mean would round away."""

    centre: Floats
    sd: Floats
    shift: Floats | float = 0.0
    support = REAL

    def _score(self, x: Floats) -> Floats:
        return (x - self.centre - self.shift) / self.sd

    def log_density(self, x: Floats) -> Floats:
        return -0.5 * (self._score(x) ** 2 + LOG_2PI) - np.log(self.sd)

    def tail(self, x: Floats, upper: bool) -> Floats:
        return special.ndtr(-self._score(x) if upper else self._score(x))

    def log_survival(self, x: Floats) -> Floats:
        return special.log_ndtr(-self._score(x))

    def quantile(self, p: Floats, upper: bool) -> Floats:
        return self.mean() + (-self.sd if upper else self.sd) * special.ndtri(p)

    def mean(self) -> Floats:
        return self.centre + self.shift

    def bulk(self) -> tuple[Floats, Floats]:
        return self.mean(), self.sd


@dataclass
class StudentLaw(Law):
    degrees: Floats
    centre: Floats
    scale: Floats
    support = REAL

    def log_density(self, x: Floats) -> Floats:
        half = self.degrees / 2
        peak = half_gamma_volume(half) - gamma_volume(half) - 0.5 * np.log(np.pi * self.degrees)
        squared = ((x - self.centre) / self.scale) ** 2 / self.degrees
        return peak - np.log(self.scale) - (half + 0.5) * np.log1p(squared)

    def tail(self, x: Floats, upper: bool) -> Floats:
        return special.stdtr(
            self.degrees, (x - self.centre) / (-self.scale if upper else self.scale)
        )

    def quantile(self, p: Floats, upper: bool) -> Floats:
        return self.centre + (-self.scale if upper else self.scale) * special.stdtrit(
            self.degrees, p
        )

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return self.centre + self.scale * rng.standard_t(self.degrees, shape)

    def mean(self) -> Floats:
        return np.where(self.degrees > 1, self.centre, np.nan)

    def bulk(self) -> tuple[Floats, Floats]:
        return self.centre, self.scale


class NormalChart(Chart):
    """Outer is the log of the sd, and inner moves the mean."""

    def _sd_and_stride(self, outer: Floats) -> tuple[Floats, Floats]:
        pooled_sd = np.sqrt(self.pooled.gaps[0])
        sd = pooled_sd * np.exp(outer)
        return sd, (sd + pooled_sd) / 2

    def law(self, outer: Floats, inner: Floats) -> NormalLaw:
        sd, stride = self._sd_and_stride(outer)
        return NormalLaw(self.pooled.centre, sd, stride * inner)

    def params(self, outer: Floats, inner: Floats) -> dict[str, Floats]:
        law = self.law(outer, inner)
        return {"mean": law.mean(), "sd": law.sd}

    def spread_cost(self, outer: Floats, inner: Floats) -> Floats:
        return self.events.gaps[0] / self.pooled.gaps[0] * np.exp(-2 * outer) / 2

    def log_prior(self, outer: Floats, inner: Floats, predictive: bool) -> Floats:
        sd, stride = self._sd_and_stride(outer)
        return np.log(stride if predictive else np.sqrt(2) * stride / sd)


class _NormalBase(Family):
    title = "normal"
    support = REAL

    def law(self, **params: Floats) -> Law:
        params = {**{k: np.asarray(v) for k, v in self.known.items()}, **params}
        return NormalLaw(params["mean"], params["sd"])

    def to_scipy(self, **params: float) -> Any:
        params = self.known | params
        return scipy_stats().norm(params["mean"], params["sd"])

    def statistics(self, points: Points) -> Statistics:
        deviations = points.values - points.mean
        deviations *= deviations
        return Statistics(points.n, points.mean, (points.average(deviations),))


def _fitted_log_likelihood(n: Floats, variance: Floats) -> Floats:
    return -0.5 * n * (np.log(variance) + (LOG_2PI + 1))


class Normal(_NormalBase):
    """The normal family. `Normal(mean=0)` and `Normal(sd=1)` fix one parameter."""

    parameters = ("mean", "sd")
    takes_censoring = True

    def __new__(cls, *, mean: float | None = None, sd: float | None = None) -> Any:
        if mean is not None and sd is not None:
            raise ValueError("With both the mean and the sd known, nothing is left to fit.")
        if mean is not None:
            return KnownMeanNormal(mean)
        return super().__new__(cls) if sd is None else KnownSdNormal(sd)

    def model(self, batch: Batch) -> Model:
        return self if batch.running is None else Censored(self, NormalChart)

    def estimate(self, batch: Batch) -> Estimate:
        n, mean, (variance,) = batch.statistics(self)
        sd = np.sqrt(variance)
        params = {"mean": mean, "sd": sd}
        return Estimate(params, _fitted_log_likelihood(n, variance), NormalLaw(mean, sd))

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        return gamma_volume(size / 2) + 0.5 * np.log(np.pi / size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        # The prior is 1/sd, not Jeffreys' 1/sd², whose limits are too narrow.
        n, params = batch.n, estimate.params
        return StudentLaw(n - 1, params["mean"], params["sd"] * np.sqrt((n + 1) / (n - 1)))


class KnownMeanNormal(_NormalBase):
    parameters = ("sd",)
    unbounded_reason = "every value equals the known mean, so the sd would be 0"

    def __init__(self, mean: float) -> None:
        self.known = {"mean": known_value("mean", mean, positive=False)}

    def estimate(self, batch: Batch) -> Estimate:
        n, centre, (variance,) = batch.statistics(self)
        mean = self.known["mean"]
        variance = variance + (centre - mean) ** 2
        params = {"sd": np.sqrt(variance)}
        constant = (batch.extent.least == mean) & (batch.extent.greatest == mean)
        return Estimate(params, _fitted_log_likelihood(n, variance), self.law(**params), constant)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        return gamma_volume(size / 2) - 0.5 * np.log(2)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        return StudentLaw(batch.n, np.full_like(batch.n, self.known["mean"]), estimate.params["sd"])


class KnownSdNormal(_NormalBase):
    parameters = ("mean",)

    def __init__(self, sd: float) -> None:
        self.known = {"sd": known_value("sd", sd)}

    def estimate(self, batch: Batch) -> Estimate:
        n, mean, (variance,) = batch.statistics(self)
        law = self.law(mean=mean)
        log_likelihood = n * (law.log_density(mean) - variance / (2 * self.known["sd"] ** 2))
        return Estimate({"mean": mean}, log_likelihood, law)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        return 0.5 * np.log(2 * np.pi / size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        return NormalLaw(estimate.params["mean"], self.known["sd"] * np.sqrt(1 + 1 / batch.n))
