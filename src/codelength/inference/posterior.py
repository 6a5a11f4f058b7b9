"""A two-parameter posterior, under the prior that predicts, laid out on a grid of normal scores.

Arrays have shape (inner, outer, groups). Node (j, i) has the outer coordinate at the quantile with
score i and, given that, the inner one at the quantile with score j. So the two scores are
independent standard normals, whatever the family.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from codelength.data.batch import Batch, Points
from codelength.families.base.family import Estimate, Family
from codelength.families.base.surface import Surface
from codelength.families.gamma import Gamma
from codelength.families.inverse_gaussian import InverseGaussian
from codelength.families.laplace import Laplace
from codelength.families.negative_binomial import NegativeBinomial
from codelength.families.normal import Normal
from codelength.families.pareto import Pareto
from codelength.families.weibull import Weibull
from codelength.numerics.arrays import Floats
from codelength.numerics.quadrature import GAUSSIAN_SIZE, Grid, Rule, integrate
from codelength.numerics.scores import SCORES, quantiles

Params = dict[str, Floats]
_GRID = Grid(step=0.45, left=17, right=17, stretch=4.0, tolerance=1e-4, most_nodes=200)
_OUTER, _INNER = SCORES[:, None], SCORES[:, None, None]


def _capped(n: Floats) -> Floats:
    return np.minimum(n, GAUSSIAN_SIZE)


def _at_scores(rule: Rule, n: Floats, scores: Floats = _OUTER) -> Floats:
    """A rule for the capped size is wider than the posterior, by a known factor."""
    return quantiles(rule, scores * np.sqrt(_capped(n) / n))


def _by_score(lower: Callable[..., Floats], upper: Callable[..., Floats], z: Floats) -> Floats:
    """Quantiles at scores along axis 0, each from its own tail."""
    below = z.ravel() < 0
    return np.concatenate([lower(special.ndtr(z[below])), upper(special.ndtr(-z[~below]))])


def _mean_one_gamma(shape: Floats, z: Floats = _INNER) -> Floats:
    draws = _by_score(
        lambda p: special.gammaincinv(shape, p), lambda p: special.gammainccinv(shape, p), z
    )
    return draws / shape


def _normal(family: Normal, batch: Batch, estimate: Estimate) -> Params:
    n, params = batch.n, estimate.params
    sd = params["sd"] * np.sqrt(n / (n - 1) / _mean_one_gamma((n - 1) / 2, _OUTER))
    return {"mean": params["mean"] + _INNER * sd / np.sqrt(n), "sd": sd}


def _gamma(family: Gamma, batch: Batch, estimate: Estimate) -> Params:
    rule = family.shape_rule(batch, estimate, _capped(batch.n), _GRID, predictive=True)
    shape = estimate.params["shape"] * np.exp(_at_scores(rule, batch.n))
    rate = shape / batch.statistics(family).centre
    return {"shape": shape, "rate": rate * _mean_one_gamma(batch.n * shape)}


def _weibull(family: Weibull, batch: Batch, estimate: Estimate) -> Params:
    n, profile = batch.n, estimate.workings[0]
    rule = family.shape_rule(estimate, _capped(n), _GRID, -1.0)
    shape = estimate.params["shape"] * np.exp(_at_scores(rule, n))
    log_power = profile.log_total(shape) - np.log(n * _mean_one_gamma(n))
    return {"shape": shape, "scale": profile.unit * np.exp(profile.top + log_power / shape)}


def _inverse_gaussian(family: InverseGaussian, batch: Batch, estimate: Estimate) -> Params:
    n, mean = batch.n, estimate.params["mean"]
    dispersion = mean / estimate.params["shape"]
    drift = quantiles(family.drift_rule(dispersion, n - 1, _GRID), _OUTER)
    shape = mean / (dispersion + np.expm1(drift) ** 2) * _mean_one_gamma(n / 2)
    return {"mean": mean * np.exp(-drift), "shape": shape}


def _negative_binomial(family: NegativeBinomial, batch: Batch, estimate: Estimate) -> Params:
    n = batch.n
    rule = family.size_rule(batch, estimate, _capped(n), _GRID, predictive=True)
    size = np.exp(_at_scores(rule, n))
    events, stops = n * estimate.params["mean"] + 0.5, n * size
    # mean/(size + mean) is beta. Its complement is found apart, since either may be near 1.
    low, high = special.ndtr(_INNER), special.ndtr(-_INNER)
    odds = special.betaincinv(events, stops, low) / special.betaincinv(stops, events, high)
    return {"mean": size * odds, "size": size}


def _laplace(family: Family, batch: Batch, estimate: Estimate) -> Params:
    n, distances = batch.n, estimate.workings
    points, best = Points(distances.values, np.diff(distances.slopes, axis=0) / 2), distances.median

    def excess(location: Floats) -> Floats:
        """The total distance from a location, over the least total, less 1."""
        gaps = np.abs(points.values - best)
        return (
            points.total_at(lambda at: np.abs(points.values - at) - gaps, location)
            / distances.least
        )

    # The density has a corner at each value, so the rule is fine and evenly spaced.
    grid = Grid(step=0.06, left=110, right=110, stretch=3.0, tolerance=1e-2, most_nodes=500)
    scale = estimate.params["scale"]
    rule = integrate(lambda at: -n * np.log1p(excess(at)), best, scale / np.sqrt(n), grid)
    location = quantiles(rule, _OUTER)
    return {"location": location, "scale": scale * (1 + excess(location)) / _mean_one_gamma(n)}


def _pareto(family: Family, batch: Batch, estimate: Estimate) -> Params:
    n, params = batch.n, estimate.params
    shape = params["shape"] * (n - 1) / n * _mean_one_gamma(n - 1, _OUTER)
    return {
        "shape": shape,
        "minimum": params["minimum"] * special.ndtr(_INNER) ** (1 / (n * shape)),
    }


def _over_surface(family: Family, batch: Batch, estimate: Estimate) -> Params:
    surface, summit = estimate.workings[:2]
    n, size, along = batch.n, _capped(batch.n), summit[1]
    grid = _GRID._replace(step=0.6, left=12, right=12, tolerance=1e-3, most_nodes=150)
    outer = _at_scores(surface.rules(summit, size, grid, True)[0], n)

    def log_posterior(inner: Floats) -> Floats:
        prior = surface.chart.log_prior(outer, inner, True)
        return size * (surface(outer, inner) - along.height) + prior

    ridge = surface.ridge(outer, along.at, 0.1 / np.sqrt(size.max()), turns=15)
    rule = integrate(log_posterior, ridge.at, np.minimum(ridge.width / np.sqrt(size), 2.0), grid)
    params: Params = surface.chart.params(outer, _at_scores(rule, n, _INNER))
    return params


_BY_CLASS: dict[type[Family], Callable[..., Params]] = {
    Normal: _normal,
    Gamma: _gamma,
    Weibull: _weibull,
    InverseGaussian: _inverse_gaussian,
    NegativeBinomial: _negative_binomial,
    Laplace: _laplace,
    Pareto: _pareto,
}


def method(family: Family, estimate: Estimate) -> Callable[..., Params] | None:
    """From the family, a batch and its estimate, to the parameters at each node."""
    workings = estimate.workings
    if isinstance(workings, tuple) and isinstance(workings[0], Surface):
        return _over_surface
    return _BY_CLASS.get(type(family))
