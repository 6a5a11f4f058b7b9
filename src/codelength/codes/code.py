"""What every code provides."""

from abc import ABC, abstractmethod
from typing import Protocol

import numpy as np

from codelength.data.batch import Batch
from codelength.errors import DataError
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.family import Family
from codelength.numerics.arrays import Floats

CENSORED = "it is defined only for exact values, and not for censored or truncated ones"


class Fitted(Protocol):
    """A family's fit to a batch, as far as a code needs to know it."""

    @property
    def family(self) -> Family: ...

    @property
    def batch(self) -> Batch: ...

    @property
    def estimate(self) -> Estimate: ...

    def log_volume(self, size: Floats) -> Floats: ...

    def statement(self) -> Floats: ...


class OneFit(Protocol):
    """What `fit(x, family)` returns."""

    def fitted_for(self, code: "Code") -> Fitted: ...


class Code(ABC):
    """A way to give data a length, in nats, with a family but no parameters."""

    name: str

    @property
    def needs_exact(self) -> bool:
        """Whether it is defined for exact values alone, so that rounded ones are taken as exact."""
        return True

    def obstacle(self, family: Family, batch: Batch) -> str | None:
        """Why this code cannot be computed exactly here, if it cannot."""
        return None

    def uncoded(self, family: Family) -> int:
        """How many of the real values the length leaves out, because it conditions on them."""
        return 0

    @abstractmethod
    def complexity(self, fit: Fitted) -> Floats:
        """The length plus the maximised log-likelihood, computed without cancellation."""

    def require(self, family: Family, batch: Batch) -> None:
        """Raise an error that names the other codes, if this one cannot be computed."""
        if obstacle := self.obstacle(family, batch):
            usable = [name for name, code in CODES.items() if not code.obstacle(family, batch)]
            raise ValueError(
                f"There is no {self.name} length for {family.name} here: {obstacle}. "
                f"These codes can be computed: {', '.join(usable)}."
            )

    def _opened(self, fit: OneFit) -> Fitted:
        if not hasattr(fit, "fitted_for"):
            raise TypeError(f"Give one fit, from fit(x, family), not {type(fit).__name__}.")
        fitted = fit.fitted_for(self)
        self.require(fitted.family, fitted.batch)
        return fitted

    def finite(self, family: Family, lengths: Floats) -> Floats:
        if not np.isfinite(lengths).all():
            raise DataError(
                f"The {self.name} length for {family.name} is not finite for these values."
            )
        return lengths

    def __repr__(self) -> str:
        options = [f"{name}={value!r}" for name, value in vars(self).items() if value is not None]
        return f"{self.name}({', '.join(options)})" if options else self.name


CODES: dict[str, Code] = {}
"""Each code with its default options, by name."""


def resolve(code: str | Code | type[Code]) -> Code:
    if isinstance(code, Code):
        return code
    if isinstance(code, type) and issubclass(code, Code):
        return code()
    if code not in CODES:
        raise ValueError(f"Unknown code {code!r}. The codes are {', '.join(CODES)}.")
    return CODES[code]
