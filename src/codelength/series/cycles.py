"""Cycles that repeat through a whole series: up to two, such as a day and a week."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.deferred import special
from codelength.series import constants
from codelength.series.clock import CALENDAR, Clock, Length

# These bound the work, and not what can be found in a series of usual length.
_LONGEST_READ = 1 << 17
_HARMONICS = 12
_FINER = 4


class Cycle(NamedTuple):
    """`profile` has the swing at each phase. `length` is the nats that describe it."""

    period: float
    profile: Floats
    length: float
    terms: int
    """How many numbers it takes."""
    saving: float
    """About how many nats it saves, after its own length."""
    medians: Floats
    """The swings before the weak harmonics were dropped."""
    doubt: float
    """The variance of the error in one of those."""

    def at(self, places: Floats) -> Floats:
        return self.profile[phases(places, self.period)]


def phases(places: Floats, period: float) -> Ints:
    bins = round(period)
    return (places * (bins / period) + 0.5).astype(np.int64) % bins


def swing_at(cycles: Sequence[Cycle], places: Floats) -> Floats:
    return sum((cycle.at(places) for cycle in cycles), np.zeros(len(places)))


class Grid:
    """A series at even steps, with its gaps bridged. Only the `seen` cells are evidence."""

    def __init__(self, values: Floats, places: Floats, resolution: float) -> None:
        self.resolution = resolution
        cells = np.rint(places[-_LONGEST_READ:]).astype(np.int64)
        # A few stray early times must not stretch the grid.
        recent = cells >= cells[-1] - min(_LONGEST_READ, 16 * len(cells))
        cells, values = cells[recent], values[-_LONGEST_READ:][recent]
        self.places, self.seen = np.arange(cells[0], cells[-1] + 1.0), cells - cells[0]
        self.values = values - values[0]
        if len(cells) != len(self.places) or (np.diff(cells) != 1).any():
            counts, sums = np.bincount(self.seen), np.bincount(self.seen, self.values)
            self.seen = np.flatnonzero(counts)
            self.values = np.interp(
                np.arange(len(counts)), self.seen, sums[self.seen] / counts[self.seen]
            )


def _median(values: Floats) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def _clipped(deviations: Floats, ordinary: Floats | None = None) -> Floats:
    """Held to the size of a spike among themselves, or among the `ordinary` ones."""
    sizes = np.abs(deviations if ordinary is None else ordinary)
    limit = constants.SPIKE * max(_median(sizes), sizes.mean() / constants.SPIKE)
    return np.minimum(np.maximum(deviations, -limit), limit)


def _without_spikes(values: Floats) -> Floats:
    """Steps stay as they are."""
    wide = np.concatenate([values[2:0:-1], values, values[-2:-4:-1]])
    a, b, c, d, e = (wide[at : at + len(values)] for at in range(5))
    low, high = (
        np.maximum(np.minimum(a, b), np.minimum(d, e)),
        np.minimum(np.maximum(a, b), np.maximum(d, e)),
    )
    medians = np.maximum(np.minimum(low, high), np.minimum(np.maximum(low, high), c))
    # A smooth stretch is its own median, so its steps say what is ordinary.
    cleaned: Floats = medians + _clipped(values - medians, b - c)
    return cleaned


def _prominence(values: Floats) -> Floats:
    """The periodogram over its local level, so that noise of any colour gives about 1."""
    steps = values[1:] - values[:-1]
    steps /= np.abs(steps).max() or 1.0
    size = _FINER << (len(steps) - 1).bit_length()
    power = np.abs(np.fft.rfft(steps - steps.sum() / len(steps), size)) ** 2 + 1e-200
    edges, narrowest = [1], 12 * size // len(steps)
    while edges[-1] < len(power):
        edges.append(edges[-1] + max(narrowest, edges[-1] // 4))
    edges[max(len(edges) - 2, 1) :] = [len(power)]
    levels = [_median(power[a:b]) / math.log(2) for a, b in pairwise(edges)]
    middles = np.log(np.add(edges[1:], edges[:-1]) / 2)
    local = np.exp(np.interp(np.log(np.arange(len(power)) + 0.5), middles, np.log(levels)))
    prominence: Floats = power / local
    return prominence


def _swings(values: Floats, period: float) -> Floats:
    """The values about their moving average over one period, which is held at the ends."""
    width = min(round(period), len(values) - 1)
    sums = np.cumsum(np.append(0, _without_spikes(values)))
    level = (sums[width:] - sums[:-width]) / width
    centres = np.arange(len(level)) + (width - 1) / 2
    swings: Floats = values - np.interp(np.arange(len(values)), centres, level)
    return swings


def _strongest_period(values: Floats) -> float | None:
    n, prominence = len(values), _prominence(_without_spikes(values))
    price = math.log(n)
    if prominence.max() < price:
        return None
    periods = np.arange(2, n // constants.FEWEST_CYCLES + 1)
    frequencies = np.arange(1, _HARMONICS + 1)[:, None] / periods
    bins = np.rint(np.minimum(frequencies, 0.5) * 2 * (len(prominence) - 1)).astype(int)
    scores = (np.maximum(prominence[bins] - price, 0) * (frequencies <= 0.5)).sum(0)
    if scores.max(initial=0) < price:
        return None
    # Multiples of the period score as well as it does, and by chance a little better.
    best = int(periods[scores.argmax()])
    period = int(periods[(best % periods == 0) & (scores >= 0.95 * scores.max())][0])
    # The periodogram cannot tell a long period from its neighbours.
    reach, swings = min(period * period // (2 * n), 30), _clipped(_swings(values, period))

    def power(trial: int) -> float:
        folded = np.fft.rfft(np.bincount(np.arange(n) % trial, swings, trial))
        return float((np.abs(folded[1 : _HARMONICS + 1]) ** 2).sum())

    return max(range(period - reach, min(period + reach, periods[-1]) + 1), key=power)


def _cycle(grid: Grid, values: Floats, period: float, price: float) -> Cycle:
    """From each phase's median, with only the harmonics that save more than they cost."""
    swings, bins = _swings(values, period)[grid.seen], round(period)
    phase = phases(grid.places[grid.seen], period)
    counts, ordered = np.bincount(phase, minlength=bins), swings[np.lexsort((swings, phase))]
    known = np.flatnonzero(counts)
    starts, sizes = (np.cumsum(counts) - counts)[known], counts[known]
    medians = (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2
    profile = np.interp(np.arange(bins), known, medians, period=bins)
    profile += np.bincount(phase, _clipped(swings - profile[phase]), bins) / np.maximum(counts, 1)
    n, noise = len(swings), _clipped(swings - profile[phase])
    variance = noise @ noise / max(n - len(known), 1) + 1e-12 * profile.var() + 1e-300
    memory = min(noise[1:] @ noise[:-1] / (n * variance), 1 - 1 / bins)
    waves = np.fft.rfft(profile)
    turns = np.cos(2 * np.pi * np.arange(len(waves)) / bins)
    spectrum = variance * (1 - memory**2) / (1 + memory**2 - 2 * memory * turns)
    gains = n * np.abs(waves / bins) ** 2 / (spectrum + grid.resolution**2)
    gains[-1] /= 2 - bins % 2
    order = np.argsort(-gains[1:]) + 1
    kept = np.arange(1, len(order) + 1)
    choosing = (
        np.log(kept * (kept + 1))
        - special.betaln(kept + 1, len(order) - kept + 1)
        - math.log(len(order) + 1)
    )
    lengths = price + choosing + np.cumsum(np.log1p(gains[order]) + 1)
    savings = np.cumsum(gains[order]) - lengths
    best = int(savings.argmax())
    waves[0] = waves[order[best + 1 :]] = 0
    doubt = (variance + grid.resolution**2) * len(known) / n
    return Cycle(
        period,
        np.fft.irfft(waves, bins),
        lengths[best],
        2 * best + 2,
        savings[best],
        profile,
        doubt,
    )


def fit_cycles(
    values: Floats, clock: Clock, periods: Sequence[float], resolution: float, price: float
) -> list[Cycle]:
    """Each in turn takes what the shorter ones have left. `price` is for naming a period."""
    grid = Grid(values, clock.places, resolution)
    left, cycles = grid.values, []
    for period in sorted(periods):
        cycles.append(_cycle(grid, left, period, price))
        left = left - cycles[-1].at(grid.places)
    return cycles


def calendar_periods(clock: Clock) -> list[float]:
    lengths = (Length(seconds, True) for seconds in CALENDAR.values())
    return [] if clock.seconds is None else [p for p in map(clock.steps, lengths) if p >= 2]


def find_cycles(values: Floats, clock: Clock, resolution: float) -> list[Cycle]:
    """The calendar's periods need next to no nats to name, and any other needs log n."""
    grid = Grid(values, clock.places, resolution)
    n, left, found = len(grid.places), grid.values, list[Cycle]()
    if len(grid.seen) < 8 * constants.FEWEST_CYCLES:
        return []
    calendar = [p for p in calendar_periods(clock) if p * constants.FEWEST_CYCLES <= n + 1]
    for _ in range(2):
        prices = dict.fromkeys(calendar, math.log(len(CALENDAR)))
        # What one cycle leaves has false peaks beside its own, so a second must nest with it.
        own = _strongest_period(left)
        if own and all(max(own, each.period) % min(own, each.period) == 0 for each in found):
            prices.setdefault(own, math.log(n))
        taken = [cycle.period for cycle in found]
        tried = [_cycle(grid, left, p, price) for p, price in prices.items() if p not in taken]
        best = max(tried, key=lambda cycle: cycle.saving, default=None)
        if best is None or best.saving <= 0:
            break
        # A week holds its days, which are a cycle of their own.
        inner = [c for c in tried if c.saving > best.saving / 2 and best.period % c.period == 0]
        best = best if found else min(inner, key=lambda cycle: cycle.period)
        found.append(best)
        left = left - best.at(grid.places)
    return found
