"""A monitor's memory: one record, which the compiled code changes in place."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from codelength.numerics.compile import inlined

Memory: TypeAlias = NDArray[np.void]
"""One `STATE`."""
Record: TypeAlias = Any
"""A record as Numba gives it, with its fields as attributes. In Python it is an `np.void`."""

# What the compiled code tells apart. Exponential and geometric are a gamma and a negative binomial.
# The families of counts come last.
GAMMA, NORMAL, LEVEL, POISSON, NEGATIVE_BINOMIAL, BERNOULLI = range(6)
# Two starts for each doubling of a stream of up to 2^53 values, and a few of the newest.
MOST_STARTS = 112

MOMENTS = np.dtype([("n", "f8"), ("mean", "f8"), ("squares", "f8")], align=True)

# A place where a new segment may have begun.
START = np.dtype(
    [
        ("index", "i8"),
        ("before", MOMENTS),
        ("after", MOMENTS),
        ("blur", "f8"),  # what rounding adds to each value's statistic
        ("near", "f8"),  # the constants of the ratio's two parts
        ("far", "f8"),
        ("weight", "f8"),  # grows as it takes over its neighbours' evidence
        ("evidence", "f8"),  # weight times ratio, when last worked out
    ],
    align=True,
)

STATE = np.dtype(
    [
        ("kind", "i8"),
        ("known", "f8"),  # the shape, size or sd
        ("logged", "i8"),
        ("lifts_zero", "i8"),
        ("lowest", "f8"),
        ("highest", "f8"),
        ("finest", "f8"),
        ("false_alarm_every", "f8"),
        ("threshold", "f8"),
        ("wild_tail", "f8"),
        ("seen", "i8"),
        ("began", "i8"),
        ("segment", MOMENTS),
        ("previous", "f8"),
        ("least_size", "f8"),  # 0 until there is one, as is the next
        ("least_move", "f8"),
        ("tied", "i8"),
        ("holding", "i8"),
        ("held_value", "f8"),
        ("held", START),
        ("ended", MOMENTS),  # the segment that the last alarm closed
        ("wilds", "i8"),  # how many wild values have come close together, since `burst_began`
        ("burst_began", "i8"),
        ("burst", MOMENTS),
        ("clock", "i8"),
        ("count", "i8"),
        ("starts", START, (MOST_STARTS,)),  # oldest first
    ],
    align=True,
)


@inlined
def add(moments: Record, value: float) -> None:
    """Welford's update."""
    moments.n += 1.0
    deviation = value - moments.mean
    moments.mean += deviation / moments.n
    moments.squares += deviation * (value - moments.mean)


@inlined
def assign(moments: Record, n: float, mean: float, squares: float) -> None:
    moments.n, moments.mean, moments.squares = n, mean, squares
