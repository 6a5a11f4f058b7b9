"""The Bayes mixture code."""

import numpy as np

from codelength.codes.code import Code
from codelength.families.batch import Batch
from codelength.families.family import Estimate, Family
from codelength.numerics.arrays import Floats


class Bayes(Code):
    """Jeffreys' prior, made proper by artificial values at the sample's own mean statistic."""

    name = "bayes"

    def complexity(self, family: Family, batch: Batch, estimate: Estimate) -> Floats:
        sizes = np.array([0 * batch.n, batch.n]) + family.artificial_values
        before, after = family.model(batch).log_volume(batch, estimate, sizes)
        return before - after
