"""The sketch of `sketch.py` with fewer bins, for thousands of groups at once."""

import numpy as np

from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.sketch import gauss_rules

FEWEST_POINTS = 96
# A bin by rank has four points, and the cuts at each octave add about half as many again.
_POINTS_PER_BIN = 6


def coarse_sketch(
    values: Floats, weights: Floats, groups: Ints, most: int
) -> tuple[Floats, Floats, Ints]:
    """Stand-ins for values that are sorted within their groups, with their weights and groups.

    A group keeps up to `most` distinct values as they are, and otherwise gets about that many.
    """
    is_first = np.diff(groups, prepend=-1) != 0
    new = np.flatnonzero(is_first | (np.diff(values, prepend=np.nan) != 0))
    values, weights, groups = values[new], np.add.reduceat(weights, new), groups[new]
    starts = np.flatnonzero(is_first[new])
    sizes = np.diff(starts, append=len(values))
    total = np.repeat(np.add.reduceat(weights, starts), sizes)
    # Shares are added up, as a running total of weights would lose a small group after a huge one.
    through = np.cumsum(weights / total) - np.repeat(np.arange(len(starts)), sizes)
    reach = np.log(np.maximum(total / 4, 4))

    def bin_at(share: Floats) -> Floats:
        share = np.clip(share, 1e-15, 1 - 1e-15)
        place = np.clip(np.log(share / (1 - share)) / reach, -1.001, 1.001)
        bins: Floats = np.floor(place * (most // _POINTS_PER_BIN // 2))
        return bins

    before = bin_at(through - weights / total)
    # A spike spans a whole bin, and so has one to itself.
    alone = (bin_at(through) - before > 1) | np.repeat(sizes <= most, sizes)
    octave = np.sign(values) * (np.frexp(values)[1] + 1100)
    cuts = is_first[new] | alone | np.roll(alone, 1)
    cuts[1:] |= (before[1:] != before[:-1]) | (octave[1:] != octave[:-1])
    values, weights, places = gauss_rules(values, weights, np.flatnonzero(cuts))
    return values, weights, groups[places]
