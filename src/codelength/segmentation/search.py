"""The exact segmentation at one penalty, and the shortest over all numbers of changes."""

import math
from collections.abc import Callable
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from codelength.families.costs import Cost
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.lanes import WIDTH
from codelength.segmentation import loops
from codelength.segmentation.loops import NEVER, PAD

Progress = Callable[[float], None]
# Between batches Python can show progress and notice Ctrl-C.
_CHUNKS_PER_CALL = (1 << 16) // WIDTH
_BLOCK = 1 << 15


def choice_length(places: int, chosen: float) -> float:
    """The nats that say how many of `places` are chosen, and which."""
    ways = math.lgamma(places + 1) - math.lgamma(chosen + 1) - math.lgamma(places - chosen + 1)
    return math.log((chosen + 1) * (chosen + 2)) + ways


def next_price(places: int, chosen: float) -> float:
    """What one more choice adds to `choice_length`."""
    return math.log(max(places - chosen, 1) * (chosen + 3) / (chosen + 1) ** 2)


def with_room(n: int) -> Floats:
    """Zeros for a column of n values, and for the cells that the loops read beyond its ends."""
    return np.zeros(n + 2 * PAD)


def unpadded(column: Floats) -> Floats:
    return column[PAD:-PAD]


def padded(values: Floats) -> Floats:
    column = with_room(len(values))
    column[PAD:-PAD] = values
    return column


class Cut(NamedTuple):
    """Segment i runs from `edges[i]` up to `edges[i + 1]`. `cost` is the sum of their costs."""

    edges: Ints
    cost: float

    @property
    def changes(self) -> int:
        return len(self.edges) - 2


