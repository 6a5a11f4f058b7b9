"""The current segment's values, each moved to where it would be if it came next."""

import math

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.segmentation.encoding import encode, on_scale
from codelength.segmentation.levels import Levels
from codelength.segmentation.models import with_terms
from codelength.segmentation.problem import Problem, Settings
from codelength.series import constants
from codelength.series.cycles import fit_cycles, swing_at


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


def projected(whole: Levels, levels: Levels, ahead: int) -> Floats:
    """From the `whole` series' fit and the `current` one. A short segment borrows errors."""
    own, start = _own(levels, ahead), int(whole.starts[-1])
    index = np.arange(max(start - constants.FEWEST_ERRORS + len(own), 0), start)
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
    # Counts stay whole, and what has never been negative does not become so.
    own = np.maximum(own, 0.0) if values.min() >= 0 else own
    return np.rint(own) if whole.series.whole else own


def _own(levels: Levels, ahead: int) -> Floats:
    """The forecast `ahead` steps on, plus each error that such a forecast has made so far."""
    series, model, start = levels.series, levels.model, int(levels.starts[-1])
    if model.coefficients == 1 and not model.cyclic:
        return series.values[start:]
    places, cycles = series.clock.places[start:], levels.problem.encoding.cycles
    target, segment, size = places[-1:] + ahead, np.array([-1]), len(places)
    errors = (
        on_scale(series, model)[start:]
        - swing_at(cycles, places)
        - levels.on_scale(segment, places)
    )
    forecast = levels.on_scale(segment, target) + swing_at(cycles, target)
    memory = float(np.clip(levels.fitted["ar1"][-1], -1, 1)) if model.ar1 else 0.0
    if model.ar1:
        # A spike is an error to allow for, but says nothing of the value after it.
        index = np.arange(size)
        state = errors[
            np.maximum.accumulate(index * ~np.isin(index + start, levels.problem.outliers))
        ]
        lag = min(ahead, max(size // 4, 1))
        errors = errors[lag:] - memory**lag * state[:-lag]
        errors *= np.sqrt(_piled_up(memory, ahead) / _piled_up(memory, lag))
        forecast += memory**ahead * state[-1]
    # The errors are too small by what the fit took up, and the forecast has the doubt of that fit.
    doubt = model.coefficients / max(len(errors) - model.coefficients, 1)
    doubt += sum(cycle.terms for cycle in cycles) * 2 / len(series)
    if model.trend:
        spread = places - places.mean()
        reach = target[0] - places.mean() - memory**ahead * spread[-1]
        pooled = _piled_up(np.sqrt(max(memory, 0)), size) ** 2 / _piled_up(memory, ahead)
        doubt += reach**2 / (spread @ spread) * pooled
    return levels.from_scale(forecast + errors * np.sqrt(1 + doubt), beyond=True)


def _piled_up(memory: float, steps: int) -> float:
    """The variance after so many steps of an AR(1) process, over that after one."""
    share = min(memory * memory, 1 - 1e-12)
    return (1 - share**steps) / (1 - share)
