"""A family that is known by its level and its spread."""

from dataclasses import dataclass

import numpy as np

from codelength.distributions.law import Law
from codelength.families.base.family import Family
from codelength.families.base.link import Link
from codelength.families.base.parametrisation import Params
from codelength.numerics.arrays import Floats
from codelength.numerics.special import softplus

# Counts with less spread than this, on the log or logit scale, have none that any data could show.
_LEAST_LOG_SPREAD = -12.0


def can_be_linked(family: Family) -> bool:
    return family.link is not None and family.dimension == 1 + bool(family.link.shape)


def log_half_cauchy(log_scale: Floats) -> Floats:
    """Over the log of a scale that may be as good as 0, and is seldom far above 1."""
    log_density: Floats = log_scale - softplus(2 * log_scale) + np.log(2 / np.pi)
    return log_density


@dataclass(frozen=True)
class Linked:
    """Each method takes the log of the spread, and ignores it if the family's is fixed."""

    family: Family

    @property
    def link(self) -> Link:
        assert self.family.link is not None
        return self.family.link

    @property
    def free_spread(self) -> bool:
        return self.link.shape is not None

    @property
    def of_counts(self) -> bool:
        return self.family.support.discrete

    def spread(self, log_spread: Floats) -> Floats:
        if not self.free_spread:
            return np.full_like(log_spread, self.link.spread)
        return np.exp(np.maximum(log_spread, _LEAST_LOG_SPREAD) if self.of_counts else log_spread)

    def stride(self, log_spread: Floats) -> Floats:
        """A change of level over which one row's likelihood changes little."""
        return np.ones_like(log_spread) if self.of_counts else self.spread(log_spread)

    def params(self, level: Floats, log_spread: Floats) -> Params:
        return self.family.linked(level, self.spread(log_spread))

    def law(self, level: Floats, log_spread: Floats) -> Law:
        return self.family.law(**self.params(level, log_spread))

    def centre(self, level: Floats, log_spread: Floats) -> Floats:
        """The median or, of counts, the mean."""
        law = self.law(level, log_spread + 0 * level)
        return law.mean() if self.of_counts else law.inverse(np.asarray(0.5), False)

    def log_spread_prior(self, log_spread: Floats) -> Floats:
        """Flat, which makes limits exact; but counts have a likelihood even with no spread."""
        return (
            log_half_cauchy(log_spread) if self.of_counts and self.free_spread else 0 * log_spread
        )
