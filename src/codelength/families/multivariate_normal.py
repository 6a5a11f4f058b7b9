"""The multivariate normal family, for rows of numbers."""

from collections.abc import Hashable
from typing import cast

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.data.support import REAL
from codelength.distributions.elliptical import EllipticalLaw, matrix_times, whitening
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.errors import DataError
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.exponential_family import ExponentialFamily
from codelength.families.base.family import Family, known_value
from codelength.families.base.guards import on_arrays
from codelength.families.base.parameters import Real
from codelength.numerics.arrays import Bools, Floats
from codelength.numerics.special import LOG_2PI
from codelength.numerics.volumes import shifted_volume, wishart_volume

MOST_COLUMNS = 1_000


def _inverse(matrix: Floats) -> Floats:
    # NumPy's stubs for linalg forget the precision.
    return cast(Floats, np.linalg.inv(matrix))


class MultivariateNormal(ExponentialFamily):
    """Rows of `columns` numbers, by `mean` and `covariance`. The data sets `columns` by default.

    h = (2π)^(−columns/2). T is x, followed by the upper triangle of x·xᵀ, row by row.
    """

    title = "multivariate_normal"
    mean, covariance = Real(), Real()
    takes = "rows"
    support = REAL
    vector_valued = unordered = order_free = True
    regret_reach = np.inf
    unbounded_reason = (
        "its covariance is singular: it needs more rows than columns, and no column that is "
        "constant or follows from the others"
    )

    def __init__(self, columns: int | None = None) -> None:
        self.columns = 0 if columns is None else int(known_value("number of columns", columns))
        if self.columns != (columns or 0) or self.columns > MOST_COLUMNS:
            raise DataError(f"The columns number from 1 to {MOST_COLUMNS:,}, not {columns!r}.")
        self._pairs = np.triu_indices(self.columns)
        # What turns an entry of the precision matrix into one of η.
        self._factors = np.where(self._pairs[0] == self._pairs[1], -0.5, -1.0)

    @property
    def dimension(self) -> int:
        return self.columns * (self.columns + 3) // 2

    @property
    def needs_spread(self) -> bool:
        return False

    def bound_to(self, names: list[Hashable]) -> Family:
        if self.columns not in (0, len(names)):
            raise DataError(f"x has {len(names)} columns, which is not what the family was given.")
        return MultivariateNormal(len(names))

    def log_prior(self, mean: Floats, covariance: Floats, *, predictive: bool) -> Floats:
        power = (self.columns + (1 if predictive else 2)) / 2
        log_prior: Floats = -power * np.linalg.slogdet(np.moveaxis(covariance, -1, 0))[1]
        return log_prior

    def _packed(self, first: Floats, matrix: Floats, factors: Floats | float = 1.0) -> Floats:
        rest = matrix[..., *self._pairs] * factors
        shape = np.broadcast_shapes(first.shape[:-1], rest.shape[:-1])
        return np.concatenate(
            [np.broadcast_to(a, (*shape, a.shape[-1])) for a in (first, rest)], -1
        )

    def _unpacked(self, packed: Floats, factors: Floats | float = 1.0) -> tuple[Floats, Floats]:
        d, (rows, columns) = self.columns, self._pairs
        matrix = np.empty((*packed.shape[:-1], d, d))
        matrix[..., rows, columns] = matrix[..., columns, rows] = packed[..., d:] / factors
        return packed[..., :d], matrix

    def holds(self, x: Floats) -> Bools:
        if np.shape(x)[-1:] != (self.columns,):
            raise DataError(f"Give rows of {self.columns} numbers, not the shape {np.shape(x)}.")
        return np.asarray(np.isfinite(x).all(-1))

    @on_arrays
    def in_domain(self, eta: Floats) -> Bools | np.bool_:
        """Whether the precision matrix is positive definite."""
        least = whitening(self._unpacked(eta, self._factors)[1])[1].min(-1)
        definite: Bools = least > 0
        return definite & np.isfinite(eta).all(-1)

    def log_base(self, x: Floats) -> Floats:
        return np.full(x.shape[:-1], -self.columns / 2 * LOG_2PI)

    def sufficient(self, x: Floats) -> Floats:
        return self._packed(x, x[..., None] * x[..., None, :])

    def log_partition(self, eta: Floats) -> Floats:
        pull, precision = self._unpacked(eta, self._factors)
        precision[~self.in_domain(eta)] = np.eye(self.columns)
        quadratic = (pull * matrix_times(_inverse(precision), pull)).sum(-1)
        log_total: Floats = (quadratic - np.linalg.slogdet(precision)[1]) / 2
        return log_total

    def to_natural(self, **params: Floats) -> Floats:
        precision = _inverse(params["covariance"])
        return self._packed(matrix_times(precision, params["mean"]), precision, self._factors)

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        pull, precision = self._unpacked(eta, self._factors)
        covariance = _inverse(precision)
        return {"mean": matrix_times(covariance, pull), "covariance": covariance}

    def to_mean(self, eta: Floats) -> Floats:
        mean, covariance = self.from_natural(eta).values()
        return self._packed(mean, covariance + mean[..., None] * mean[..., None, :])

    def _centred(self, mean: Floats) -> dict[str, Floats]:
        first, second = self._unpacked(mean)
        return {"mean": first, "covariance": second - first[..., None] * first[..., None, :]}

    def from_mean(self, mean: Floats) -> Floats:
        return self.to_natural(**self._centred(mean))

    def fisher(self, eta: Floats) -> Floats:
        # With a constant 1 put before x, every entry of T is a product, and Isserlis' rule applies.
        mean, covariance = self.from_natural(eta).values()
        lead = [(0, 0)] * (mean.ndim - 1)
        mean = np.pad(mean, [*lead, (1, 0)], constant_values=1.0)
        covariance = np.pad(covariance, [*lead, (1, 0), (1, 0)])
        outer = mean[..., None] * mean[..., None, :]
        i, j = (each[1:] for each in np.triu_indices(self.columns + 1))
        total = np.zeros(())
        for a, b in ((i, j), (j, i)):
            first, second = covariance[..., i[:, None], a], covariance[..., j[:, None], b]
            total = total + first * (second + outer[..., j[:, None], b])
            total = total + outer[..., i[:, None], a] * second
        return total

    def entropy(self, eta: Floats) -> Floats:
        precision = self._unpacked(self.checked(eta), self._factors)[1]
        entropy: Floats = (self.columns * (LOG_2PI + 1) - np.linalg.slogdet(precision)[1]) / 2
        return entropy

    def conjugate_volume(self, mean: Floats, size: Floats) -> Floats:
        log_determinant = np.linalg.slogdet(self._centred(mean)["covariance"])[1]
        return wishart_volume(size, log_determinant, self.columns)

    def draw(self, eta: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        mean, covariance = self.from_natural(eta).values()
        scores = rng.standard_normal((*shape, self.columns))
        return mean + matrix_times(cast(Floats, np.linalg.cholesky(covariance)), scores)

    def law(self, **params: Floats) -> Law:
        d = self.columns
        mean, covariance = params["mean"], params["covariance"]
        return EllipticalLaw(np.reshape(mean, (d, -1)), np.reshape(covariance, (d, d, -1)))

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().multivariate_normal(params["mean"], params["covariance"])

    def statistics(self, points: Points) -> Statistics:
        if points.values.ndim != 3:
            raise DataError("The multivariate normal needs the rows themselves, as a 2-D array.")
        deviations = (points.values - points.mean[:, None]).transpose(2, 0, 1)
        weighted = deviations if points.weights is None else deviations * points.weights.T[:, None]
        scatter = np.moveaxis(weighted @ deviations.swapaxes(1, 2), 0, -1)
        return Statistics(points.n, points.mean, (scatter / points.n,))

    def estimate(self, batch: Batch) -> Estimate:
        n, mean, (covariance,) = batch.statistics(self)
        sd, values, _ = whitening(np.moveaxis(covariance, -1, 0))
        singular = (n <= self.columns) | ~(values.min(-1) > 1e-13 * self.columns)
        singular |= (sd <= 1e-15 * np.abs(mean.T)).any(-1)
        cost = np.log(sd * np.sqrt(values)).sum(-1) + self.columns * (LOG_2PI + 1) / 2
        params = {"mean": mean, "covariance": covariance}
        return Estimate(params, -n * cost, self.law(**params), singular)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        d = self.columns
        gammas = sum(shifted_volume(size / 2, -at / 2) for at in range(d))
        volume: Floats = gammas + d / 2 * np.log(np.pi / size) + d * (d - 1) / 4 * np.log(np.pi)
        return volume

    def _student(self, past: Statistics, degrees: Floats) -> Law:
        return EllipticalLaw(past.centre, past.gaps[0] * ((past.n + 1) / degrees), degrees)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        # As for one column, the mean and the covariance get separate priors.
        return self._student(batch.statistics(self), batch.n - self.columns)

    def snml_predictive(self, batch: Batch, estimate: Estimate) -> Law:
        return self._student(batch.statistics(self), batch.n + 1 - self.columns)
