"""One value through a monitor, compiled. Every family shares the one compilation."""

import math

from codelength.monitor.layout import (
    GAMMA,
    LEVEL,
    MOST_STARTS,
    NORMAL,
    POISSON,
    Memory,
    Record,
    add,
    assign,
)
from codelength.monitor.predictives import judge
from codelength.monitor.starts import absorb, open_start, restart, weigh
from codelength.numerics.arrays import Bools, Floats
from codelength.numerics.compile import compiled, inlined

OUTLIER, ALARM, REFUSED = 1, 2, 4
# A wild value is held aside, and counts after all if another comes within this many values.
PATIENCE = 4
# So many wild values within so many are a change, however far apart.
_BURST, _BURST_SPAN = 3, 100
# After so many equal values, none that differs is just the next mark.
_CONSTANT = 300
# A value with a tail this small can move any start's evidence far, so all are worked out.
_RARE = 0.005


@inlined
def _note_rounding(state: Record, x: float) -> float:
    """The recording step as far as the stream shows it, or 0 while it is all zeros."""
    size, move = abs(x), abs(x - state.previous)
    if size and not 0.0 < state.least_size <= size:
        if state.lifts_zero and not state.least_size and state.seen:
            state.segment.mean = math.log(size) - math.log(2.0) if state.logged else size / 2
        state.least_size = size
    # A wait of exactly 0 shows rounding as surely as a repeated value does.
    if state.kind == GAMMA and not size:
        state.tied = 1
    if state.seen:
        if move <= 4e-16 * size:
            state.tied = 1
        elif not 0.0 < state.least_move <= move:
            state.least_move = move
    state.previous = x
    step: float = min(state.least_size, state.least_move) if state.least_move else state.least_size
    return step


@inlined
def _is_wild(state: Record, x: float, below: float, above: float, step: float) -> bool:
    # A small value is weak evidence about a gamma of low shape, so it can do no harm.
    if state.kind == GAMMA and state.known < 5.0:
        below = 1.0
    if state.kind == NORMAL and state.segment.n >= _CONSTANT and not state.segment.squares:
        differs: bool = state.segment.mean != (math.log(max(x, 5e-324)) if state.logged else x)
        return differs
    if not min(below, above) < state.wild_tail:
        return False
    # The next count or the next mark on a coarse scale is rare at times, but never wild.
    mark = 1.0 if state.kind >= POISSON else step * state.tied
    usual: float = math.exp(min(state.segment.mean, 700.0)) if state.logged else state.segment.mean
    return abs(x - usual) > 1.5 * mark


@inlined
def _learn(state: Record, value: float, wild: bool, rare: bool, blur: float) -> bool:
    """Take the value in, or hold it aside. True at an alarm."""
    starts, count = state.starts, min(state.count, MOST_STARTS - 1)
    if state.holding and state.seen - state.held.index > PATIENCE:
        state.holding = 0
    if wild and state.holding:
        while count and starts[count - 1].index > state.held.index:
            count -= 1
        starts[count] = state.held
        state.count, state.holding = count + 1, 0
        absorb(state, state.held_value)
    else:
        open_start(state, state.held if wild else starts[count], blur)
        if wild:
            state.holding, state.held_value = 1, value
            return False
        state.count = count + 1
        if state.holding:
            add(state.held.after, value)
    absorb(state, value)
    place = weigh(state, rare)
    if place >= 0:
        restart(state, place)
    return place >= 0


@inlined
def _is_burst(state: Record, value: float, wild: bool) -> bool:
    """Wild values stay out of the model, so a stream of them would never change it."""
    burst = state.burst
    if state.seen - state.burst_began > _BURST_SPAN or state.burst_began <= state.began:
        state.wilds = 0
    if wild and not state.wilds:
        state.burst_began = state.seen
        assign(burst, 0.0, 0.0, 0.0)
    state.wilds += wild
    if state.wilds:
        add(burst, value)
    if state.wilds < _BURST:
        return False
    assign(state.ended, state.segment.n, state.segment.mean, state.segment.squares)
    assign(state.segment, burst.n, burst.mean, burst.squares)
    state.began, state.count, state.clock, state.holding = state.burst_began, 0, 0, 0
    return True


@inlined
def _step(state: Record, x: float) -> tuple[float, float, float, int]:
    counting = state.kind >= POISSON
    inside = state.lowest <= x <= state.highest and not 0.0 < abs(x) < state.finest
    if not inside or (counting and x != math.floor(x)):
        return math.nan, math.nan, math.nan, REFUSED
    step = 1.0 if counting else _note_rounding(state, x)
    scaled = step > 0.0
    step = step if scaled else 1.0
    value = x
    if state.lifts_zero and x == 0.0:
        value = max(state.least_size / 2, 5e-324) if scaled else 0.5
    value = math.log(value) if state.logged else value
    segment, tail, below, surprise, flags = state.segment, math.nan, math.nan, math.nan, 0
    if segment.n < (2.0 if state.kind == NORMAL else 1.0):
        add(segment, value)
    else:
        mark = step
        if state.logged and (state.tied or not segment.squares):
            mark = math.log1p(step * math.exp(min(-segment.mean, 400.0)))
        below, above, surprise = judge(state, value, mark)
        tail = 1.0 if state.lifts_zero and x == 0.0 else above
        surprise += value if state.logged else 0.0
        # Without this allowance, a run of ties would look like a collapse of the spread.
        blur = 0.0
        if state.tied or (state.kind == GAMMA and not segment.mean):
            blur = mark * mark / 6 if state.kind in (NORMAL, LEVEL) else mark / 2
        if scaled or state.kind == LEVEL:
            wild = _is_wild(state, x, below, above, step)
            rare = min(below, above) < _RARE
            changed = _learn(state, value, wild, rare, blur * scaled)
            if not changed and (wild or state.wilds > 0):
                changed = _is_burst(state, value, wild)
            flags = OUTLIER * wild + ALARM * changed
        else:
            add(segment, value)
    state.seen += 1
    return tail, below, surprise, flags


@compiled
def one(memory: Memory, x: float) -> tuple[float, float, float, int]:
    """The two tails, the surprise and the flags. A refused value changes nothing."""
    return _step(memory[0], x)


@compiled
def until_alarm(
    memory: Memory, given: Floats, figures: Floats, outlier: Bools, start: int, stop: int
) -> tuple[int, int]:
    """Judge the first row of `given` up to an alarm or a refusal. Returns its place and flags."""
    state = memory[0]
    for at in range(start, stop):
        figures[0, at], figures[1, at], figures[2, at], flags = _step(state, given[0, at])
        outlier[at] = flags & OUTLIER
        if flags >= ALARM:
            return at, flags
    return stop - 1, 0
