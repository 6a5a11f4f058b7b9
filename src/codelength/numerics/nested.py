"""Integrals over two coordinates: a rule over the second at each node of a rule over the first."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Floats, Ints, anywhere
from codelength.numerics.quadrature import Grid, Rule, integrate

LogDensity = Callable[[Floats, Floats], Floats]
_THREE = np.array([-1.0, 0.0, 1.0])[:, None, None]


# A ridge this many nats below the highest holds no mass that matters.
_NEGLIGIBLE = 17.0


def ridge(
    log_density: LogDensity,
    outer: Floats,
    at: Floats,
    width: Floats,
    floor: Floats | None,
) -> tuple[Floats, Floats, Floats]:
    """At each `outer` (nodes, groups): the peak over the second coordinate, its width and height.

    The differences are as wide as the peak, so corners and edges do no harm. With a `floor`, a
    ridge that is below that or far below the others is not looked for further.
    """
    zeros = np.zeros_like(outer)
    state = np.array([at + zeros, width + zeros, zeros - np.inf, zeros + np.inf, width + zeros])
    rows = np.arange(len(outer))
    heights = zeros - np.inf
    for _ in range(20):
        here, span, low, high, gentle = state[:, rows]
        left, middle, right = np.fmax(log_density(outer[rows], here + span * _THREE), -1e300)
        bend, rise = np.maximum(2 * middle - left - right, 1e-9), (right - left) / 2
        newton, change = rise / bend, np.clip(bend**-0.5, 0.25, 4.0)
        between = np.abs(newton) <= 0.5
        near = (np.abs(newton) < 1.5) & (bend > 0.3) & (bend < 4)
        low = np.where(between, here - span, np.where(rise > 0, here, low))
        high = np.where(between, here + span, np.where(rise > 0, high, here))
        # Down a steep wall Newton's steps crawl, so they lengthen until the peak is passed.
        onward = here + span * np.copysign(np.clip(np.abs(newton), 1, 4), rise)
        onward = np.where((onward > low) & (onward < high), onward, (low + high) / 2)
        longer = np.minimum(span * np.where(np.abs(newton) < 1.5, 2.0, change), (high - low) / 2.5)
        # At a cliff the peak has no width, and the span of its gentle side must serve.
        fall = middle - np.maximum(left, right)
        gentle, cliff = (
            np.where(between & (fall > 0.1), span, gentle),
            between & (bend > 1e3) & (fall < 0.1),
        )
        state[:, rows] = (
            np.where(near | between, here + span * newton * near, onward),
            np.where(cliff, gentle, np.where(near | between, span * change, longer)),
            low,
            high,
            gentle,
        )
        heights[rows] = np.maximum(left, right).clip(middle) + np.log(span)
        least = -np.inf if floor is None else np.maximum(floor, heights.max(0) - _NEGLIGIBLE)
        # Where the peak is not yet found, it is taken to be no higher than a parabola's.
        hope = np.where(between, np.minimum(bend / 8, 3.0), rise * newton)
        hopeless = (heights[rows] + hope < least) | (between & (middle <= -1e300))
        if not anywhere(pending := ~(near | hopeless | cliff)):
            break
        rows = rows[pending.any(1)]
    return state[0], state[1], heights


def inner_rule(
    log_density: LogDensity,
    outer: Floats,
    at: Floats,
    width: Floats,
    grid: Grid,
    whole: Floats | None,
) -> Rule:
    """Over the second coordinate, stretched towards the side of the ridge that falls less."""
    heights = np.fmax(log_density(outer, at + 3 * width * _THREE), -1e300)
    left, right = np.maximum(heights[1] - heights[::2], 0.1)
    skew = 0.85 * (left - right) / (left + right)
    # Beside a cliff the peak is sharp, but the mass lies out on the gentle side.
    wider = width * np.clip(2 / np.minimum(left, right), 1.0, 8.0)
    at = at + (wider - width) * skew
    return integrate(lambda u: log_density(outer, u), at, wider, grid, whole=whole, skew=skew)


class NestedRule(NamedTuple):
    outer: Rule
    parts: list[tuple[Ints, Rule]]
    """Places in `outer`, and the inner rule at them. Any other place has no weight."""


def integrate_nested(
    log_density: LogDensity,
    centre: Floats,
    covariance: Floats,
    grids: tuple[Grid, Grid],
    done: Callable[[], None] = lambda: None,
) -> NestedRule:
    """For a density of roughly this centre and covariance. `done` is told of each new part."""
    scale, lean = np.sqrt(covariance[:, 0, 0]), covariance[:, 0, 1] / covariance[:, 0, 0]
    width = np.sqrt(np.abs(covariance[:, 1, 1] - lean * covariance[:, 0, 1]))
    scale, width = np.minimum(scale, 1.0), np.minimum(width, 2.0)
    # A wider or finer outer rule has all the old nodes, so only its new ones are worked out.
    totals: dict[bytes, Floats] = {}
    parts: list[tuple[list[bytes], Rule]] = []
    top = np.full(len(scale), -np.inf)

    def marginal(outer: Floats) -> Floats:
        nonlocal top
        new = outer[[row.tobytes() not in totals for row in outer]]
        if not len(new):
            return np.array([totals[row.tobytes()] for row in outer])
        start = centre[1] + lean * np.clip(new - centre[0], -3 * scale, 3 * scale)
        at, spread, heights = ridge(log_density, new, start, width, top - _NEGLIGIBLE)
        top = np.maximum(top, heights.max(0))
        if anywhere(rows := ~(heights < top - _NEGLIGIBLE).all(1)):
            rule = inner_rule(log_density, new[rows], at[rows], spread[rows], grids[1], top)
            heights[rows] = rule.log_total
            parts.append(([row.tobytes() for row in new[rows]], rule))
            done()
        totals.update(zip((row.tobytes() for row in new), heights, strict=True))
        return np.array([totals[row.tobytes()] for row in outer])

    outer = integrate(marginal, centre[0], scale, grids[0])
    outer.log_total[np.isnan(list(totals.values())).any(0)] = np.nan
    places = {row.tobytes(): place for place, row in enumerate(outer.nodes)}
    return NestedRule(outer, [(np.array([places[k] for k in keys]), rule) for keys, rule in parts])
