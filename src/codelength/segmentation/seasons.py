"""A cycle that repeats through the whole series."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Floats, Ints
from codelength.segmentation.proof import choice_length
from codelength.segmentation.search import Search, padded
from codelength.series.costs import NormalCost

_FEWEST_CYCLES = 3
_SHORTEST = 24
_LONGEST_READ = 1 << 17
_HARMONICS = 12
_FINER = 4
_PLATEAU = 10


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
    local = np.exp(np.interp(np.log(np.arange(len(power)) + 0.5), middles, np.log(levels)))
    prominence: Floats = power / local
    return prominence


def _swings(values: Floats, period: int) -> Floats:
    """The values about their moving average, from row `period // 2` on."""
    sums = np.cumsum(np.append(0, values - values[0]))
    level = (sums[period:] - sums[:-period]) / period
    if period % 2 == 0:
        level = (level[1:] + level[:-1]) / 2
    swings: Floats = values[period // 2 :][: len(level)] - values[0] - level
    return swings


def _sharpened(values: Floats, period: int) -> int:
    """The periodogram cannot tell a long period from its neighbours."""
    reach = min(period * period // (2 * len(values)), 30)
    if not reach:
        return period
    swings = _swings(values, period)
    rows = np.arange(len(swings))

    def power(trial: int) -> float:
        folded = np.fft.rfft(np.bincount(rows % trial, swings, trial))
        return float((np.abs(folded[1 : _HARMONICS + 1]) ** 2).sum())

    longest = min(period + reach, len(values) // _FEWEST_CYCLES)
    return max(range(period - reach, longest + 1), key=power)


def _is_steps(profile: Floats, variance: float, waves_length: float) -> bool:
    """Long plateaus are changes, however regularly they come. `variance` is the profile's own."""
    if len(profile) < 2 * _PLATEAU:
        return False
    column = padded(np.roll(profile, -np.abs(profile - np.roll(profile, 1)).argmax()))
    search = Search(
        NormalCost(variance), (column,) * 3, coded=False, min_size=_PLATEAU, parameters=1
    )
    price = math.log(len(profile)) + 2
    cut = search.at_penalty(price)
    return 0 < cut.changes <= 4 and cut.cost + price * cut.changes < waves_length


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

    period = _sharpened(values, period)
    swings = _swings(values, period)
    cycles = swings[: len(swings) // period * period].reshape(-1, period)
    medians = np.median(cycles, axis=0)
    profile = np.roll(medians, period // 2)
    strengths = strength(np.arange(period // 2 + 1) / period)
    kept = strengths > price
    kept[0] = False
    length = price + choice_length(period // 2, int(kept.sum()))
    length += np.maximum(price, np.log(strengths[kept]) + 2).sum()
    waves = np.fft.irfft(np.fft.rfft(profile) * kept, period)
    variance = float(np.pi / 2 * np.mean((cycles - medians) ** 2) / max(len(cycles) - 1, 1))
    variance += 1e-12 * float(np.var(profile)) + 1e-300
    if _is_steps(profile, variance, period * np.var(profile - waves) / (2 * variance) + length):
        return None
    return Season(waves, float(length))
