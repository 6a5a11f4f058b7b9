"""What the cycles expect: a swing for each phase, learnt as the stream goes."""

from codelength.monitor.free.layout import NOTHING, PHASES, WINDOW
from codelength.monitor.layout import Record
from codelength.numerics.compile import inlined

# A swing follows about so many of the last turns, so that one odd day does not rewrite it.
_TURNS = 4.0
# A value teaches as if it were at most so many typical errors off, or a spike would echo.
_SPIKE = 8.0


@inlined
def _centre(cycle: Record) -> None:
    total, count = 0.0, 0
    for phase in range(PHASES):
        if cycle.visits[phase] > 0.0:
            total, count = total + cycle.swing[phase], count + 1
    for phase in range(PHASES):
        if cycle.visits[phase] > 0.0:
            cycle.swing[phase] -= total / count
    cycle.base += total / max(count, 1)


@inlined
def forecast(state: Record, x: float, centre: float, time: float) -> tuple[float, float]:
    """The swing that was expected, and how far to trust it from 0 to 1. It then learns from `x`."""
    clock = time if state.timed else float(state.seen)
    if clock != clock:
        return 0.0, 0.0
    if state.first_time == NOTHING:
        state.first_time = state.last_time = clock
        state.cycles[0].base = state.cycles[1].base = x
    step, state.last_time = clock - state.last_time, clock
    swing, is_known = 0.0, False
    limit = _SPIKE * state.cycle_loss * WINDOW / max(state.forecasts, 1.0)
    for cycle in state.cycles:
        if not cycle.period or 2 * step > cycle.period:
            continue
        turn = (clock - state.first_time) // cycle.period
        if turn != cycle.turn:
            _centre(cycle)
            cycle.turn = turn
        turns = clock / cycle.period + 0.5 / cycle.phases
        phase = max(min(int((turns - turns // 1) * cycle.phases), PHASES - 1), 0)
        visit = min(max(step * cycle.phases / cycle.period, 1e-4), 1.0)
        expected, visits = cycle.swing[phase], cycle.visits[phase]
        # A week is tried only on what the day leaves, and must be seen once more.
        used, error = min(visits + 0.5, turn) >= 2 + is_known, x - swing - cycle.base - expected
        if used and state.forecasts > 30:
            error = min(max(error, -limit), limit)
        cycle.visits[phase] = min(visits + visit, _TURNS)
        cycle.swing[phase] += error * visit / cycle.visits[phase]
        if not used:
            break
        swing, is_known = swing + expected, True
    if not is_known:
        return 0.0, 0.0
    state.plain_loss += (abs(x - centre) - state.plain_loss) / WINDOW
    state.cycle_loss += (abs(x - centre - swing) - state.cycle_loss) / WINDOW
    state.forecasts = min(state.forecasts + 1.0, WINDOW)
    # By chance alone the cycles can seem better by about one part in the root of their number.
    gain = 1.0 - state.cycle_loss / (state.plain_loss + 1e-300) - 2.0 / state.forecasts**0.5
    return swing, 1.0 if state.named else min(max(10 * gain, 0.0), 1.0)
