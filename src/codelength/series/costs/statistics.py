"""What a segment keeps of its values. Merging never subtracts one large sum from another.

A field is a float, an array (one segment to an element) or compiled lanes. All zeros is the empty
segment, and merging with `negated()` statistics takes those values away again.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol, Self, TypeVar

from codelength.numerics.arrays import Floats
from codelength.numerics.compile import inlined

# Keeps 0/0 and 0·log 0 at 0 without a branch.
TINY = 1e-100


class SegmentStatistics(Protocol):
    """A NamedTuple whose first field counts the values."""

    def __init__(self, *fields: Floats) -> None: ...

    @property
    def n(self) -> Floats: ...

    def merged(self, other: Self) -> Self: ...

    def negated(self) -> Self: ...

    def __iter__(self) -> Iterator[Floats]: ...

    def __len__(self) -> int: ...


Stats = TypeVar("Stats", bound=SegmentStatistics)


@inlined
class Total(NamedTuple):
    n: Floats
    total: Floats

    def merged(self, other: "Total") -> "Total":
        return Total(self.n + other.n, self.total + other.total)

    def negated(self) -> "Total":
        return Total(0.0 - self.n, 0.0 - self.total)


@inlined
class Shares(NamedTuple):
    """`saturated` is the cost of the counts, each at its own rate."""

    n: Floats
    total: Floats
    out_of: Floats
    saturated: Floats

    def merged(self, other: "Shares") -> "Shares":
        n, total, out_of, saturated = other
        return Shares(
            self.n + n, self.total + total, self.out_of + out_of, self.saturated + saturated
        )

    def negated(self) -> "Shares":
        return Shares(0.0 - self.n, 0.0 - self.total, 0.0 - self.out_of, 0.0 - self.saturated)


@inlined
class Moments(NamedTuple):
    """`squares` is the sum of squared deviations from the mean."""

    n: Floats
    mean: Floats
    squares: Floats

    def merged(self, other: "Moments") -> "Moments":
        n = self.n + other.n
        share, apart = other.n / (n + TINY), other.mean - self.mean
        squares = self.squares + other.squares + apart * apart * (self.n * share)
        return Moments(n, self.mean + apart * share, squares)

    def negated(self) -> "Moments":
        return Moments(0.0 - self.n, self.mean, 0.0 - self.squares)


@inlined
class Products(NamedTuple):
    """Means, and sums of products of deviations, of value (y), time (t) and previous value (p)."""

    n: Floats
    y: Floats
    t: Floats
    p: Floats
    yy: Floats
    yt: Floats
    yp: Floats
    tt: Floats
    tp: Floats
    pp: Floats

    def merged(self, other: "Products") -> "Products":
        n = self.n + other.n
        share = other.n / (n + TINY)
        y, t, p = other.y - self.y, other.t - self.t, other.p - self.p
        weight = self.n * share
        return Products(
            n,
            self.y + y * share,
            self.t + t * share,
            self.p + p * share,
            self.yy + other.yy + y * weight * y,
            self.yt + other.yt + y * weight * t,
            self.yp + other.yp + y * weight * p,
            self.tt + other.tt + t * weight * t,
            self.tp + other.tp + t * weight * p,
            self.pp + other.pp + p * weight * p,
        )

    def negated(self) -> "Products":
        n, y, t, p, yy, yt, yp, tt, tp, pp = self
        return Products(
            0.0 - n, y, t, p, 0.0 - yy, 0.0 - yt, 0.0 - yp, 0.0 - tt, 0.0 - tp, 0.0 - pp
        )
