"""The step that values were recorded to, found in any unit and through single precision."""

from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Floats, anywhere
from codelength.numerics.parallel import quiet

# Values that are all more steps than this from 0 have about as many digits as single precision.
_FINEST = 1e6
# The relative errors of a value that has been through single precision, or only through double.
_PRECISIONS = 1.2e-7, 1e-15
# Any ratio is near some fraction, so one counts only if so near a fit is this rare by chance.
_COINCIDENCE = 1e-3
_SAMPLE, _BLOCK = 256, 1 << 16


class Recording(NamedTuple):
    """For each column: its least non-zero size, and the widest spacing that all its values keep.

    That `divisor` is 0 for unrounded values, and infinite for one repeated value.
    """

    least: Floats
    divisor: Floats

    @classmethod
    def of(cls, least: Floats, spacing: Floats) -> "Recording":
        return cls(least, np.where(least <= _FINEST * spacing, spacing, 0.0))

    @property
    def step(self) -> Floats:
        """The divisor; without one, the least size; for nothing but zeros, infinity."""
        return np.where((self.divisor > 0) & (self.divisor < np.inf), self.divisor, self.least)


def recording_step(values: Floats, through_zero: bool = False) -> Recording:
    """For values of shape (size, columns). `through_zero` asks for a step that divides them."""
    zero = np.zeros((int(through_zero), values.shape[1]))
    if values.shape[1] > 1 or len(values) <= 8 * _SAMPLE:
        return Recording.of(_least_size(values), spacing(np.concatenate([zero, values])))
    sample = np.concatenate([zero, sample_of(values[:, 0])])
    step, least = spacing(sample), np.full(1, np.inf)
    for start in range(0, len(values), _BLOCK):
        block = values[start : start + _BLOCK].astype(float, copy=False)
        least = np.minimum(least, _least_size(block))
        for _ in range(4):
            if not (step[0] and len(strays := _off_the_lattice(block, sample[0, 0], step[0]))):
                break
            sample = np.unique(np.append(sample, sample_of(strays)))[:, None]
            step = spacing(sample)
    return Recording.of(least, step)


def sample_of(values: Floats) -> Floats:
    """A column of a few hundred, from all over."""
    return values[:: 1 + len(values) // _SAMPLE, None].astype(float)


def _off_the_lattice(values: Floats, origin: float, step: float) -> Floats:
    if step == np.inf:
        others: Floats = values[values != origin]
        return others
    multiples = (values - origin) / step
    multiples -= np.rint(multiples)
    return values[np.abs(multiples, out=multiples) > 1e-3]


def _least_size(values: Floats) -> Floats:
    sizes = np.abs(values, dtype=float)
    least: Floats = sizes.min(0)
    return least if least.all() else np.where(sizes > 0, sizes, np.inf).min(0)


def spacing(values: Floats) -> Floats:
    """The `divisor` of each column, however far from 0 it lies."""
    ordered = np.sort(values, 0).astype(float, copy=False)
    sizes, found = np.abs(ordered), np.zeros(values.shape[1])
    with quiet():
        constant = ordered[-1] - ordered[0] <= _PRECISIONS[1] * sizes[0]
        for precision in _PRECISIONS if len(values) > 1 else ():
            found = np.where(found > 0, found, _spacing_within(ordered, precision * sizes))
            if not anywhere((found == 0) & ~constant):
                break
    return np.where(constant, np.inf, found)


def _spacing_within(ordered: Floats, errors: Floats) -> Floats:
    """The shortest gap, cut into as many parts as it takes for every gap to be whole parts."""
    gaps, slack = ordered[1:] - ordered[:-1], errors[1:] + errors[:-1]
    real, columns = gaps > slack, np.arange(gaps.shape[1])
    # Of gaps that are equal but for their errors, this takes the best known.
    shortest = np.where(real, gaps + 4 * slack, np.inf).argmin(0), columns
    ratios = gaps * real / gaps[shortest]
    tolerances = (slack + ratios * slack[shortest]) / gaps[shortest]
    parts = np.ones(len(columns))
    while True:
        multiples = ratios * parts
        stray = np.abs(multiples - np.rint(multiples)) > tolerances * parts
        if not anywhere(pending := np.logical_or.reduce(stray)):
            break
        first = np.where(stray, tolerances, np.inf).argmin(0)[pending], columns[pending]
        parts[pending] *= _denominator(multiples[first], (tolerances * parts)[first])
        if np.isnan(parts).all():
            return np.zeros(len(columns))
    places = np.cumsum(np.rint(multiples), 0)
    step, error = (ordered[-1] - ordered[0]) / places[-1], np.maximum(errors[0], errors[-1])
    misfit = np.abs(ordered[1:] - ordered[0] - places * step).max(0)
    return np.where((misfit <= 2 * error) & (step > 16 * error) & (step < np.inf), step, 0.0)


def _denominator(x: Floats, tolerance: Floats) -> Floats:
    """The least whole d, by continued fractions, that makes d·x whole; NaN if only chance would."""
    limit = np.sqrt(_COINCIDENCE / tolerance)
    earlier, current, rest = np.zeros_like(x), np.ones_like(x), x - np.floor(x)
    while True:
        multiple = current * x
        pending = (np.abs(multiple - np.rint(multiple)) > tolerance * current) & (current <= limit)
        if not anywhere(pending):
            return np.where(current <= limit, current, np.nan)
        term, rest = np.divmod(1 / rest, 1.0)
        earlier, current = current, np.where(pending, term * current + earlier, current)
