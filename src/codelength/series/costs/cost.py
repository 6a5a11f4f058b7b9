"""What every segment cost offers."""

from typing import Protocol

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.series.costs.statistics import Stats

# A prior that is flat in a log scale spans at least this much, or narrow data falls into pieces.
LEAST_LOG_RANGE = 6.0


class Cost(Protocol[Stats]):
    """A NamedTuple of floats. `single` and `price` also run inside compiled loops.

    A search may rely on this: lengthening a segment of three or more values adds at least the
    maximum-likelihood cost of the new values to its length.
    """

    @property
    def statistics(self) -> type[Stats]:
        """The class of what it keeps of a segment."""

    def single(self, value: Floats, time: Floats, previous: Floats) -> Stats:
        """The statistics of one value. Only a regression reads `time` and `previous`."""

    def price(self, stats: Stats, coded: float) -> Floats:
        """The part of a segment's cost that needs its statistics.

        With `coded` 0 it is the minimised negative log-likelihood, less `base`. With 1 it is the
        code length, less `base` and `overhead`.
        """

    def base(self, values: Floats) -> Floats:
        """What each value costs in whichever segment it is."""

    def overhead(self, n: Floats) -> Floats:
        """The part of the code length that depends on the number of values alone."""

    def estimate(self, stats: Stats) -> dict[str, Floats]:
        """The maximum-likelihood parameters."""


def everywhere(base: float, values: Floats) -> Floats:
    """One `base` for all values, as a view that takes no memory and no time to make."""
    return np.ndarray(np.shape(values), float, np.array(base), strides=(0,) * np.ndim(values))


def length(cost: Cost[Stats], stats: Stats) -> Floats:
    """A segment's code length, less the `base` of its values."""
    return cost.price(stats, 1.0) + cost.overhead(stats.n)
