"""The multivariate normal and Student's t."""

from dataclasses import dataclass

import numpy as np

from codelength.data.support import REAL
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats
from codelength.numerics.special import LOG_2PI
from codelength.numerics.volumes import shifted_volume

_NO_ORDER = "Rows of several numbers have no order, so they have no tails or quantiles."


def matrix_times(matrix: Floats, column: Floats) -> Floats:
    return (matrix @ column[..., None])[..., 0]


def whitening(covariance: Floats) -> tuple[Floats, Floats, Floats]:
    """The sds, and the eigenvalues and eigenvectors of the correlations, so that units cancel."""
    sd = np.sqrt(np.diagonal(covariance, 0, -2, -1))
    correlation = covariance / sd[..., None] / sd[..., None, :]
    return sd, *np.linalg.eigh(np.nan_to_num(correlation, posinf=0.0, neginf=0.0))


@dataclass
class EllipticalLaw(Law):
    """A normal or, with `degrees`, Student's t. Values have the shape (columns, ..., groups)."""

    centre: Floats
    spread: Floats
    degrees: Floats | None = None
    support = REAL

    def log_density(self, x: Floats) -> Floats:
        sd, values, vectors = whitening(np.moveaxis(self.spread, -1, 0))
        scores = matrix_times(
            vectors.swapaxes(-1, -2), (np.moveaxis(x, 0, -1) - self.centre.T) / sd
        )
        squared: Floats = (scores * scores / values).sum(-1)
        columns = len(self.centre)
        peak: Floats = -np.log(sd * np.sqrt(values)).sum(-1) - columns / 2 * LOG_2PI
        if self.degrees is None:
            return peak - squared / 2
        half = self.degrees / 2
        peak = peak + shifted_volume(half, columns / 2) - shifted_volume(half, 0.0)
        return (
            peak - columns / 2 * np.log(half) - (half + columns / 2) * np.log1p(squared / 2 / half)
        )

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        sd, values, vectors = whitening(np.moveaxis(self.spread, -1, 0))
        steps = sd * matrix_times(
            vectors, np.sqrt(values) * rng.standard_normal((*shape, sd.shape[-1]))
        )
        if self.degrees is not None:
            steps *= np.sqrt(self.degrees / rng.chisquare(self.degrees, shape))[..., None]
        return np.moveaxis(self.centre.T + steps, -1, 0)

    def mean(self) -> Floats:
        return np.where(self.degrees is None or self.degrees > 1, self.centre, np.nan)

    def tail(self, x: Floats, upper: bool) -> Floats:
        raise ValueError(_NO_ORDER)

    def bulk(self) -> tuple[Floats, Floats]:
        raise ValueError(_NO_ORDER)
