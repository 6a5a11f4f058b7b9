"""The Weibull family, which is an exponential family only once its shape is fixed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from codelength.data.batch import Batch, Points
from codelength.data.support import POSITIVE
from codelength.distributions.compound import POSTERIOR_GRID, Mixture
from codelength.distributions.law import HazardLaw, Law
from codelength.families.base.family import Estimate, Family, known_value, scipy_stats
from codelength.families.base.transformed import PowerOfGamma
from codelength.families.exponential import Exponential
from codelength.numerics.arrays import Floats, anywhere
from codelength.numerics.quadrature import GAUSSIAN_SIZE, Grid, Rule, heaviest, integrate, tempered
from codelength.numerics.search import root
from codelength.numerics.special import gamma_volume, log_ratio, softplus

# Jeffreys' prior is this over the scale. It is also the sd of log x at shape 1.
_GUMBEL_SD = np.pi / np.sqrt(6)


@dataclass
class WeibullLaw(HazardLaw):
    shape: Floats
    scale: Floats
    support = POSITIVE

    def log_density(self, x: Floats) -> Floats:
        log_hazard = self.shape * log_ratio(x, self.scale)
        return np.log(self.shape) - np.log(x) + log_hazard - np.exp(log_hazard)

    def log_survival(self, x: Floats) -> Floats:
        return -np.exp(self.shape * log_ratio(x, self.scale))

    def at_hazard(self, hazard: Floats) -> Floats:
        return self.scale * hazard ** (1 / self.shape)

    def mean(self) -> Floats:
        return self.scale * special.gamma(1 + 1 / self.shape)


@dataclass
class BurrLaw(HazardLaw):
    """The next value after n events at a known shape; `log_total` is log Σ(x/unit)^shape."""

    shape: Floats
    n: Floats
    unit: Floats
    log_total: Floats
    support = POSITIVE

    def _logit(self, x: Floats) -> Floats:
        return self.shape * log_ratio(x, self.unit) - self.log_total

    def log_density(self, x: Floats) -> Floats:
        logit = self._logit(x)
        return np.log(self.n * self.shape) - np.log(x) + logit - (self.n + 1) * softplus(logit)

    def log_survival(self, x: Floats) -> Floats:
        return -self.n * softplus(self._logit(x))

    def at_hazard(self, hazard: Floats) -> Floats:
        logit = np.log(np.expm1(hazard / self.n))
        return self.unit * np.exp((logit + self.log_total) / self.shape)

    def mean(self) -> Floats:
        power = 1 / self.shape
        log_mean = power * self.log_total + special.betaln(self.n - power, 1 + power)
        return np.where(self.n > power, self.unit * self.n * np.exp(log_mean), np.inf)


class Profile:
    """The likelihood as a function of the shape, with the scale at its best."""

    def __init__(self, batch: Batch) -> None:
        events, running = batch.events, batch.running
        self.n, self.unit = batch.n, events.mean
        everyone = events.with_values(events.logs)
        if running is not None:
            everyone = everyone.joined(running.with_values(log_ratio(running.values, self.unit)))
        # Logs are counted from the largest, so that no power overflows.
        self.top = everyone.values.max(0)
        self.logs: Points = everyone.with_values(everyone.values - self.top)
        self.event_mean = events.average(events.logs) - self.top

    def log_total(self, shape: Floats) -> Floats:
        """log Σ(x/largest)^shape."""

        def powers(shape: Floats) -> Floats:
            exponents = shape * self.logs.values
            return np.exp(exponents, out=exponents)

        return np.log(self.logs.total_at(powers, shape))

    def _equation(self, t: Floats) -> tuple[Floats, Floats]:
        """A function of t = log(shape) that is 0 at the best shape, and its slope (at least 1)."""
        shape, logs = np.exp(t), self.logs
        terms = np.exp(shape * logs.values)
        total = logs.total(terms)
        terms *= logs.values
        mean = logs.total(terms) / total
        variance = logs.total(terms * logs.values) / total - mean * mean
        excess = mean - self.event_mean
        # Units censored early can put the mean below that of the events, at too small a shape.
        return t + np.log(np.maximum(excess, 0.0)), 1 + shape * variance / excess

    def best(self) -> tuple[Floats, Floats]:
        """The ML shape, and the information per event in its log."""
        logs = self.logs
        sd = np.sqrt(logs.average((logs.values - self.event_mean) ** 2))
        t = np.log(_GUMBEL_SD / sd)
        for _ in range(6):
            value, slope = self._equation(t)
            t = t - value / slope
            if not anywhere(~(np.abs(value) < 1e-5)):
                return np.exp(t), slope
        # Newton's steps can cycle when one far value takes over the sum.
        t = root(lambda t: self._equation(t)[0], np.log(_GUMBEL_SD / sd))
        return np.exp(t), self._equation(t)[1]


class Weibull(Family):
    """The Weibull family, by shape and scale. `Weibull(shape=2)` fixes the shape."""

    title = "weibull"
    parameters = ("shape", "scale")
    support = POSITIVE
    needs_values = True
    takes_censoring = True

    def __new__(cls, shape: float | None = None) -> Any:
        return super().__new__(cls) if shape is None else KnownShapeWeibull(shape)

    def law(self, **params: Floats) -> Law:
        return WeibullLaw(params["shape"], params["scale"])

    def to_scipy(self, **params: float) -> Any:
        return scipy_stats().weibull_min(params["shape"], scale=params["scale"])

    def estimate(self, batch: Batch) -> Estimate:
        profile, n = Profile(batch), batch.n
        shape, information = profile.best()
        log_total = profile.log_total(shape)
        log_mean = log_total - np.log(n)
        scale = profile.unit * np.exp(profile.top + log_mean / shape)
        per_event = np.log(shape / profile.unit) - profile.top - log_mean - 1
        log_likelihood = n * (per_event + (shape - 1) * profile.event_mean)
        params = {"shape": shape, "scale": scale}
        workings = profile, information, log_total
        return Estimate(params, log_likelihood, WeibullLaw(shape, scale), None, workings)

    def shape_rule(self, estimate: Estimate, size: Floats, grid: Grid, tilt: float = 0.0) -> Rule:
        """Over log(shape/best), with the scale integrated out and a prior of shape^tilt."""
        profile, information, best_total = estimate.workings
        best = estimate.params["shape"]

        def log_integrand(t: Floats) -> Floats:
            shape = best * np.exp(t)
            gain = t + (shape - best) * profile.event_mean + best_total - profile.log_total(shape)
            return size * gain + tilt * t

        return integrate(log_integrand, np.zeros(1), 1 / np.sqrt(size * information), grid)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        over_shape = tempered(lambda size, grid: self.shape_rule(estimate, size, grid), size)
        # `tempered` scales for both parameters past its cap, so the scale's part stops there too.
        return over_shape + gamma_volume(np.minimum(size, GAUSSIAN_SIZE)) + np.log(_GUMBEL_SD)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        profile = estimate.workings[0]
        rule = self.shape_rule(estimate, np.minimum(batch.n, GAUSSIAN_SIZE), POSTERIOR_GRID, -1.0)
        weights, t = heaviest(rule.weights, rule.nodes)
        shapes = estimate.params["shape"] * np.exp(t)
        log_total = profile.log_total(shapes) + shapes * profile.top
        return Mixture(BurrLaw(shapes, batch.n, profile.unit, log_total), weights, estimate.law)


class KnownShapeWeibull(PowerOfGamma):
    """x^shape is exponential."""

    title = "weibull"
    base = Exponential()
    takes_censoring = True

    def __init__(self, shape: float) -> None:
        super().__init__()
        self.power = known_value("shape", shape)
        self.known = {"shape": self.power}

    def to_scipy(self, **params: float) -> Any:
        return Weibull().to_scipy(shape=self.power, **params)
