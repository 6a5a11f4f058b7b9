"""A cycle that repeats through the whole series."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Floats, Ints
from codelength.segmentation.search import choice_length

_FEWEST_CYCLES = 3
_SHORTEST = 24
_LONGEST_READ = 1 << 17
_HARMONICS = 12
_FINER = 4


class Season(NamedTuple):
    """`profile` has what to subtract at each phase. `length` is the nats that describe it."""

    profile: Floats
    length: float

    def at(self, rows: Ints) -> Floats:
        return self.profile[rows % len(self.profile)]


def _prominence(values: Floats) -> Floats:
    """The periodogram over its local level, so that noise of any colour gives about 1."""
    steps = np.diff(values)
    size = _FINER << (len(steps) - 1).bit_length()
    power = np.abs(np.fft.rfft(steps - steps.mean(), size)) ** 2 + 1e-200
    edges, narrowest = [1], 12 * size // len(steps)
    while edges[-1] < len(power):
        edges.append(edges[-1] + max(narrowest, edges[-1] // 4))
    edges[max(len(edges) - 2, 1) :] = [len(power)]
    bands = list(pairwise(edges))
    levels = [np.partition(power[a:b], (b - a) // 2)[(b - a) // 2] / math.log(2) for a, b in bands]
    middles = np.log([(a + b) / 2 for a, b in bands])
    return power / np.exp(np.interp(np.log(np.arange(len(power)) + 0.5), middles, np.log(levels)))


def _is_steps(profile: Floats) -> bool:
    """Long plateaus are changes, however regularly they come."""
    width = len(profile) // 16
    if not width:
        return False
    sums = np.cumsum(np.tile(profile, 2))
    smooth = sums[width : width + len(profile)] - sums[: len(profile)]
    return bool(np.median(np.abs(smooth - np.roll(smooth, width))) < 0.25 * smooth.std())


def find_season(values: Floats, rows: Ints | None) -> Season | None:
    """The likeliest cycle of a whole number of rows, if any stands out."""
    values = values[:_LONGEST_READ]
    if rows is not None:
        rows = rows[: len(values)]
        values = np.interp(np.arange(min(rows[-1] + 1, _LONGEST_READ)), rows, values)
    n = len(values)
    if n < _SHORTEST or values.min() == values.max():
        return None
    prominence, price = _prominence((values - values[0]) / np.ptp(values)), math.log(n)

    def strength(frequencies: Floats) -> Floats:
        bins = np.rint(np.minimum(frequencies, 0.5) * 2 * (len(prominence) - 1)).astype(int)
        return np.where(frequencies <= 0.5, prominence[bins], 0.0)

    periods = np.arange(2, n // _FEWEST_CYCLES + 1)
    strengths = strength(np.arange(1, _HARMONICS + 1)[:, None] / periods)
    scores = np.maximum(strengths - price, 0).sum(0)
    if scores.max() < 2 * price:
        return None
    # Multiples of the period score as well as it does, and by chance a little better.
    best = int(periods[scores.argmax()])
    period = int(periods[(best % periods == 0) & (scores >= 0.95 * scores.max())][0])

    sums = np.cumsum(np.append(0, values - values[0]))
    level = (sums[period:] - sums[:-period]) / period
    if period % 2 == 0:
        level = (level[1:] + level[:-1]) / 2
    swings = values[period // 2 :][: len(level)] - values[0] - level
    cycles = swings[: len(swings) // period * period].reshape(-1, period)
    profile = np.roll(np.median(cycles, axis=0), period // 2)
    if _is_steps(profile):
        return None
    strengths = strength(np.arange(period // 2 + 1) / period)
    kept = strengths > price
    kept[0] = False
    length = price + choice_length(period // 2, int(kept.sum()))
    length += np.maximum(price, np.log(strengths[kept]) + 2).sum()
    return Season(np.fft.irfft(np.fft.rfft(profile) * kept, period), float(length))