class Search:
    """One series under one cost.

    `columns` are the padded values, times and previous values. With `coded` a segment costs its
    code length, and otherwise its negative log-likelihood; both leave out the values' base. The
    first `head` values of each segment go unmodelled, for `head_cost`. `parameters` is how many
    each segment has.
    """

    def __init__(
        self,
        cost: Cost,
        columns: tuple[Floats, Floats, Floats],
        *,
        coded: bool,
        min_size: int,
        parameters: int,
        head: int = 0,
        head_cost: float = 0.0,
    ) -> None:
        self.cost, self.columns, self.coded = cost, columns, coded
        self.n = len(columns[0]) - 2 * PAD
        self.min_size, self.parameters = min(min_size, self.n), parameters
        self.head, self.head_cost = head, head_cost
        self.solved: dict[float, Cut] = {}

    def overhead(self, counts: Floats) -> Floats:
        return self.cost.overhead(counts) + self.head_cost if self.coded else 0.0 * counts

    def price(self, stats: Any) -> Floats:
        return self.cost.price(stats, float(self.coded)) + self.overhead(stats.n)

    @cached_property
    def _overheads(self) -> Floats:
        table = np.zeros(self.n + 3 * PAD)
        for start in range(1, len(table) - PAD, _BLOCK) if self.coded else ():
            part = table[PAD + start : PAD + start + _BLOCK]
            part[:] = self.overhead(np.arange(start, start + len(part), dtype=float))
        return table

    def release(self) -> None:
        """Free the table that a later pass can make again."""
        vars(self).pop("_overheads", None)

    def _rules(self, penalty: float) -> tuple[Any, ...]:
        lag = min(3 * (self.parameters - 1), WIDTH - 1)
        proper = float(min(self.parameters, 3))
        fewest = max(self.min_size - self.head, 1)
        return self._overheads, float(penalty), float(self.coded), fewest, self.head, lag, proper

    @cached_property
    def _kind(self) -> Any:
        return type(self.cost.single(0.0, 0.0, 0.0))

    def at_penalty(self, penalty: float, progress: Progress | None = None) -> Cut:
        """The least cost plus `penalty` for each change."""
        if penalty in self.solved:
            return self.solved[penalty]
        n, size = self.n, len(self._kind._fields) * WIDTH
        chunks = -(-n // WIDTH)
        levels, blocks = [0, chunks], -(-chunks // WIDTH)
        while blocks > 1:
            levels.append(levels[-1] + blocks)
            blocks = -(-blocks // WIDTH)
        best = np.empty(n + 2 * PAD)
        best[:PAD], best[PAD] = NEVER, -penalty
        # The leaves' bounds are in `best`, so their part of `bounds` is free to hold `last`.
        room = np.zeros(2 * PAD + (levels[-1] + 1) * WIDTH)
        last, bounds = room[: n + 2 * PAD], room[2 * PAD :]
        gaps = np.empty((levels[-1] + 1) * size)
        gaps[chunks * size :], bounds[chunks * WIDTH :] = 0.0, NEVER
        tree = gaps, bounds, np.array(levels), np.empty(len(levels) * WIDTH), np.array(levels)
        work = (
            best,
            last,
            *tree,
            np.empty(2 * WIDTH**2),
            np.zeros(2 * size),
            np.array([2 * n + PAD]),
        )
        rules = self._rules(penalty)
        for first in range(0, chunks, _CHUNKS_PER_CALL):
            stop = min(first + _CHUNKS_PER_CALL, chunks)
            loops.advance(self.cost, self.columns, rules, work, first, stop)
            if progress:
                progress(stop / chunks)
        edges = [n]
        while edges[-1] > 0:
            edges.append(int(last.item(PAD + edges[-1])) - self.head)
        cut = Cut(np.array(edges[::-1]), best.item(PAD + n) - penalty * (len(edges) - 2))
        self.solved[penalty] = cut
        return cut

    def total(self, cut: Cut) -> float:
        return cut.cost + choice_length(self.n - 1, cut.changes)

    def shortest(self, progress: Progress | None = None) -> Cut:
        """The least cost plus the length of the changes' number and places.

        That length is concave in the number, so the answer is the solution at some penalty. Each
        solution also bounds the cost of every other number of changes from below. Penalties are
        tried until those bounds leave no room for anything shorter.
        """
        while (penalty := self._open_penalty()) is not None:
            self.at_penalty(penalty, progress)
        return min(self.solved.values(), key=self.total)

    def _open_penalty(self) -> float | None:
        places, most = self.n - 1, self.n // self.min_size - 1
        if not self.solved:
            return next_price(places, most / 2)
        record = min(map(self.total, self.solved.values()))
        record -= 1e-9 + 1e-13 * abs(record)
        lines = [(cut.cost + price * cut.changes, price) for price, cut in self.solved.items()]

        def bound(count: int) -> float:
            return max(top - price * count for top, price in lines) + choice_length(places, count)

        # The bound is concave along each line, so it is least where two lines cross or at an end.
        corners = {0, most}
        for (top, price), (other_top, other_price) in combinations(lines, 2):
            crossing = min(max((top - other_top) / (price - other_price), 0), most)
            corners |= {math.floor(crossing), math.ceil(crossing)}
        found = {cut.changes: cut.cost for cut in self.solved.values()}
        for count in sorted(corners - found.keys(), key=bound):
            if bound(count) >= record:
                break
            fewer = max((other for other in found if other < count), default=None)
            more = min((other for other in found if other > count), default=None)
            if fewer is None:
                assert more is not None
                penalty = self._chord(0, more)
            elif more is None:
                # The chord itself would bring the bound only just level with the record.
                penalty = self._chord(fewer, most) - 0.05
            else:
                penalty = (found[fewer] - found[more]) / (more - fewer)
            if all(abs(penalty - tried) > 1e-10 for tried in self.solved):
                return penalty
        return None

    def _chord(self, fewer: int, more: int) -> float:
        rise = choice_length(self.n - 1, more) - choice_length(self.n - 1, fewer)
        return rise / (more - fewer)

    def survey(self, edges: Ints, with_savings: bool = False) -> tuple[Any, Floats]:
        """Each segment's statistics, and how much its price falls without each of its values."""
        stats = np.empty((len(self._kind._fields), len(edges) - 1))
        savings = np.zeros(self.n + PAD if with_savings else 0)
        loops.survey(self.cost, self.columns, edges, self.head, stats, savings)
        if self.head and with_savings:
            savings[edges[:-1]] = -np.inf
        return self._kind(*stats), savings[: self.n]

    def evidence(self, edges: Ints, stats: Any, penalty: float | None) -> list[float]:
        """For each change, how much the total grows without it."""
        if len(edges) == 2:
            return []
        left, right = (
            stats._make(field[part] for field in stats) for part in (np.s_[:-1], np.s_[1:])
        )
        joined = left.merged(right)
        if self.head:
            heads = (column[PAD + edges[1:-1]] for column in self.columns)
            joined = joined.merged(self.cost.single(*heads))
        price = next_price(self.n - 1, len(edges) - 3) if penalty is None else penalty
        growth: list[float] = (
            self.price(joined) - self.price(left) - self.price(right) - price
        ).tolist()
        return growth

    def intervals(self, edges: Ints, share: float) -> Ints:
        """For each change, the places that hold `share` of exp(−cost), given the other changes."""
        found = np.empty((2, len(edges) - 2), np.int64)
        if found.size:
            loops.slide(self.cost, self.columns, self._rules(0.0), edges, share, found)
        return found
