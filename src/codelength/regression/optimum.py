"""The coefficients and the spread at which a family and its terms fit best."""

from functools import partial
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Bools, Floats
from codelength.regression.blocks import Block, Blocks, Point

_MOST_TURNS = 100
# The error that is left after a last step is about the square of this many nats.
_SETTLED = 1e-5


class Optimum(NamedTuple):
    """Of several searches at once. Matrices have the spread last, if it was searched too."""

    point: Point
    height: Floats
    covariance: Floats
    found: Bools

    @property
    def widest(self) -> float:
        """The greatest standard error of a coefficient, in strides."""
        stride = self.point.model.stride(self.point.log_spread)[0, 0]
        return float(np.sqrt(np.diag(self.at_its_spread()).max()) / stride)

    @property
    def is_separated(self) -> bool:
        """Whether the likelihood rises for ever along some coefficients."""
        return self.widest > 30

    def at_its_spread(self) -> Floats:
        """The covariance of the first search's coefficients, were its spread known."""
        whole, size = self.covariance[0], len(self.point.columns)
        lean = whole[:size, size:]
        inner: Floats = whole[:size, :size] - lean @ lean.T / whole[-1, -1]
        return inner


def _strides(at: Point, with_spread: bool) -> Floats:
    strides = at.model.stride(at.log_spread).repeat(len(at.columns) + with_spread, 1)
    strides[:, len(at.columns) :] = 1.0
    return strides


def inverted(bend: Floats, strides: Floats) -> Floats:
    """Of a matrix made positive, so that a step goes uphill and a flat direction stays finite."""
    scales = strides[:, None] * strides[..., None]
    sizes, turns = np.linalg.eigh(np.where(np.isfinite(bend), bend, 0.0) * scales)
    sizes = np.maximum(np.abs(sizes), 1e-10 + 1e-15 * sizes[:, -1:])
    inverse: Floats = (turns / sizes[:, None]) @ turns.mT * scales
    return inverse


def climb(blocks: Blocks, start: Point, with_spread: bool, posterior: bool = False) -> Optimum:
    """Newton's method, with each step shortened until it goes uphill."""
    size, model = len(start.columns), start.model

    def moved(at: Point, step: Floats) -> Point:
        log_spread = at.log_spread + step[:, size:] if with_spread else at.log_spread
        return at._replace(coefficients=at.coefficients + step[:, :size], log_spread=log_spread)

    def derivatives(at: Point) -> list[Floats]:
        height, slope, bend = blocks.total(
            partial(Block.derivatives, at=at, with_spread=with_spread)
        )
        if posterior and with_spread:
            below, here, above = model.log_spread_prior(
                at.log_spread + np.array([-1e-3, 0, 1e-3])
            ).T
            height, slope[:, size] = height + here, slope[:, size] + (above - below) / 2e-3
            bend[:, size, size] += (2 * here - above - below) / 1e-6
        return [np.where(np.isfinite(bend).all((1, 2)), height, -np.inf), slope, bend]

    at, sums = start, derivatives(start)
    reach = np.full(len(sums[0]), 4.0)
    for _ in range(_MOST_TURNS):
        (height, slope, bend), strides = sums, _strides(at, with_spread)
        covariance = inverted(bend, strides)
        step = (covariance @ np.nan_to_num(slope)[..., None])[..., 0]
        gain = (step * slope).sum(1) / 2
        found = gain < _SETTLED + 1e-12 * np.abs(height)
        if (done := found | (reach < 1e-8) | (height == -np.inf)).all():
            break
        length = np.maximum(np.abs(step / strides).max(1), 4 * np.abs(step[:, size:]).sum(1))
        step *= (np.minimum(reach / length, 1.0) * ~done)[:, None]
        step[done] = 0.0
        trial = derivatives(moved(at, step))
        rose = trial[0] >= height - 1e-12 * np.abs(height)
        at = moved(at, step * rose[:, None])
        sums = [np.where(rose, new.T, old.T).T for new, old in zip(trial, sums, strict=True)]
        reach = np.where(
            rose, np.where(length > reach, 2 * reach, reach), np.minimum(reach, length) / 4
        )
    found = (found | (gain < 0.01)) & (height > -np.inf)
    last = found & (np.abs(step / strides).max(1) < 0.1)
    return Optimum(
        moved(at, np.where(last[:, None], step, 0.0)),
        height + np.where(last, gain, 0.0),
        covariance,
        found,
    )
