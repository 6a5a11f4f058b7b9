"""Roots and peaks of many one-dimensional functions at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Bools, Floats, Ints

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
    turns: int = 60,
) -> Peak:
    """Maximise a smooth function with one peak by bracketed Newton steps on finite differences.

    `function` is called with a leading axis of three.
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
        at = at + step
        if (settled | (high - low <= tolerance * h)).all():
            break
        # The slope's sign is noise this close, and must not close the bracket on the wrong side.
        low[settled], high[settled] = -np.inf, np.inf
    return Peak(at, middle + np.where(settled, slope * step / 2, 0.0), width)


def first_float(reached: Callable[[Floats], Bools], low: float, high: float) -> Floats:
    """The least number in a range at which `reached` turns true, by halving on its binary digits.

    That takes 64 steps, but needs no start and no scale.
    """

    def rank_of(x: float) -> Ints:
        size = np.array([min(abs(x), np.finfo(float).max)]).view(np.int64)
        return -size if x < 0 else size

    def number(rank: Ints) -> Floats:
        return np.copysign(np.abs(rank).view(np.float64), rank)

    before, after = rank_of(low) - (low > -np.inf), rank_of(high)
    for _ in range(64):
        middle = (before >> 1) + (after >> 1) + ((before | after) & 1)
        passed = reached(number(middle))
        before, after = np.where(passed, before, middle), np.where(passed, middle, after)
    return number(after)
