"""Wallace and Freeman's two-part code."""

import math
from typing import NamedTuple

import numpy as np

from codelength.codes.code import Fitted, OneFit
from codelength.codes.prior import CodeWithPrior, Update
from codelength.data.batch import Batch
from codelength.families.base.exponential_family import ExponentialFamily
from codelength.families.base.family import Family
from codelength.numerics.arrays import Floats
from codelength.numerics.parallel import quiet
from codelength.numerics.search import root

_LATTICE_CONSTANTS = {0: 1.0, 1: 1 / 12, 2: 5 / (36 * math.sqrt(3))}
MOST_SEARCHED_PARAMETERS = 100


def _lattice_term(k: int) -> float:
    """(k/2)·log κ, for the best lattice in k dimensions; past two, Wallace's approximation."""
    if k in _LATTICE_CONSTANTS:
        return k / 2 * math.log(_LATTICE_CONSTANTS[k])
    return (math.log(k * math.pi) - k * (math.log(2 * math.pi) + 1)) / 2 - np.euler_gamma


class Message(NamedTuple):
    """The MML estimate, and the nats spent on stating it and then on the data."""

    params: dict[str, float | list[float] | list[list[float]]]
    first_part: float
    second_part: float

    @property
    def length(self) -> float:
        return self.first_part + self.second_part


class MML87(CodeWithPrior):
    """State an estimate to the best precision, and then the data with it.

    Args:
        prior: A family's `conjugate_prior`. By default it is that of `Bayes`, under which the MML
            estimate is the ML estimate.
        alpha: For the exponential, the paper's prior α·exp(−α·rate).
    """

    name = "mml87"

    def obstacle(self, family: Family, batch: Batch) -> str | None:
        if self.prior is not None and family.dimension > MOST_SEARCHED_PARAMETERS:
            return f"with a given prior it takes up to {MOST_SEARCHED_PARAMETERS} parameters"
        return family.not_jeffreys or super().obstacle(family, batch)

    def _parts(self, fit: Fitted) -> tuple[dict[str, Floats], Floats, Floats]:
        """The estimate; the first part; and the second part plus the maximised log-likelihood."""
        family, batch, estimate = fit.family, fit.batch, fit.estimate
        k = family.dimension
        precision = k / 2 * np.log(batch.n) + _lattice_term(k)
        if self.prior is None:
            size = np.full((1, len(batch.n)), float(family.artificial_values))
            params = {name: np.moveaxis(v, -1, 0) for name, v in estimate.params.items()}
            first = (
                fit.statement() + _lattice_term(k)
                if family.two_part
                else fit.log_volume(size)[0] + precision
            )
            return params, first, np.full_like(first, k / 2)
        update = self._update(fit)
        eta = _single_estimate(update) if update.family.scalar else _vector_estimate(update)
        stating = precision + _log_information(update.family, eta) - self.prior.log_density(eta)
        return update.family.from_natural(eta), stating, update.misfit(eta) + k / 2

    def complexity(self, fit: Fitted) -> Floats:
        _, first, second = self._parts(fit)
        return first + second

    def message(self, fit: OneFit) -> Message:
        """The estimate and the two parts of the message, for the data of a `Fit`."""
        fitted = self._opened(fit)
        with quiet():
            params, first, second = self._parts(fitted)
        parts = self.finite(
            fitted.family, np.append(first, second - fitted.estimate.log_likelihood)
        )
        return Message({name: v[0].tolist() for name, v in params.items()}, *parts.tolist())


def _log_information(family: ExponentialFamily, eta: Floats) -> Floats:
    """log √det F₁."""
    if family.scalar:
        return 0.5 * np.log(family.derivative(eta, 2))
    log_root: Floats = 0.5 * np.linalg.slogdet(family.fisher(eta))[1]
    return log_root


def _single_estimate(update: Update) -> Floats:
    """Where size·A′ + A‴/2A″ equals the total; NaN where the message shortens for ever."""
    family, domain = update.family, update.family.scalar_domain

    def excess(u: Floats) -> Floats:
        eta = domain.value(u)
        mean, variance, skew = (family.derivative(eta, order) for order in (1, 2, 3))
        step = (mean - update.pooled_mean + skew / (2 * update.size * variance)) / variance
        return np.arcsinh(step * np.exp(-domain.log_slope(u)))

    u = root(excess, domain.position(family.from_mean(update.pooled_mean)), 1e-9)
    return np.where(np.abs(excess(u)) < 1e-6, domain.value(u), np.nan)


def _vector_estimate(update: Update) -> Floats:
    from scipy.optimize import minimize

    family, found = update.family, []
    for mean, size in zip(update.pooled_mean, update.size, strict=True):
        mode = family.from_mean(mean)
        # In these axes the posterior is about a standard normal.
        axes = np.linalg.inv(np.linalg.cholesky(size * family.fisher(mode)))

        def length(
            z: Floats, mode: Floats = mode, axes: Floats = axes, size: float = size
        ) -> float:
            eta = mode + z @ axes
            if not family.in_domain(eta):
                return 1e100
            return float(size * family.kl(mode, eta) + _log_information(family, eta))

        best = minimize(length, np.zeros_like(mode), jac="3-point", options={"gtol": 1e-7})
        settled = np.abs(best.jac).max() < 1e-3 and np.abs(best.x).max() < 10
        found.append(mode + best.x @ axes if settled else np.nan * mode)
    return np.array(found)
