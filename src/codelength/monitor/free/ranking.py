"""Each value's rank among those before it, and the evidence in those ranks.

With ties broken at random, the ranks of independent values of any distribution are uniform. Each
rival to that has a Shiryaev-Roberts sum, and their mean takes A values on average to reach A.
"""

import math

import numpy as np

from codelength.monitor.free.layout import RIVALS, SHIFTS, WINDOW
from codelength.monitor.layout import Record
from codelength.numerics.arrays import Floats
from codelength.numerics.compile import inlined

# So many of the largest values say how a tail goes on past them.
_TOP = 12
# Evidence is capped at this many times the threshold, so that it fades soon after a change.
_CAP = 1e3
# The prior on each pair of rivals: shifts of 0.25, 0.5, 1 and 2, the spread, and records. A shift
# of 0.5 is slow to find, and large ones take so few values that each counts. All add up to 5/6.
_SHARES = np.array([1, 3, 1, 2, 1, 2]) / 24


@inlined
def _count_below(ordered: Floats, n: int, x: float) -> int:
    start = 0
    while n > 0:
        half = n >> 1
        is_below = ordered[np.uint64(start + half)] < x
        start, n = (start + half + 1, n - half - 1) if is_below else (start, half)
    return start


@inlined
def _beyond(ordered: Floats, n: int, x: float, end: int, inward: int) -> float:
    """The share of new records that go as far as `x`, if the tail is exponential."""
    k = min(_TOP, n - 1, 2 + int(math.sqrt(n)))
    excess, base = 0.0, ordered[end + inward * k]
    for rank in range(k):
        excess += abs(ordered[end + inward * rank] - base)
    # Ties at the end show no tail, but the gap to the next value still shows a scale.
    while excess == 0.0 and k < n - 1:
        k += 1
        excess = (
            0.0
            if ordered[end + inward * k] == base
            else _TOP * abs(ordered[end + inward * k] - base) / 2
        )
    if excess == 0.0:
        return 1.0 / n
    return math.exp(-min(k, _TOP) * math.log1p(abs(x - ordered[end]) / excess))


@inlined
def chance_at(index: int) -> float:
    """Uniform, by a hash of the index, so that a run repeats exactly."""
    mixed = np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return (float((mixed ^ (mixed >> np.uint64(29))) >> np.uint64(12)) + 0.5) / 2.0**52


@inlined
def judge(state: Record, x: float) -> tuple[float, float, float, float]:
    """The chances of a value at most and at least this large, the surprise, and a uniform rank."""
    ordered, n = state.ordered, min(state.seen, WINDOW)
    under = _count_below(ordered, n, x)
    through = under
    if under < n and ordered[under] == x:
        through = _count_below(ordered, n, np.nextafter(x, math.inf))
    rank = (under + chance_at(state.seen) * (through - under + 1)) / (n + 1)
    below, above = (through + 1) / (n + 1), (n - under + 1) / (n + 1)
    if n < 2:
        return math.nan, math.nan, math.nan, rank
    if under == n:
        above *= _beyond(ordered, n, x, n - 1, -1)
    elif through == 0:
        below *= _beyond(ordered, n, x, 0, 1)
    return below, above, -math.log(min(2 * min(below, above) + 1e-300, 1.0)), rank


@inlined
def remember(state: Record, x: float) -> None:
    """It takes the place of the oldest."""
    ordered, n, slot = state.ordered, min(state.seen, WINDOW), state.seen % WINDOW
    free = _count_below(ordered, n, state.ring[slot]) if n == WINDOW else n
    place, free = _count_below(ordered, n, x), min(free, WINDOW - 1)
    if place > free:
        place -= 1
        for at in range(np.uint64(free), np.uint64(place)):
            ordered[at] = ordered[at + np.uint64(1)]
    else:
        for back in range(np.uint64(free - place)):
            to = np.uint64(free) - back
            ordered[to] = ordered[to - np.uint64(1)]
    ordered[place] = state.ring[slot] = x


@inlined
def normal_score(rank: float) -> float:
    """By Tukey's lambda law, which is within 0.01 of the normal out to 3 sd, and lighter beyond."""
    return (math.exp(0.135 * math.log(rank)) - math.exp(0.135 * math.log(1.0 - rank))) / 0.198


@inlined
def weigh(state: Record, rank: float, score: float) -> bool:
    """Whether the ranks are now plainly not those of independent values."""
    evidence, places = state.evidence, min(state.seen, WINDOW) + 1
    cap, rising = _CAP * state.false_alarm_every, math.exp(score / 4)
    falling, drag, total = 1.0 / rising, math.exp(-1 / 32), 0.0
    for rival in range(RIVALS):
        if rival < 2 * SHIFTS:
            ratio = (falling if rival % 2 else rising) * drag
            if rival % 2:
                rising, falling, drag = rising * rising, falling * falling, drag**4
        elif rival < 2 * SHIFTS + 2:
            wider = math.exp(0.375 * score * score)
            ratio = 1.98 / wider**4 if rival % 2 else wider / 2
        else:
            place = places * (rank if rival % 2 else 1.0 - rank)
            ratio = (
                0.1 + 0.5 * places * (place < 1.0) + 0.4 * places / min(places, 4) * (place < 4.0)
            )
        evidence[rival] = min((1.0 + evidence[rival]) * ratio, cap)
        total += evidence[rival] * _SHARES[rival // 2]
    is_plain: bool = total >= state.false_alarm_every
    return is_plain
