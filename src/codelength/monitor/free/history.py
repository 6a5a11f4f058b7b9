"""Whether a running mean has gone beyond what this stream has done before, at that time scale."""

from codelength.monitor.free.layout import (
    ERAS,
    FEW_STRETCHES,
    FIRST_SPAN,
    GROSS,
    LEARNING,
    NOTHING,
    QUIET,
    TRACKS,
    WINDOW,
)
from codelength.monitor.layout import Record
from codelength.numerics.compile import inlined


@inlined
def widen(kept: Record, low: float, high: float) -> None:
    kept.low, kept.high = min(kept.low, low), max(kept.high, high)


@inlined
def empty(kept: Record) -> None:
    kept.low, kept.high = NOTHING, -NOTHING


@inlined
def side_beyond(low: float, high: float, x: float, share: float) -> int:
    """1 above a range and its margin, −1 below, and otherwise 0."""
    if high < low:
        return 0
    margin = share * (high - low) + 1e-9 * abs(x)
    return 1 if x > high + margin else -1 if x < low - margin else 0


@inlined
def _tempered(track: Record, span: int) -> None:
    """A stretch far beyond the ordinary widens it only step by step, so a repeat is still seen."""
    older, low, high = track.recent[1], track.ordinary.low, track.ordinary.high
    width, reach = high - low, max(older.high - high, low - older.low)
    if track.samples * span > QUIET and reach > GROSS * width > 0.0:
        step = width * span / LEARNING
        older.low = min(max(older.low, low - step), high)
        older.high = max(min(older.high, high + step), low)
        track.squares[1] = 2 * span * track.variance


@inlined
def _settle(track: Record, span: int, era: int, of_level: bool) -> None:
    """The older of the recent stretches becomes ordinary."""
    newer, older = track.recent[0], track.recent[1]
    if of_level:
        _tempered(track, span)
    if older.low <= older.high:
        widen(track.eras[era], older.low, older.high)
        widen(track.ordinary, older.low, older.high)
        track.samples = min(track.samples + 1.0, 2.0 * WINDOW / span)
        track.variance += (track.squares[1] / (2 * span) - track.variance) / track.samples
    older.low, older.high, track.squares[1] = newer.low, newer.high, track.squares[0]
    empty(newer)
    track.squares[0] = track.age = 0.0


@inlined
def forget(channel: Record, era: int) -> None:
    for track in channel.tracks:
        empty(track.eras[era])
        empty(track.ordinary)
        for each in range(ERAS):
            widen(track.ordinary, track.eras[each].low, track.eras[each].high)


@inlined
def _variance_to_pass(channel: Record, at: int, span: int, is_dependent: bool) -> float:
    """Among independent values the ranks decide, so only a variance above theirs counts."""
    track = channel.tracks[at]
    variance: float = track.variance
    if not is_dependent:
        independent = channel.tracks[0].variance * (FIRST_SPAN + 1) / (span + 1)
        variance = min(variance, max(2 * variance - 3 * independent, 0.0))
    doubt: float = 1.0 + FEW_STRETCHES / max(track.samples, 1.0)
    return variance * doubt


@inlined
def follow(
    channel: Record,
    x: float,
    index: int,
    margin: float,
    rarity: float,
    is_dependent: bool,
    of_level: bool,
) -> tuple[int, int]:
    """Take `x` in. Returns the briefest track that is beyond the ordinary and its side, or side 0.

    The mean must also be as far from the centre as a normal is with a chance of exp(−`rarity`).
    """
    channel.n += 1.0
    found, side, span = 0, 0, FIRST_SPAN
    for at in range(TRACKS):
        track = channel.tracks[at]
        was_away = track.mean - channel.centre
        track.mean += (x - track.mean) * (
            2.0 / (span + 1) if channel.n > span / 2 else 1.0 / channel.n
        )
        away = track.mean - channel.centre
        if away * was_away < 0.0:
            # It crossed the centre in one step, so a departure the other way begins here.
            track.calm, track.total, track.swings = index, 0.0, 0.0
        if channel.n > span:
            widen(track.recent[0], track.mean, track.mean)
            track.squares[0] += away * away
            track.age += 1.0
            if track.age >= 2 * span:
                _settle(track, span, index // WINDOW % ERAS, of_level and at == 1)
        low, high = track.ordinary.low, track.ordinary.high
        if side == 0 and low <= high and not low <= track.mean <= high:
            variance = _variance_to_pass(channel, at, span, is_dependent)
            share = margin if variance > 0.0 else margin / 2
            if away * away >= 2 * rarity * variance:
                found, side = at, side_beyond(low, high, track.mean, share)
        span *= 3
    channel.centre += (x - channel.centre) / min(channel.n, 2.0 * WINDOW)
    return found, side


@inlined
def trace(
    channel: Record, index: int, shown: float, base: float, swing: float, is_wild: bool, beyond: int
) -> None:
    """Keep what an alarm would report: since when each mean has been away, and the values since."""
    least = channel.tracks[0].variance
    for at in range(TRACKS):
        track = channel.tracks[at]
        away = track.mean - channel.centre
        is_calm = away * away <= max(track.variance, least) or channel.tracks[0].samples == 0.0
        is_calm, least = is_calm and at != beyond, least / 3
        if is_calm:
            track.calm, track.base, track.total, track.swings = index + 1, base, 0.0, 0.0
        if is_wild or not is_calm:
            track.calm = min(track.calm, index)
            track.total += shown
            track.swings += swing
