"""A fit's coefficients in the covariates' own units, with their intervals."""

from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Bools, Floats
from codelength.numerics.deferred import special
from codelength.numerics.search import root
from codelength.regression.design import Design
from codelength.regression.fits import Fitted


class Coefficient(NamedTuple):
    """The change of level for one unit of a term. On a log or logit scale, `ratio` is its exp."""

    estimate: float
    lower: float
    upper: float
    ratio: float | None
    ratio_lower: float | None
    ratio_upper: float | None

    def __float__(self) -> float:
        return self.estimate


def mixture_limits(weights: Floats, means: Floats, sds: Floats, tail: float) -> Floats:
    """Both tail quantiles of normals that are mixed along the first axis."""
    heaviest = weights.argmax()
    centre, scale, goal = means[heaviest], sds[heaviest], special.ndtri([[tail], [1 - tail]])

    def excess(score: Floats) -> Floats:
        scores = (centre - means + scale * score[:, None]) / sds
        excess: Floats = special.ndtri(weights @ special.ndtr(scores)) - goal
        return excess

    limits: Floats = centre + scale * root(excess, goal + 0 * centre, 1e-7)
    return limits


def directions(design: Design, fit: Fitted) -> Floats:
    """A column for each coefficient, which takes the standardised ones to it."""
    columns = fit.best.point.columns
    matrix = np.diag(1 / design.scales[columns])
    matrix[1:, 0] = -(design.centres / design.scales)[columns[1:]]
    return matrix


def unbounded(fit: Fitted, along: Floats) -> Bools:
    """Where the likelihood has no maximum, so that only the prior keeps the estimate finite."""
    size = len(along)
    own, prior = (
        ((each.covariance[0, :size, :size] @ along) * along).sum(0)
        for each in (fit.best, fit.posterior.mode)
    )
    found: Bools = own > 100 * prior
    return found


def estimated(fit: Fitted) -> Floats:
    """The standardised coefficients: by maximum likelihood, where that exists."""
    separated = unbounded(fit, np.eye(len(fit.best.point.columns))).any()
    coefficients: Floats = (fit.posterior.mode if separated else fit.best).point.coefficients[0]
    return coefficients


def coefficients_of(design: Design, fit: Fitted, level: float) -> dict[str, Coefficient]:
    along, posterior = directions(design, fit), fit.posterior
    limits = mixture_limits(posterior.weights, *posterior.along(along), (1 - level) / 2)
    open_ended, finite = unbounded(fit, along), posterior.mode.point.coefficients[0] @ along
    best = fit.best.point.coefficients[0] @ along
    limits[0, open_ended & (best < finite)], limits[1, open_ended & (best > finite)] = (
        -np.inf,
        np.inf,
    )
    figures = np.vstack([np.where(open_ended, finite, best), limits])
    names = ["intercept", *(name for at in fit.chosen for name in design.terms[at].column_names)]
    ratios = np.full(figures.shape, None) if fit.model.link.scale == "identity" else np.exp(figures)
    return {
        name: Coefficient(*own, *ratio)
        for name, own, ratio in zip(names, figures.T.tolist(), ratios.T.tolist(), strict=True)
    }
