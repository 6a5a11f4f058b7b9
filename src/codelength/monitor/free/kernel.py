"""One value through a monitor with no family, compiled."""

import math

from codelength.monitor.free.forecaster import forecast
from codelength.monitor.free.history import empty, follow, forget, side_beyond, trace, widen
from codelength.monitor.free.layout import (
    BRIEF,
    DEPENDENT,
    ERAS,
    ERROR,
    FEW_COUNTS,
    FIRST_SPAN,
    JUMP,
    LATELY,
    LEVEL,
    MARGIN,
    NOTHING,
    PHASES,
    QUIET,
    SCORE,
    SIZE,
    SIZE_MARGIN,
    TRACKS,
    WILD,
    WILD_IF_DEPENDENT,
    WILD_MARGIN,
    WINDOW,
)
from codelength.monitor.free.ranking import chance_at, judge, normal_score, remember, weigh
from codelength.monitor.kernel import ALARM, OUTLIER, PATIENCE, REFUSED
from codelength.monitor.layout import Memory, Record
from codelength.monitor.settings import LARGEST
from codelength.numerics.arrays import Bools, Floats
from codelength.numerics.compile import compiled, inlined


@inlined
def _count_score(count: float, expected: float, chance: float) -> float:
    """Standard normal for a Poisson count of any size. A small one is spread within its step."""
    plain = (count - expected) / math.sqrt(expected)
    if expected > FEW_COUNTS or count > 2 * FEW_COUNTS:
        return plain
    term, below = math.exp(-expected), 0.0
    for each in range(1, int(count) + 1):
        term, below = term * expected / each, below + term
    share = below + chance * term
    return normal_score(share) if share < 1.0 - 1e-6 else max(plain, normal_score(1.0 - 1e-6))


@inlined
def _as_rate(state: Record, count: float, out_of: float, of_trials: bool) -> float:
    """Its distance from the usual rate is scaled to the noise that the first exposure had."""
    share = 1.0 / min(state.seen + 1, WINDOW)
    state.first_out_of = state.first_out_of or out_of
    usual = state.counted / state.out_of if state.out_of else count / out_of
    state.counted += (count - state.counted) * share
    state.out_of += (out_of - state.out_of) * share
    # Of tries that mostly succeed, it is the failures that are few.
    side = -1.0 if of_trials and usual > 0.5 else 1.0
    rare, seen = (1.0 - usual, out_of - count) if side < 0 else (usual, count)
    # Until there has been an event, half of one is expected over all that was seen.
    expected = max(rare, 0.5 * share / state.out_of) * out_of
    noise = math.sqrt(max(rare * state.first_out_of, 1.0)) / state.first_out_of
    rate: float = usual + side * noise * _count_score(seen, expected, chance_at(state.seen + 2**40))
    return rate


@inlined
def _matters(state: Record, side: int, old: float, change: float) -> bool:
    least = state.least_change * (abs(old) if state.relative else 1.0)
    matters: bool = side * state.direction >= 0 and abs(change) >= least
    return matters


@inlined
def _is_dependent(state: Record, n: int) -> bool:
    """Whether neighbouring ranks correlate, or their slow mean varies far more than by chance."""
    slow, span = state.channels[SCORE].tracks[TRACKS - 2], FIRST_SPAN * 3 ** (TRACKS - 2)
    drifts = slow.variance * (span + 1) > 1.5 + 4.0 / math.sqrt(max(slow.samples, 1e-9))
    # A shift makes neighbours alike too, so they must have been so before it.
    if state.seen % QUIET == 0:
        state.correlations[1], state.correlations[0] = state.correlations[0], state.correlation
    earlier = state.correlations[1] if n > 4 * QUIET else 1.0
    correlates: bool = min(state.correlation, earlier) > DEPENDENT + 2.0 / math.sqrt(n)
    return correlates or drifts


@inlined
def _record_side(extremes: Record, x: float, era: int) -> int:
    """±1 beyond the remembered range, and ±2 beyond it by as much as its width."""
    low, high = NOTHING, -NOTHING
    for each in range(ERAS):
        low, high = min(low, extremes[each].low), max(high, extremes[each].high)
    widen(extremes[era], x, x)
    return side_beyond(low, high, x, WILD_MARGIN) + side_beyond(low, high, x, 1.0)


@inlined
def _wild_side(
    state: Record, x: float, swing: float, is_cyclic: bool, tail: float, is_dependent: bool
) -> int:
    era = state.seen // WINDOW % ERAS
    # A longer past than the window makes a record so much rarer.
    allowed = max(min(state.seen / WINDOW, ERAS - 1.0), 1.0) * (
        WILD_IF_DEPENDENT if is_dependent else WILD
    )
    side = _record_side(state.extremes[0], x, era)
    if not tail * state.false_alarm_every < allowed:
        side = 0
    if swing != 0.0:
        for_its_phase = _record_side(state.extremes[1], x - swing, era)
        if side == 0 and is_cyclic:
            side = for_its_phase
    return side


@inlined
def _note(state: Record, channel: int, at: int, side: int) -> bool:
    """Whether this departure matters to the user. If so, it is the one that an alarm would name."""
    track = state.channels[channel].tracks[at]
    count = max(state.seen + 1 - track.calm, 1.0)
    old, new = track.base + track.swings / count, track.total / count
    if channel == SIZE and state.direction != 0:
        return False
    if not _matters(state, side, state.level if channel == SIZE else old, new - old):
        return False
    noted = state.candidate
    noted[0], noted[1], noted[2], noted[3] = track.calm, old, new, channel == SIZE
    return True


