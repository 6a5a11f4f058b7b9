"""The Weibull family, which is an exponential family only once its shape is fixed."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.distributions.compound import Mixture
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.distributions.weibull import BurrLaw, WeibullLaw
from codelength.families.base.closed_forms import ClosedForms, Estimate
from codelength.families.base.family import Family, Known
from codelength.families.base.location_scale import LogLocationScale
from codelength.families.base.parametrisation import Parametrisation, Params, SpreadAndShift
from codelength.families.base.power_of_gamma import PowerOfGamma
from codelength.families.exponential import Exponential
from codelength.numerics.arrays import Floats, anywhere
from codelength.numerics.quadrature import (
    GAUSSIAN_SIZE,
    POSTERIOR_GRID,
    Grid,
    Rule,
    heaviest,
    integrate,
    tempered,
)
from codelength.numerics.scores import SCORES_GRID, gamma_quantiles, posterior_quantiles
from codelength.numerics.search import root
from codelength.numerics.special import gamma_volume, log_ratio

# Jeffreys' prior is this over the scale. It is also the sd of log x at shape 1.
_GUMBEL_SD = np.pi / np.sqrt(6)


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


def _member(unit: Floats, shift: Floats, spread: Floats) -> tuple[Params, Law]:
    return {"shape": 1 / spread, "scale": unit * np.exp(shift)}, WeibullLaw(1 / spread, unit, shift)


@dataclass(kw_only=True)
class _WeibullEstimate(Estimate):
    profile: Profile
    information: Floats
    log_total: Floats


class Weibull(LogLocationScale, ClosedForms):
    """The Weibull family, by shape and scale. `Weibull(shape=2)` fixes the shape."""

    title = "weibull"
    needs_values = True
    information = _GUMBEL_SD**2

    def fixing(self, **known: float) -> Family:
        return KnownShapeWeibull(**known) if "shape" in known else super().fixing(**known)

    def serves(self, batch: Batch) -> bool:
        return batch.right_censored

    def start(self, data: Points) -> Params:
        logs = data.with_values(data.logs)
        shape = _GUMBEL_SD / logs.sd
        top = logs.values.max(0)
        log_mean = np.log(logs.average(np.exp(shape * (logs.values - top))))
        return {"shape": shape, "scale": data.mean * np.exp(top + log_mean / shape)}

    def parametrisation(self, batch: Batch, data: Points) -> Parametrisation:
        shape, scale = self.start(data).values()
        return SpreadAndShift(partial(_member, scale), 1 / shape, self.information)

    def law(self, **params: Floats) -> Law:
        return WeibullLaw(params["shape"], params["scale"])

    def to_scipy(self, **params: float) -> Frozen:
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
        return _WeibullEstimate(
            params,
            log_likelihood,
            WeibullLaw(shape, scale),
            profile=profile,
            information=information,
            log_total=log_total,
        )

    def shape_rule(
        self, estimate: Estimate, size: Floats, grid: Grid, predictive: bool = False
    ) -> Rule:
        """Over log(shape/best), with the scale integrated out."""
        assert isinstance(estimate, _WeibullEstimate)
        profile, information, best_total = (
            estimate.profile,
            estimate.information,
            estimate.log_total,
        )
        best, cutoff = estimate.params["shape"], estimate.cutoff

        def log_integrand(t: Floats) -> Floats:
            shape = best * np.exp(t)
            log_total = profile.log_total(shape)
            gain = t + (shape - best) * profile.event_mean + best_total - log_total
            log_height: Floats = size * gain - predictive * t
            if not (predictive and cutoff):
                return log_height
            at_cutoff = shape * (log_ratio(cutoff.age, profile.unit) - profile.top) - log_total
            factor: Floats = cutoff.share * t + cutoff.added * at_cutoff
            return log_height + factor

        return integrate(log_integrand, np.zeros(1), 1 / np.sqrt(size * information), grid)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        over_shape = tempered(lambda size, grid: self.shape_rule(estimate, size, grid), size)
        # `tempered` scales for both parameters past its cap, so the scale's part stops there too.
        over_scale = gamma_volume(np.minimum(size, GAUSSIAN_SIZE))
        volume: Floats = over_shape + over_scale + np.log(_GUMBEL_SD)
        return volume

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        assert isinstance(estimate, _WeibullEstimate)
        profile = estimate.profile
        rule = self.shape_rule(estimate, np.minimum(batch.n, GAUSSIAN_SIZE), POSTERIOR_GRID, True)
        weights, t = heaviest(rule.weights, rule.nodes)
        shapes = estimate.params["shape"] * np.exp(t)
        log_total = profile.log_total(shapes) + shapes * profile.top
        n = batch.n + estimate.added_failures
        return Mixture(BurrLaw(shapes, n, profile.unit, log_total), weights, estimate.law)

    def posterior_grid(self, batch: Batch, estimate: Estimate) -> Params:
        assert isinstance(estimate, _WeibullEstimate)
        n, profile = batch.n, estimate.profile
        rule = self.shape_rule(estimate, np.minimum(n, GAUSSIAN_SIZE), SCORES_GRID, True)
        shape = estimate.params["shape"] * np.exp(posterior_quantiles(rule, n))
        failures = n + estimate.added_failures
        log_power = profile.log_total(shape) - np.log(failures * gamma_quantiles(failures))
        return {"shape": shape, "scale": profile.unit * np.exp(profile.top + log_power / shape)}


class KnownShapeWeibull(PowerOfGamma, Known):
    """x^shape is exponential."""

    base = Exponential()

    def __init__(self, shape: float) -> None:
        super().__init__(Weibull(), shape=shape)
        self.power = shape
