"""How covariates, or a group's own level, move a family."""

from typing import Literal, NamedTuple

import numpy as np

from codelength.data.out_of import OutOf
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special


class Link(NamedTuple):
    """A member is known by its level on some `scale`, and by its spread on that scale."""

    scale: Literal["identity", "log", "logit"]
    level: str
    """The parameter that the level moves."""
    shape: str | None = None
    """The one that is the spread to this `power`, unless the spread is always `spread`."""
    power: float = 1.0
    spread: float = 1.0

    @property
    def out_of(self) -> OutOf:
        """What a count may come with."""
        return "trials" if self.scale == "logit" else "exposure"

    def fixing(self, known: dict[str, float]) -> "Link | None":
        if self.level in known:
            return None
        if self.shape not in known:
            return self
        return self._replace(shape=None, spread=known[self.shape] ** (1 / self.power))

    def backward(self, levels: Floats) -> Floats:
        if self.scale == "identity":
            return levels
        values: Floats = np.exp(levels) if self.scale == "log" else special.expit(levels)
        return values

    def forward(self, values: Floats) -> Floats:
        if self.scale == "identity":
            return values
        levels: Floats = np.log(values) if self.scale == "log" else special.logit(values)
        return levels
