"""The current segment's values, each moved to where it would be if it came next."""

import math
from collections.abc import Sequence

import numpy as np

from codelength.data.columns import Column
from codelength.numerics.arrays import Floats
from codelength.segmentation.encoding import encode, on_scale
from codelength.segmentation.levels import Levels
from codelength.segmentation.models import with_terms
from codelength.segmentation.problem import Problem, Settings
from codelength.series import constants
from codelength.series.clock import Clock
from codelength.series.cycles import Cycle, calendar_periods, fit_cycles, phases, swing_at

# The 5% points of n(1 − φ) for a random walk, about a level and about a trend.
_DICKEY_FULLER = (14.1, 21.8)


def current(levels: Levels) -> Levels:
    """The fit to forecast from. Ranks are taken afresh, so that no earlier level shows through."""
    model, start = levels.model, int(levels.starts[-1])
    if not (model.ranked and start):
        return levels
    series = levels.series.take(np.arange(start, len(levels.series)))
    places, cycles = series.clock.places, levels.problem.encoding.cycles
    periods = [
        c.period for c in cycles if c.period * constants.FEWEST_CYCLES <= places[-1] - places[0]
    ]
    roomy = len(series) >= constants.FEWEST_ERRORS
    model = with_terms(
        model, model.trend and roomy, model.ar1 and roomy, False, bool(periods and roomy)
    )
    cycles = fit_cycles(series.scores, series.clock, periods, 0.0, 0.0) if model.cyclic else []
    problem = Problem(encode(series, model, cycles), Settings(), None)
    return Levels(problem, np.array([0, len(series)]))


def _current_events(levels: Levels) -> Column:
    """Their times, so that a coarse clock is still seen. A trend is taken out of them."""
    series = levels.series
    assert series.times is not None
    times = series.times[series.row(np.arange(levels.starts[-1], len(series) + 1))]
    if not levels.model.power_law:
        return times
    # On this clock the events come steadily, at the rate that they have reached.
    span, beta = times[-1] - times[0], levels.fitted["beta"][0]
    steady: Column = times[0] + span * (((times - times[0]) / span) ** beta / beta)
    return steady


def projected(whole: Levels, levels: Levels, ahead: int) -> Column:
    """From the `whole` series' fit and the `current` one. A short segment borrows errors."""
    if whole.series.is_event_log:
        return _current_events(whole)
    own, start = _own(levels, ahead), int(whole.starts[-1])
    # One repeated value shows no more of a tail than a single one does.
    shown = len(own) if np.ptp(own) or not own[0] else 1
    index = np.arange(max(start - constants.FEWEST_ERRORS + shown, 0), start)
    values = whole.series.values
    if len(index):
        fitted = whole.at(np.searchsorted(whole.starts, index, side="right") - 1, index, True)
        level = np.median(own)
        in_ratio = min(fitted.min(), level) > 0 and values.min() >= 0
        own = np.append(
            own, values[index] * (level / fitted) if in_ratio else values[index] - fitted + level
        )
    # The next value may start a new segment, as often as values have before.
    habit = max(len(whole.starts) - 1 - constants.ONE_OFFS, 0) / len(values)
    if count := math.ceil(habit * len(own)):
        jumps = np.abs(values[whole.starts[1:]] - values[whole.starts[1:] - 1])[-count:]
        own = np.concatenate([own, np.median(own) + jumps, np.median(own) - jumps])
    # Counts stay whole, and what was never negative stays so, unless it is plainly heading there.
    own = np.maximum(own, 0.0) if min(values.min(), np.median(own)) >= 0 else own
    return np.rint(own) if whole.series.whole else own


def _own(levels: Levels, ahead: int) -> Floats:
    """The forecast `ahead` steps on, plus each error that such a forecast has made so far."""
    series, model, start = levels.series, levels.model, int(levels.starts[-1])
    if model.coefficients == 1 and not model.cyclic:
        return series.values[start:]
    places, cycles = series.clock.places[start:], levels.problem.encoding.cycles
    target, segment, size = _target(series.clock, cycles, ahead), np.array([-1]), len(places)
    errors = (
        on_scale(series, model)[start:]
        - swing_at(cycles, places)
        - levels.on_scale(segment, places)
    )
    forecast = levels.on_scale(segment, target) + swing_at(cycles, target)
    memory = 0.0
    if model.ar1:
        # A spike is an error to allow for, but says nothing of the value after it.
        index = np.arange(size)
        state = errors[
            np.maximum.accumulate(index * ~np.isin(index + start, levels.problem.outliers))
        ]
        memory, lag = _memory(state, model.trend, ahead), min(ahead, max(size // 20, 1))
        errors = errors[lag:] - memory**lag * state[:-lag]
        forecast += memory**ahead * state[-1]
        # A drift adds up in step with time, and is kept only as far as it stands out of the noise.
        drift, noise = errors.mean(), errors.var() * lag / size
        forecast += (
            drift * max(1 - 4 * noise / (drift**2 + 1e-300), 0) * (ahead / lag) * (memory == 1)
        )
        errors = (errors - drift) * np.sqrt(_piled_up(memory, ahead) / _piled_up(memory, lag))
    # The errors are too small by what the fit took up, and the forecast has the doubt of that fit.
    doubt = model.coefficients / max(len(errors) - model.coefficients, 1)
    doubt += sum(cycle.terms for cycle in cycles) * 2 / len(series)
    if memory == 1:
        doubt += ahead / size
    elif model.trend:
        spread = places - places.mean()
        reach = target[0] - places.mean() - memory**ahead * spread[-1]
        doubt += reach**2 / (spread @ spread) / (1 - memory) ** 2 / _piled_up(memory, ahead)
    return levels.from_scale(forecast + errors * np.sqrt(1 + doubt), beyond=True)


def _target(clock: Clock, cycles: Sequence[Cycle], ahead: int) -> Floats:
    """The place to forecast. Phases that never have a value, such as weekends, are no steps."""
    places = clock.places
    periods = [*calendar_periods(clock), *(cycle.period for cycle in cycles)]
    span = min(places[-1] - places[0], 16 * len(places))
    period = max((p for p in periods if p * constants.FEWEST_CYCLES <= span), default=1.0)
    offsets = np.arange(1.0, round(period) + 1)
    offsets = offsets[np.isin(phases(places[-1] + offsets, period), phases(places, period))]
    turns, rest = divmod(ahead - 1, len(offsets))
    target: Floats = places[-1:] + turns * round(period) + offsets[rest]
    return target


def _memory(deviations: Floats, has_trend: bool, ahead: int) -> float:
    """The AR(1) term, less its bias. Past one step, it is 1 unless that is ruled out."""
    size, before = len(deviations), deviations[:-1]
    found = float(deviations[1:] @ before / (before @ before + 1e-300))
    if ahead > 1 and found > 0.5 and size * (1 - found) < _DICKEY_FULLER[has_trend]:
        return 1.0
    return float(np.clip(found + (1 + 3 * found) / (size + 10), -0.999, 1))


def _piled_up(memory: float, steps: int) -> float:
    """The variance after so many steps of an AR(1) process, over that after one."""
    share = min(memory * memory, 1 - 1e-12)
    return (1 - share**steps) / (1 - share)
