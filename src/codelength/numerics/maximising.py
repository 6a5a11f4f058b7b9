"""The maxima of many functions of a few coordinates at once, from their values alone."""

from collections.abc import Callable
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Bools, Floats, Ints, anywhere

Surface = Callable[..., Floats]
"""It takes an array for each coordinate, with the function's own index on the last axis."""

# A maximum this wide is taken for a function that levels off without one.
_FLAT = 1e3
_MOST_TURNS = 80


class Mode(NamedTuple):
    at: Floats
    """Of shape (coordinates, functions)."""
    height: Floats
    axes: Floats
    """Of shape (functions, coordinates, coordinates): columns along which it falls by ½."""
    levels_off: Bools
    found: Bools
    """False if the search ended neither at a maximum nor on a level stretch."""

    def take(self, functions: Ints) -> "Mode":
        at, height, axes, levels_off, found = self
        return Mode(
            at[:, functions],
            height[functions],
            axes[functions],
            levels_off[functions],
            found[functions],
        )


@cache
def _stencil(size: int) -> tuple[Floats, Floats]:
    """Points round the origin, and the weights that give minus the Hessian from their values."""
    eye, pairs = np.eye(size), list(combinations(range(size), 2))
    directions = np.array([*eye, *(eye[i] + eye[j] for i, j in pairs)])
    points = np.concatenate([np.zeros((1, size)), directions, -directions])
    along = -np.concatenate(
        [np.full((len(directions), 1), -2.0), *[np.eye(len(directions))] * 2], 1
    )
    bends = np.zeros((size, size, len(points)))
    bends[range(size), range(size)] = along[:size]
    for at, (i, j) in enumerate(pairs, size):
        bends[i, j] = bends[j, i] = (along[at] - along[i] - along[j]) / 2
    slopes = np.zeros((size, len(points)))
    slopes[range(size), range(1, size + 1)] = 0.5
    slopes[range(size), range(1 + len(directions), 1 + len(directions) + size)] = -0.5
    return points, np.concatenate([slopes, bends.reshape(size * size, -1)]).T


def feasible(surface: Surface, start: Floats) -> Floats:
    """`start` or, where the function is not finite there, the best of some points around it."""
    size = len(start)
    moves = np.concatenate([np.eye(size) * far for far in (0, 1, -1, 3, -3, 9, -9, 27, -27)])
    values = np.fmax(surface(*(start[:, None] + moves.T[..., None])), -np.inf)
    return start + moves[np.where(values[0] > -np.inf, 0, values.argmax(0))].T


def by_newton(surface: Surface, start: Floats, nudge: Floats, axes: Floats | None = None) -> Mode:
    """Newton's method, kept from going downhill. `nudge` is the step of the finite differences.

    Differences are taken along the axes that the last Hessian gave, so a long narrow ridge
    costs no accuracy.
    """
    size, count = start.shape
    points, weights = _stencil(size)
    frame = np.tile(np.eye(size), (count, 1, 1)) if axes is None else axes
    best, height, step = start.T, np.full(count, -np.inf), np.zeros((count, size))
    reach, length = np.full(count, 1.5), np.full(count, np.inf)
    done, peaked, gain = np.zeros(count, dtype=bool), np.zeros(count, dtype=bool), np.zeros(count)
    # The error after a step is about the square of its length.
    nudges, tolerance = nudge[:, None, None], np.maximum(nudge / 3, 1e-3)
    for turn in range(_MOST_TURNS):
        trial = best + step
        values = surface(*(trial[..., None] + nudges * frame @ points.T).transpose(1, 2, 0))
        if turn == 0 and anywhere(~(values[0] > -np.inf)) and axes is None:
            return by_newton(surface, feasible(surface, start), nudge, frame)
        derivatives = (values - values[0]).T @ weights
        rose = values[0] >= height - nudge**4
        usable = np.isfinite(derivatives).all(1)
        moved = rose & usable & ~done
        derivatives[~moved] = 0.0
        bends, turns = np.linalg.eigh(derivatives[:, size:].reshape(-1, size, size) / nudges**2)
        widths = np.maximum(np.abs(bends), 0.04) ** -0.5
        new_frame = frame @ (turns * widths[:, None])
        climb = (derivatives[:, None, :size] @ turns)[:, 0] * widths / nudges[:, 0]
        new_length = np.sqrt((climb * climb).sum(1))
        new_step = (new_frame @ climb[..., None])[..., 0]
        new_step /= np.maximum(new_length / reach, 1.0)[:, None]
        if turn > 3:
            # Equal steps in one direction follow a function that levels off, so they may lengthen.
            ahead = (new_step * step).sum(1) / (step * step).sum(1)
            new_step[(ahead > 0.25) & (new_length < 0.1) & (widths.max(1) > 1.4)] *= 3
        if moved.all():
            best, height, frame, step, length = trial, values[0], new_frame, new_step, new_length
            reach = np.where(length > reach, 2 * reach, reach)
        else:
            best, height = np.where(moved[:, None], trial, best), np.where(moved, values[0], height)
            # A higher point with the edge of the domain in its stencil needs a finer one.
            cramped = (rose & ~usable & ~done)[:, None, None]
            frame = np.where(moved[:, None, None], new_frame, np.where(cramped, frame / 4, frame))
            step = np.where(moved[:, None], new_step, np.where(done[:, None], step, step / 4))
            length = np.where(moved, new_length, length)
            reach = np.where(
                moved, np.where(length > reach, 2 * reach, reach), np.minimum(reach, length) / 4
            )
            reach = np.where(moved, np.maximum(reach, 0.02), reach)
        # Where a function levels off, each step leaves about 1/e of its curvature.
        settled = moved & (length < tolerance) & (bends.min(1) > 0.7)
        peaked |= settled
        gain = np.where(settled, length * length / 2, gain)
        done |= settled | (np.abs(frame).max((1, 2)) > _FLAT) & (length < 0.01) | (reach < 1e-7)
        if done.all():
            break
    levels_off = (np.abs(frame).max((1, 2)) > _FLAT) & (height > -np.inf)
    # Rounding noise can stop the search a little short of its tolerance.
    found = levels_off | peaked | (done & (length < 30 * nudge))
    return Mode((best + step * peaked[:, None]).T, height + gain, frame, levels_off, found)


def by_compass(surface: Surface, start: Floats) -> Mode:
    """For a maximum at a corner: try steps along each coordinate, and shorten them if none helps.

    The axes say nothing of the function, and are those of the coordinates.
    """
    (size, count), at = start.shape, feasible(surface, start)
    moves = np.concatenate([np.eye(size) * far for far in (0, 1, -1, 0.3, -0.3, 0.1, -0.1)])
    stride, functions = np.ones(count), np.arange(count)
    for _ in range(400):
        values = np.fmax(surface(*(at[:, None] + moves.T[..., None] * stride)), -np.inf)
        chosen = values.argmax(0)
        helps = values[chosen, functions] > values[0] + 1e-15 * np.abs(values[0])
        at = at + moves[chosen * helps].T * stride
        stride = stride * np.where(helps, 2 * np.abs(moves[chosen]).max(1), 0.03)
        if not anywhere((stride > 1e-9) & (stride < 1e6)):
            break
    height, axes = values[chosen * helps, functions], np.tile(np.eye(size), (count, 1, 1))
    return Mode(at, height, axes, np.abs(at).max(0) > 30, height > -np.inf)
