"""The compiled loops. They know nothing of families, beyond the methods of a cost.

`advance` solves best[t] = min over s of best[s] + penalty + cost(s, t), for WIDTH ends t at once.
Recent starts s are all tried. Older ones sit in a tree, where each node holds a lower bound on the
totals of its starts at some past time, and the statistics of the values since then. No start can
code those values more briefly than their own maximum likelihood does, so one evaluation rules out
a whole node. A node that is opened passes its statistics down and takes a fresh bound.
"""

from typing import TypeAlias

import numpy as np

from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.compile import compiled, inlined
from codelength.numerics.lanes import (
    WIDTH,
    Lanes,
    bits,
    counted_once,
    flipped,
    from_lane,
    highest_bit,
    least,
    load,
    load_record,
    select,
    spread,
    spread_record,
    store,
    store_lane,
    store_record,
    zeroed,
)
from codelength.series.costs import Cost
from codelength.series.costs.statistics import Stats

# Arrays over positions have this many spare cells at each end.
PAD = 2 * WIDTH
# Stands for infinity, whose differences would be NaN.
NEVER = 1e200
_SHIFT = WIDTH.bit_length() - 1
_LANE = np.arange(float(WIDTH))

# `advance` names the parts of these.
PaddedColumns: TypeAlias = tuple[Floats, Floats, Floats]
Rules: TypeAlias = tuple[Floats, float, float, int, int, int, float]
Work: TypeAlias = tuple[Floats, Floats, Floats, Floats, Ints, Floats, Ints, Floats, Floats, Ints]
_Job: TypeAlias = tuple[Cost[Stats], PaddedColumns, Rules, Work]


@inlined
def _improve(best: Floats, last: Floats, at: int, totals: Lanes, start: float) -> int:
    so_far = load(best, at)
    better = totals < so_far
    store(best, at, select(better, totals, so_far))
    store(last, at, select(better, spread(start), load(last, at)))
    improved: int = bits(better)
    return improved


@inlined
def _overheads(table: Floats, at: int) -> Lanes:
    """A table of zeros may be short."""
    return load(table, min(at, len(table) - WIDTH))


@inlined
def _to_beat(best: Floats, at: int) -> Lanes:
    """Without the slack, rounding would open every node that ties."""
    so_far = load(best, at)
    return so_far - 1e-14 * np.maximum(so_far, 0.0 - so_far) - 1e-10


@inlined
def _recent_start(job: _Job[Stats], ahead: Stats, chunk: int, offset: int) -> Stats:
    """Price the segments from one start to each end. `ahead` has those of the next start."""
    cost, (values, times, previous), rules, (_, _, gaps, _, _, _, _, near, spare, _) = job
    overhead, penalty, coded, fewest, _, lag, _ = rules
    i, row, size = PAD + chunk * WIDTH + offset, offset + lag, len(ahead) * WIDTH
    value = counted_once(cost.single(spread(values[i]), spread(times[i]), spread(previous[i])))
    ahead = select(from_lane(offset), value.merged(ahead), zeroed(ahead))
    prices = cost.price(ahead, coded) + load(overhead, PAD + 1 - offset) + penalty
    prices = select(from_lane(offset + fewest - 1), prices, spread(NEVER))
    # `fewest` is at least 1, but only this shows the compiler which lanes it can leave out.
    store(near, row * WIDTH, select(from_lane(offset), prices, spread(NEVER)))
    if row < WIDTH:
        store_record(spare, size, ahead)
        store_lane(gaps, chunk * size + row, spread_record(spare, size + WIDTH - 1 - lag, ahead))
    return ahead


@inlined
def _four_starts(job: _Job[Stats], ahead: Stats, chunk: int, first: int) -> Stats:
    """Written out, so that the counts are constants and their divisions vanish."""
    ahead = _recent_start(job, ahead, chunk, first + 3)
    ahead = _recent_start(job, ahead, chunk, first + 2)
    ahead = _recent_start(job, ahead, chunk, first + 1)
    return _recent_start(job, ahead, chunk, first)


@inlined
def _reopen(bounds: Floats, levels: Ints, leaf: int) -> None:
    for level in range(1, len(levels)):
        bounds[levels[level] * WIDTH + (leaf >> (_SHIFT * (level - 1)))] = -NEVER


