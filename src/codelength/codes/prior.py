"""What the codes that take a given prior share."""

from typing import NamedTuple

import numpy as np

from codelength.codes.code import Code, Fitted
from codelength.data.batch import Batch
from codelength.families.base.conjugate import ConjugatePrior
from codelength.families.base.exponential_family import ExponentialFamily
from codelength.families.base.family import Family, known_value
from codelength.families.exponential import Exponential
from codelength.numerics.arrays import Floats


class Update(NamedTuple):
    """A prior and the data, with the group on the first axis."""

    family: ExponentialFamily
    prior: ConjugatePrior
    n: Floats
    mean: Floats
    """The data's mean statistic."""

    @property
    def size(self) -> Floats:
        size: Floats = self.prior.size + self.n
        return size

    def _column(self, counts: Floats) -> Floats:
        return counts if self.family.scalar else counts[:, None]

    @property
    def total(self) -> Floats:
        total: Floats = self.prior.total + self._column(self.n) * self.mean
        return total

    @property
    def pooled_mean(self) -> Floats:
        return self.total / self._column(self.size)

    def misfit(self, eta: Floats) -> Floats:
        """How far the log-likelihood at η falls short of its maximum."""
        misfit: Floats = self.n * self.family.divergence(self.mean, self.family.to_mean(eta))
        return misfit


class CodeWithPrior(Code):
    def __init__(self, prior: ConjugatePrior | None = None, *, alpha: float | None = None) -> None:
        if alpha is not None:
            if prior is not None:
                raise ValueError("Give a prior or alpha, not both.")
            prior = Exponential().conjugate_prior(known_value("alpha", alpha), 0)
        if prior is not None and not isinstance(prior, ConjugatePrior):
            raise TypeError(f"A prior comes from a family's conjugate_prior, unlike {prior!r}.")
        if prior is not None and np.ndim(prior.log_density(prior.mode)):
            raise ValueError("A code takes one prior, not an array of them.")
        self.prior = prior

    @property
    def needs_exact(self) -> bool:
        return self.prior is not None

    def obstacle(self, family: Family, batch: Batch) -> str | None:
        if self.prior is None:
            return None
        if self.prior.family.name != family.name or self.prior.family.dimension != family.dimension:
            return f"the prior is for {self.prior.family.name}"
        if not (isinstance(family, ExponentialFamily) and family.serves(batch)):
            return "the prior is not conjugate to censored or truncated values"
        return None

    def _update(self, fit: Fitted) -> Update:
        assert self.prior is not None
        family = self.prior.family
        assert isinstance(family, ExponentialFamily)
        return Update(family, self.prior, fit.batch.n, family.fitted_mean(fit.estimate))
