"""AIC and BIC, halved so that they are in nats. They are for comparison, and are not codes."""

import numpy as np

from codelength.codes.code import Code
from codelength.data.batch import Batch
from codelength.families.base.family import Estimate, Family
from codelength.numerics.arrays import Floats


class AIC(Code):
    name = "aic"

    def complexity(self, family: Family, batch: Batch, estimate: Estimate) -> Floats:
        return np.full_like(batch.n, family.dimension)


class BIC(Code):
    """Under censoring, n is the number of failures."""

    name = "bic"

    def complexity(self, family: Family, batch: Batch, estimate: Estimate) -> Floats:
        return family.dimension / 2 * np.log(batch.n)
