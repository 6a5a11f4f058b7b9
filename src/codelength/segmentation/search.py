"""The exact segmentation at one penalty, and the shortest over all numbers of changes."""

import operator
from collections.abc import Callable
from functools import cached_property, partial
from typing import Generic

import numpy as np

from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.lanes import WIDTH
from codelength.numerics.parallel import in_parallel, threads
from codelength.segmentation import loops
from codelength.segmentation.loops import NEVER, PAD, PaddedColumns, Rules, Work
from codelength.segmentation.proof import (
    Cut,
    choice_length,
    closing,
    next_price,
    open_penalties,
    within_reach,
)
from codelength.series.costs import Cost
from codelength.series.costs.statistics import Stats

Progress = Callable[[float], None]
# Between batches Python can show progress and notice Ctrl-C.
_CHUNKS_PER_CALL = (1 << 16) // WIDTH
_BLOCK = 1 << 15
# A shorter pass is over before a second thread has started.
_THREADS_FROM = 20_000


def with_room(n: int) -> Floats:
    """Room for n values, with zeros in the cells that the loops read beyond their ends."""
    column = np.empty(n + 2 * PAD)
    column[:PAD] = column[-PAD:] = 0.0
    return column


def unpadded(column: Floats) -> Floats:
    return column[PAD:-PAD]


def padded(values: Floats) -> Floats:
    column = with_room(len(values))
    column[PAD:-PAD] = values
    return column


