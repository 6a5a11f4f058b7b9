"""Sufficient statistics, and what data needs to know of a family to take them."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from codelength.data.points import Points
from codelength.numerics.arrays import Floats, Ints


class Statistics(NamedTuple):
    """Sufficient statistics, centred so that nothing cancels.

    `centre` is a mean, on the scale of the data. Each gap is mean(f(x)) − f(centre) for some f,
    such as the variance. So the gap of pooled parts is their mean gap plus that of their centres.
    """

    n: Floats
    centre: Floats
    gaps: tuple[Floats, ...] = ()

    def take(self, groups: Ints) -> "Statistics":
        gaps = tuple(gap[..., groups] for gap in self.gaps)
        return Statistics(self.n[groups], self.centre[..., groups], gaps)


class Summarises(Protocol):
    """A family with statistics of fixed size."""

    @property
    def name(self) -> str: ...

    @property
    def smooth(self) -> bool: ...

    def statistics(self, points: Points) -> Statistics: ...

    def merge(self, parts: Sequence[Statistics]) -> Statistics: ...