@compiled
def advance(
    cost: Cost[Stats], columns: PaddedColumns, rules: Rules, work: Work, first: int, stop: int
) -> None:
    """Fill in `best` and `last` for the chunks of ends from `first` up to `stop`."""
    overhead, penalty, coded, fewest, head, lag, proper = rules
    best, last, gaps, bounds, levels, lows, open_bits, near, spare, leader = work
    lane, job = load(_LANE, 0), (cost, columns, rules, work)
    empty = zeroed(cost.single(lane, lane, lane))
    size, top, never = len(empty) * WIDTH, len(levels) - 1, spread(NEVER)
    for chunk in range(first, stop):
        # The ends are now + 1 to now + WIDTH. The tree holds the starts before `anchor`, which
        # lags because the maximum likelihood of very few values is too high to rule out much.
        now = chunk * WIDTH
        anchor, at, ends = now - lag, PAD + now + 1, lane + (now + 1.0)

        ahead = _four_starts(job, _four_starts(job, empty, chunk, 12), chunk, 8)
        ahead = _four_starts(job, _four_starts(job, ahead, chunk, 4), chunk, 0)
        for offset in range(-1, -1 - lag, -1):
            ahead = _recent_start(job, ahead, chunk, offset)

        # The start that won last time gives a total to beat.
        store(best, at, never)
        store(last, at, lane)
        start = leader[0]
        since = load_record(spare, 0, empty)
        if start < anchor:
            totals = cost.price(since.merged(ahead), coded) + _overheads(overhead, at - start)
            totals = totals + (best[PAD + start - head] + penalty)
            _improve(
                best, last, at, select(ends < float(start + fewest), never, totals), 1.0 * start
            )

        for sweep in range(2):
            for row in range(WIDTH + lag):
                start = anchor + row
                totals = load(near, row * WIDTH) + best[PAD + start - head]
                if bits(totals < load(best, at)):
                    _improve(best, last, at, totals, 1.0 * start)
            if sweep or not chunk:
                break

            briefest, target = cost.price(ahead, 0.0), _to_beat(best, at)
            threshold = -least(briefest - target)
            _reopen(bounds, levels, chunk - 1)
            level, node, entering, improved = top, 0, True, 0
            shift = spread_record(gaps, (chunk - 1) * size, empty)
            while True:
                block = levels[level] + node
                if entering:
                    if level == 0 and node == chunk - 1:
                        shift = empty
                    gap = load_record(gaps, block * size, empty).merged(shift)
                    store_record(gaps, block * size, gap)
                    low = cost.price(gap, 0.0 if level else coded)
                    if level:
                        low = low + load(bounds, block * WIDTH)
                    else:
                        start = node * WIDTH - lag
                        low = low + flipped(_overheads(overhead, PAD + anchor - start - WIDTH + 1))
                        low = select(gap.n < proper, spread(-0.5 * NEVER), low)
                        low = low + load(best, PAD + start - head) + penalty
                        # The leader has had its turn, and would keep its nodes open for ever.
                        apart = lane - float(leader[0] - start)
                        low = select(apart * apart < 0.5, never, low)
                    store(lows, level * WIDTH, low)
                    open_bits[level], entering = bits(low < threshold), False
                if open_bits[level]:
                    # After a change the newest starts win, and then rule out the older ones.
                    child = highest_bit(open_bits[level])
                    open_bits[level] ^= 1 << child
                    start = node * WIDTH + child - lag
                    shift = spread_record(gaps, block * size + child, empty)
                    # A node that was opened a moment ago has no sharper test to pass.
                    if level and gaps[block * size + child] <= WIDTH:
                        entering = True
                    else:
                        totals = cost.price(shift.merged(ahead), 0.0 if level else coded)
                        if level:
                            entering = bits(totals + bounds[block * WIDTH + child] < target) != 0
                        else:
                            totals = totals + _overheads(overhead, at - start)
                            totals = totals + (best[PAD + start - head] + penalty)
                            totals = select(ends < float(start + fewest), never, totals)
                            if bits(totals < load(best, at)):
                                improved = _improve(best, last, at, totals, 1.0 * start)
                                target = _to_beat(best, at)
                                threshold = -least(briefest - target)
                                open_bits[0] &= bits(load(lows, 0) < threshold)
                    if entering:
                        store_lane(gaps, block * size + child, empty)
                        level, node = level - 1, node * WIDTH + child
                elif level == top:
                    break
                else:
                    bound = least(load(lows, level * WIDTH))
                    level += 1
                    bounds[levels[level] * WIDTH + node] = bound
                    lows[level * WIDTH + (node & (WIDTH - 1))] = bound
                    node >>= _SHIFT
            if not improved:
                break

        start = int(last[at + WIDTH - 1])
        if start != leader[0] and 0 <= start < anchor + WIDTH and best[at + WIDTH - 1] < NEVER / 4:
            if leader[0] < anchor:
                _reopen(bounds, levels, (leader[0] + lag) >> _SHIFT)
            leader[0], slot = start, start + lag
            since = spread_record(gaps, (slot >> _SHIFT) * size + (slot & (WIDTH - 1)), empty)
        if leader[0] < anchor:
            since = since.merged(spread_record(gaps, chunk * size, empty))
        store_record(spare, 0, since)


