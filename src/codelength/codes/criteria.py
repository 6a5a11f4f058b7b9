"""AIC and BIC, halved so that they are in nats. They are for comparison, and are not codes."""

import numpy as np

from codelength.codes.code import Code, Fitted
from codelength.numerics.arrays import Floats


class AIC(Code):
    name = "aic"
    needs_exact = False

    def complexity(self, fit: Fitted) -> Floats:
        return np.full_like(fit.batch.n, fit.family.dimension)


class BIC(Code):
    """Under censoring, n is the number of rows with an upper end."""

    name = "bic"
    needs_exact = False

    def complexity(self, fit: Fitted) -> Floats:
        return fit.family.dimension / 2 * np.log(fit.batch.n)
