"""Roots and peaks of many one-dimensional functions at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Bools, Floats

Function = Callable[[Floats], Floats]


def _safe_step(at: Floats, step: Floats, low: Floats, high: Floats, reach: float) -> Floats:
    """The proposed step if it stays in the bracket; otherwise halve the bracket or look further."""
    bounded = np.isfinite(high - low)
    target = at + step
    good = (target >= low) & (target <= high) & (bounded | (np.abs(step) <= reach))
    fallback = np.where(bounded, (low + high) / 2 - at, np.where(at == low, reach, -reach))
    return np.where(good, step, fallback)


def root(increasing: Function, start: Floats, tolerance: float = 1e-5) -> Floats:
    """Where an increasing function, of slope near 1, crosses zero: a bracketed secant search."""
    at = np.array(start, dtype=float)
    low, high = np.full_like(at, -np.inf), np.full_like(at, np.inf)
    done = np.zeros(at.shape, dtype=bool)
    value, slope = increasing(at), np.ones_like(at)
    chord = stride = np.full_like(at, np.nan)
    for turn in range(200):
        below = value < 0
        low, high = np.where(below, at, low), np.where(below, high, at)
        step = -value / slope
        # A secant can creep along a flat stretch, so late turns halve the bracket by turns.
        if turn >= 10 and turn % 2:
            step = np.full_like(at, np.nan)
        step = _safe_step(at, step, low, high, 2.0 ** min(turn + 1, 12))
        step[done | (value == 0)] = 0.0
        at = at + step
        done |= (np.abs(step) <= tolerance) & (
            (np.abs(value) <= 100 * tolerance) | (high - low <= tolerance**2)
        )
        done |= np.isnan(value) | (np.abs(at) > 1e4)
        if done.all():
            break
        previous, value = value, increasing(at)
        earlier, chord = chord, (value - previous) / step
        chord[np.isinf(chord)] = np.nan
        # The bend through the last three points saves a step, where it is slight.
        correction = (chord - earlier) / (step + stride) * (step - value / chord)
        slope, stride = np.where(np.abs(correction) < chord / 4, chord + correction, chord), step
    return np.where(np.isnan(value), np.nan, at)


def first_whole(reached: Callable[[Floats], Bools], start: Floats, stride: Floats) -> Floats:
    """The least whole number at which `reached` turns true, by galloping and then halving."""
    at, stride = np.rint(start), np.maximum(np.rint(stride), 1.0)
    low, high = np.full_like(at, -np.inf), np.full_like(at, np.inf)
    for turn in range(400):
        passed = reached(at)
        low, high = np.where(passed, low, at), np.where(passed, at, high)
        middle = np.floor(low / 2 + high / 2)
        bounded = np.isfinite(middle)
        if np.where(bounded, (middle <= low) | (middle >= high), ~np.isfinite(at)).all():
            break
        at = np.where(bounded, middle, at + np.where(passed, -stride, stride))
        stride = stride * 2.0 ** (1 + turn // 8)
    return high


class Peak(NamedTuple):
    """`width` is 1/√(−f″) at the peak."""

    at: Floats
    height: Floats
    width: Floats


def peak(
    function: Function,
    start: Floats,
    *,
    tolerance: float = 1e-5,
    floor: Floats | float = -np.inf,
    turns: int = 60,
) -> Peak:
    """Maximise a smooth function with one peak by bracketed Newton steps on finite differences.

    `function` is called with a leading axis of three. The search gives up below `floor`.
    """
    at = np.array(start, dtype=float)
    low, high = np.full_like(at, -np.inf), np.full_like(at, np.inf)
    width = np.ones_like(at)
    stencil = np.array([-1.0, 0.0, 1.0]).reshape((3,) + (1,) * at.ndim)
    for turn in range(turns):
        h = 1e-3 * np.minimum(width, 1.0)
        left, middle, right = function(at + h * stencil)
        slope, bend = (right - left) / (2 * h), (2 * middle - left - right) / (h * h)
        rising = np.where(np.isnan(slope), at < start, slope > 0)
        low, high = np.where(rising, at, low), np.where(rising, high, at)
        concave = (bend > 0) & (bend < np.inf)
        width = np.where(concave, bend**-0.5, width)
        newton = np.where(concave, slope / bend, np.nan)
        settled = np.abs(newton) <= tolerance * np.minimum(width, 1.0)
        step = np.where(settled, newton, _safe_step(at, newton, low, high, 2.0 + turn))
        lost = at < floor
        step[lost] = 0.0
        at = at + step
        if (settled | lost | (high - low <= tolerance * h)).all():
            break
        # The slope's sign is noise this close, and must not close the bracket on the wrong side.
        low[settled], high[settled] = -np.inf, np.inf
    return Peak(at, middle + np.where(settled, slope * step / 2, 0.0), width)


_SQUARE = np.array([[0, 1, -1, 0, 0, 1, -1], [0, 0, 0, 1, -1, 1, -1]], dtype=float)[..., None]


def summit(
    surface: Callable[[Floats, Floats], Floats], outer: Floats, inner: Floats, floor: Floats | float
) -> tuple[Peak, Peak, Bools]:
    """Maximise over two coordinates by damped Newton steps, giving up where `outer` passes `floor`.

    Returns the peak of the profile over `outer`, the peak over `inner` there, and where the search
    ended in one of those two ways. It is quick, but `peak` within `peak` is surer.
    """
    h = 3e-4
    for turn in range(24):
        height, east, west, north, south, up, down = surface(
            outer + h * _SQUARE[0], inner + h * _SQUARE[1]
        )
        bend_outer, bend_inner = 2 * height - east - west, 2 * height - north - south
        twist = (2 * height - up - down - bend_outer - bend_inner) / 2
        lean = twist / np.abs(bend_inner)
        bend = bend_outer - lean * twist
        climb = (north - south) * (h / 2) / np.abs(bend_inner)
        step = (east - west - lean * (north - south)) * (h / 2) / np.abs(bend)
        size = np.maximum(np.abs(step), np.abs(climb))
        lost = (outer < floor) & (np.abs(climb) < 0.01)
        # The error after this step is about the square of its size.
        settled = lost | ((size < 3e-4) & (bend > 0) & (bend_inner > 0))
        climb = climb - lean * step
        gain = ((east - west) * step + (north - south) * climb) / (4 * h)
        # A long run of steps heads for the floor, and may lengthen.
        hurry = np.where((step < -0.5) & (turn > 4), 2.0, 1.0) if turn > 4 else 1.0
        reach = np.maximum(np.abs(step), np.abs(climb))
        share = np.where(lost, 0.0, hurry / np.maximum(reach / (1 + turn / 4), 1.0))
        outer, inner = outer + share * step, inner + share * climb
        if (settled | np.isnan(size)).all():
            break
    height = height + share * gain
    return (
        Peak(outer, height, h / np.sqrt(bend)),
        Peak(inner, height, h / np.sqrt(bend_inner)),
        settled,
    )