@inlined
def _is_return(state: Record, jump: float) -> bool:
    """Whether a jump after an alarm is back towards the usual level, and so ends that incident."""
    away = state.lately - state.channels[LEVEL].centre
    is_return: bool = state.seen - state.alarmed < WINDOW and abs(away + jump) < abs(away)
    return is_return


@inlined
def _step(state: Record, x: float, time: float, out_of: float) -> tuple[float, float, float, int]:
    if not abs(x) <= LARGEST:
        return math.nan, math.nan, math.nan, REFUSED
    of_trials, out_of = out_of < 0.0, abs(out_of)
    shown, index = x / out_of if out_of else x, state.seen
    x = _as_rate(state, x, out_of, of_trials) if out_of else x
    if index % WINDOW == 0:
        for kind in range(2):
            empty(state.extremes[kind][index // WINDOW % ERAS])
        for channel in state.channels:
            forget(channel, index // WINDOW % ERAS)
    if index == 0:
        state.previous = state.level = x
    centre = state.channels[LEVEL].centre if index else x
    swing, trust = forecast(state, x, centre, time)
    below, above, surprise, rank = judge(state, x - trust * swing)
    remember(state, x - trust * swing)
    score, n = normal_score(rank), min(index + 1, 4 * WINDOW)
    is_plain, flags = weigh(state, rank, score), 0
    is_dependent = _is_dependent(state, n)
    state.correlation += (score * state.previous_score - state.correlation) / n
    # The errors of a cycle are known once it has been forecast for a while, and sooner if named.
    is_cyclic = trust > 0.5 and state.channels[ERROR].n > PHASES * 0.9 / (1 + 9 * state.named)

    side, usual = _wild_side(state, x, swing, is_cyclic, min(below, above), is_dependent), x
    is_wild = side != 0
    if is_wild:
        expected = state.level + trust * swing
        is_news = index - state.wild > PATIENCE if abs(side) > 1 else index - state.flagged > QUIET
        if is_news and _matters(state, side, expected, shown - expected):
            flags, state.flagged = OUTLIER, index
        # One wild value is not yet a lasting change.
        usual, state.wild = (state.previous if index - state.wild > PATIENCE else x), index

    plain, size = usual - trust * swing, abs(usual - state.previous)
    state.lately += (plain - state.lately) / min(index + 1, LATELY)
    rarity, briefest, returning = math.log(state.false_alarm_every), TRACKS, False
    # Where several agree, the last names the change.
    for channel, value, base, counts in (
        (SIZE, size, state.channels[SIZE].centre, True),
        (SCORE, score, state.level, True),
        (JUMP, plain - state.lately, state.level if out_of else state.lately, True),
        (ERROR, usual - swing, state.level, is_cyclic),
        (LEVEL, usual, state.level, True),
    ):
        if (channel == ERROR and swing == 0.0) or (channel == SIZE and index == 0):
            continue
        own, margin = state.channels[channel], SIZE_MARGIN if channel == SIZE else MARGIN
        at, side = follow(own, value, index, margin, rarity, is_dependent, channel == LEVEL)
        of_size = channel == SIZE
        trace(
            own,
            index,
            size if of_size else shown,
            base,
            0.0 if of_size else trust * swing,
            is_wild,
            at if side else -1,
        )
        if side != 0 and channel == JUMP and _is_return(state, own.tracks[at].mean):
            returning = returning or at < BRIEF
        elif side != 0 and counts and is_plain:
            briefest = min(briefest, at if _note(state, channel, at, side) else TRACKS)
    # What was sudden may have passed, so the level is that of the values after it.
    settled = min(index + 1 - state.began, index - state.sudden, 2.0 * WINDOW)
    state.level += ((shown if out_of else plain) - state.level) / settled
    if briefest < TRACKS:
        # A slow mean is still showing the last incident long after it.
        is_sudden = briefest < BRIEF
        quiet = index - (state.sudden if is_sudden else state.alarmed)
        if quiet > max(QUIET, 2 * FIRST_SPAN * 3**briefest):
            flags, noted = flags | ALARM, state.candidate
            state.began, state.before, state.after, state.of_spread = (
                noted[0],
                noted[1],
                noted[2],
                noted[3],
            )
            state.level += 0.0 if state.of_spread else state.after - state.before
        if is_sudden or flags >= ALARM:
            state.sudden = state.flagged = index
        state.alarmed = index
    if returning:
        state.sudden = index
    # A cycle that was named makes everything new until it has been learnt.
    if state.named and state.last_time - state.first_time < 2 * state.cycles[0].period:
        flags = 0
    state.previous, state.previous_score = usual, score
    state.seen += 1
    return above, below, surprise, flags


@compiled
def one(memory: Memory, x: float, time: float, out_of: float) -> tuple[float, float, float, int]:
    """The two tails, the surprise and the flags. A refused value changes nothing."""
    return _step(memory[0], x, time, out_of)


@compiled
def until_alarm(
    memory: Memory, given: Floats, figures: Floats, outlier: Bools, start: int, stop: int
) -> tuple[int, int]:
    """Judge each column of `given` up to an alarm or a refusal. Returns its place and flags."""
    state = memory[0]
    for at in range(start, stop):
        figures[0, at], figures[1, at], figures[2, at], flags = _step(
            state, given[0, at], given[1, at], given[2, at]
        )
        outlier[at] = flags & OUTLIER
        if flags >= ALARM:
            return at, flags
    return stop - 1, 0
