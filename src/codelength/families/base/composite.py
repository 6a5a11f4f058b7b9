"""What mixtures, spikes and defective lifetimes share: other families as parts, with weights.

No artificial values make Jeffreys' prior proper for these. Each coordinate of a part has a logistic
prior about a first fit to that part's own values, and the length is Wallace and Freeman's message.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.distributions.law import Law
from codelength.families.base.family import Family, GivenByLaw
from codelength.families.base.parameters import Parameter
from codelength.families.base.parametrisation import Parametrisation, Params
from codelength.numerics.arrays import Floats
from codelength.numerics.special import softplus

SHARE = Parameter(0.0, 1.0)
# The prior is centred by the data, so for limits it must be too wide to narrow them.
_PREDICTIVE_WIDTH = 3.0


class Component(NamedTuple):
    """One population of a fit."""

    family: Family
    weight: float
    params: dict[str, float]

    @property
    def law(self) -> Law:
        return self.family.law(**{name: np.array([each]) for name, each in self.params.items()})

    @property
    def median(self) -> float:
        return float(self.law.inverse(np.full(1, 0.5), False)[0])


class Composite(GivenByLaw):
    proper_prior = two_part = True
    not_jeffreys = None
    unbounded_reason = "it has no finite fit: the data does not show all its parts"

    def __new__(cls, *_: object, **options: object) -> Self:
        return object.__new__(cls)

    def __init__(self, *parts: Family) -> None:
        for part in parts:
            if part.takes != "numbers" or isinstance(part, Composite):
                raise ValueError(f"{part.name} cannot be a part of another family.")

    @abstractmethod
    def components(self, params: Mapping[str, float]) -> list[Component]:
        """The parts that are families."""

    @abstractmethod
    def in_words(self, params: Mapping[str, float]) -> str:
        """A sentence on what the fit says."""

    def start(self, data: Points, /) -> Params:
        return self.parametrisation(Batch.of(data), data).params(*np.zeros((self.dimension, 1)))

    def log_prior(self, *args: Any, **params: Any) -> Floats:
        raise TypeError(
            f"The prior of {self.name} rests on the data, and not on its parameters alone."
        )


def about(part: Family, values: Points) -> Parametrisation:
    """A part's coordinates, with their origin at its fit to these values."""
    return part.parametrisation(Batch.of(values), values)


def log_logistic_prior(at: Sequence[Floats], predictive: bool) -> Floats:
    width = _PREDICTIVE_WIDTH if predictive else 1.0
    return -sum((softplus(each / width) + softplus(-each / width) for each in at), np.zeros(()))


class WithShare(Parametrisation):
    """The log-odds of a share, which has Jeffreys' prior, and then one part's coordinates."""

    keeps_digits = False

    def __init__(self, part: Parametrisation, share: Floats) -> None:
        self.part, self._origin = part, np.log(share / (1 - share))

    def share(self, move: Floats) -> Floats:
        return np.exp(-softplus(-self._origin - move))

    def log_prior(self, *at: Floats, predictive: bool) -> Floats:
        logit = self._origin + at[0]
        share = -(softplus(logit) + softplus(-logit)) / 2 - np.log(np.pi)
        log_prior: Floats = share + log_logistic_prior(at[1:], predictive)
        return log_prior
