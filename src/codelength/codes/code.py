"""What every code provides."""

from abc import ABC, abstractmethod

from codelength.families.batch import Batch
from codelength.families.family import Estimate, Family
from codelength.numerics.arrays import Floats


class Code(ABC):
    """A way to give data a length, in nats, with a family but no parameters."""

    name: str

    def obstacle(self, family: Family, batch: Batch) -> str | None:
        """Why this code cannot be computed exactly here, if it cannot."""
        return None

    def uncoded(self, family: Family) -> int:
        """How many of the real values the length leaves out, because it conditions on them."""
        return 0

    @abstractmethod
    def complexity(self, family: Family, batch: Batch, estimate: Estimate) -> Floats:
        """The length plus the maximised log-likelihood, computed without cancellation."""

    def __repr__(self) -> str:
        return self.name
