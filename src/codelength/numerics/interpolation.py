"""Piecewise linear functions of many groups at once, with the group on the last axis."""

import numpy as np

from codelength.numerics.arrays import Floats, Ints


def segments(knots: Floats, x: Floats) -> Ints:
    """For each x, the last knot at or below it, but never the final knot nor before the first.

    `knots` has the shape (size, groups), or (size, 1) if the groups share them.
    """
    if knots.shape[1] == 1:
        return knots[1:-1, 0].searchsorted(x, "right")
    groups, last = np.arange(knots.shape[1]), max(len(knots) - 2, 0)
    found = np.zeros(np.broadcast_shapes(x.shape, groups.shape), dtype=np.int64)
    for power in reversed(range(last.bit_length())):
        trial = np.minimum(found + (1 << power), last)
        found = np.where(knots[trial, groups] <= x, trial, found)
    return found


def rows_at(table: Floats, rows: Ints) -> Floats:
    """Each group's entries at its own rows, or at rows that the groups share."""
    if table.shape[1] == 1:
        return table[:, 0][rows]
    if rows.shape[-1] == 1:
        return table[rows[..., 0]]
    return table[rows, np.arange(table.shape[1])]


def interpolate(x: Floats, knots: Floats, heights: Floats) -> Floats:
    """Level beyond the knots. Where two knots coincide, the later height holds."""
    at = segments(knots, x)
    left, low = rows_at(knots, at), rows_at(heights, at)
    share = np.maximum(np.fmin((x - left) / (rows_at(knots, at + 1) - left), 1.0), 0.0)
    return low + share * (rows_at(heights, at + 1) - low)


def interleaved(first: Floats, second: Floats) -> Floats:
    """A row of the one, then a row of the other."""
    return np.stack(np.broadcast_arrays(first, second), 1).reshape(2 * len(first), -1)


def moving_average(knots: Floats, heights: Floats, reach: Floats, passes: int) -> Floats:
    """At each knot, the function's mean within `reach` of it, and then the same again."""
    ends = np.clip([knots - reach, knots + reach], knots[0], knots[-1])
    at, widths = segments(knots, ends), knots[1:] - knots[:-1]
    past = ends - rows_at(knots, at)
    tilt = np.fmin(past / rows_at(widths, at), 1.0) * past / 2
    # Summed outwards from the middle, so that a huge tail costs the rest no digits.
    middle = len(knots) // 2
    for _ in range(passes):
        areas, integral = (heights[1:] + heights[:-1]) * (widths / 2), np.zeros(heights.shape)
        np.cumsum(areas[middle:], 0, out=integral[middle + 1 :])
        np.cumsum(-areas[middle - 1 :: -1], 0, out=integral[middle - 1 :: -1])
        lower, upper = (
            rows_at(integral, at)
            + rows_at(heights, at) * (past - tilt)
            + rows_at(heights, at + 1) * tilt
        )
        heights = (upper - lower) / (ends[1] - ends[0])
    return heights
