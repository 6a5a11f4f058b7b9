"""Families in which a power of the value is gamma, of known shape."""

import numpy as np

from codelength.data.batch import Batch
from codelength.distributions.transforms import Power, Transform
from codelength.families.base.parameters import Positive
from codelength.families.base.parametrisation import Params
from codelength.families.base.transformed import Transformed, TransformedEstimate
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special


class PowerOfGamma(Transformed):
    """(x/scale)^power is gamma, with the base family's known shape and a rate of `unit_rate`."""

    scale = Positive()
    power: float
    unit_rate = 1.0
    shape = 1.0

    def change(self, unit: Floats) -> Transform:
        return Power(unit, self.power)

    def from_base(self, unit: Floats, **params: Floats) -> dict[str, Floats]:
        return {"scale": unit * (self.unit_rate / params["rate"]) ** (1 / self.power)}

    def to_base(self, **params: Floats) -> tuple[Floats, dict[str, Floats]]:
        return params["scale"], {"rate": np.asarray(self.unit_rate)}

    def to_natural(self, **params: Floats) -> Floats:
        return -self.unit_rate * params["scale"] ** -self.power

    def expectation(self, scale: Floats) -> Floats:
        order = 1 / self.power
        mean: Floats = scale * self.unit_rate**-order * gamma_moment(self.shape, order)
        return mean

    def predictive_mean(self, estimate: TransformedEstimate) -> Floats:
        # In the sample's own unit, the next y is the total times a ratio of two gamma variables.
        order, past = 1 / self.power, self.shape * estimate.batch.n
        ratio = gamma_moment(self.shape, order) * gamma_moment(
            past + estimate.added_failures, -order
        )
        return estimate.unit * (past / estimate.base.params["rate"]) ** order * ratio

    def serves(self, batch: Batch) -> bool:
        running = batch.right_censored and self.power > 0 and batch.has_exact
        return batch.complete or (running and self.base.serves(batch))

    def strides(self, **params: Floats) -> Params:
        return {"scale": np.full(1, 1 / (abs(self.power) * np.sqrt(self.shape)))}

    def log_prior(self, scale: Floats, *, predictive: bool) -> Floats:
        log_prior: Floats = np.log(abs(self.power) * np.sqrt(self.shape) / scale)
        return log_prior


def gamma_moment(shape: Floats | float, order: float) -> Floats:
    """E[y^order] for a gamma variable of rate 1."""
    return np.where(shape + order > 0, special.poch(shape, order), np.inf)
