"""Which penalties to try, so as to prove one number of changes the shortest.

The length of the changes' number and places is concave in the number, so the answer is the solution
at some penalty. Each solution also bounds the cost of every other number from below, along a line.
Penalties are tried until those lines leave no room for anything shorter.
"""

import math
from bisect import bisect
from collections.abc import Iterator, Mapping
from itertools import combinations, islice
from typing import NamedTuple, overload

import numpy as np

from codelength.numerics.arrays import Floats, Ints

# With more changes than this, a few more or fewer hardly move their price.
_MANY = 20


def choice_length(places: int, chosen: float) -> float:
    """The nats that say how many of `places` are chosen, and which."""
    ways = math.lgamma(places + 1) - math.lgamma(chosen + 1) - math.lgamma(places - chosen + 1)
    return math.log((chosen + 1) * (chosen + 2)) + ways


@overload
def next_price(places: int, chosen: float) -> float: ...
@overload
def next_price(places: int, chosen: Ints) -> Floats: ...
def next_price(places: int, chosen: Ints | float) -> Floats | float:
    """What one more choice adds to `choice_length`."""
    price: Floats | float = np.log(
        np.maximum(places - chosen, 1) * (chosen + 3) / (chosen + 1) ** 2
    )
    return price


class Cut(NamedTuple):
    """Segment i runs from `edges[i]` up to `edges[i + 1]`. `cost` is the sum of their costs."""

    edges: Ints
    cost: float

    @property
    def changes(self) -> int:
        return len(self.edges) - 2


def closing(places: int, found: int, end: int) -> float:
    """A penalty that either gives a new solution, or rules out the numbers from `found` to `end`.

    The chord would do. A little beyond it, a new solution near `found` mostly does as well.
    """
    chord = (choice_length(places, end) - choice_length(places, found)) / (end - found)
    beyond = 0.3 * (chord - float(next_price(places, found - (end < found) / 2)))
    # A pass slows down steeply as its penalty falls.
    return chord + min(max(beyond, -0.05), 0.3)


def within_reach(places: int, most: int, each: float, budget: float) -> int:
    """The most changes that `budget` could pay for, with `each` for every segment."""

    def too_dear(count: int) -> bool:
        return each * (count + 1) + choice_length(places, count) > budget + 1

    # The price is concave, so if the greatest number is too dear, all are from the first that is.
    return bisect(range(most), False, key=too_dear) if too_dear(most) else most


def open_penalties(solved: Mapping[float, Cut], places: int, most: int) -> list[float]:
    """The next ones to try, most useful first; none if the best so far is proved the shortest."""
    if not solved:
        return [float(next_price(places, most / 2))]
    found = {cut.changes: cut.cost for cut in solved.values()}
    best = min(found, key=lambda count: found[count] + choice_length(places, count))
    record = found[best] + choice_length(places, best)
    record -= 1e-9 + 1e-13 * abs(record)
    lines = [(cut.cost + price * cut.changes, price) for price, cut in solved.items()]

    def is_open(count: int) -> bool:
        cost = max(top - price * count for top, price in lines)
        return cost + choice_length(places, count) < record

    def farthest(count: int, end: int) -> int:
        """The last open number on the way from `count` to `end`."""
        if is_open(end):
            return end
        while abs(end - count) > 1:
            middle = (count + end) // 2
            count, end = (middle, end) if is_open(middle) else (count, middle)
        return count

    def penalties(count: int) -> Iterator[float]:
        fewer = max((other for other in found if other < count), default=None)
        more = min((other for other in found if other > count), default=None)
        if count > best:
            assert fewer is not None
            yield closing(places, fewer, farthest(count, most if more is None else more))
        else:
            assert more is not None
            yield closing(places, more, farthest(count, fewer or 0))
        if fewer is not None and more is not None:
            yield (found[fewer] - found[more]) / (more - fewer)

    # The bound is concave along each line, so it is least where two lines cross or at an end.
    corners = {0, most}
    for (top, price), (other_top, other_price) in combinations(lines, 2):
        crossing = min(max((top - other_top) / (price - other_price), 0), most)
        corners |= {math.floor(crossing), math.ceil(crossing)}
    counts = sorted(filter(is_open, corners - found.keys()))
    chosen: list[float] = []
    own = float(next_price(places, best))
    if counts and best > _MANY and all(abs(own - tried) > 0.03 for tried in solved):
        # The answer is the solution at its own price, and a good record closes the most numbers.
        chosen.append(own - 0.02)
    for side in ([c for c in counts if c < best], [c for c in counts[::-1] if c > best]):
        tried = [*solved, *chosen]
        fresh = (p for c in side for p in penalties(c) if all(abs(p - t) > 1e-10 for t in tried))
        chosen += islice(fresh, 1)
    return chosen
