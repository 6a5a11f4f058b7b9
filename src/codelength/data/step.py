"""The precision that values were recorded to, found in any unit."""

from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.parallel import quiet

# Any ratio is near some fraction, so only denominators up to this show rounding.
_FINEST = 1e6
_TOLERANCE = 4e-15
_BLOCK = 1 << 16


class Recording(NamedTuple):
    """For each column: its least non-zero size, and a size that divides all of it (else 0)."""

    least: Floats
    divisor: Floats

    @property
    def step(self) -> Floats:
        """The divisor; for unrounded values, the least; for nothing but zeros, infinity."""
        return np.where(self.divisor > 0, self.divisor, self.least)

    def joined(self, other: "Recording") -> "Recording":
        least = np.minimum(self.least, other.least)
        divisors = np.nan_to_num(np.array([self.divisor, other.divisor]), posinf=0.0)
        rounded = (self.divisor > 0) & (other.divisor > 0)
        return Recording(least, np.where(rounded, _of_block(divisors).divisor, 0.0))


def recording_step(values: Floats) -> Recording:
    """For values of shape (size, columns)."""
    if len(values) <= 256:
        return _of_block(values)
    found = _of_block(values[:256])
    for start in range(256, len(values), _BLOCK):
        sizes = np.abs(values[start : start + _BLOCK], dtype=float)
        divisor = found.divisor
        if divisor.any() and not _divides(divisor, sizes):
            so_far = np.nan_to_num(divisor, posinf=0.0)
            divisor = np.where(divisor > 0, _of_block(np.vstack([so_far, sizes])).divisor, 0.0)
        found = Recording(np.minimum(found.least, _least(sizes)), divisor)
    return found


def _divides(divisor: Floats, sizes: Floats) -> bool:
    """A quick check for the usual case, that a block is rounded like those before it."""
    with quiet():
        multiples = sizes / divisor
        slack = _TOLERANCE * multiples.max()
        multiples -= np.rint(multiples)
    return bool(0 < slack < 1e-4 and np.abs(multiples, out=multiples).max() <= slack)


def _least(sizes: Floats) -> Floats:
    least: Floats = sizes.min(0)
    return least if least.all() else np.where(sizes > 0, sizes, np.inf).min(0)


def _of_block(values: Floats) -> Recording:
    sizes = np.abs(values, dtype=float)
    least = _least(sizes)
    parts = np.ones_like(least)
    with quiet():
        ratios = sizes / least
        while True:
            multiples = ratios * parts
            stray = np.abs(multiples - np.rint(multiples)) > _TOLERANCE * multiples
            open_ = stray.any(0) & (parts <= _FINEST)
            if not open_.any():
                return Recording(least, np.where(parts <= _FINEST, least / parts, 0.0))
            first = multiples[stray.argmax(0), np.arange(len(least))]
            parts[open_] *= _denominator(first[open_])


def _denominator(x: Floats) -> Floats:
    """The least whole d, by continued fractions, that makes d·x whole; or one past the limit."""
    earlier, current, rest = np.zeros_like(x), np.ones_like(x), x - np.floor(x)
    while True:
        multiple = current * x
        open_ = (np.abs(multiple - np.rint(multiple)) > _TOLERANCE * multiple) & (
            current <= _FINEST
        )
        if not open_.any():
            return current
        term, rest = np.divmod(1 / rest, 1.0)
        following = np.fmin(term * current + earlier, 2 * _FINEST)
        earlier, current = current, np.where(open_, following, current)