class _Pass:
    """The work arrays of the search at one penalty."""

    def __init__(self, n: int, fields: int, penalty: float) -> None:
        self.n, self.penalty = n, penalty
        chunks, size = -(-n // WIDTH), fields * WIDTH
        levels, blocks = [0, chunks], -(-chunks // WIDTH)
        while blocks > 1:
            levels.append(levels[-1] + blocks)
            blocks = -(-blocks // WIDTH)
        self.best = np.empty(n + 2 * PAD)
        self.best[:PAD], self.best[PAD] = NEVER, -penalty
        # The leaves' bounds are in `best`, so their part of `bounds` is free to hold `last`.
        room = np.empty(2 * PAD + (levels[-1] + 1) * WIDTH)
        self.last, bounds = room[: n + 2 * PAD], room[2 * PAD :]
        gaps = np.empty((levels[-1] + 1) * size)
        gaps[chunks * size :], bounds[chunks * WIDTH :] = 0.0, NEVER
        tree = gaps, bounds, np.array(levels), np.empty(len(levels) * WIDTH), np.array(levels)
        near, spare, leader = np.empty(2 * WIDTH**2), np.zeros(2 * size), np.array([2 * n + PAD])
        self.work: Work = self.best, self.last, *tree, near, spare, leader

    def cut(self, head: int) -> Cut:
        edges = self.last[-loops.backtrack(self.last, self.n, head) :].astype(np.int64)
        return Cut(edges, self.best.item(PAD + self.n) - self.penalty * (len(edges) - 2))


class Search(Generic[Stats]):
    """One series under one cost.

    `columns` are the padded values, times and previous values. With `coded` a segment costs its
    code length, and otherwise its negative log-likelihood; both leave out the values' base. The
    first `head` values of each segment go unmodelled, for `head_cost`. `parameters` is how many
    each segment has.
    """

    def __init__(
        self,
        cost: Cost[Stats],
        columns: PaddedColumns,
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

    def price(self, stats: Stats) -> Floats:
        return self.cost.price(stats, float(self.coded)) + self.overhead(stats.n)

    @cached_property
    def _overheads(self) -> Floats:
        table = np.zeros(self.n * self.coded + 3 * PAD)
        for start in range(1, len(table) - PAD, _BLOCK) if self.coded else ():
            part = table[PAD + start : PAD + start + _BLOCK]
            part[:] = self.overhead(np.arange(start, start + len(part), dtype=float))
        return table

    def release(self) -> None:
        """Free the table that a later pass can make again."""
        vars(self).pop("_overheads", None)

    def _rules(self, penalty: float) -> Rules:
        lag = min(3 * (self.parameters - 1), WIDTH - 1)
        proper = float(min(self.parameters, 3))
        fewest = max(self.min_size - self.head, 1)
        return self._overheads, float(penalty), float(self.coded), fewest, self.head, lag, proper

    @property
    def _fields(self) -> int:
        return len(self.cost.statistics.__annotations__)

    @cached_property
    def _most_changes(self) -> int:
        """How many the shortest code could have. The lower this is, the quicker the proof."""
        most = self.n // self.min_size - 1
        if self.parameters > 1 or self.n < _THREADS_FROM:
            return most
        # No segment codes its values more briefly than a parameter for each of them would.
        values, fitted = unpadded(self.columns[0]), 0.0
        for part in np.array_split(values, 1 + self.n // _BLOCK):
            fitted += self.cost.price(self.cost.single(part, part, part), 0.0).sum()
        each = self._overheads[PAD + self.min_size : PAD + self.n + 1].min()
        return within_reach(self.n - 1, most, each, self.total(self.uncut()[0]) - fitted)

    def uncut(self) -> tuple[Cut, Stats]:
        """One segment, and its statistics."""
        edges = np.array([0, self.n])
        stats, _ = self.survey(edges)
        return Cut(edges, float(self.price(stats)[0])), stats

    @property
    def _two_at_once(self) -> bool:
        # A regression's pass takes 100 bytes a value, so there is no room for two.
        return self.n >= _THREADS_FROM and self._fields <= 3 and threads() > 1

    def _solve(self, penalties: list[float], progress: Progress | None) -> None:
        """Run their passes side by side."""
        chunks = -(-self.n // WIDTH)
        passes = [_Pass(self.n, self._fields, penalty) for penalty in penalties]
        calls = [
            partial(loops.advance, self.cost, self.columns, self._rules(each.penalty), each.work)
            for each in passes
        ]
        for first in range(0, chunks, _CHUNKS_PER_CALL):
            stop = min(first + _CHUNKS_PER_CALL, chunks)
            if len(calls) == 1:
                calls[0](first, stop)
            else:
                in_parallel(operator.call, [partial(call, first, stop) for call in calls])
            if progress:
                progress(stop / chunks)
        self.solved |= {each.penalty: each.cut(self.head) for each in passes}

    def at_penalty(
        self, penalty: float, progress: Progress | None = None, *, proof_follows: bool = False
    ) -> Cut:
        """The least cost plus `penalty` for each change."""
        if penalty not in self.solved:
            penalties = [penalty]
            if proof_follows and self._two_at_once and (most := self._most_changes):
                # Every proof needs such a pass, and another core can make it now.
                penalties.append(closing(self.n - 1, most // 20, most))
            self._solve(penalties, progress)
        return self.solved[penalty]

    def total(self, cut: Cut) -> float:
        return cut.cost + choice_length(self.n - 1, cut.changes)

    def shortest(self, progress: Progress | None = None) -> Cut:
        """The least cost plus the length of the changes' number and places."""
        while penalties := open_penalties(self.solved, self.n - 1, self._most_changes):
            self._solve(penalties[: 1 + self._two_at_once], progress)
        return min(self.solved.values(), key=self.total)

    def survey(self, edges: Ints, with_savings: bool = False) -> tuple[Stats, Floats]:
        """Each segment's statistics, and how much its price falls without each of its values."""
        stats = np.empty((self._fields, len(edges) - 1))
        savings = np.zeros(self.n + PAD if with_savings else 0)
        spare = np.empty(len(stats) * WIDTH)
        loops.survey(self.cost, self.columns, edges, self.head, spare, stats, savings)
        if self.head and with_savings:
            savings[edges[:-1]] = -np.inf
        return self.cost.statistics(*stats), savings[: self.n]

    def evidence(self, edges: Ints, stats: Stats, penalty: float | None) -> list[float]:
        """For each change, how much the total grows without it."""
        if len(edges) == 2:
            return []
        left, right = (
            type(stats)(*(field[part] for field in stats)) for part in (np.s_[:-1], np.s_[1:])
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
            totals = np.empty((edges[2:] - edges[:-2]).max() + 1)
            loops.slide(self.cost, self.columns, self._rules(0.0), edges, share, totals, found)
        return found
