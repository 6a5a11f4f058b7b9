"""Shiryaev and Roberts's sum over the places where a change may have begun.

With no change, the sum less the number of values is a martingale, so it takes A values or more on
average to reach A. Of two neighbours the weaker hands its evidence to the stronger and leaves. The
sum is the same, so the bound stands with two starts for each doubling of the stream.
"""

import math

from codelength.monitor.evidence import normalise, ratio
from codelength.monitor.layout import BERNOULLI, MOST_STARTS, POISSON, Record, add, assign
from codelength.numerics.compile import inlined

# A start is worked out only when it is due to merge, unless it has this share of the threshold.
_WATCHED = 0.01


@inlined
def open_start(state: Record, start: Record, blur: float) -> None:
    """Make `start` stand for a change at the value that is coming in."""
    segment = state.segment
    assign(start.before, segment.n, segment.mean, segment.squares)
    assign(start.after, 0.0, 0.0, 0.0)
    start.index, start.blur, start.weight, start.evidence = state.seen, blur, 1.0, 1.0
    normalise(state, start)


@inlined
def absorb(state: Record, value: float) -> None:
    add(state.segment, value)
    starts = state.starts
    for place in range(state.count):
        add(starts[place].after, value)


@inlined
def _merge(state: Record, older: int, count: int) -> None:
    starts = state.starts
    total = starts[older].evidence + starts[older + 1].evidence
    leaving = older + 1 if starts[older].evidence >= starts[older + 1].evidence else older
    for place in range(leaving, count - 1):
        starts[place] = starts[place + 1]
    kept = starts[older]
    kept.weight = min(kept.weight * (total / kept.evidence), 1e50)
    kept.evidence = total
    state.count = count - 1


@inlined
def _is_lasting(state: Record, start: Record) -> bool:
    """One value is not yet a lasting change, and nor is one rare event."""
    after = start.after
    signs: float = after.n
    if state.kind >= POISSON and after.mean == start.before.mean:
        return False
    if state.kind >= POISSON and after.mean > start.before.mean:
        signs = min(signs, after.n * after.mean)
    elif state.kind == BERNOULLI:
        signs = after.n * (1.0 - after.mean)
    return signs > 1.5


@inlined
def weigh(state: Record, thorough: bool) -> int:
    """The place of the likeliest start if the sum has reached the threshold; else thin, and −1."""
    starts, count = state.starts, state.count
    state.clock += 1
    # A pair twice as far back merges half as often: the clock's trailing zeros say which.
    depth, clock = 3, state.clock
    while clock % 2 == 0:
        depth, clock = depth + 2, clock // 2
    older = max(count - depth, 0) if count == MOST_STARTS else count - depth
    first = 0 if thorough else older
    watched = _WATCHED * state.threshold
    while True:
        total, best, most = 0.0, 0, -math.inf
        for place in range(count):
            start = starts[place]
            if first <= 0 or first <= place < count - 1 or start.evidence > watched:
                exponent, factor = ratio(state, start)
                factor = max(factor * start.weight, 1e-100)
                start.evidence = factor * math.exp(min(max(exponent, -200.0), 200.0))
                if first <= 0 and exponent + math.log(factor) > most:
                    best, most = place, exponent + math.log(factor)
            total += start.evidence
        if not total >= state.threshold or first <= 0:
            break
        # Only a sum that is up to date may raise an alarm.
        first = 0
    if total >= state.threshold and _is_lasting(state, starts[best]):
        return best
    if older >= 0:
        _merge(state, older, count)
    return -1


@inlined
def restart(state: Record, place: int) -> None:
    """Carry on from the segment that began at this start."""
    start = state.starts[place]
    assign(state.ended, start.before.n, start.before.mean, start.before.squares)
    assign(state.segment, start.after.n, start.after.mean, start.after.squares)
    state.began, state.count, state.clock, state.holding = start.index, 0, 0, 0
