"""A law that was worked out with the nodes of a rule laid out as more groups."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from codelength.data.support import Support
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats


@dataclass
class NodesAsGroups(Law):
    """`law` has nodes·groups groups. This is the same law, with parameters of `shape`."""

    law: Law
    shape: tuple[int, ...]

    @property
    def support(self) -> Support:
        return self.law.support

    def _laid_out(self, formula: Callable[[Floats], Floats], x: Floats) -> Floats:
        x = np.broadcast_to(x, np.broadcast_shapes(x.shape, self.shape))
        return formula(x.reshape(*x.shape[:-2], -1)).reshape(x.shape)

    def log_density(self, x: Floats) -> Floats:
        return self._laid_out(self.law.log_density, x)

    def tail(self, x: Floats, upper: bool) -> Floats:
        return self._laid_out(lambda x: self.law.tail(x, upper), x)

    def mean(self) -> Floats:
        return self.law.mean().reshape(self.shape)

    def bulk(self) -> tuple[Floats, Floats]:
        centre, spread = self.law.bulk()
        return centre.reshape(self.shape), spread.reshape(self.shape)