@compiled
def backtrack(last: Floats, end: int, head: int) -> int:
    """Gather the edges at the end of `last`, over cells already read. Returns how many."""
    count = 0
    while end > 0:
        count += 1
        start, last[-count] = int(last[PAD + end]) - head, end
        end = start
    last[-count - 1] = 0
    return count + 1


@compiled
def survey(
    cost: Cost[Stats],
    columns: PaddedColumns,
    edges: Ints,
    head: int,
    spare: Floats,
    stats: Floats,
    savings: Floats,
) -> None:
    """Each segment's statistics and, if there is room, the price saved by dropping each value."""
    values, times, previous = columns
    lane = load(_LANE, 0)
    empty = zeroed(cost.single(lane, lane, lane))
    for segment in range(len(edges) - 1):
        start, stop = PAD + edges[segment] + head, PAD + edges[segment + 1]
        whole = empty
        for i in range(start, stop, WIDTH):
            value = cost.single(load(values, i), load(times, i), load(previous, i))
            whole = whole.merged(select(lane < float(stop - i), value, empty))
        store_record(spare, 0, whole)
        whole = empty
        for i in range(WIDTH):
            whole = whole.merged(spread_record(spare, i, empty))
        store_lane(spare, 0, whole)
        for field in range(len(empty)):
            stats[field, segment] = spare[field * WIDTH]
        if len(savings):
            price = cost.price(whole, 1.0)
            for i in range(start, stop, WIDTH):
                value = cost.single(load(values, i), load(times, i), load(previous, i))
                store(savings, i - PAD, price - cost.price(whole.merged(value.negated()), 1.0))


@compiled
def slide(
    cost: Cost[Stats],
    columns: PaddedColumns,
    rules: Rules,
    edges: Ints,
    share: float,
    totals: Floats,
    found: Ints,
) -> None:
    """Move each change between its neighbours. `found` gets the first and last likely places."""
    values, times, previous = columns
    overhead, _, coded, fewest, head, _, _ = rules
    for change in range(len(edges) - 2):
        start, stop = edges[change], edges[change + 2]
        low, high = start + head + fewest, stop - head - fewest
        for place in range(low, high + 1):
            totals[place - start] = 0.0
        for origin, step in ((start + head, 1), (stop - 1, -1)):
            i = PAD + origin
            stats = cost.single(values[i], times[i], previous[i])
            for count in range(1, stop - start - 2 * head - fewest + 1):
                if count >= fewest:
                    place = origin + count if step > 0 else stop - count - head
                    totals[place - start] += (
                        cost.price(stats, coded) + overhead[min(PAD + count, len(overhead) - 1)]
                    )
                i += step
                stats = stats.merged(cost.single(values[i], times[i], previous[i]))
        weights = totals[low - start : high - start + 1]
        shortest, mass = totals[edges[change + 1] - start], 0.0
        for i in range(len(weights)):
            mass += np.exp(shortest - weights[i]) if weights[i] < shortest + 40 else 0.0
            weights[i] = mass
        below = above = 0
        for cumulative in weights:
            below += cumulative < mass * (1 - share) / 2
            above += cumulative < mass * (1 + share) / 2
        found[0, change] = min(low + below, edges[change + 1])
        found[1, change] = max(low + above, edges[change + 1])
