"""Holes in a stream whose values otherwise come at regular times."""

import numpy as np

from codelength.monitor.layout import Memory
from codelength.numerics.arrays import Bools, Floats
from codelength.numerics.compile import compiled

SPACING = np.dtype([(name, "f8") for name in ("seen", "last", "step", "regular", "longest")])
# The share of regular gaps is a running mean over about so many.
_MEMORY = 30.0
# A hole that recurs, such as a weekend, is no news. The longest fades by half in 2,000 values.
_FADING = 0.5 ** (1 / 2000)


@compiled
def find_holes(memory: Memory, times: Floats, holes: Bools) -> None:
    """Mark each time that comes over two and a half steps after the last."""
    state = memory[0]
    for at in range(len(times)):
        gap, holes[at] = times[at] - state.last, False
        if times[at] != times[at] or (state.seen and gap == 0.0):
            continue
        state.seen, state.last = state.seen + 1.0, times[at]
        if state.seen < 2 or gap < 0.0:
            continue
        is_long = gap > 2.5 * state.step and gap > 1.25 * state.longest
        holes[at] = is_long and state.regular > 0.8 and state.seen > 10
        is_regular = abs(gap - state.step) <= 0.25 * state.step
        state.regular += (is_regular - state.regular) / min(max(state.seen - 2, 1.0), _MEMORY)
        if is_regular:
            state.step += (gap - state.step) / _MEMORY
        elif state.regular < 0.5:
            state.step = gap
        # One hole must not hide the next, so it takes a few to become ordinary.
        state.longest = max(state.longest * _FADING, min(gap, (state.longest + gap) / 2))
